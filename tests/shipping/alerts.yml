# For promtool. Ticks that begin 20 to 25 ms late are late at 60 Hz, and 40 to 50 ms is not at 10 Hz.
rule_files: [../../docker/prometheus/alerts.yml]
tests:
  - interval: 15s
    input_series:
      - series: hordewire_tick_lateness_seconds_bucket{room="fast", le="0.02"}
        values: 0+0x40
      - series: hordewire_tick_lateness_seconds_bucket{room="fast", le="0.025"}
        values: 0+100x40
      - series: hordewire_tick_lateness_seconds_bucket{room="fast", le="+Inf"}
        values: 0+100x40
      - series: hordewire_tick_interval_seconds{room="fast"}
        values: 0.0167+0x40
      - series: hordewire_tick_lateness_seconds_bucket{room="slow", le="0.04"}
        values: 0+0x40
      - series: hordewire_tick_lateness_seconds_bucket{room="slow", le="0.05"}
        values: 0+100x40
      - series: hordewire_tick_lateness_seconds_bucket{room="slow", le="+Inf"}
        values: 0+100x40
      - series: hordewire_tick_interval_seconds{room="slow"}
        values: 0.1+0x40
    alert_rule_test:
      - eval_time: 8m
        alertname: HordewireTicksLate
        exp_alerts:
          - exp_labels: { room: fast }
            exp_annotations:
              summary: Ticks begin late, so the machine is short of CPU.
