#!/usr/bin/env bash
# Checks the compose file, and runs what it runs without containers: the keys, the server, the load
# and Prometheus, which must have an answer to each query of the dashboard and accept each alert.
. tests/shipping/common.sh
need_tools docker-compose
# Unpacked, since installing it would start a service.
unpacked=$PWD/build/shipping/prometheus
if [[ ! -d $unpacked ]]; then
  (cd "$work" && apt-get download -qq prometheus && dpkg-deb -x prometheus_*.deb debian)
  mkdir -p build/shipping
  mv "$work/debian" "$unpacked"
fi
./dev build
own_network
export PATH=$PWD/build/bin:$unpacked/usr/bin:$PATH
promtool test rules tests/shipping/alerts.yml
here() { sed "s|/run/hordewire|$work|g; s|server:7700|127.0.0.1:7700|; s|[$][$]|$|g"; }
docker-compose -f docker/compose.yaml config --format json | here >"$work/compose.json"

# Becomes that service's command.
service() {
  mapfile -d '' words < <(jq -j ".services.$1 | ((.entrypoint // [\"hordewire\"]) + .command)[] + \"\u0000\"" "$work/compose.json")
  cd "$work" && exec "${words[@]}"
}
expect "the count of tokens in the log" "$( (service keys) | grep -c eyJ)" 0
service server >"$work/out" 2>/dev/null &
address_in "$work/out"
service load >/dev/null 2>&1 &
here <docker/prometheus/prometheus.yml >"$work/prometheus.yml"
cp docker/prometheus/alerts.yml "$work"
prometheus --config.file "$work/prometheus.yml" --storage.tsdb.path "$work/data" \
  --web.listen-address 127.0.0.1:9090 2>"$work/prometheus.log" &

ask() { curl -fsS "127.0.0.1:9090/api/v1/$1" -G "${@:3}" | jq -e "$2"; }
has_answer() { ask query '.data.result | length > 0' --data-urlencode "query=$1"; }
jq -r '.panels[].targets[].expr | gsub("[$]__rate_interval"; "20s")' docker/grafana/dashboard.json >"$work/queries"
# An alert's measure, without its threshold.
sed -nE 's/^ *expr: (.*) (==|>) [0-9.]+$/\1/p' docker/prometheus/alerts.yml >>"$work/queries"
while read -r query; do
  await 60 has_answer "$query"
  echo "ok: $query"
done <"$work/queries"
await 30 ask rules '.data.groups[0].rules | all(.health == "ok")'
