#!/usr/bin/env bash
# Usage: health.sh [PID]
# Asks the server with that process id, by default the container's own, whether it is ready. It needs
# only bash, since curl would add more to the image than the server does.
set -euo pipefail
address=${HORDEWIRE_LISTEN:-127.0.0.1:7700}
mapfile -d '' words <"/proc/${1:-1}/cmdline"
for i in "${!words[@]}"; do
  case ${words[i]} in
    --listen) address=${words[i + 1]} ;;
    --listen=*) address=${words[i]#*=} ;;
  esac
done
host=${address%:*}
host=${host//[][]/}
if [[ $host == 0.0.0.0 || $host == :: ]]; then host=127.0.0.1; fi
exec 3<>"/dev/tcp/$host/${address##*:}"
printf 'GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
grep -q '^HTTP/1.1 200' <&3
