{{- $name := include "gamut.name" . }}
{{- $labels := merge (include "gamut.labels" . | fromYaml) .Values.monitoring.labels | toJson }}
{{- if .Values.monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{- include "gamut.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: 5s
      relabelings:
        # The rules and dashboards expect the jobs gamut-api and gamut-worker.
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_container_name]
          targetLabel: job
          replacement: gamut-$1
{{- end }}
{{- with .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec: {{- nindent 2 . }}
{{- end }}
{{- with .Values.monitoring.dashboards }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboards
  labels: {{- include "gamut.labels" $ | nindent 4 }}
    grafana_dashboard: "1"
data:
  {{- range $board, $text := . }}
  gamut-{{ $board }}.json: {{ toJson $text }}
  {{- end }}
{{- end }}
