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
