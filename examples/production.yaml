# docs/getting-started.md explains each field. The sizes and the S3 server are those of: scripts/local up --with s3
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: production
spec:
  version: 18
  instances: 3
  antiAffinity: {policy: required}
  replication: {mode: strict}
  storage: {size: 1Gi, growTo: 4Gi}
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 512Mi}
  maintenanceWindows:
    - {days: [Sat], start: "01:00", end: "04:00", timeZone: Europe/Berlin}
  poolers:
    - {name: pooler}
  monitoring: {enabled: true}
  roles:
    - {name: owner}
    - {name: app, rotateEvery: 90d, overlap: 7d, secret: {service: pooler}}
    - {name: report, connectionLimit: 10, secret: {service: ro}}
  databases:
    - name: app
      owner: owner
      extensions: [{name: pg_stat_statements}]
      grants:
        - {role: app, access: write}
        - {role: report, access: read}
  backup:
    repositories:
      - &main
        name: main
        s3:
          endpoint: https://s3.howdah.test
          bucket: backups
          credentialsSecret: s3
          caSecret: s3-ca
        encryptionSecret: backup-key
        retention: {days: 30}
    schedules:
      - {name: weekly, cron: "0 1 * * sun", type: full}
      - {name: nightly, cron: "0 1 * * mon-sat", type: differential}
      - {name: drill, cron: "0 5 * * sun", type: drill}
  # The first time, this starts empty. If Kubernetes is ever lost, applying this file again brings the data back.
  source:
    restore: {repository: *main, ifEmpty: initialize}
