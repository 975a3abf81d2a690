groups:
  - name: hordewire
    rules:
      - alert: HordewireDown
        expr: up{job="hordewire"} == 0
        for: 30s
        annotations:
          summary: The server does not answer, or Prometheus's token has expired.
      - alert: HordewireDropsTicks
        expr: rate(hordewire_dropped_ticks_total[1m]) > 0
        for: 2m
        annotations:
          summary: A room is too heavy for its cores, and its game runs slow.
      - alert: HordewireTicksLate
        expr: histogram_quantile(0.99, rate(hordewire_tick_lateness_seconds_bucket[1m])) / hordewire_tick_interval_seconds > 1
        for: 5m
        annotations:
          summary: Ticks begin late, so the machine is short of CPU.
      - alert: HordewireRoomInTrouble
        expr: hordewire_troubled_rooms > 0
        annotations:
          summary: A room is stuck or has failed. The log names it.
      - alert: HordewireDiskFailing
        expr: hordewire_disk_failing == 1
        for: 10s
        annotations:
          summary: The disk is full, behind or failing, and edits are refused.
      - alert: HordewireStreamingSaturated
        expr: rate(hordewire_network_cpu_seconds_total[1m]) > 0.8
        for: 5m
        annotations:
          summary: The thread that serves all clients is nearly full. Spread rooms over more servers.
