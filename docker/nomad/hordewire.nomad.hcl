# One server for each match. It is registered as the service hordewire-MATCH, and ends with its last
# room. Each node needs the package installed.

variable "driver" {
  description = "exec, or raw_exec on nodes that cannot isolate tasks"
  default     = "exec"
}

variable "prefix" {
  description = "Where hordewire is installed"
  default     = "/usr"
}

variable "drain_seconds" {
  description = "How long a match may go on once it is told to stop; see the nodes' max_kill_timeout"
  default     = 3570
}

job "hordewire" {
  type = "batch"

  parameterized {
    payload       = "forbidden"
    meta_required = ["match"]
  }

  group "match" {
    network {
      # TCP and UDP.
      port "game" {}
    }

    service {
      provider = "nomad"
      name     = "hordewire-${NOMAD_META_match}"
      port     = "game"

      check {
        type     = "http"
        path     = "/readyz"
        interval = "2s"
        timeout  = "1s"
      }
    }

    # A restart in place keeps the port and the state.
    restart {
      attempts = 10
      interval = "10m"
      delay    = "1s"
      mode     = "fail"
    }

    # Another node would start with no room.
    reschedule {
      attempts  = 0
      unlimited = false
    }

    # The match goes on while its node is out of touch with Nomad.
    disconnect {
      lost_after = "1h"
      replace    = false
    }

    task "server" {
      driver       = var.driver
      kill_signal  = "SIGTERM"
      kill_timeout = "${var.drain_seconds + 30}s"

      config {
        command = "${var.prefix}/bin/hordewire"
        args    = ["serve", "--exit-when-empty", "--first-room-timeout", "300"]
      }

      env {
        HORDEWIRE_LISTEN        = "0.0.0.0:${NOMAD_PORT_game}"
        HORDEWIRE_KEY_FILE      = "${NOMAD_SECRETS_DIR}/key"
        HORDEWIRE_TLS_CERT      = "${NOMAD_SECRETS_DIR}/chain.pem"
        HORDEWIRE_TLS_KEY       = "${NOMAD_SECRETS_DIR}/key.pem"
        HORDEWIRE_STATE_DIR     = "${NOMAD_ALLOC_DIR}/data/state"
        HORDEWIRE_SCENE_DIR     = "${var.prefix}/share/hordewire/scenes"
        HORDEWIRE_DRAIN_SECONDS = "${var.drain_seconds}"
        HORDEWIRE_LOG_FORMAT    = "json"
      }

      # Every server has the backend's key, so tokens outlive a restart.
      template {
        data        = "{{ with nomadVar \"nomad/jobs/hordewire\" }}{{ .key }}{{ end }}"
        destination = "secrets/key"
        change_mode = "noop"
      }

      # A renewed certificate reaches the servers that are running.
      dynamic "template" {
        for_each = { tls_cert = "chain.pem", tls_key = "key.pem" }
        content {
          data          = "{{ with nomadVar \"nomad/jobs/hordewire\" }}{{ .${template.key} }}{{ end }}"
          destination   = "secrets/${template.value}"
          change_mode   = "signal"
          change_signal = "SIGHUP"
        }
      }

      resources {
        cpu    = 500
        memory = 256
      }
    }
  }
}
