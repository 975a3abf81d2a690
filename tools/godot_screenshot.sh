#!/usr/bin/env bash
# Takes docs/images/godot.png from the packaged add-on's game, with a software renderer.
set -euo pipefail
cd "$(dirname "$0")/.."
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
tests/godot/make_project.sh "$(tools/package_engines.sh godot)" "$project"
clients/godot/tools/godot.sh "$project" --quiet --import
clients/godot/tools/godot.sh --window "$project" --resolution 1600x900 --fixed-fps 30 --script screenshot.gd
cp "$project/godot.png" docs/images/godot.png
