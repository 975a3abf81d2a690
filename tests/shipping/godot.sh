#!/usr/bin/env bash
# Real Godot runs the packaged add-on in an empty project: its nodes, and in both modes its game and
# the manual's script.
. tests/shipping/common.sh
if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
  ./dev build
  rm -f build/packages/hordewire-godot-*.zip
  ./dev package godot
  clang-tidy-22 --quiet clients/godot/extension/*.cpp -- -std=c++20 -I "$PWD" -I clients/c/include \
    -isystem build/godot/include
fi
own_network

project=$work/project
tests/godot/make_project.sh build/packages/hordewire-godot-*.zip "$project"
expect "what the Windows extension needs" \
  "$(objdump -p "$project"/addons/hordewire/bin/win-x64/hordewire_godot.dll | sed -n 's/.*DLL Name: //p' | LC_ALL=C sort | xargs)" \
  "KERNEL32.dll hordewire.dll msvcrt.dll"

# Godot goes on after an error in a script, so its output is searched for them.
run_godot() {
  local status=0
  timeout 300 clients/godot/tools/godot.sh "$project" "$@" >"$work/log" 2>&1 || status=$?
  if ((status != 0)) || grep -qE 'ERROR|WARNING' "$work/log"; then fail "godot $*: $(cat "$work/log")"; fi
}
run_script() {
  run_godot "$@"
  grep '^ok: ' "$work/log"
  expect "the end of $2" "$(grep '^finished' "$work/log")" "finished with 0 failures"
}

build/bin/hordewire serve --listen 127.0.0.1:0 --log-level error >"$work/out" &
server=$!
address=$(address_in "$work/out")
run_godot --import
run_script --script game_test.gd --fixed-fps 30
run_script --script game_test.gd --max-fps 30 -- "--server=$address"
run_script --script manual_test.gd --fixed-fps 30
run_script --script manual_test.gd --max-fps 30 -- "$address"
run_script --script addon_test.gd --max-fps 60 -- "$address" "$server"
