{{- define "howdah.selector" -}}
app.kubernetes.io/name: howdah
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{/* Cluster-wide names carry the namespace, so that two installations do not collide. */}}
{{- define "howdah.globalName" -}}
howdah.{{ .Release.Namespace }}
{{- end }}

{{- define "howdah.subjects" -}}
subjects:
  - {kind: ServiceAccount, name: howdah, namespace: {{ .Release.Namespace | quote }}}
{{- end }}

{{/* What the operator does in a namespace that it watches. */}}
{{- define "howdah.clusterRules" -}}
rules:
  - apiGroups: [howdah.dev]
    resources: [postgresclusters]
    verbs: [get, list, watch, patch]
  - apiGroups: [howdah.dev]
    resources: [postgresoperations, postgresbackups]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [howdah.dev]
    resources: [postgresbackups]
    verbs: [get]
  - apiGroups: [howdah.dev]
    resources: [postgresclusters/status, postgresoperations/status, postgresbackups/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  - apiGroups: [apps]
    resources: [statefulsets, deployments]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [endpoints]
    verbs: [get, create, patch]
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [get, create, patch, delete]
  - apiGroups: [monitoring.coreos.com]
    resources: [servicemonitors]
    verbs: [get, create, patch, delete]
{{- end }}
