global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: hordewire
    authorization:
      credentials_file: /run/hordewire/token
    static_configs:
      - targets: ["server:7700"]
