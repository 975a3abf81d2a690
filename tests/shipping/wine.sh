#!/usr/bin/env bash
# The C library for Windows, under Wine: the C tests, which compare its state hashes with a Linux
# server's and stream over UDP, TCP and TLS, and then 100 loads and unloads.
. tests/shipping/platforms.sh
prepare linux-x64 win-x64
folder=$work/win-x64
# Wine would offer to install the first two, and after a crash it would wait in the third.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe='
export LC_ALL=C.UTF-8
trap 'wineserver --kill 2>/dev/null || true; clean_up' EXIT

x86_64-w64-mingw32-objdump -p "$folder/hordewire.dll" >"$work/headers"
expect "what it needs" "$(sed -n 's/.*DLL Name: //p' "$work/headers" | LC_ALL=C sort | xargs)" \
  "ADVAPI32.dll CRYPT32.dll KERNEL32.dll USER32.dll WS2_32.dll msvcrt.dll"
expect_only_the_headers_names "$(sed -n '/^\[Ordinal\/Name Pointer\]/,/^$/s/^\t\[.*\] //p' "$work/headers")"

save_a_battle_on_linux
# Wine fills Windows' store of certificates from this file, which only this process sees replaced.
# shellcheck disable=SC2016
with_servers unshare --mount sh -ec \
  'mount --bind "$SSL_CERT_FILE" /etc/ssl/certs/ca-certificates.crt; exec wine "$0"' "$folder/hordewire-c-tests.exe"
with_servers wine "$folder/hordewire-c-reload.exe" "$folder/hordewire.dll"
