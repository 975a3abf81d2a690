#!/usr/bin/env bash
# Makes build/godot-root, a Debian testing system with Godot 4, its export template and a software
# renderer in it, unless it is there already. Debian 12 and 13 have only Godot 3. Run it from the top
# of the checkout.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
root=build/godot-root
[[ ! -e $root/ready ]] || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
echo "Installing Godot 4 into $root" >&2
"${as_root[@]}" rm -rf --one-file-system $root
mkdir -p build
# Debian 12's debootstrap does not know the name forky, whose script is the same as sid's.
"${as_root[@]}" debootstrap --variant=minbase forky $root "" /usr/share/debootstrap/scripts/sid >/dev/null
# The new system reaches its mirror as this one does.
apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date |
  "${as_root[@]}" tee $root/etc/apt/apt.conf.d/host >/dev/null
"${as_root[@]}" chroot $root env DEBIAN_FRONTEND=noninteractive sh -ec '
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends godot godot-template-release ca-certificates xvfb xauth \
    libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2
  apt-get clean
  touch /ready' >/dev/null
