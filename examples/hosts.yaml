# For the hosts of "scripts/local up --with hosts".
apiVersion: howdah.dev/v1alpha1
kind: PostgresCluster
metadata:
  name: hosts
spec:
  version: 18
  hosts:
    credentialsSecret: hosts
    members:
      - {name: a, address: 10.77.0.21}
      - {name: b, address: 10.77.0.22}
      - {name: c, address: 10.77.0.23}
    virtualIPs:
      rw: {address: 10.77.0.100/24}
      ro: {address: 10.77.0.101/24}
