# Specs that have, with the examples, every field of a PostgresCluster.
image: postgres:17
storage: &storage {size: 1Gi, className: local, growTo: 2Gi}
walStorage: *storage
resources: &resources {requests: {cpu: 100m}, limits: {memory: 1Gi}}
podTemplate: &template {metadata: {labels: {a: b}}}
upgrade: {keepOldFor: 1h}
initdb: {encoding: UTF8, locale: C}
inheritedMetadata: &metadata {labels: {a: b}, annotations: {a: b}}
serviceAccount: {annotations: {a: b}}
disruptionBudget: {enabled: true}
readReplicas:
  - {name: far, applyDelay: 1h, storage: *storage, resources: *resources, podTemplate: *template}
replication:
  slots: [{name: feed, database: app}]
hba: [hostssl all all all scram-sha-256]
team: checkout
roles:
  - name: app
    flags: [login]
    memberOf: [other]
    parameters: {work_mem: 8MB}
    rotateEvery: 30d
    secret: {name: login, database: app, service: rw, caPath: /etc/db/ca.crt, namespaces: [other], keys: {uri: URL}}
  - {name: other, passwordSecret: mine}
databases:
  - name: app
    encoding: UTF8
    locale: C
    extensions: [{name: vector, version: "1"}]
    schemas: [{name: sales, owner: app}]
    grants: [{role: other, access: read, schemas: [sales]}]
services:
  - {name: outside, target: primary, metadata: *metadata, spec: {type: NodePort, ports: [{nodePort: 30000}]}}
poolers:
  - {name: pool, parameters: {default_pool_size: 5}, resources: *resources, podTemplate: *template}
tls: {issuerRef: {name: issuer}, dnsNames: [db.example.org]}
monitoring:
  labels: {a: b}
  relabelings: [{action: drop}]
  metricRelabelings: [{action: drop}]
  queries: [{name: orders, query: SELECT 1 AS n, labels: [a], counters: [n]}]
logTables: true
logFormat: json
backup:
  repositories:
    - name: main
      s3: {endpoint: "https://s3.example.org", bucket: backups, uriStyle: path, auth: webIdentity}
      retention: {days: 7}
      whenBehind: keep
    - {name: azure, azure: {account: shop, container: backups, path: a, credentialsSecret: azure, caSecret: ca}}
    - {name: google, gcs: {bucket: backups, path: a, credentialsSecret: google}}
    - {name: disk, volume: {claimName: backups, path: a}}
  useDefaultRepository: false
  jobs: 4
  from: standby
  schedules: [{name: dumps, cron: 0 1 * * *, type: logical, repository: main, keep: 2}]
source:
  restore: {backupRef: nightly, target: {time: "2030-01-31T18:00:00Z", exclusive: true, timeline: 2}}
---
storage: {size: 1Gi}
tls: {secretName: mine}
backup: {repositories: [{name: google, gcs: {bucket: backups, auth: workloadIdentity}}]}
source: {restore: {backupRef: nightly, target: {lsn: 16/B374D848}}}
---
storage: {size: 1Gi}
source: {restore: {backupRef: nightly, target: {xid: 7}}}
---
storage: {size: 1Gi}
source: {restore: {backupRef: nightly, target: {name: mark}}}
---
storage: {size: 1Gi}
source: {restore: {backupRef: nightly, target: {endOfBackup: true}}}
---
storage: {size: 1Gi}
source: {ssh: {host: old.example.org, credentialsSecret: login, path: /srv/data}}
---
storage: {size: 1Gi}
source: {import: {connectionSecret: old, databases: [app], follow: true}}
parameters: {work_mem: 8MB}
---
storage: {size: 1Gi}
source:
  import:
    backup: latest
    repository: {name: main, s3: {endpoint: "https://s3.example.org", bucket: backups, path: a, credentialsSecret: s3}}
---
storage: {size: 1Gi}
standby:
  enabled: true
  primary: {host: old.example.org, credentialsSecret: login, caSecret: ca}
---
hosts:
  members: [{name: a, address: 192.0.2.1, ssh: {port: 22}, credentialsSecret: login}]
  virtualIPs:
    rw: {address: 192.0.2.100/24, interface: eth0, routerID: 1}
    ro: {address: 192.0.2.101/24, interface: eth0, routerID: 2}
