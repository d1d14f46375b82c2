{{/* The selector and the pod template of a workload. Takes root, role, and the role's own args. */}}
{{- define "rdma.pods" -}}
{{- $values := .root.Values }}
{{- $role := get $values .role }}
{{- $isNode := eq .role "node" }}
{{- $umad := or (not $isNode) $role.smQuery }}
{{- $privileged := and $umad (not $values.umad.resource) }}
{{- $readsProcesses := or $role.waitChannels $role.pods }}
{{- $capabilities := list }}
{{- if $readsProcesses }}
{{- $capabilities = append $capabilities "SYS_PTRACE" }}
{{- end }}
{{- if $role.waitChannels }}
{{- $capabilities = append $capabilities "DAC_READ_SEARCH" }}
{{- end }}
{{- if $role.modules }}
{{- $capabilities = append $capabilities "NET_ADMIN" }}
{{- end }}
{{- /* Kubernetes gives added capabilities to no other user than root. */}}
{{- $asRoot := or (and $umad (not $values.umad.group)) $capabilities }}
{{- $mKey := and $umad $values.umad.mKeySecret }}
{{- $stateType := ternary "none" (include "rdma.stateType" .root) $isNode }}
{{- $plans := ternary list ($values.expect.topologies | default list) $isNode }}
{{- $annotations := deepCopy ($role.podAnnotations | default dict) }}
{{- if $plans }}
{{- /* Nothing in the image can send SIGHUP, so a changed plan replaces the pods. */}}
{{- $annotations = set $annotations "checksum/plans" (toJson $plans | sha256sum) }}
{{- end }}
{{- $resources := deepCopy ($role.resources | default dict) }}
{{- if and $umad $values.umad.resource }}
{{- $resources = merge $resources (dict "limits" (dict $values.umad.resource 1)) }}
{{- end -}}
selector:
  matchLabels:
    {{- include "rdma.selector" .root | nindent 4 }}
    app.kubernetes.io/component: {{ .role }}
