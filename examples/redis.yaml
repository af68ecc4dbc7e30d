# Three Redis servers on volumes, with three Sentinels. The Secret cache-user-app logs in.
apiVersion: howdah.dev/v1alpha1
kind: RedisFailover
metadata:
  name: cache
spec:
  instances: 3
  storage: {size: 1Gi}
  resources:
    limits: {memory: 256Mi}
    requests: {cpu: 100m}
  config:
    maxmemory-policy: allkeys-lru
