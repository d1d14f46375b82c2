{{- if .Values.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/*.json" }}
{{- $needsInfiniBand := has "infiniband" ($.Files.Get $path | fromJson).tags }}
{{- if or (include "rdma.hasInfiniBand" $) (not $needsInfiniBand) }}
{{- $name := base $path | trimSuffix ".json" | trimPrefix "rdma-" | replace "_" "-" }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "rdma.metadata" (merge (dict "root" $ "suffix" (printf "dashboard-%s" $name)) $.Values.dashboards) | nindent 2 }}
data:
  {{- /* Grafana's sidecar puts every chart's dashboards in one directory. */}}
  rdma-{{ $name }}.json: {{ $.Files.Get $path | quote }}
{{- end }}
{{- end }}
{{- end }}
