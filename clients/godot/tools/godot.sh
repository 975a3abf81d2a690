#!/usr/bin/env bash
# Usage: godot.sh [--window | --exported] FOLDER [FLAG...]
# Runs Godot 4 in a folder, with no display or in a window of a virtual one. It runs $GODOT if that
# is set, and else Debian's from build/godot-root, which needs root. With --exported it runs the
# folder's game.x86_64, which that Godot has exported.
set -euo pipefail
command=("${GODOT:-godot}" --headless)
if [[ $1 == --window ]]; then
  command=(xvfb-run -a -s '-screen 0 1920x1080x24' "${GODOT:-godot}" --rendering-driver opengl3 --audio-driver Dummy)
  shift
elif [[ $1 == --exported ]]; then
  command=(./game.x86_64 --headless)
  shift
fi
folder=$(realpath "$1")
command+=("${@:2}")
if [[ -n ${GODOT:-} ]]; then
  cd "$folder"
  exec "${command[@]}"
fi

cd "$(dirname "$0")/../../.."
clients/godot/tools/install_godot.sh
as_root=()
((EUID == 0)) || as_root=(sudo)
# The mounts are this command's own, and end with it.
# shellcheck disable=SC2016
exec "${as_root[@]}" unshare --mount sh -ec '
  root=$1
  mount --bind "$2" "$root/mnt"
  for system in dev proc; do mount --rbind /$system "$root/$system"; done
  shift 2
  exec /usr/sbin/chroot "$root" env -i -C /mnt HOME=/root PATH=/usr/bin GODOT_SILENCE_ROOT_WARNING=1 "$@"' \
  - build/godot-root "$folder" "${command[@]}"
