{{- $isOn := dict "node" .Values.node.enabled "fabric" (include "rdma.hasFabricRole" .) }}
{{- range $role := list "node" "fabric" }}
{{- if and $.Values.podMonitor.enabled (get $isOn $role) }}
{{- $monitor := $.Values.podMonitor }}
{{- $endpoint := $monitor.endpoint | default dict }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- include "rdma.metadata" (dict "root" $ "suffix" $role "labels" $monitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "rdma.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ $monitor.interval }}
      scrapeTimeout: {{ $monitor.scrapeTimeout }}
      relabelings:
        # Alerts and dashboards name a host by its instance label.
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        # This lets them notice a pod that has never answered.
        - {action: replace, replacement: {{ $role }}, targetLabel: rdma_role}
        {{- with $endpoint.relabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with omit $endpoint "port" "interval" "scrapeTimeout" "relabelings" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- end }}
{{- end }}
