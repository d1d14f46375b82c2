{{- /* A misspelt threshold is an error even while the rules are off. */}}
{{- if .Values.prometheusRule.thresholds }}
{{- $_ := include "rdma.ruleGroups" . }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "rdma.metadata" (dict "root" . "suffix" "rules" "labels" .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups: {{- include "rdma.ruleGroups" . | nindent 4 }}
{{- end }}
