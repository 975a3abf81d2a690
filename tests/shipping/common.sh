# shellcheck shell=bash
# What the checks of `./dev verify` share. They run as root, from the top of the checkout.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin:$PWD/build/shipping/tools/bin:$PWD/build/shipping/tools/lib/dotnet
work=$(mktemp -d)
chmod 755 "$work"

# Ends what the check started, by id.
clean_up() {
  jobs -p | xargs -r kill 2>/dev/null || true
  wait
  rm -rf --one-file-system "$work"
}
trap clean_up EXIT

fail() {
  echo "failed: $*" >&2
  exit 1
}

# await SECONDS COMMAND...: repeats it until it succeeds. Its output is left in $work/awaited.
await() {
  local end=$((SECONDS + $1))
  until "${@:2}" >"$work/awaited" 2>&1; do
    ((SECONDS < end)) || fail "${*:2}: $(cat "$work/awaited")"
    sleep 0.2
  done
}

# expect WHAT ACTUAL WANTED
expect() {
  [[ $2 == "$3" ]] || fail "$1 is '$2', and not '$3'"
  echo "ok: $1 is $3"
}

# The address in a server's output, once it is there.
address_in() {
  await "${2:-30}" grep -q '^listening on' "$1"
  sed -n 's/^listening on //p' "$1"
}

# Reads the summary of a watch of the demo.
expect_stream() { expect "the stream" "$(jq -c '[.transport, .agents > 1000]')" '["udp",true]'; }

# Runs the calling script again, with only loopback.
own_network() {
  if [[ -z ${HAS_OWN_NETWORK:-} ]]; then
    clean_up
    HAS_OWN_NETWORK=1 exec unshare --net "$0"
  fi
  ip link set lo up
}

# need_tools PROGRAM[:PACKAGE]...: those that Debian lacks, from conda-forge.
need_tools() {
  local tools=build/shipping/tools verb=install
  if (($(command -v "${@%:*}" | wc -l) == $#)); then return; fi
  [[ -d $tools ]] || verb=create
  micromamba $verb -y -q -p "$PWD/$tools" -c conda-forge "${@#*:}"
}

# fresh_root DIR [SUITE]: the least Debian, by default 12. It trusts this machine's certificates, for
# the sake of mirrors.
fresh_root() {
  local suite=${2:-bookworm}
  local base=build/shipping/$suite
  if [[ ! -d $base ]]; then
    mkdir -p build/shipping
    debootstrap --variant=minbase "$suite" "$work/base" >/dev/null
    rm "$work"/base/var/cache/apt/archives/*.deb "$work"/base/var/lib/apt/lists/*_*
    cp /etc/ssl/certs/ca-certificates.crt "$work/base/etc/host-certificates.crt"
    mv "$work/base" "$base"
  fi
  cp -a "$base" "$1"
}

# enter DIR SCRIPT: becomes that script, in that root. Its mounts are its own, and end with it.
enter() {
  # shellcheck disable=SC2016
  exec unshare --mount sh -ec '
    mount --bind "$1" "$1"
    for system in dev proc sys; do mount --rbind /$system "$1/$system"; done
    exec chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
      NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt bash -ec "$2"' - "$@"
}
inside() { (enter "$@"); }
