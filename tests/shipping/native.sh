#!/usr/bin/env bash
# The self-contained C library for x86-64 Linux: the C tests, 100 loads and unloads, the manual's
# program, and a game that has a protobuf and an OpenSSL of its own.
. tests/shipping/platforms.sh
prepare linux-x64
folder=$work/linux-x64

expect_only_libc "" "$folder/libhordewire.so"
with_servers "$folder/hordewire-c-tests"
with_servers "$folder/hordewire-c-reload" "$folder/libhordewire.so"

# shellcheck disable=SC2016
sed -n '/^```c$/,/^```$/{//!p}' docs/c.md >"$work/horde.c"
cc -Wall -Werror "$work/horde.c" -I "$folder/include" -L "$folder" -lhordewire -Wl,-rpath,"$folder" -o "$work/horde"
"$work/horde" >"$work/screens"
grep -qE 'z ?@|@ ?z' "$work/screens" || fail "the horde of the manual's program does not reach its player"
echo "ok: the manual's program"

# The C++ client brings the system's protobuf, with the very same messages registered in it.
client=$PWD/build/release/clients/cpp/libhordewire_client.so
[[ -e $client ]] || fail "$client is missing"
with_servers env "LD_PRELOAD=$client" "$folder/hordewire-c-tests" a_battle over_tls
echo "ok: beside another protobuf"
