#!/usr/bin/env bash
# A Nomad cluster of one server and two nodes, on a network of its own, plays four matches. One
# server is killed, and its room must come back.
. tests/shipping/common.sh
need_tools nomad
./dev build
own_network
cmake --install build/release --component Unspecified --prefix "$work/installed" >/dev/null
export PATH=$work/installed/bin:$PATH NOMAD_ADDR=http://127.0.0.1:4600

# agent NAME FIRST_PORT SETTINGS
agent() {
  cat >"$work/$1.hcl" <<HCL
name = "$1"
data_dir = "$work/$1"
bind_addr = "127.0.0.1"
disable_update_check = true
acl { enabled = true }
ports { http = $2, rpc = $(($2 + 1)), serf = $(($2 + 2)) }
advertise { http = "127.0.0.1", rpc = "127.0.0.1", serf = "127.0.0.1" }
consul { auto_advertise = false, server_auto_join = false, client_auto_join = false }
$3
HCL
  nomad agent -config "$work/$1.hcl" >"$work/$1.log" 2>&1 &
}
agent server 4600 'server { enabled = true, bootstrap_expect = 1 }'
for node in 1 2; do
  # Each has room for two matches.
  agent "node$node" "46${node}0" "
    plugin \"raw_exec\" { config { enabled = true } }
    client {
      enabled = true, servers = [\"127.0.0.1:4601\"], network_interface = \"lo\"
      cpu_total_compute = 1200, min_dynamic_port = 2${node}000, max_dynamic_port = 2${node}999
      options { \"fingerprint.denylist\" = \"env_aws,env_gce,env_azure,env_digitalocean,consul,vault\" }
    }"
done
await 60 nomad acl bootstrap -json
NOMAD_TOKEN=$(jq -r .SecretID "$work/awaited")
export NOMAD_TOKEN
api() { curl -fsS -H "X-Nomad-Token: $NOMAD_TOKEN" "$NOMAD_ADDR/v1/$1" | jq -er "$2"; }
await 60 api nodes 'map(select(.Status == "ready")) | length == 2'

openssl rand -hex 32 >"$work/key"
openssl req -x509 -newkey ed25519 -nodes -subj /CN=hordewire -addext subjectAltName=IP:127.0.0.1 \
  -keyout "$work/key.pem" -out "$work/chain.pem" 2>/dev/null
nomad var put nomad/jobs/hordewire key=@"$work/key" tls_cert=@"$work/chain.pem" \
  tls_key=@"$work/key.pem" >/dev/null
nomad job run -var driver=raw_exec -var "prefix=$work/installed" docker/nomad/hordewire.nomad.hcl
HORDEWIRE_TOKEN=$(hordewire token --key-file "$work/key" --role backend --room '*')
export HORDEWIRE_TOKEN
matches=(m1 m2 m3 m4)
declare -A address
room() {
  curl -fsS --cacert "$work/chain.pem" -H "Authorization: Bearer $HORDEWIRE_TOKEN" \
    "https://${address[$1]}/v1/rooms/$1${2:-}" "${@:3}"
}

for match in "${matches[@]}"; do
  nomad job dispatch -detach -meta "match=$match" hordewire
  await 60 api "service/hordewire-$match" 'length == 1'
  address[$match]=$(api "service/hordewire-$match" '.[0] | "\(.Address):\(.Port)"')
  await 60 curl -fsS "${address[$match]}/readyz"
  room "$match" '' -X PUT -d '{"scene": "crypt"}' >/dev/null
done
expect "the number of nodes in use" "$(api allocations 'map(.NodeID) | unique | length')" 2

runs=()
for match in "${matches[@]}"; do
  hordewire-load --server "${address[$match]}" --key-file "$work/key" --ca "$work/chain.pem" \
    --json "$work/$match.json" >/dev/null &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done
expect "what the load runs say" "$(jq -s 'map(.passed and .clients_on_udp == 4) | all' "$work"/m?.json)" true

room m3 /set_target -d '{"id": "kept", "position": [3, 4]}' >/dev/null
room m3 /pause -d '' >/dev/null
state() { room m3 /status -d '' | jq -c '[.tick, .agents, .state_hash]'; }
before=$(state)
listener() { ss -Hltnp "sport = ${address[m3]#*:}" | grep -o 'pid=[0-9]*' | cut -d = -f 2; }
victim=$(listener)
kill -KILL "$victim"
await 60 api allocations 'map(.TaskStates.server.Restarts) | add == 1'
await 60 curl -fsS "${address[m3]}/readyz"
[[ $(listener) != "$victim" ]] || fail "the server was not killed"
expect "the room after the kill" "$(state)" "$before"

nomad job stop -detach "$(api jobs '.[] | select(.ParentID != "") | .ID' | head -n 1)" >/dev/null
is_draining() { cat "$work"/node?/alloc/*/alloc/logs/server.stderr.* | grep draining; }
await 60 is_draining
for match in "${matches[@]}"; do room "$match" /status -d '' >/dev/null; done
echo "ok: a match goes on when its server is told to stop"

for match in "${matches[@]}"; do room "$match" '' -X DELETE >/dev/null; done
await 60 api allocations 'map(.ClientStatus == "complete") | length == 4 and all'
await 60 api services 'map(.Services) | flatten | length == 0'
echo "ok: each server ended with its room"
nomad system gc
