#!/usr/bin/env bash
# run.sh SERVER_PROGRAM COMMAND...: runs one of the C tests' programs at the top of the checkout,
# beside three servers on loopback. One is open, one has a key and TLS, and one is to be killed.
set -euo pipefail
server=$(realpath "$1")
shift
cd "$(dirname "$0")/../.."
folder=$(mktemp -d)
clean_up() {
  [[ -e $folder/kill || -z ${doomed:-} ]] || kill "$doomed" || true
  jobs -p | xargs -r kill 2>/dev/null || true
  wait
  rm -rf "$folder"
}
trap clean_up EXIT

for name in own other; do
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj "/CN=$name" \
    -addext subjectAltName=DNS:localhost -keyout "$folder/$name.key" -out "$folder/$name.pem" 2>/dev/null
done
mkdir -p "$folder/José/日本"
cp scenes/crypt.tmx "$folder/José/日本/Höhle.tmx"
openssl rand -hex 32 >"$folder/tokens.key"
cat >"$folder/small.toml" <<'TOML'
snapshot_every = 1
targets = [{ id = "hero" }]
spawns = [{ count = 50, area.circle.radius = 20 }]
TOML

# serve NAME [ARGUMENT...]
serve() { "$server" serve --listen 127.0.0.1:0 --log-level error "${@:2}" >"$folder/$1.out" & }
address_of() {
  for _ in {1..600}; do
    sed -n 's/^listening on //p' "$folder/$1.out" 2>/dev/null | grep . && return
    sleep 0.05
  done
  return 1
}
token() { "$server" token --key-file "$folder/tokens.key" --room small "$@"; }

serve open --scene-dir scenes
serve tls "$folder/small.toml" --key-file "$folder/tokens.key" \
  --tls-cert "$folder/own.pem" --tls-key "$folder/own.key"
serve doomed "$folder/small.toml"
doomed=$!
# The shell would report the death of a job of its own.
disown
(until [[ -e $folder/kill ]]; do sleep 0.1; done && kill -KILL $doomed) &

TEST_SERVER=$(address_of open)
TEST_TLS_SERVER=$(address_of tls)
TEST_DOOMED_SERVER=$(address_of doomed)
TEST_TOKEN=$(token --role player --subject player --target hero)
TEST_SPECTATOR_TOKEN=$(token --role spectator --subject editor)
export TEST_SERVER TEST_TLS_SERVER TEST_DOOMED_SERVER TEST_TOKEN TEST_SPECTATOR_TOKEN
# glibc counts the freed blocks in a thread's cache as used, which would blur the measure of growth.
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0
TEST_FOLDER=$folder SSL_CERT_FILE=$folder/own.pem "$@"
