# Each expression drops the labels that change while an alert lasts, such as a reason or the operator's pod.
groups:
  - name: howdah
    rules:
      - alert: HowdahNoPrimary
        expr: |
          max by (namespace, pgcluster) (howdah_cluster_condition{condition="Available"}) == 0
          unless on (namespace, pgcluster)
            (howdah_cluster_state{state=~"Creating|Restoring|Deleting"} or howdah_cluster_state{pause="hibernate"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pgcluster }} takes no writes."
      - alert: HowdahNotRedundant
        expr: |
          max by (namespace, pgcluster) (
            howdah_cluster_ready_instances < 2 or howdah_cluster_condition{condition="Redundant", reason="NoSynchronousStandby"}
          )
          and on (namespace, pgcluster) howdah_cluster_instances > 1
          unless on (namespace, pgcluster)
            (howdah_cluster_state{state=~"Creating|Restoring|Deleting"} or howdah_cluster_state{pause="hibernate"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pgcluster }} has no standby that could take over."
      - alert: HowdahReplicaLags
        expr: |
          max by (namespace, pgcluster) (
            howdah_cluster_lag_bytes > 64 * 2 ^ 20 or pg_replication_lag_seconds{pgcluster!="", delayed!="true"} > 300
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A replica of {{ $labels.namespace }}/{{ $labels.pgcluster }} is more than 64 MiB or 5 minutes behind."
      - alert: HowdahDiskFills
        expr: |
          max by (namespace, pgcluster, pod) (
            howdah_volume_free_bytes / howdah_volume_size_bytes < 0.2
            or howdah_wal_volume_free_bytes / howdah_wal_volume_size_bytes < 0.2
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A volume of {{ $labels.namespace }}/{{ $labels.pod }} is more than 80% full."
      - alert: HowdahDiskFull
        expr: |
          max by (namespace, pgcluster, pod) (
            howdah_volume_free_bytes / howdah_volume_size_bytes < 0.05
            or howdah_wal_volume_free_bytes / howdah_wal_volume_size_bytes < 0.05
          )
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A volume of {{ $labels.namespace }}/{{ $labels.pod }} is more than 95% full."
      - alert: HowdahPoolerClientsWait
        expr: max by (namespace, pgcluster, pooler) (pgbouncer_pools_client_maxwait_seconds{pgcluster!=""}) > 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Clients of the pooler {{ $labels.pooler }} of {{ $labels.namespace }}/{{ $labels.pgcluster }} keep waiting for more than a second."
      - alert: HowdahPoolFull
        expr: |
          max by (namespace, pgcluster, pooler, database, user) (
            pgbouncer_pools_server_active_connections{pgcluster!=""}
            / ignoring (user) group_left () (pgbouncer_databases_pool_size > 0)
          ) >= 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.user }} uses all of its pool for {{ $labels.database }} in the pooler {{ $labels.pooler }} of {{ $labels.namespace }}/{{ $labels.pgcluster }}."
      - alert: HowdahArchivingFails
        expr: |
          max by (namespace, pgcluster) (howdah_cluster_condition{condition="Archiving", reason!~"NoRepository|Standby"}) == 0
          unless on (namespace, pgcluster)
            (howdah_cluster_state{state=~"Creating|Restoring|Deleting"} or howdah_cluster_state{pause="hibernate"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The WAL of {{ $labels.namespace }}/{{ $labels.pgcluster }} does not reach every repository."
      - alert: HowdahBacklogFillsDisk
        expr: min by (namespace, pgcluster, repository) (howdah_cluster_archive_disk_full_timestamp_seconds) - time() < 6 * 3600
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The WAL of {{ $labels.namespace }}/{{ $labels.pgcluster }} that waits for {{ $labels.repository }} would fill its disk in {{ $value | humanizeDuration }}."
      - alert: HowdahBackupOld
        expr: |
          time() - max by (namespace, pgcluster, repository) (howdah_cluster_last_backup_timestamp_seconds) > 24 * 3600
          unless on (namespace, pgcluster) howdah_cluster_state{pause="hibernate"}
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pgcluster }} has no backup of the last day in {{ $labels.repository }}."
      - alert: HowdahDrillFailed
        expr: max by (namespace, pgcluster) (howdah_cluster_last_drill_failed) == 1
        labels: {severity: critical}
        annotations:
          summary: "The last drill of {{ $labels.namespace }}/{{ $labels.pgcluster }} failed, so its backups may not restore."
      - alert: HowdahCertificateExpires
        expr: min by (namespace, pgcluster) (howdah_cluster_certificate_expiry_timestamp_seconds) - time() < 3 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.namespace }}/{{ $labels.pgcluster }} expires within 3 days."
      - alert: HowdahStalled
        expr: max by (namespace, pgcluster) (howdah_cluster_condition{condition="Stalled"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pgcluster }} cannot go on without a change. Its status.step says why."
      - alert: HowdahPausedLong
        expr: max by (namespace, pgcluster) (howdah_cluster_state{state="Paused", pause!="hibernate"})
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.pgcluster }} has been paused for 4 hours, with no repairs or backups."
      - alert: HowdahOperatorDown
        expr: absent(howdah_leader == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No operator leads, so nothing is repaired and most other alerts are silent.
  - name: howdah-redis
    rules:
      - alert: HowdahRedisNoMaster
        expr: |
          max by (namespace, redisfailover) (howdah_redis_condition{condition="Available"}) == 0
          unless on (namespace, redisfailover)
            (howdah_redis_state{state=~"Creating|Restoring|Deleting"} or howdah_redis_state{pause="hibernate"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} takes no writes."
      - alert: HowdahRedisNotRedundant
        expr: |
          max by (namespace, redisfailover) (howdah_redis_ready_instances) < 2
          and on (namespace, redisfailover) howdah_redis_instances > 1
          unless on (namespace, redisfailover)
            (howdah_redis_state{state=~"Creating|Restoring|Deleting"} or howdah_redis_state{pause="hibernate"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} has no replica that could take over."
      - alert: HowdahRedisNoQuorum
        expr: |
          max by (namespace, redisfailover) (howdah_redis_ready_sentinels < howdah_redis_needed_sentinels)
          unless on (namespace, redisfailover)
            (howdah_redis_state{state=~"Creating|Restoring|Deleting"} or howdah_redis_state{pause="hibernate"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} has too few Sentinels to fail over."
      - alert: HowdahRedisReplicaLags
        expr: max by (namespace, redisfailover) (howdah_redis_lag_bytes) > 16 * 2 ^ 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A replica of {{ $labels.namespace }}/{{ $labels.redisfailover }} is more than 16 MiB behind."
      - alert: HowdahRedisMemoryFills
        expr: |
          max by (namespace, redisfailover) (redis_memory_used_bytes{redisfailover!=""} / (redis_memory_max_bytes > 0)) > 0.9
          unless on (namespace, redisfailover) rate(redis_evicted_keys_total[1h]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} uses more than 90% of maxmemory, and evicts nothing."
      - alert: HowdahRedisDiskFills
        expr: max by (namespace, redisfailover, member) (howdah_redis_volume_used_ratio) > 0.7
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The volume of {{ $labels.namespace }}/{{ $labels.member }} is three quarters full."
      - alert: HowdahRedisBackupOld
        expr: |
          time() - max by (namespace, redisfailover) (howdah_redis_last_backup_timestamp_seconds) > 24 * 3600
          unless on (namespace, redisfailover) howdah_redis_state{pause="hibernate"}
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} has no backup of the last day."
      - alert: HowdahRedisDrillFailed
        expr: max by (namespace, redisfailover) (howdah_redis_last_drill_failed) == 1
        labels: {severity: critical}
        annotations:
          summary: "The last drill of {{ $labels.namespace }}/{{ $labels.redisfailover }} failed, so its backups may not restore."
      - alert: HowdahRedisCertificateExpires
        expr: min by (namespace, redisfailover) (howdah_redis_certificate_expiry_timestamp_seconds) - time() < 3 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The certificate of {{ $labels.namespace }}/{{ $labels.redisfailover }} expires within 3 days."
      - alert: HowdahRedisStalled
        expr: max by (namespace, redisfailover) (howdah_redis_condition{condition="Stalled"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} cannot go on without a change. Its status.step says why."
      - alert: HowdahRedisPausedLong
        expr: max by (namespace, redisfailover) (howdah_redis_state{state="Paused", pause!="hibernate"})
        for: 4h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.redisfailover }} has been paused for 4 hours, with no repairs or backups."
