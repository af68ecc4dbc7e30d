# Two instances, synchronous replication, TLS, and the role and database "app".
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: minimal
spec:
  version: 18
  storage: {size: 1Gi}
