#!/usr/bin/env bash
# build_native.sh PLATFORM...: builds the self-contained C library into build/native/PLATFORM, for
# each toolchain in cmake/native that is named: linux-x64, win-x64 or linux-arm64.
set -euo pipefail
cd "$(dirname "$0")/.."

for platform in "${@:-none}"; do
  [[ $platform == *-* && -f cmake/native/$platform.cmake ]] && continue
  echo "Usage: tools/build_native.sh PLATFORM..., each linux-x64, win-x64 or linux-arm64" >&2
  exit 2
done

debian=$PWD/build/native/sources
tools/fetch_debian.sh "$debian" highway libzstd openssl protobuf pugixml recastnavigation tinygltf \
  zlib1g-dev:amd64 zlib1g-dev:arm64 libz-mingw-w64-dev:amd64

# build PLATFORM TARGET [OPTION...]
build() {
  local tree=build/native/trees/$1
  [[ -f $tree/build.ninja ]] ||
    cmake -B "$tree" -G Ninja --log-level=WARNING --toolchain "cmake/native/$1.cmake" \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_UNITY_BUILD=ON \
      -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}" \
      -DHORDEWIRE_WERROR="${HORDEWIRE_WERROR:-OFF}" -DHORDEWIRE_PROGRAMS=OFF \
      -DHORDEWIRE_DEBIAN_DIR="$debian" "${@:3}" >/dev/null
  cmake --build "$tree" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$2" >&2
}

# One of the build's steps is a program, which must run on this machine.
build linux-x64 hordewire-generate-parameters
generator=$PWD/build/native/trees/linux-x64/sim/hordewire-generate-parameters
for platform in "$@"; do
  build "$platform" hordewire_c -DHORDEWIRE_GENERATOR="$generator"
  cmake --install "build/native/trees/$platform" --strip --prefix "build/native/$platform" >/dev/null
  tools/notices.sh "$debian" >"build/native/$platform/NOTICES.txt"
done
