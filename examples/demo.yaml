# What scripts/demo runs: three instances, one on each node.
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: demo
spec:
  version: 18
  instances: 3
  storage: {size: 1Gi}
