# Three instances, a delayed replica to undo mistakes from, and restarts only on Saturday night.
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: production
spec:
  version: 18
  instances: 3
  storage: {size: 1Gi, growTo: 4Gi}
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 512Mi}
  antiAffinity: {policy: required}
  replication: {mode: strict}
  parameters: {max_connections: 200, shared_preload_libraries: pg_stat_statements}
  readReplicas:
    - {name: delayed, applyDelay: 1h}
  services:
    - {name: delayed, target: delayed}
  maintenanceWindows:
    - {days: [Sat], start: "01:00", end: "04:00", timeZone: Europe/Berlin}
