# What operators ask of the API server, from which tests tell the rights that they use and the writes that they make.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: [system:serviceaccount:howdah-system:howdah]
