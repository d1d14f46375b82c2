# A complete Prometheus configuration. Put your hosts in the two lists of targets.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - recording.yml
  - alerts.yml

# An Alertmanager that runs alertmanager.yml. Without one, alerts show only in Prometheus.
alerting:
  alertmanagers:
    - static_configs:
        - targets:
            - localhost:9093

# The rules accept any job names. They need `instance` to be the host's name, the same in both
# jobs. `rdma_role` lets them notice a target that has never answered.
scrape_configs:
  # Every host.
  - job_name: rdma-node
    static_configs:
      - targets:
          - localhost:14791
    relabel_configs:
      - &host_name
        source_labels: [__address__]
        regex: '(.+):\d+'
        target_label: instance
      - target_label: rdma_role
        replacement: node

  # The one or few hosts of each InfiniBand subnet that sweep it. Remove this job if there are none.
  - job_name: rdma-fabric
    scrape_timeout: 25s
    static_configs:
      - targets:
          - localhost:14792
    relabel_configs:
      - *host_name
      - target_label: rdma_role
        replacement: fabric
