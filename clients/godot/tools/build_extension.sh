#!/usr/bin/env bash
# Usage: build_extension.sh linux-x64|win-x64
# Builds the GDExtension against the library in build/native, and puts both in build/godot/bin.
set -euo pipefail
cd "$(dirname "$0")/../../.."
platform=$1
include=build/godot/include
out=build/godot/bin/$platform
mkdir -p $include "$out"
[[ -e $include/gdextension_interface.h ]] ||
  clients/godot/tools/godot.sh $include --quiet --dump-gdextension-interface >&2

flags=(-std=c++20 -O2 -shared -s -Wall -Wextra -Wshadow -Werror -fno-exceptions -fno-rtti
  -I . -I clients/c/include -isystem "$include" "-Wl,--gc-sections" clients/godot/extension/*.cpp)
if [[ $platform == win-x64 ]]; then
  cp "build/native/$platform/hordewire.dll" "$out"
  x86_64-w64-mingw32-g++-posix "${flags[@]}" -static "$out/hordewire.dll" -o "$out/hordewire_godot.dll"
else
  cp "build/native/$platform/libhordewire.so" "$out"
  # shellcheck disable=SC2016
  g++ "${flags[@]}" -fPIC -fvisibility=hidden -static-libstdc++ -static-libgcc \
    -Wl,--exclude-libs,ALL,-z,defs,-rpath,'$ORIGIN' -L "$out" -lhordewire -o "$out/libhordewire_godot.so"
fi
