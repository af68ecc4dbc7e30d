# For "promtool test rules". The group `bad` must raise each alert, and the others in its case must not.
rule_files: [../../charts/howdah/monitoring/alerts.yaml]
tests:
  - name: members that are down
    interval: 1m
    input_series:
      - {series: 'howdah_redis_condition{redisfailover="bad", condition="Available"}', values: 0x12}
      - {series: 'howdah_redis_instances{redisfailover="bad"}', values: 2x12}
      - {series: 'howdah_redis_ready_instances{redisfailover="bad"}', values: 1x12}
      - {series: 'howdah_redis_needed_sentinels{redisfailover="bad"}', values: 2x12}
      - {series: 'howdah_redis_ready_sentinels{redisfailover="bad"}', values: 1x12}
      - {series: 'howdah_redis_condition{redisfailover="well", condition="Available"}', values: 1x12}
      - {series: 'howdah_redis_instances{redisfailover="well"}', values: 2x12}
      - {series: 'howdah_redis_ready_instances{redisfailover="well"}', values: 2x12}
      - {series: 'howdah_redis_needed_sentinels{redisfailover="well"}', values: 2x12}
      - {series: 'howdah_redis_ready_sentinels{redisfailover="well"}', values: 2x12}
      - {series: 'howdah_redis_condition{redisfailover="asleep", condition="Available"}', values: 0x12}
      - {series: 'howdah_redis_instances{redisfailover="asleep"}', values: 2x12}
      - {series: 'howdah_redis_ready_instances{redisfailover="asleep"}', values: 0x12}
      - {series: 'howdah_redis_needed_sentinels{redisfailover="asleep"}', values: 2x12}
      - {series: 'howdah_redis_ready_sentinels{redisfailover="asleep"}', values: 0x12}
      - {series: 'howdah_redis_state{redisfailover="asleep", state="Paused", pause="hibernate"}', values: 1x12}
      - {series: 'howdah_redis_instances{redisfailover="alone"}', values: 1x12}
      - {series: 'howdah_redis_ready_instances{redisfailover="alone"}', values: 1x12}
    promql_expr_test:
      - expr: &firing 'count by (alertname, redisfailover) (ALERTS{alertstate="firing", redisfailover!=""})'
        eval_time: 0m
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="HowdahRedisNoMaster", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisNotRedundant", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisNoQuorum", redisfailover="bad"}', value: 1}

  - name: room that runs out
    interval: 1m
    input_series:
      - {series: 'howdah_redis_lag_bytes{redisfailover="bad"}', values: 20000000x6}
      - {series: 'howdah_redis_lag_bytes{redisfailover="well"}', values: 1000x6}
      - {series: 'howdah_redis_volume_used_ratio{redisfailover="bad"}', values: 0.75x6}
      - {series: 'howdah_redis_volume_used_ratio{redisfailover="well"}', values: 0.7x6}
      - {series: 'redis_memory_used_bytes{redisfailover="bad"}', values: 95x6}
      - {series: 'redis_memory_max_bytes{redisfailover="bad"}', values: 100x6}
      - {series: 'redis_evicted_keys_total{redisfailover="bad"}', values: 0x6}
      - {series: 'redis_memory_used_bytes{redisfailover="cache"}', values: 95x6}
      - {series: 'redis_memory_max_bytes{redisfailover="cache"}', values: 100x6}
      - {series: 'redis_evicted_keys_total{redisfailover="cache"}', values: 0+5x6}
      - {series: 'redis_memory_used_bytes{redisfailover="unlimited"}', values: 95x6}
      - {series: 'redis_memory_max_bytes{redisfailover="unlimited"}', values: 0x6}
      - {series: 'redis_evicted_keys_total{redisfailover="unlimited"}', values: 0x6}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="HowdahRedisReplicaLags", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisMemoryFills", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisDiskFills", redisfailover="bad"}', value: 1}

  - name: what needs a person
    interval: 1m
    input_series:
      - {series: 'howdah_redis_last_backup_timestamp_seconds{redisfailover="bad"}', values: -90000x240}
      - {series: 'howdah_redis_last_backup_timestamp_seconds{redisfailover="well"}', values: 0x240}
      - {series: 'howdah_redis_last_drill_failed{redisfailover="bad"}', values: 1x240}
      - {series: 'howdah_redis_last_drill_failed{redisfailover="well"}', values: 0x240}
      - {series: 'howdah_redis_certificate_expiry_timestamp_seconds{redisfailover="bad"}', values: 200000x240}
      - {series: 'howdah_redis_certificate_expiry_timestamp_seconds{redisfailover="well"}', values: 900000x240}
      - {series: 'howdah_redis_condition{redisfailover="bad", condition="Stalled"}', values: 1x240}
      - {series: 'howdah_redis_state{redisfailover="bad", state="Paused", pause="reconcile"}', values: 1x240}
    promql_expr_test:
      - expr: *firing
        eval_time: 1m
        exp_samples:
          - {labels: '{alertname="HowdahRedisDrillFailed", redisfailover="bad"}', value: 1}
      - expr: *firing
        eval_time: 4h
        exp_samples:
          - {labels: '{alertname="HowdahRedisBackupOld", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisDrillFailed", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisCertificateExpires", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisStalled", redisfailover="bad"}', value: 1}
          - {labels: '{alertname="HowdahRedisPausedLong", redisfailover="bad"}', value: 1}
