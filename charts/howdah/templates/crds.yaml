{{- /* Not in the chart's crds directory, which Helm would never upgrade. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- end }}
