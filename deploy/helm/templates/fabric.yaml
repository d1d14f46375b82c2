{{- if include "rdma.hasFabricRole" . }}
{{- if and .Values.node.enabled (eq (int .Values.node.port) (int .Values.fabric.port)) }}
{{- fail "node.port and fabric.port must differ, since both roles use the host's network" }}
{{- end }}
{{- $replicas := int .Values.fabric.replicas }}
{{- $args := list "--collector.disable-defaults" "--collector.sm" "--collector.fabric" }}
{{- if .Values.fabric.physical }}
{{- $args = append $args "--collector.physical" }}
{{- end }}
{{- if eq (toString .Values.fabric.series) "lean" }}
{{- $args = append $args "--collector.fabric.series=lean" }}
{{- end }}
{{- $claims := eq (include "rdma.stateType" .) "persistentVolumeClaim" }}
{{- /* A StatefulSet cannot gain or lose its claims, so one that has them goes by another name. */}}
{{- $suffix := ternary "shards" "fabric" (and $claims (gt $replicas 1)) }}
{{- /* Shards need a StatefulSet's numbers, but only a Deployment leaves a dead host by itself. */}}
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" (gt $replicas 1) }}
metadata: {{- include "rdma.metadata" (dict "root" . "suffix" $suffix) | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  {{- if gt $replicas 1 }}
  {{- if semverCompare "<1.28-0" .Capabilities.KubeVersion.Version }}
  {{- fail "fabric.replicas above 1 needs the pod index label of Kubernetes 1.28" }}
  {{- end }}
  {{- $args = append $args (printf "--collector.fabric.shard=$(SHARD)/%d" $replicas) }}
  serviceName: {{ include "rdma.name" . }}-fabric
  podManagementPolicy: Parallel
  {{- if $claims }}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec: {{- include "rdma.claimSpec" . | nindent 8 }}
  {{- end }}
  {{- else }}
  strategy: {type: Recreate}
  {{- end }}
  {{- include "rdma.pods" (dict "root" . "role" "fabric" "args" $args) | nindent 2 }}
{{- if and $claims (eq $replicas 1) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "rdma.metadata" (dict "root" . "suffix" "state") | nindent 2 }}
spec: {{- include "rdma.claimSpec" . | nindent 2 }}
{{- end }}
{{- end }}
