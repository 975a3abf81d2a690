#!/usr/bin/env bash
# Usage: readme.sh [SUITE]
# The README's two commands, from a clean clone of the last commit, on a Debian with nothing on it.
. tests/shipping/common.sh
fresh_root "$work/root" "${1:-}"
git clone -q . "$work/root/hordewire"

enter "$work/root" 'exec /hordewire/dev run --listen 127.0.0.1:0' >"$work/out" &
address=$(address_in "$work/out" 1800)
inside "$work/root" "/hordewire/build/bin/hordewire-cli watch --server $address --seconds 2 --json" |
  expect_stream
kill $!
wait $!
inside "$work/root" '/hordewire/dev test'
