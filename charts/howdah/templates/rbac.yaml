{{- $name := include "howdah.globalName" . }}
apiVersion: v1
kind: ServiceAccount
metadata: {name: howdah, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: howdah-own-namespace, namespace: {{ .Release.Namespace | quote }}}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [howdah], verbs: [get, update]}
  {{- with .Values.settings.teams.configMap }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ quote . }}], verbs: [get]}
  {{- end }}
  {{- with .Values.settings.teams.tokenSecret }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ quote . }}], verbs: [get]}
  {{- end }}
  {{- range .Values.settings.infrastructureRoles }}
  {{- with .passwordSecret }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ quote . }}], verbs: [get]}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: howdah-own-namespace, namespace: {{ .Release.Namespace | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: howdah-own-namespace}
{{ include "howdah.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}.platform}
rules:
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [""], resources: [nodes, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }}.platform}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}.platform}
{{ include "howdah.subjects" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}}
# What the operator does in a namespace that it watches.
rules:
  - apiGroups: [howdah.dev]
    resources: [postgresclusters, redisfailovers]
    verbs: [get, list, watch, patch]
  - apiGroups: [howdah.dev]
    resources: [postgresoperations, postgresbackups, redisoperations, redisbackups]
    verbs: [list, watch, create, patch, delete]
  - apiGroups: [howdah.dev]
    resources: [postgresbackups, redisbackups]
    verbs: [get]
  - apiGroups: [howdah.dev]
    resources: [postgresclusters/status, postgresoperations/status, postgresbackups/status, redisfailovers/status, redisoperations/status, redisbackups/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [configmaps, secrets, services, serviceaccounts, persistentvolumeclaims, pods]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, list]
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
{{- range .Values.settings.namespaces }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: {{ $name }}, namespace: {{ . | quote }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
{{ include "howdah.subjects" $ }}
{{- else }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
{{ include "howdah.subjects" . }}
{{- end }}
