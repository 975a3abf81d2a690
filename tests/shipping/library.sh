#!/usr/bin/env bash
# A program outside the checkout, built against the installed package and then from a git URL. It
# watches the demo through a plug-in, which it loads and unloads three times.
. tests/shipping/common.sh
./dev build
cmake --install build/release --component Unspecified --prefix "$work/installed" >/dev/null
expect "the count of Boost's symbols in sight" "$(nm -DC "$work"/installed/lib*/libhordewire_client.so | grep -c boost)" 0
cp -r tests/consumers/cmake "$work/game"
"$work/installed/bin/hordewire" demo --listen 127.0.0.1:0 --log-level warn >"$work/out" &
address=$(address_in "$work/out")

for source in "CMAKE_PREFIX_PATH=$work/installed" "HORDEWIRE_GIT=file://$PWD"; do
  tree=$(mktemp -d -p "$work")
  cmake -S "$work/game" -B "$tree" -G Ninja "-D$source" -DHORDEWIRE_TAG="$(git rev-parse HEAD)" \
    --no-warn-unused-cli >/dev/null
  cmake --build "$tree" --parallel "$(nproc)"
  "$tree/engine" "$tree/libplugin.so" "$address"
  echo "ok: by ${source%%=*}"
done
protoc -I "$work/installed/include" --python_out "$work" hordewire/v1/stream.proto
