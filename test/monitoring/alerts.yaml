# For "promtool test rules". The cluster `bad` must raise each alert, and the others in its case must not.
rule_files: [../../charts/howdah/monitoring/alerts.yaml]
tests:
  - name: no primary, through a change of its reason
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_condition{pgcluster="bad", condition="Available", reason="NoPrimary"}', values: 0 stale}
      - {series: 'howdah_cluster_condition{pgcluster="bad", condition="Available", reason="Promoting"}', values: _ 0x5}
      - {series: 'howdah_cluster_condition{pgcluster="well", condition="Available"}', values: 1x5}
      - {series: 'howdah_cluster_condition{pgcluster="asleep", condition="Available"}', values: 0x5}
      - {series: 'howdah_cluster_state{pgcluster="asleep", state="Paused", pause="hibernate"}', values: 1x5}
      - {series: 'howdah_cluster_condition{pgcluster="new", condition="Available"}', values: 0x5}
      - {series: 'howdah_cluster_state{pgcluster="new", state="Creating"}', values: 1x5}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, pgcluster) (ALERTS{alertstate="firing", pgcluster!=""})', eval_time: 0m}
      - {expr: *firing, eval_time: 1m, exp_samples: [{labels: '{alertname="HowdahNoPrimary", pgcluster="bad"}', value: 1}]}

  - name: not redundant
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_instances{pgcluster="bad"}', values: 2x12}
      - {series: 'howdah_cluster_ready_instances{pgcluster="bad"}', values: 1x4 2x7}
      - {series: 'howdah_cluster_condition{pgcluster="bad", condition="Redundant", reason="NoSynchronousStandby"}', values: _x4 0x8}
      - {series: 'howdah_cluster_instances{pgcluster="alone"}', values: 1x12}
      - {series: 'howdah_cluster_ready_instances{pgcluster="alone"}', values: 1x12}
      - {series: 'howdah_cluster_instances{pgcluster="asynchronous"}', values: 2x12}
      - {series: 'howdah_cluster_ready_instances{pgcluster="asynchronous"}', values: 2x12}
      - {series: 'howdah_cluster_condition{pgcluster="asynchronous", condition="Redundant", reason="Asynchronous"}', values: 0x12}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - {expr: *firing, eval_time: 10m, exp_samples: [{labels: '{alertname="HowdahNotRedundant", pgcluster="bad"}', value: 1}]}

  - name: lag, in bytes and then in time
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_lag_bytes{pgcluster="bad"}', values: 70000000x2 0x3}
      - {series: 'pg_replication_lag_seconds{pgcluster="bad", delayed="false"}', values: 0x2 400x3}
      - {series: 'howdah_cluster_lag_bytes{pgcluster="well"}', values: 60000000x6}
      - {series: 'pg_replication_lag_seconds{pgcluster="delayed", delayed="true"}', values: 3600x6}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="HowdahReplicaLags", pgcluster="bad"}', value: 1}]}

  - name: disk
    interval: 1m
    input_series:
      - {series: 'howdah_volume_size_bytes{namespace="shop", pgcluster="bad", pod="bad-1-0"}', values: 100x9}
      - {series: 'howdah_volume_free_bytes{namespace="shop", pgcluster="bad", pod="bad-1-0"}', values: 19x5 4x3}
      - {series: 'howdah_volume_size_bytes{pgcluster="well"}', values: 100x9}
      - {series: 'howdah_volume_free_bytes{pgcluster="well"}', values: 21x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="HowdahDiskFills", pgcluster="bad"}', value: 1}]}
    alert_rule_test:
      - alertname: HowdahDiskFull
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: shop, pgcluster: bad, pod: bad-1-0}
            exp_annotations: {summary: A volume of shop/bad-1-0 is more than 95% full.}

  - name: archiving
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_condition{pgcluster="bad", condition="Archiving", reason="Unreachable"}', values: 0x6}
      - {series: 'howdah_cluster_condition{pgcluster="well", condition="Archiving", reason="WALArchived"}', values: 1x6}
      - {series: 'howdah_cluster_condition{pgcluster="none", condition="Archiving", reason="NoRepository"}', values: 0x6}
      - {series: 'howdah_cluster_condition{pgcluster="standby", condition="Archiving", reason="Standby"}', values: 0x6}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="HowdahArchivingFails", pgcluster="bad"}', value: 1}]}

  - name: a backlog that fills the disk
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_archive_disk_full_timestamp_seconds{pgcluster="bad"}', values: 7200x3}
      - {series: 'howdah_cluster_archive_disk_full_timestamp_seconds{pgcluster="far"}', values: 90000x3}
      - {series: 'howdah_cluster_archive_disk_full_timestamp_seconds{pgcluster="burst"}', values: 600 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: [{labels: '{alertname="HowdahBacklogFillsDisk", pgcluster="bad"}', value: 1}]}

  - name: backup age
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_last_backup_timestamp_seconds{pgcluster="bad"}', values: 0x1600}
      - {series: 'howdah_cluster_last_backup_timestamp_seconds{pgcluster="nightly"}', values: 0x1500 90000x100}
      - {series: 'howdah_cluster_last_backup_timestamp_seconds{pgcluster="asleep"}', values: 0x1600}
      - {series: 'howdah_cluster_state{pgcluster="asleep", state="Paused", pause="hibernate"}', values: 1x1600}
    promql_expr_test:
      - {expr: *firing, eval_time: 25h}
      - {expr: *firing, eval_time: 26h5m, exp_samples: [{labels: '{alertname="HowdahBackupOld", pgcluster="bad"}', value: 1}]}

  - name: a failed drill
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_last_drill_failed{pgcluster="bad"}', values: 1 0}
      - {series: 'howdah_cluster_last_drill_failed{pgcluster="well"}', values: 0 0}
    promql_expr_test:
      - {expr: *firing, eval_time: 0m, exp_samples: [{labels: '{alertname="HowdahDrillFailed", pgcluster="bad"}', value: 1}]}
      - {expr: *firing, eval_time: 1m}

  - name: a certificate that is not renewed
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_certificate_expiry_timestamp_seconds{pgcluster="bad"}', values: 200000x60}
      - {series: 'howdah_cluster_certificate_expiry_timestamp_seconds{pgcluster="well"}', values: 300000x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 1h, exp_samples: [{labels: '{alertname="HowdahCertificateExpires", pgcluster="bad"}', value: 1}]}

  - name: stalled
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_condition{pgcluster="bad", condition="Stalled"}', values: 1x10}
      - {series: 'howdah_cluster_condition{pgcluster="mended", condition="Stalled"}', values: 1x5 0x4}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: [{labels: '{alertname="HowdahStalled", pgcluster="bad"}', value: 1}]}

  - name: a long pause
    interval: 1m
    input_series:
      - {series: 'howdah_cluster_state{pgcluster="bad", state="Paused", pause="maintenance"}', values: 1x240}
      - {series: 'howdah_cluster_state{pgcluster="asleep", state="Paused", pause="hibernate"}', values: 1x240}
      - {series: 'howdah_cluster_state{pgcluster="well", state="Running"}', values: 1x240}
    promql_expr_test:
      - {expr: *firing, eval_time: 3h59m}
      - {expr: *firing, eval_time: 4h, exp_samples: [{labels: '{alertname="HowdahPausedLong", pgcluster="bad"}', value: 1}]}

  - name: no operator leads
    interval: 1m
    input_series:
      - {series: howdah_leader, values: 1x9 0x9}
    alert_rule_test:
      - {alertname: HowdahOperatorDown, eval_time: 9m}
      - alertname: HowdahOperatorDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No operator leads, so nothing is repaired and most other alerts are silent."}

  - name: a full WAL volume
    interval: 1m
    input_series:
      - {series: 'howdah_volume_size_bytes{pgcluster="bad"}', values: 100x6}
      - {series: 'howdah_volume_free_bytes{pgcluster="bad"}', values: 90x6}
      - {series: 'howdah_wal_volume_size_bytes{pgcluster="bad"}', values: 100x6}
      - {series: 'howdah_wal_volume_free_bytes{pgcluster="bad"}', values: 4x6}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: [{labels: '{alertname="HowdahDiskFull", pgcluster="bad"}', value: 1}]}

  - name: clients that wait, and a full pool
    interval: 1m
    input_series:
      - {series: 'pgbouncer_pools_client_maxwait_seconds{pgcluster="bad", database="a", user="u"}', values: 3x11}
      - {series: 'pgbouncer_pools_server_active_connections{pgcluster="bad", database="a", user="u"}', values: 20x11}
      - {series: 'pgbouncer_databases_pool_size{pgcluster="bad", database="a"}', values: 20x11}
      - {series: 'pgbouncer_pools_client_maxwait_seconds{pgcluster="switching", database="a", user="u"}', values: 0 5 0x9}
      - {series: 'pgbouncer_pools_server_active_connections{pgcluster="well", database="a", user="u"}', values: 19x11}
      - {series: 'pgbouncer_pools_server_active_connections{pgcluster="well", database="a", user="v"}', values: 19x11}
      - {series: 'pgbouncer_databases_pool_size{pgcluster="well", database="a"}', values: 20x11}
    promql_expr_test:
      - {expr: *firing, eval_time: 3m, exp_samples: [{labels: '{alertname="HowdahPoolerClientsWait", pgcluster="bad"}', value: 1}]}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="HowdahPoolerClientsWait", pgcluster="bad"}', value: 1}
          - {labels: '{alertname="HowdahPoolFull", pgcluster="bad"}', value: 1}
