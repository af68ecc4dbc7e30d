# Closes the cluster "shop" to all but its own pods, labelled clients and Prometheus. The operator needs no rule, since
# it reaches pods through the API server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: shop
spec:
  podSelector:
    matchLabels: {howdah.dev/cluster: shop}
  policyTypes: [Ingress]
  ingress:
    # Replication and poolers, Patroni, and the primary's request that poolers hold their clients.
    - from:
        - podSelector:
            matchLabels: {howdah.dev/cluster: shop}
      ports: [{port: 5432}, {port: 8008}, {port: 8009}]
    - from:
        - podSelector:
            matchLabels: {client-of-shop: "true"}
      ports: [{port: 5432}]
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: 9187}]
