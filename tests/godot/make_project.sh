#!/usr/bin/env bash
# Usage: make_project.sh ZIP FOLDER
# Makes an empty Godot project that holds the packaged add-on, the scripts that test it, and the
# manual's first script.
set -euo pipefail
here=$(dirname "$0")
unzip -q "$1" -d "$2"
cp "$here"/*.gd "$here"/{project.godot,export_presets.cfg} "$2"
awk '/^```/ { is_inside = /gdscript/ && ++count == 1; next } is_inside' "$here/../../docs/godot.md" >"$2/manual.gd"
# A headless Godot crashes as it quits if it has only just discovered the extension, so it is told first.
mkdir "$2/.godot"
echo res://addons/hordewire/hordewire.gdextension >"$2/.godot/extension_list.cfg"
