#!/usr/bin/env bash
# fetch_debian.sh DIR PACKAGE...: unpacks each of Debian's packages under DIR, unless it is there.
# NAME is a source package, and goes to DIR/NAME. NAME:ARCHITECTURE is a binary one, and goes to
# DIR/NAME-ARCHITECTURE. It needs no root, and leaves the system's own apt lists alone.
set -euo pipefail
mkdir -p "$1"
cd "$1"
shift

missing=()
for package in "$@"; do [[ -d ${package/:/-} ]] || missing+=("$package"); done
((${#missing[@]} > 0)) || exit 0

rm -rf apt
mkdir -p apt/lists/partial apt/none
# They come from wherever this system gets Debian.
# shellcheck disable=SC2016
apt-get indextargets --format '$(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u |
  sed 's/.*/deb [arch=amd64,arm64] &\ndeb-src &/' >apt/sources.list
if [[ ! -s apt/sources.list ]]; then
  echo "apt knows no Debian mirror. Run apt-get update, on Debian." >&2
  exit 1
fi
options=(-o "Dir::Etc::SourceList=$PWD/apt/sources.list" -o "Dir::Etc::SourceParts=$PWD/apt/none"
  -o "Dir::State::Lists=$PWD/apt/lists" -o "Dir::State::status=/dev/null" -o "Dir::Cache=$PWD/apt"
  -o "APT::Architectures=amd64,arm64" -o "APT::Sandbox::User=$(id -un)")
apt-get -qq "${options[@]}" update

versions() { apt-cache "${options[@]}" "$@" | sed -n 's/^Version: //p' | sort -urV; }

# A mirror may list an update before it has the files, so an older version is the fallback.
fetch() {
  local list=(showsrc --only-source) get=(source --only-source) version
  [[ $1 != *:* ]] || { list=(show) && get=(download); }
  for version in $(versions "${list[@]}" "$1"); do
    echo "Fetching $1 $version" >&2
    apt-get -qq "${options[@]}" "${get[@]}" "$1=$version" >/dev/null || continue
    [[ $1 != *:* ]] || dpkg-deb --extract ./*.deb unpacked
    return
  done
  echo "$1 could not be fetched." >&2
  return 1
}

for package in "${missing[@]}"; do
  folder=${package/:/-}
  mkdir "apt/$folder"
  (cd "apt/$folder" && fetch "$package")
  mv "apt/$folder"/*/ "$folder"
done
rm -rf apt
