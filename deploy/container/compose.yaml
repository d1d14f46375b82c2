# Both roles on this host, with a Prometheus, an Alertmanager and a Grafana on loopback only.
#
#     docker compose -f deploy/container/compose.yaml up -d --build
#
# ARGS goes to both roles, for example ARGS='--subnet=compute=mlx5_[0-3] --expect.rate=400'.
# FABRIC_ARGS goes only to the fabric role, for example FABRIC_ARGS=--collector.physical.
name: rdma-health

x-confined: &confined
  network_mode: host
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges]

x-exporter: &exporter
  <<: *confined
  build:
    context: ../..
    dockerfile: deploy/container/Dockerfile
  read_only: true
  devices: [/dev/infiniband:/dev/infiniband]
  volumes: [/sys:/host/sys:ro]

services:
  node:
    <<: *exporter
    command: --path.sysfs=/host/sys --no-collector.sm ${ARGS:-}
    pid: host
    cgroup: host
    mem_limit: 256m

  fabric:
    <<: *exporter
    command: >-
      --path.sysfs=/host/sys --web.listen-address=:14792
      --collector.disable-defaults --collector.sm --collector.fabric
      --state.directory=/var/lib/rdma-health-exporter ${ARGS:-} ${FABRIC_ARGS:-}
    volumes:
      - /sys:/host/sys:ro
      - fabric:/var/lib/rdma-health-exporter
    # Root owns umad. On a host with the udev rule, set this to 65534:GID, with rdma-umad's GID.
    user: ${UMAD_USER:-0:0}
    mem_limit: 512m

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=127.0.0.1:9090
    volumes:
      - ../prometheus:/etc/prometheus:ro,z
      - prometheus:/prometheus

  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.28.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --web.listen-address=127.0.0.1:9093
      # Otherwise it would also listen for peers, on every address.
      - --cluster.listen-address=
    volumes:
      - ../prometheus:/etc/alertmanager:ro,z
      - alertmanager:/alertmanager

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SERVER_HTTP_ADDR: 127.0.0.1
    volumes:
      - ./grafana:/etc/grafana/provisioning:ro,z
      - ../grafana:/etc/grafana/dashboards:ro,z
      - grafana:/var/lib/grafana

volumes:
  fabric:
  prometheus:
  alertmanager:
  grafana:
