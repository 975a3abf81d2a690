# The demo under load, with Prometheus and Grafana. Every port is on loopback.
name: hordewire

x-hordewire: &hordewire
  image: hordewire
  pull_policy: never

services:
  # Makes the key once, and on each start a token for Prometheus and for you.
  keys:
    <<: *hordewire
    build: ..
    pull_policy: build
    entrypoint: [sh, -ec]
    working_dir: /var/lib/hordewire
    command:
      - |
        [ -s key ] || head -c 33 /dev/urandom | base64 >key
        hordewire token --key-file key --role backend --room '*' --ttl 2592000 >token
        echo "the viewer is at http://127.0.0.1:7700; its token is in /run/hordewire/token of the server"
    # A new volume takes its owner from this folder of the image.
    volumes: [secrets:/var/lib/hordewire]
    healthcheck: { disable: true }

  server:
    <<: *hordewire
    # Its tokens travel only on loopback and on the network of these containers.
    command: [demo, --key-file, /run/hordewire/key, --cleartext, --log-format, json]
    ports: ["127.0.0.1:7700:7700/tcp", "127.0.0.1:7700:7700/udp"]
    volumes: [state:/var/lib/hordewire, secrets:/run/hordewire:ro]
    depends_on:
      keys: { condition: service_completed_successfully }
    restart: on-failure

  load:
    <<: *hordewire
    entrypoint: [hordewire-load]
    command:
      [--server, "server:7700", --key-file, /run/hordewire/key, --preset, matches, --seconds, "300"]
    volumes: [secrets:/run/hordewire:ro]
    depends_on:
      server: { condition: service_healthy }
    healthcheck: { disable: true }

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes: [./prometheus:/etc/prometheus:ro, secrets:/run/hordewire:ro]
    depends_on:
      keys: { condition: service_completed_successfully }

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboard.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/dashboard.json:/etc/grafana/dashboard.json:ro
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro

volumes:
  secrets:
  state:
