# Servers that wait for a match. Each ends with its last room, and Agones starts another.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: hordewire
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7700
          protocol: TCPUDP
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # A match may end by itself when its node is drained.
          terminationGracePeriodSeconds: 3600
          containers:
            - name: hordewire
              # Built from the Dockerfile, and pushed to your registry.
              image: hordewire:0.1.0
              args:
                [
                  serve,
                  --agones,
                  --exit-when-empty,
                  --key-file,
                  /run/hordewire/key,
                  --tls-cert,
                  /run/hordewire/chain.pem,
                  --tls-key,
                  /run/hordewire/key.pem,
                  --drain-seconds,
                  "3570",
                  --log-format,
                  json,
                ]
              env:
                # Agones replaces a server that has crashed, so stored rooms would never be read.
                - { name: HORDEWIRE_STATE_DIR, value: "" }
              resources:
                requests: { cpu: 500m, memory: 256Mi }
                limits: { memory: 256Mi }
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - { name: key, mountPath: /run/hordewire, readOnly: true }
          volumes:
            - name: key
              secret: { secretName: hordewire }