template:
  metadata:
    labels:
      {{- include "rdma.selector" .root | nindent 6 }}
      app.kubernetes.io/component: {{ .role }}
      {{- with $role.podLabels }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
    {{- with $annotations }}
    annotations: {{- toYaml . | nindent 6 }}
    {{- end }}
  spec:
    # In a network namespace of its own, the kernel hides counters, or whole devices.
    hostNetwork: true
    {{- if $isNode }}
    # In a PID namespace of its own, it hides the owners of resources.
    hostPID: true
    {{- end }}
    automountServiceAccountToken: false
    enableServiceLinks: false
    terminationGracePeriodSeconds: 5
    nodeSelector: {{- merge (dict) ($role.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 6 }}
    {{- range $field := list "affinity" "tolerations" "priorityClassName" }}
    {{- with get $role $field }}
    {{- dict $field . | toYaml | nindent 4 }}
    {{- end }}
    {{- end }}
    {{- with $values.image.pullSecrets }}
    imagePullSecrets:
      {{- range . }}
      - name: {{ quote . }}
      {{- end }}
    {{- end }}
    securityContext:
      seccompProfile: {type: RuntimeDefault}
      {{- if and $umad $values.umad.group }}
      supplementalGroups: [{{ int64 $values.umad.group }}]
      {{- end }}
      {{- if has $stateType (list "persistentVolumeClaim" "existingClaim") }}
      fsGroup: 65534
      {{- end }}
    containers:
      - name: exporter
        image: "{{ required "set image.repository to where you pushed the image" $values.image.repository }}:{{ $values.image.tag | default .root.Chart.AppVersion }}"
        imagePullPolicy: {{ $values.image.pullPolicy }}
        args:
          - --web.listen-address=:{{ int $role.port }}
          - --path.sysfs=/host/sys
          {{- range .args }}
          - {{ quote . }}
          {{- end }}
          {{- range $name, $devices := $values.subnets }}
          - {{ printf "--subnet=%s=%s" $name $devices | quote }}
          {{- end }}
          {{- range $flag, $key := dict "sm-guid" "smGuids" "active-ports" "activePorts" "rate" "rates" }}
          {{- range get $values.expect $key | default list }}
          - {{ printf "--expect.%s=%v" $flag . | quote }}
          {{- end }}
          {{- end }}
          {{- range $index, $plan := $plans }}
          {{- $subnet := ternary "" (printf "%s=" $plan.subnet) (not $plan.subnet) }}
          - {{ printf "--expect.topology=%s/config/plan-%d/plan" $subnet $index | quote }}
          {{- end }}
          {{- if and (eq $stateType "existingClaim") (gt (int $role.replicas) 1) }}
          - --state.directory=/state/shard-$(SHARD)
          {{- else if ne $stateType "none" }}
          - --state.directory=/state
          {{- end }}
          {{- if $values.webConfigSecret }}
          - --web.config.file=/config/web/web.yml
          {{- end }}
          {{- if $mKey }}
          - --mad.m-key-file=/config/m-key/m-key
          {{- end }}
          {{- if $role.nodeNameMapConfigMap }}
          - --node-name-map=/config/names/node-name-map
          {{- end }}
          {{- range concat ($values.extraArgs | default list) ($role.extraArgs | default list) }}
          - {{ quote . }}
          {{- end }}
        {{- if gt (int $role.replicas) 1 }}
        env:
          - name: SHARD
            valueFrom:
              fieldRef:
                fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
        {{- end }}
        ports:
          # The host port keeps the scheduler from putting two replicas on one host.
          - {name: metrics, containerPort: {{ int $role.port }}, hostPort: {{ int $role.port }}}
        livenessProbe: {{- include "rdma.probe" (dict "root" .root "path" "/-/healthy") | nindent 10 }}
          failureThreshold: 6
        readinessProbe: {{- include "rdma.probe" (dict "root" .root "path" "/-/ready") | nindent 10 }}
        resources: {{- toYaml $resources | nindent 10 }}
        securityContext:
          readOnlyRootFilesystem: true
          runAsNonRoot: {{ not $asRoot }}
          runAsUser: {{ if $asRoot }}0{{ else }}65534{{ end }}
          runAsGroup: 65534
          {{- if $privileged }}
          privileged: true
          {{- else }}
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
            {{- with $capabilities }}
            add: [{{ join ", " . }}]
            {{- end }}
          {{- if $readsProcesses }}
          appArmorProfile: {type: Unconfined}
          {{- end }}
          {{- end }}
        volumeMounts:
          - {name: sys, mountPath: /host/sys, readOnly: true}
          {{- if $privileged }}
          - {name: devices, mountPath: /dev/infiniband}
          {{- end }}
          {{- if $role.pods }}
          - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
          {{- end }}
          {{- if $values.webConfigSecret }}
          - {name: web, mountPath: /config/web, readOnly: true}
          {{- end }}
          {{- if $mKey }}
          - {name: m-key, mountPath: /config/m-key, readOnly: true}
          {{- end }}
          {{- if $role.nodeNameMapConfigMap }}
          - {name: names, mountPath: /config/names, readOnly: true}
          {{- end }}
          {{- range $index, $plan := $plans }}
          - {name: plan-{{ $index }}, mountPath: /config/plan-{{ $index }}, readOnly: true}
          {{- end }}
          {{- if ne $stateType "none" }}
          - {name: state, mountPath: /state}
          {{- end }}
    volumes:
      - name: sys
        hostPath: {path: /sys, type: Directory}
      {{- if $privileged }}
      # On a host with no adapter, the fabric pod fails to start rather than report nothing.
      - name: devices
        hostPath: {path: /dev/infiniband, type: {{ ternary "DirectoryOrCreate" "Directory" $isNode }}}
      {{- end }}
      {{- if $role.pods }}
      # The names of its directories are those of the pods. No log is opened.
      - name: pod-logs
        hostPath: {path: /var/log/pods, type: DirectoryOrCreate}
      {{- end }}
      {{- with $values.webConfigSecret }}
      - name: web
        secret: {secretName: {{ quote . }}}
      {{- end }}
      {{- with $mKey }}
      - name: m-key
        secret: {secretName: {{ quote . }}}
      {{- end }}
      {{- with $role.nodeNameMapConfigMap }}
      - name: names
        configMap: {name: {{ quote . }}}
      {{- end }}
      {{- $name := include "rdma.name" .root }}
      {{- range $index, $plan := $plans }}
      - name: plan-{{ $index }}
        configMap:
          name: {{ $plan.configMap | default (printf "%s-plan-%d" $name $index) | quote }}
          items: [{key: {{ $plan.key | default "plan" | quote }}, path: plan}]
      {{- end }}
      {{- if eq $stateType "hostPath" }}
      {{- $parent := get ($role.state | default dict) "hostPath" | default "/var/lib/rdma-health-exporter" }}
      # A host runs one replica of a release at most, so this is the exporter's own.
      - name: state
        hostPath:
          path: {{ printf "%s/%s/%s" $parent .root.Release.Namespace .root.Release.Name | clean | quote }}
          type: DirectoryOrCreate
      {{- else if eq $stateType "emptyDir" }}
      - name: state
        emptyDir: {}
      {{- else if eq $stateType "existingClaim" }}
      - name: state
        persistentVolumeClaim: {claimName: {{ quote $role.state.existingClaim }}}
      {{- else if and (eq $stateType "persistentVolumeClaim") (eq (int $role.replicas) 1) }}
      - name: state
        persistentVolumeClaim: {claimName: {{ $name }}-state}
      {{- end }}
{{- end }}
