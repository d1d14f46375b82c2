{{/* Short enough for a StatefulSet's pods, whose labels add a role and a hash. */}}
{{- define "rdma.name" -}}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name -}}
{{- ternary .Release.Name $name (contains .Chart.Name .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{- define "rdma.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Not empty if so. `helm upgrade --reuse-values` from an older chart leaves the value unset. */}}
{{- define "rdma.hasInfiniBand" -}}
{{- if ne (toString .Values.infiniband) "false" }}true{{ end }}
{{- end }}

{{/* Likewise. */}}
{{- define "rdma.hasFabricRole" -}}
{{- if and .Values.fabric.enabled (include "rdma.hasInfiniBand" .) }}true{{ end }}
{{- end }}

{{/* Takes root, suffix, and optionally labels and annotations. */}}
{{- define "rdma.metadata" -}}
name: {{ include "rdma.name" .root }}-{{ .suffix }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "rdma.selector" .root | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- with .annotations }}
annotations: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{/* The kind of volume for the fabric role's state. The kubelet makes a hostPath for root only. */}}
{{- define "rdma.stateType" -}}
{{- $state := .Values.fabric.state | default dict }}
{{- if $state.existingClaim }}
{{- if ne ($state.type | default "persistentVolumeClaim") "persistentVolumeClaim" }}
{{- fail (printf "fabric.state.existingClaim cannot go with fabric.state.type=%s" $state.type) }}
{{- end -}}
existingClaim
{{- else }}
{{- $state.type | default (ternary "hostPath" "emptyDir" (not .Values.umad.group)) }}
{{- end }}
{{- end }}

{{/* The spec of a claim for that state. */}}
{{- define "rdma.claimSpec" -}}
accessModes: [ReadWriteOnce]
resources:
  requests: {storage: {{ .Values.fabric.state.size | default "1Gi" | quote }}}
{{- with .Values.fabric.state.storageClass }}
storageClassName: {{ quote . }}
{{- end }}
{{- end }}

{{/* Takes root and path. */}}
{{- define "rdma.probe" -}}
{{- if .root.Values.webConfigSecret -}}
tcpSocket: {port: metrics}
{{- else -}}
httpGet: {port: metrics, path: {{ .path }}}
{{- end }}
timeoutSeconds: 5
{{- end }}
