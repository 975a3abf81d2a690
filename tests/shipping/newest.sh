#!/usr/bin/env bash
# The server and the client library, built against conda-forge's current protobuf and fmt. A plug-in
# that is built against that install then watches the demo.
. tests/shipping/common.sh
libraries=$PWD/build/shipping/newest
tree=$work/tree
rm -rf "$libraries"
micromamba create -y -q -p "$libraries" -c conda-forge libprotobuf fmt 'spdlog>=1.15'
echo "with $("$libraries/bin/protoc" --version) and $(basename "$libraries"/conda-meta/fmt-*.json .json)"
# As an activated environment has it, since those libraries need its C++ runtime.
export LDFLAGS="-L$libraries/lib -Wl,-rpath,$libraries/lib"
with_them=(-G Ninja "-DCMAKE_PREFIX_PATH=$libraries;$work/installed" --log-level=WARNING)
cmake -S . -B "$tree" "${with_them[@]}" -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_COMPILER_LAUNCHER=ccache >/dev/null
cmake --build "$tree" --parallel "$(nproc)"
cmake --install "$tree" --component Unspecified --prefix "$work/installed" >/dev/null
"$work/installed/bin/hordewire" demo --listen 127.0.0.1:0 --log-level error >"$work/out" &
address=$(address_in "$work/out")
"$work/installed/bin/hordewire-cli" watch --server "$address" --seconds 2 --json | expect_stream

cmake -S tests/consumers/cmake -B "$work/game" "${with_them[@]}" >/dev/null
cmake --build "$work/game" --parallel "$(nproc)"
"$work/game/engine" "$work/game/libplugin.so" "$address"
