# Needs the local S3 server and its Secrets: scripts/local up --with s3
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: ledger
spec:
  version: 18
  storage: {size: 1Gi}
  backup:
    repositories:
      - &main
        name: main
        s3:
          endpoint: https://s3.howdah.test
          bucket: backups
          path: ledger
          credentialsSecret: s3
          caSecret: s3-ca
        encryptionSecret: backup-key
        retention: {full: 4}
    schedules:
      - {name: weekly, cron: "0 1 * * sun", type: full}
      - {name: nightly, cron: "0 1 * * mon-sat", type: differential}
      - {name: drill, cron: "0 5 * * sun", type: drill}
  # The first time, this starts empty. If Kubernetes is ever lost, applying this file again brings the data back.
  source:
    restore: {repository: *main, ifEmpty: initialize}
