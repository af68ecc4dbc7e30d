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

{{/* A release adds its images of other versions, unless the user has named a defaultImage, which may be of any version. */}}
{{- define "howdah.settings" -}}
{{- $settings := deepCopy .Values.settings }}
{{- $release := .Files.Get "release-images.yaml" | fromYaml }}
{{- if and $release.images (eq $release.defaultImage ($settings.defaultImage | default "")) }}
{{- $_ := set $settings "images" (merge ($settings.images | default dict) $release.images) }}
{{- end }}
{{- toJson $settings }}
{{- end }}
