#!/usr/bin/env bash
# Usage: unshare --net lossy_link.sh BIN_DIR WORK_DIR NFT_RULE
# Runs the load tester against a server in a second network namespace. The rule is applied to what
# arrives on each side. Both namespaces are this script's own, and end with it.
set -euo pipefail
bin=$1 work=$2 rule=$3
export PATH=$PATH:/usr/sbin:/sbin

unshare --net sleep 120 &
far=$!
trap 'kill $(jobs -p)' EXIT
until [[ $(readlink "/proc/$far/ns/net") != "$(readlink /proc/self/ns/net)" ]]; do sleep 0.01; done
there() { nsenter --net="/proc/$far/ns/net" "$@"; }

# Bursts are split before they cross, as on a wire, so that each datagram is lost on its own.
ip link add near type veth peer name far netns "$far" gso_max_segs 1
ip address add 10.9.0.1/24 dev near
ip link set near up
there ip address add 10.9.0.2/24 dev far
there ip link set far up
rules="table inet lossy { chain in { type filter hook input priority 0; $rule; }; }"
nft "$rules"
there nft "$rules"

openssl rand -hex 32 >"$work/key"
nsenter --net="/proc/$far/ns/net" "$bin/hordewire" serve --listen 10.9.0.2:7700 --key-file "$work/key" \
  --cleartext >"$work/out" &
until [[ -s $work/out ]]; do sleep 0.05; done
"$bin/hordewire-load" --server 10.9.0.2:7700 --key-file "$work/key" --agents 2000 --clients 4 --seconds 4 --json -
