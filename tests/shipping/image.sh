#!/usr/bin/env bash
# Builds the Dockerfile with buildah, on a base from debootstrap, and runs it as it says.
. tests/shipping/common.sh
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker
buildah=(buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs)
fresh_root "$work/root"
base=$("${buildah[@]}" from scratch)
"${buildah[@]}" add -q "$base" "$work/root" /
"${buildah[@]}" config --env NODE_EXTRA_CA_CERTS=/etc/host-certificates.crt \
  --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
"${buildah[@]}" commit -q --rm "$base" base
"${buildah[@]}" build --pull-never --build-arg BASE=base -t hordewire .
"${buildah[@]}" images

container=$("${buildah[@]}" from --pull-never hordewire)
config() { "${buildah[@]}" inspect --type image hordewire | jq -j "(.Docker.config | $1)[] + \"\u0000\""; }
mapfile -d '' start < <(config '.Entrypoint + .Cmd')
mapfile -d '' health < <(config '.Healthcheck.Test[1:]')
mapfile -d '' volumes < <(config '.Volumes | keys')
install -d -o 65534 "$work/state"
run=("${buildah[@]}" run -v "$work/state:${volumes[0]}")

# serve N: starts it on loopback, which it shares with this machine.
serve() {
  "${run[@]}" --env HORDEWIRE_LISTEN=127.0.0.1:0 "$container" -- sh -c 'echo $$; exec "$@"' - "${start[@]}" >"$work/out$1" &
  address=$(address_in "$work/out$1") server=$(head -n 1 "$work/out$1")
}
stop() { kill "$server" && wait $!; }
is_healthy() { "${run[@]}" --env "HORDEWIRE_LISTEN=$address" "$container" -- "${health[@]}" 2>/dev/null && echo yes || echo no; }
cli() { "${run[@]}" "$container" -- hordewire-cli "$@" --server "$address"; }

serve 1
expect "the user" "$(stat -c %u "/proc/$server")" 65534
expect "health" "$(is_healthy)" yes
cli watch --seconds 2 --json | expect_stream
cli call set_target '{"id": "kept", "position": [1, 2]}'
stop
expect "health, once stopped," "$(is_healthy)" no
serve 2
expect "a target from before the restart" "$(cli call list_targets | jq '.targets | any(.id == "kept")')" true
stop
