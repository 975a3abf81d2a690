#!/usr/bin/env bash
# Real Godot runs the packaged add-on in an empty project: its nodes, and in both modes its game and
# the manual's script. The game is also exported, and played again.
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
  timeout 300 clients/godot/tools/godot.sh "$@" >"$work/log" 2>&1 || status=$?
  if ((status != 0)) || grep -qE 'ERROR|WARNING' "$work/log"; then fail "godot $*: $(cat "$work/log")"; fi
}

# run_test WHAT ARGUMENT...
run_test() {
  run_godot "${@:2}"
  grep '^ok: ' "$work/log"
  expect "the end of $1" "$(grep '^finished' "$work/log")" "finished with 0 failures"
}

build/bin/hordewire serve --listen 127.0.0.1:0 --log-level error >"$work/out" &
server=$!
address=$(address_in "$work/out")
run_godot "$project" --import
run_test "the game offline" "$project" --script game_test.gd --fixed-fps 30
run_test "the game online" "$project" --script game_test.gd --max-fps 30 -- "--server=$address"
run_test "the manual's script offline" "$project" --script manual_test.gd --fixed-fps 30
run_test "the manual's script online" "$project" --script manual_test.gd --max-fps 30 -- "$address"
run_test "the nodes' tests" "$project" --script addon_test.gd --max-fps 60 -- "$address" "$server"

# Another Godot than Debian's would need a template of its own.
if [[ -z ${GODOT:-} ]]; then
  # An exported game takes no --script, so the test becomes its main loop.
  printf '[gd_scene format=3]\n[node name="Empty" type="Node"]\n' >"$project/empty.tscn"
  printf '[application]\nrun/main_scene="res://empty.tscn"\nrun/main_loop_type="GameTest"\n' >>"$project/project.godot"
  mkdir "$project/exported"
  run_godot "$project" --export-release Linux exported/game.x86_64
  run_test "the exported game" --exported "$project/exported" --fixed-fps 30
fi
