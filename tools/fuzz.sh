#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET...]
# Runs each target for so long, as many at once as there are cores. The corpus is kept in build/fuzz.
set -euo pipefail
program=build/fuzz/bin/hordewire-fuzz

if [[ $1 == --one ]]; then
  seconds=$2 target=$3 folder=build/fuzz/runs/$3
  mkdir -p "$folder/corpus"
  if HORDEWIRE_FUZZ=$target $program -max_total_time="$seconds" -max_len=8192 -timeout=30 \
    -rss_limit_mb=4096 -artifact_prefix="$folder/" "$folder/corpus" 2>"$folder/log"; then
    echo "$target: $(tail -n 1 "$folder/log")"
  else
    echo "$target: found a fault; see $folder/log" >&2
    exit 1
  fi
else
  seconds=$1
  shift
  if (($# > 0)); then printf '%s\n' "$@"; else $program; fi |
    xargs -n 1 -P "$(nproc)" "$0" --one "$seconds"
fi
