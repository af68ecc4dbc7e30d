apiVersion: v1
kind: Service
metadata:
  name: howdah-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "howdah.selector" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "howdah.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: http}
{{- if .Values.monitoring.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: howdah-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {grafana_dashboard: "1"}
data:
  howdah.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
  howdah-redis.json: {{ .Files.Get "monitoring/redis-dashboard.json" | toJson }}
{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: howdah
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  selector:
    matchLabels: {{- include "howdah.selector" . | nindent 6 }}
  endpoints:
    # So that a metric's namespace is its cluster's, and not the operator's.
    - {port: metrics, honorLabels: true}
{{- end }}
{{- if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule" }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: howdah
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson .Values.monitoring.labels }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
