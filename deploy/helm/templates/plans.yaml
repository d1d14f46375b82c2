{{- if include "rdma.hasFabricRole" . }}
{{- range $index, $plan := .Values.expect.topologies }}
{{- if $plan.text }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "rdma.metadata" (dict "root" $ "suffix" (printf "plan-%d" $index)) | nindent 2 }}
data:
  plan: {{ quote $plan.text }}
{{- end }}
{{- end }}
{{- end }}
