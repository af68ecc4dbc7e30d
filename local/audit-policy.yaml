# What operators ask of the API server, from which tests tell the rights that they use and the writes that they make.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: [system:serviceaccount:howdah-system:howdah]
  # Tests install more operators, in namespaces that cannot be named here. No other account uses Howdah's own kinds.
  - level: Metadata
    userGroups: [system:serviceaccounts]
    resources: [{group: howdah.dev}]
  # What the pods of `scripts/bench requests` send.
  - level: Metadata
    userGroups: [system:serviceaccounts:bench-requests]
