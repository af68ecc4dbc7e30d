# docs/installing.md describes each value.
image:
  repository: howdah
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []
crds:
  install: true
replicas: 1
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
monitoring:
  enabled: false
  labels: {}

settings:
  namespaces: []
  clusterLabels: {}
  shareFleet: false
  defaultImage: howdah-postgres:17
  images: {}
  redisImage: howdah-redis:8
  imageRegistry: ""
  defaultPriorityClass: ""
  defaults: {}
  minimumLimits: {}
  allowSidecars: true
  allowInitContainers: true
  clusterDomain: cluster.local
  manageRoles: true
  protectedRoles: []
  infrastructureRoles: []
  teams: {}
  keepFinishedOperations: 24h
  logLevel: info
