{{- if .Values.node.enabled }}
{{- $args := ternary (list "--collector.sm.method=query") (list "--no-collector.sm") .Values.node.smQuery }}
{{- if and .Values.node.smQuery (not (include "rdma.hasInfiniBand" .)) }}
{{- fail "node.smQuery cannot go with infiniband=false, since only InfiniBand has subnet managers" }}
{{- end }}
{{- if .Values.node.modules }}
{{- $args = append $args "--collector.module" }}
{{- end }}
{{- if .Values.node.pods }}
{{- $args = append $args "--collector.port.pods" }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "rdma.metadata" (dict "root" . "suffix" "node") | nindent 2 }}
spec:
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  {{- include "rdma.pods" (dict "root" . "role" "node" "args" $args) | nindent 2 }}
{{- end }}
