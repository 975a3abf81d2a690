#!/usr/bin/env bash
# A program outside the checkout plays a match, offline and on a server: from the NuGet package under
# .NET, Mono and Windows' .NET in Wine, and from the Unity package's sources under Mono. The manual's
# program is run too, as its page says.
. tests/shipping/common.sh
windows=$PWD/build/shipping/dotnet-windows
if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
  ./dev build
  rm -f build/packages/{*.nupkg,com.hordewire.*}
  ./dev package nuget unity
  [[ -e $windows/dotnet/dotnet.exe ]] ||
    micromamba create -y -q -p "$windows" --platform win-64 -c conda-forge dotnet-runtime=8
fi
own_network
. clients/csharp/tools/dotnet.sh
export NUGET_PACKAGES=$work/nuget
packages=$PWD/build/packages
manual=$PWD/docs/csharp.md
build/bin/hordewire serve --listen 127.0.0.1:0 --log-level error >"$work/out" &
address=$(address_in "$work/out")
cp -r clients/csharp/examples/Match "$work/game"
cd "$work"

outcome() { timeout 120 "$@" | sed -E 's/ and [1-9][0-9]* wounds\r?$//'; }

# play WHAT COMMAND...
play() {
  expect "$1, offline," "$(outcome "${@:2}")" "won by Local, with 20 kills"
  expect "$1, online," "$(outcome "${@:2}" "$address")" "won by Udp, with 20 kills"
}

dotnet build game --source "$packages" -f net8.0 -o net -v quiet
play "the match under .NET" dotnet net/Match.dll

# Wine would offer to install the first two, and after a crash it would wait in the third.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
trap 'wineserver --kill 2>/dev/null || true; clean_up' EXIT
wineboot --init 2>/dev/null
# Once the prefix is made, mscoree must be there again, since Wine loads no assembly without it.
WINEDLLOVERRIDES='mshtml,winedbg.exe=' play "the match under Wine" wine "$windows/dotnet/dotnet.exe" net/Match.dll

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

# listing NUMBER: prints one of the manual's blocks of C#.
listing() { awk -v wanted="$1" '/^```/ { is_inside = /csharp/ && ++count == wanted; next } is_inside' "$manual"; }

# watch_manual WHAT: the program draws 20 rows in each frame, and the player is the @.
watch_manual() {
  local screen
  screen=$(timeout 120 dotnet run | tail -n 20)
  grep -qE 'z ?@ ?z' <<<"$screen" || fail "$1 ends with: $screen"
  echo "ok: $1 ends with the horde round the player"
}

dotnet new console -o manual >/dev/null
cd manual
dotnet add package Hordewire --source "$packages" >/dev/null
listing 1 >Program.cs
watch_manual "the manual's program"
listing 2 | sed "s/127.0.0.1:7700/$address/" >online.txt
sed -i -e '/Room.Open/{r online.txt' -e 'd}' Program.cs
grep -q Room.Connect Program.cs || fail "the manual's program has no line to replace"
watch_manual "the manual's program on a server"
