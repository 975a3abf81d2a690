#!/usr/bin/env bash
# A program outside the checkout plays a match, offline and on a server: from the NuGet package under
# .NET and Mono, and from the Unity package's sources under Mono.
. tests/shipping/common.sh
if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
  ./dev build
  rm -f build/packages/{*.nupkg,com.hordewire.*}
  ./dev package nuget unity
fi
own_network
. clients/csharp/tools/dotnet.sh
export NUGET_PACKAGES=$work/nuget
packages=$PWD/build/packages
build/bin/hordewire serve --listen 127.0.0.1:0 --log-level error >"$work/out" &
address=$(address_in "$work/out")
cp -r clients/csharp/examples/Match "$work/game"
cd "$work"

# play WHAT COMMAND...
play() {
  expect "$1, offline," "$("${@:2}" | sed 's/ and [1-9][0-9]* wounds$//')" "won by Local, with 20 kills"
  expect "$1, online," "$("${@:2}" "$address" | sed 's/ and [1-9][0-9]* wounds$//')" "won by Udp, with 20 kills"
}

dotnet build game --source "$packages" -f net8.0 -o net -v quiet
[[ -s net/runtimes/win-x64/native/hordewire.dll ]] || fail "the package has no library for Windows"
play "the match under .NET" dotnet net/Match.dll

# Mono does not read a package's list of runtimes, so the library must lie beside the program.
dotnet publish game --source "$packages" -f netstandard2.1 -r linux-x64 --no-self-contained -o mono -v quiet
play "the match under Mono" mono mono/Match.dll
rm mono/libhordewire.so
expect "the fault with no library" "$(mono mono/Match.dll 2>&1 | cut -d ';' -f 1)" "libhordewire: cannot be loaded"

mkdir unity
tar -C unity -xzf "$packages"/com.hordewire.client-*.tgz
while IFS= read -r asset; do
  [[ -e $asset.meta ]] || fail "$asset has no .meta file"
done < <(find unity/package -mindepth 1 -name '*~' -prune -o ! -name '*.meta' -print)
rm -r unity/package/Samples~
cp game/Match.cs unity
sed '/PackageReference/d' game/Match.csproj >unity/Match.csproj
dotnet build unity --source "$packages" -f netstandard2.1 -p:AllowUnsafeBlocks=true -o unity/package/Plugins -v quiet
play "the match from Unity's package" mono unity/package/Plugins/Match.dll
