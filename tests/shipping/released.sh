#!/usr/bin/env bash
# The last release's client watches this server, and must see what this release's does.
. tests/shipping/common.sh
release=dfd8c30
old=build/shipping/$release
if [[ ! -x $old/build/bin/hordewire-cli ]]; then
  mkdir -p "$old"
  git archive "$release" | tar -x -C "$old"
  (cd "$old" && cmake --preset release >/dev/null && ninja -C build/release hordewire-cli)
fi
./dev build
own_network
build/bin/hordewire demo --listen 127.0.0.1:0 --log-level warn >"$work/out" &
address=$(address_in "$work/out")

watch() { "$1/bin/hordewire-cli" watch --server "$address" --seconds 3 "${@:2}"; }
watch "$old/build" --json | expect_stream
watch build --encoding plain --trace "$work/new.csv" >/dev/null &
watch "$old/build" --transport tcp --trace "$work/old.csv" >/dev/null
wait $!
tick=$(tail -n 20000 "$work/old.csv" | sed -n '1s/,.*//p')
at_tick() { grep "^$tick," "$1" | cut -d, -f2-5 | sort; }
(($(at_tick "$work/old.csv" | wc -l) > 1000)) || fail "the old client's trace is nearly empty"
expect "the count of agents that differ" \
  "$(comm -3 <(at_tick "$work/old.csv") <(at_tick "$work/new.csv") | wc -l)" 0
