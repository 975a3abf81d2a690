#!/usr/bin/env bash
# Usage: package_engines.sh [nuget] [unity] [godot]
# Makes those packages, or all three, in build/packages and prints their paths. The libraries inside
# are those that tools/build_native.sh has left in build/native.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(sed -n 's/^project(hordewire VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
native=$PWD/build/native
out=$PWD/build/packages
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

pack_nuget() {
  . clients/csharp/tools/dotnet.sh
  dotnet pack clients/csharp -v quiet -p:Version="$version" -p:NativeDir="$native" -o "$out" >&2
  echo "$out/Hordewire.$version.nupkg"
}

# Unity's package manager takes a tarball in the shape of npm's.
pack_unity() {
  local package=$stage/package file=$out/com.hordewire.client-$version.tgz
  node clients/csharp/tools/generate.mjs
  cp -r clients/csharp/package "$package"
  sed -i "s/\"version\": \".*\"/\"version\": \"$version\"/" "$package/package.json"
  cp LICENSE "$package/LICENSE.md"
  cp "$native/linux-x64/NOTICES.txt" "$package"
  cp "$native/linux-x64/libhordewire.so" "$native/win-x64/hordewire.dll" "$package/Plugins"
  tar -C "$stage" --sort=name --owner=0 --group=0 -czf "$file" package
  echo "$file"
}

pack_godot() {
  local addon=$stage/addons/hordewire file=$out/hordewire-godot-$version.zip platform
  for platform in linux-x64 win-x64; do clients/godot/tools/build_extension.sh $platform; done
  cp -r clients/godot/addons "$stage"
  cp -r build/godot/bin LICENSE "$native/linux-x64/NOTICES.txt" "$addon"
  rm -f "$file"
  (cd "$stage" && zip -qrX "$file" addons)
  echo "$file"
}

for file in linux-x64/libhordewire.so win-x64/hordewire.dll linux-x64/NOTICES.txt; do
  if [[ ! -e $native/$file ]]; then
    echo "build/native/$file is missing; run tools/build_native.sh ${file%/*}" >&2
    exit 1
  fi
done
mkdir -p "$out"
(($# > 0)) || set -- nuget unity godot
for kind in "$@"; do
  case $kind in
    nuget) pack_nuget ;;
    unity) pack_unity ;;
    godot) pack_godot ;;
    *) echo "$kind: is not nuget, unity or godot" >&2 && exit 2 ;;
  esac
done
