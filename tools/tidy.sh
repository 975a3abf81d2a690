#!/usr/bin/env bash
# Runs clang-tidy on every translation unit of the release tree that has changed since it passed.
# The tree is a unity build: most of the time goes to parsing library headers, which is then done less.
set -euo pipefail

check() {
  local tree=build/release object inputs stamp report
  object=$(ninja -C $tree -t query "$1" | grep -m 1 -o '[^ ]*\.o$')
  # With a base directory, ccache makes the paths of the project's own files relative to the tree.
  mapfile -t inputs < <(ninja -C $tree -t deps "$object" | sed -n 's/^    //p' |
    sed "s|^\.\./\.\./|$PWD/|" | grep -F "$PWD/")
  stamp=build/tidy/$(cat .clang-tidy "$1" "${inputs[@]}" | sha256sum | cut -c 1-32)
  [[ -e $stamp ]] && return
  if ! report=$(clang-tidy-22 -p $tree --quiet "$1" 2>&1); then
    echo "$report"
    return 1
  fi
  touch "$stamp"
}

if (($# > 0)); then
  check "$1"
else
  mkdir -p build/tidy
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/release/compile_commands.json | grep -v '\.pb\.cc$' |
    xargs -d '\n' -n 1 -P "$(nproc)" "$0"
fi
