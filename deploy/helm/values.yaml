image:
  # Required: where you pushed the image that deploy/container/Dockerfile builds.
  repository: ""
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Set this to false at a site that has only RoCE or iWARP. That leaves out the fabric role, whose pod
# is privileged, and the rules and dashboards for InfiniBand's switches and subnet managers.
infiniband: true

# Names for the fabrics, each with an expression that matches its devices (--subnet).
#   compute: ^mlx5_[0-7]$
#   storage: ^mlx5_[89]$
subnets: {}

# What this site calls healthy (--expect.*). In the first three, each entry is VALUE or SUBNET=VALUE.
expect:
  # Quote a GUID, or YAML reads it as a number: ["0x0002c90300a1b2c3"]
  smGuids: []
  # On each host: [compute=8, storage=2]
  activePorts: []
  # In Gb/s: [compute=400, storage=200]
  rates: []
  # Cabling plans, for the fabric role. Each has either its text or the name of a ConfigMap, whose
  # key is "plan" by default, and may name a subnet. A ConfigMap holds 1 MiB at most.
  #   - {subnet: storage, configMap: cabling, key: storage.csv}
  # To take the text from a file: --set-file 'expect.topologies[0].text=plan.csv'
  topologies: []

# More flags for both roles.
extraArgs: []

# A Secret with the key web.yml, for --web.config.file, and the certificates that this names.
# Probes then only connect, since they have no certificate or password.
webConfigSecret: ""

# umad is /dev/infiniband/umad*, through which a program sends InfiniBand's management packets.
# Whoever can open it can administer the fabric. These values say how a pod that needs it gets it.
umad:
  # A device plugin's resource that includes umad, such as rdma/hca_shared_devices_a.
  # With none, the container is privileged: a volume alone does not let it open a device.
  resource: ""
  # The ID of a group that can open umad on the hosts. With none, the container runs as root.
  group: null
  # A Secret with the key m-key, for --mad.m-key-file.
  mKeySecret: ""

# The node role, on every host: its adapters, resources and stuck tasks.
node:
  enabled: true
  port: 14791
  # Ask each port's subnet manager about itself. This gives umad to the pod on every host.
  smQuery: false
  # Show where stuck tasks wait. This runs as root, with SYS_PTRACE and DAC_READ_SEARCH and
  # without AppArmor, and needs Kubernetes 1.30.
  waitChannels: false
  # Read the transceivers of Ethernet ports (--collector.module). This runs as root, with NET_ADMIN.
  modules: false
  # Read the adapters that have been moved into pods (--collector.port.pods). This runs as root, with
  # SYS_PTRACE and without AppArmor, mounts the host's /var/log/pods, and needs Kubernetes 1.30.
  pods: false
  extraArgs: []
  # Add a device plugin's resource to the limits, and the exporter can read the adapters' limits.
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
  nodeSelector: {}
  affinity: {}
  tolerations:
    - operator: Exists
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

# The fabric role, on one or a few hosts: every subnet manager and every InfiniBand port.
fabric:
  enabled: true
  port: 14792
  # Several replicas divide the fabric among them, each on its own host. That needs Kubernetes 1.28.
  replicas: 1
  # Read bit errors, cables and switches' sensors from NVIDIA's nodes (--collector.physical).
  physical: false
  # all, or lean for far fewer series a port (--collector.fabric.series).
  series: all
  # A ConfigMap with the key node-name-map, in ibnetdiscover's format.
  nodeNameMapConfigMap: ""
  # Where it keeps what it has seen of the fabric, such as dead switches (--state.directory).
  state:
    # hostPath               survives a new pod on the same host, but not a move to another.
    # emptyDir               survives a restart of the container, but not a new pod or an upgrade.
    # persistentVolumeClaim  survives all of these. Each replica has a claim of its own.
    # none                   survives nothing.
    # The default is hostPath. With umad.group it is emptyDir, since the pod then runs as user 65534,
    # who can write to a hostPath only if you have made the directory for that user.
    type: ""
    # The release's directory on the host is NAMESPACE/RELEASE below this one.
    hostPath: /var/lib/rdma-health-exporter
    # Of new claims. With no class they get the cluster's default.
    storageClass: ""
    size: 1Gi
    # A claim of your own instead. Several replicas share it, so for them it must be ReadWriteMany.
    existingClaim: ""
  extraArgs: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  # Select hosts that all have a port on every subnet to be watched.
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

# These two need the Prometheus Operator. Its Prometheus may select them by their labels.
podMonitor:
  enabled: false
  labels: {}
  interval: 30s
  scrapeTimeout: 25s
  # More fields of the endpoint, such as scheme, tlsConfig, basicAuth and metricRelabelings.
  endpoint: {}

prometheusRule:
  enabled: false
  labels: {}
  # Names of alerts to leave out.
  disabled: []
  # Thresholds to change, by their names in docs/alerts.md. Any other name is an error.
  #   flaps_per_hour: 5
  #   error_threshold: {symbol_error: 600 / 3600}
  #   loss_threshold: {retransmit: 100}
  thresholds: {}
  # Where your copy of this repository is served. It goes before each alert's runbook_url.
  runbookBase: ""
  # More labels for every alert, such as {team: network}.
  alertLabels: {}
  # Set this to false for a Prometheus before 2.42, or an Operator that lacks keep_firing_for.
  keepFiring: true

# A ConfigMap for each dashboard, for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"
  annotations: {}
