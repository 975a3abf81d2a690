#!/usr/bin/env bash
# The package alone, on a Debian with nothing on it: the demo, the viewer, the service and removal.
. tests/shipping/common.sh
root=$work/root
fresh_root "$root"
./dev package deb | xargs -I {} cp {} "$root/hordewire.deb"
install='DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends'
inside "$root" "apt-get update -qq; $install /hordewire.deb" >/dev/null
for program in hordewire hordewire-cli hordewire-load; do
  expect "$program --version" "$(inside "$root" "$program --version")" \
    "$program $(dpkg-deb --field "$root/hordewire.deb" Version)"
done

expect "the limit on UDP buffers" "$(grep -h ^net.core.rmem_max "$root"/usr/lib/sysctl.d/*hordewire*)" \
  'net.core.rmem_max = 4194304'

enter "$root" 'exec hordewire demo --listen 127.0.0.1:0' >"$work/out" &
address=$(address_in "$work/out")
inside "$root" "hordewire-cli watch --server $address --seconds 2 --json" | expect_stream
tools/run-ts.sh tests/shipping/viewer.ts "http://$address"
kill $!
wait $!

# No systemd runs in a chroot, so this is the unit's command, as its user and with its settings.
inside "$root" "$install systemd" >/dev/null
expect "what systemd-analyze objects to" "$(inside "$root" 'systemd-analyze verify hordewire.service' 2>&1)" ''
command=$(sed -n 's/^ExecStart=//p' "$root/usr/lib/systemd/system/hordewire.service")
enter "$root" "install -d -o hordewire /var/lib/hordewire
  set -a; . /etc/hordewire/hordewire.env; HORDEWIRE_LISTEN=127.0.0.1:0
  exec setpriv --reuid hordewire --regid hordewire --clear-groups $command" >"$work/service" &
address=$(address_in "$work/service")
token=$(inside "$root" "hordewire token --key-file /etc/hordewire/key --role backend --room '*'")
expect "the service's new room" "$(curl -sS -X PUT "$address/v1/rooms/m1" -d '{"scene": "crypt"}' \
  -H "Authorization: Bearer $token" | jq -r .name)" m1
kill $!
wait $!

inside "$root" 'dpkg --purge hordewire' >/dev/null
expect "what is left" "$(cd "$root" && find etc usr var/lib/hordewire -maxdepth 4 \( -name '*hordewire*' -o -name m1 \) | paste -sd " ")" \
  'var/lib/hordewire var/lib/hordewire/m1'
