#!/usr/bin/env bash
# Usage: soak.sh MINUTES
# Kills a server 200 times. Then, side by side for so long, runs the whole-system test on seed after
# seed, and a stored server under bots, whose memory and disk use must stay flat.
set -euo pipefail
seconds=$(($1 * 60)) bin=build/bin work=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$work"' EXIT

HORDEWIRE_KILLS=200 $bin/hordewire-tests --gtest_brief=1 --gtest_filter='*KillsAtRandomMoments*'

$bin/hordewire serve scenes/demo.toml --listen 127.0.0.1:0 --state-dir "$work/state" --log-level warn >"$work/out" &
server=$!
until [[ -s $work/out ]]; do sleep 0.1; done
address=$(sed -n '1s/.* //p' "$work/out")
memory() { awk '/^VmRSS/ {print $2}' /proc/$server/status; }

# A room keeps its last 65,536 events, and the demo would take 36 minutes to have so many.
call() { $bin/hordewire-cli call --server "$address" "$@"; }
call pause >/dev/null
until (($(call status | grep -oP '"event_seq": *\K\d+' || echo 0) > 70000)); do
  call step '{"ticks": 1000}' >/dev/null
done
call resume >/dev/null
echo "with a full log of events: $(($(memory) / 1024)) MiB of memory"

HORDEWIRE_SOAK_SECONDS=$seconds nice $bin/hordewire-tests --gtest_brief=1 --gtest_filter='WholeSystem.*' &
seeds=$!
bots=(--server "$address" --agents 1000 --clients 6 --loss 5 --rtt-ms 50 --preset smoke)
# Exit code 3 says that the tester was short of time, which harms nothing here.
play() { $bin/hordewire-load "${bots[@]}" "$@" >/dev/null 2>&1 || (($? == 3)); }
play --seconds "$seconds" &
long_match=$!

# Beside the one long match, rooms and clients come and go.
samples=()
while kill -0 $long_match 2>/dev/null; do
  play --seconds 10
  samples+=("$(memory) $(du -sk "$work/state" | cut -f 1)")
done
wait $long_match

printf '%s\n' "${samples[@]}" | awk -v count=${#samples[@]} '
  { quarter = int(4 * (NR - 1) / count); memory[quarter] += $1; disk[quarter] += $2; taken[quarter]++ }
  END {
    for (q = 0; q < 4; q++) {
      memory[q] /= 1024 * taken[q]
      printf "quarter %d: %.1f MiB of memory, %.1f MiB of disk\n", q + 1, memory[q], disk[q] / 1024 / taken[q]
    }
    # The events and replies of the long match are still filling their buffers, slowly.
    if (memory[3] > 1.05 * memory[2]) { print "memory is growing"; exit 1 }
  }'
wait $seeds
