#!/usr/bin/env bash
# notices.sh DIR: prints the licences of all that a self-contained C library holds. DIR has the
# packages that tools/build_native.sh has fetched.
set -euo pipefail
cd "$1"

notice() { printf '\n======== %s ========\n\n' "$1" && cat "$2"; }

cat <<'TEXT'
The hordewire library holds the software below. It also holds Boost, the GNU C++ runtime and, on
Windows, the MinGW-w64 runtime. The licences of the first two ask for no notice in a binary.
TEXT
notice fmt /usr/share/doc/libfmt-dev/copyright
notice Highway highway/LICENSE
notice "JSON for Modern C++" /usr/share/doc/nlohmann-json3-dev/copyright
notice OpenSSL openssl/LICENSE.txt
notice "Protocol Buffers" protobuf/LICENSE
notice pugixml pugixml/LICENSE.md
notice Recast recastnavigation/License.txt
notice TinyGLTF tinygltf/LICENSE
notice toml++ /usr/share/doc/libtomlplusplus-dev/copyright
notice zlib zlib1g-dev-amd64/usr/share/doc/zlib1g-dev/copyright
notice Zstandard libzstd/LICENSE
# A machine that has never built for Windows does not have this one, and its library does not need it.
mingw=/usr/share/doc/mingw-w64-common/copyright
[[ ! -e $mingw ]] || notice MinGW-w64 $mingw
