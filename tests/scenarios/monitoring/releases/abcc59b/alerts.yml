# Alerts for RDMA hosts and fabrics. They need recording.yml. docs/alerts.md describes each.
groups:
  # What a site may want to change. docs/alerts.md cites the sources in full. The exporter's checks
  # have the same defaults, in exporter/checks/thresholds.c.
  - name: rdma-settings
    rules:
      # Goes before every runbook_url: where your copy of this repository is served, ending in "/".
      - record: rdma:runbook_base:info
        expr: vector(1)
        labels: {url: ""}

      # Errors a second that point to a cable. A type of rdma_port_errors_total with no entry here
      # raises no RdmaPortErrors or RdmaCableErrors.
      - record: rdma:error_threshold:rate
        expr: vector(120 / 3600) # NVSentinel
        labels: {type: symbol_error}
      - record: rdma:error_threshold:rate
        expr: vector(5 / 60) # NVSentinel
        labels: {type: link_error_recovery}
      - record: rdma:error_threshold:rate
        expr: vector(1) # infiniband_exporter
        labels: {type: port_rcv_errors}

      # Likewise for rdma_port_transport_errors_total and RdmaPacketLoss. This project's choice.
      - record: rdma:loss_threshold:rate
        expr: vector(10)
        labels: {type: retransmit}
      - record: rdma:loss_threshold:rate
        expr: vector(10)
        labels: {type: sequence_error}
      - record: rdma:loss_threshold:rate
        expr: vector(10)
        labels: {type: discard}
      - record: rdma:loss_threshold:rate
        expr: vector(10)
        labels: {type: icrc_error}

      - record: rdma:threshold:integrity_errors_per_second
        expr: vector(0) # NVSentinel
      - record: rdma:threshold:flaps_per_hour
        expr: vector(3) # gpud
      - record: rdma:threshold:transmit_wait_ticks_per_second
        expr: vector(1e6) # infiniband_exporter
      - record: rdma:threshold:discards_per_second
        expr: vector(1) # infiniband_exporter
      - record: rdma:threshold:slow_restarts_per_second
        expr: vector(10) # NVSentinel
      - record: rdma:threshold:ack_timeouts_per_second
        expr: vector(1) # NVSentinel
      - record: rdma:threshold:utilization_ratio
        expr: vector(0.9) # this project's choice
      - record: rdma:threshold:leak_horizon_hours
        expr: vector(24) # this project's choice
      - record: rdma:threshold:leak_objects
        expr: vector(100000) # this project's choice, for where no limit is known

  # Findings on unused and auxiliary ports have the severity info, which never raises an alert.
  # Where one fault would fire two alerts, the less telling one yields to the other in ALERTS.
  - name: rdma-ports
    rules:
      - alert: RdmaPortDown
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="port_down", severity!="info"}
          )
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is down.
          # Not a label, so that the alert stays the same one while the fabric exporter is away.
          cabled_to: &cabled_to >-
            {{ range printf "host_port:rdma_fabric_port_info:join{instance=%q,device=%q,port=%q}"
            $labels.instance $labels.device $labels.port | query -}}
            {{ .Labels.remote_node_desc }} port {{ .Labels.remote_port }}{{ end }}
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#port_down

      - alert: RdmaInterfaceDown
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="netdev_down", severity!="info"}
          )
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is down
            because its network interface is.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#netdev_down

      - alert: RdmaTooFewPorts
        expr: |
          group by (instance, subnet) (rdma_finding{check="too_few_ports", severity!="info"})
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} has fewer active ports than expected
            {{- with $labels.subnet }} on subnet {{ . }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#too_few_ports

      - alert: RdmaNoUsablePort
        expr: |
          group by (instance) (rdma_finding{check="no_usable_port", severity!="info"})
        for: 4m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} has no active port that a job could use.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#no_usable_port

      - alert: RdmaRailDown
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="rail_down", severity!="info"}
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is down.
            It has carried no traffic, but the other ports suggest that it should be up.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#rail_down

      - alert: RdmaPortNotActive
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="port_not_active", severity!="info"}
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }}
            {{- if $labels.device }} {{ $labels.device }} port {{ $labels.port }} is Armed,
            or cannot say its state{{ else }} has no active NVLink management port{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#port_not_active

      - alert: RdmaBondDegraded
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="bond_degraded", severity!="info"}
          )
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: >-
            A member of the bond of
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is down.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#bond_degraded

      - alert: RdmaNoIpAddress
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="no_ip_address", severity!="info"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is active,
            but has no interface that is up with an IP address.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#no_ip_address

      - alert: RdmaZeroGuid
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="zero_guid", severity!="info"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} has no GUID,
            so rdma_cm cannot use it.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#zero_guid

      - alert: RdmaGidIndexDiffers
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="gid_differs", severity!="info"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} has another
            GID index than most ports like it.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#gid_differs

      - alert: RdmaMtuDiffers
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="mtu_differs", severity!="info"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} has another
            MTU than most ports like it.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#mtu_differs

      - alert: RdmaArpFlux
        expr: |
          group by (instance, subject) (rdma_finding{check="arp_flux", severity!="info"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            RoCE interfaces of {{ $labels.instance }} share the IP subnet {{ $labels.subject }},
            and some answer no ARP request.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#arp_flux

      - alert: RdmaPortFlapping
        expr: |
          max by (instance, device, port) (
            round(increase(rdma_port_link_downed_total[1h]))
            >= scalar(rdma:threshold:flaps_per_hour)
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} went down
            {{ $value }} times in the last hour.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_flapping

      - alert: RdmaPortDegraded
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="link_degraded", device!="", severity!="info"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} runs
            below its expected rate.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_degraded

      # It leaves RdmaCableDegraded, which knows both ends, time to speak first.
      - alert: RdmaRailSlow
        expr: |
          group by (instance, device, port, subnet) (
            rdma_finding{check="rail_slow", severity!="info"}
          )
          unless on (instance, device, port) (
            host_port:rdma_port_info:unique and on (node_guid, port) label_replace(label_replace(
              group by (remote_node_guid, remote_port) (
                ALERTS{alertname="RdmaCableDegraded", alertstate="firing"}
              ),
              "node_guid", "$1", "remote_node_guid", "(.*)"), "port", "$1", "remote_port", "(.*)")
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} is slower
            than most ports like it.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#rail_slow

      - alert: RdmaPortErrors
        expr: |
          host_port:rdma_port_errors:rate5m > on (type) group_left () rdma:error_threshold:rate
          and on (instance, device, port) host_port:rdma_port_info:alerting
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} counts
            {{ $value | printf "%.3g" }} {{ $labels.type }} a second.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_errors

      - alert: RdmaPortIntegrityErrors
        expr: |
          host_port:rdma_port_errors:rate5m{
            type=~"local_link_integrity_errors|excessive_buffer_overrun_errors"
          } > scalar(rdma:threshold:integrity_errors_per_second)
          and on (instance, device, port) host_port:rdma_port_info:alerting
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} counted
            {{ $labels.type }} in the last 5 minutes.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_errors

      - alert: RdmaPortCongested
        expr: |
          max by (instance, device, port) (
            rate(rdma_port_transmit_wait_ticks_total[5m])
            > scalar(rdma:threshold:transmit_wait_ticks_per_second)
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} waits
            {{ $value | humanize }} ticks a second to send.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaPortDiscards
        expr: |
          host_port:rdma_port_errors:rate5m{type="port_xmit_discards"}
          > scalar(rdma:threshold:discards_per_second)
          and on (instance, device, port) host_port:rdma_port_info:alerting
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} discards
            {{ $value | humanize }} outgoing packets a second.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaPortSaturated
        expr: |
          host_port:rdma_port_transmit_utilization:ratio_rate5m
          > scalar(rdma:threshold:utilization_ratio)
          and on (instance, device, port) host_port:rdma_port_info:alerting
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} sends at
            {{ $value | humanizePercentage }} of its rate.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaRoceSlowRestarts
        expr: |
          max by (instance, device, port) (
            rate(rdma_port_hw_roce_slow_restart_total[5m])
            > scalar(rdma:threshold:slow_restarts_per_second)
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} goes into
            slow restart {{ $value | humanize }} times a second.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      # Transmit wait and 32-bit traffic counters fill up on any busy port.
      - alert: RdmaPortCounterAtCeiling
        expr: |
          group by (instance, device, port, type) (
            rdma_port_at_ceiling{type!~"port_xmit_wait|port_(rcv|xmit)_(data|packets)"}
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.type }} of
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }}
            is stuck at its ceiling, so its rate reads 0.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#counter_at_ceiling

  # The rdma_port_hw_ terms are for exporters that predate rdma_port_transport_errors_total.
  - name: rdma-connections
    rules:
      - alert: RdmaRemoteInvalidRequests
        expr: |
          max by (instance, device, port) (
            increase(rdma_port_transport_errors_total{type="remote_invalid_request"}[10m]) > 0
            or increase(rdma_port_hw_req_remote_invalid_request_total[10m]) > 0
            or increase(rdma_port_hw_sq_num_rire_total[10m]) > 0
            or increase(rdma_port_hw_rq_num_rire_total[10m]) > 0
            or increase(rdma_port_hw_remote_invalid_req_err_total[10m]) > 0
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        labels: {severity: warning}
        annotations:
          summary: >-
            Requests on {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }}
            failed with "remote invalid request" in the last 10 minutes.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#remote_invalid_request

      - alert: RdmaLocalLengthErrors
        expr: |
          max by (instance, device, port) (
            increase(rdma_port_transport_errors_total{type="local_length_error"}[10m]) > 0
            or increase(rdma_port_hw_resp_local_length_error_total[10m]) > 0
            or increase(rdma_port_hw_rq_num_lle_total[10m]) > 0
            or increase(rdma_port_hw_sq_num_lle_total[10m]) > 0
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        labels: {severity: warning}
        annotations:
          summary: >-
            Messages on {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }}
            failed with "local length error" in the last 10 minutes.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#local_length_error

      - alert: RdmaRetriesExhausted
        expr: |
          max by (instance, device, port) (
            increase(rdma_port_transport_errors_total{type="retries_exceeded"}[10m]) > 0
            or increase(rdma_port_hw_req_transport_retries_exceeded_total[10m]) > 0
            or increase(rdma_port_hw_sq_num_tree_total[10m]) > 0
            or increase(rdma_port_hw_max_retry_exceeded_total[10m]) > 0
            or increase(rdma_port_hw_retry_exceeded_err_total[10m]) > 0
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        labels: {severity: warning}
        annotations:
          summary: >-
            Connections of {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }}
            ended with "transport retry counter exceeded" in the last 10 minutes.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#qp_error

      - alert: RdmaAckTimeouts
        expr: |
          max by (instance, device, port) (
            rate(rdma_port_transport_errors_total{type="ack_timeout"}[5m])
            > scalar(rdma:threshold:ack_timeouts_per_second)
            or rate(rdma_port_hw_local_ack_timeout_err_total[5m])
            > scalar(rdma:threshold:ack_timeouts_per_second)
          )
          * on (instance, device, port) group_left (subnet) host_port:rdma_port_info:alerting
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} misses
            {{ $value | humanize }} acknowledgements a second.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#transport_errors

      # One lost packet moves several counters, so this is one alert for a port, whatever the types.
      - alert: RdmaPacketLoss
        expr: |
          group by (instance, device, port, subnet) (
            host_port:rdma_port_transport_errors:rate5m
            > on (type) group_left () rdma:loss_threshold:rate
          )
          and on (instance, device, port) host_port:rdma_port_info:alerting
          unless on (instance, device, port)
            ALERTS{alertname=~"RdmaAckTimeouts|RdmaRoceSlowRestarts", alertstate="firing"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }} loses packets
            {{- range printf "host_port:rdma_port_transport_errors:rate5m{instance=%q, device=%q,
            port=%q} > on (type) group_left () rdma:loss_threshold:rate" $labels.instance
            $labels.device $labels.port | query | sortByLabel "type" -}}
            ; {{ .Value | humanize }} {{ .Labels.type }} a second
            {{- end }}.
          cabled_to: *cabled_to
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#transport_errors

      - alert: RdmaQueuePairsInError
        expr: |
          group by (instance, device) (rdma_finding{check="qp_error", severity!="info"})
        labels: {severity: warning}
        annotations:
          summary: >-
            Queue pairs on {{ $labels.instance }} {{ $labels.device }} stay in the error state.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#qp_error

      - alert: RdmaTaskStuck
        expr: |
          group by (instance, subject) (rdma_finding{check="stuck_task", severity="critical"})
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.subject }} on {{ $labels.instance }} is stuck in the kernel's RDMA code.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#stuck_task

      - alert: RdmaTaskStuckElsewhere
        expr: |
          group by (instance, subject) (rdma_finding{check="stuck_task", severity="warning"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.subject }} on {{ $labels.instance }} uses RDMA and is stuck in the kernel,
            perhaps for another reason.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#stuck_task

      # Without privilege, this is all that shows of some hangs in the connection manager.
      - alert: RdmaTaskStuckUnidentified
        expr: |
          max by (instance) (rdma_unidentified_stuck_tasks) > 0
          unless on (instance) rdma_finding{check="stuck_task", severity!="info"}
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} has threads that are stuck in the kernel, and the exporter
            lacks the privilege to see whether RDMA is the cause.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#stuck_task

      - alert: RdmaMemlockLow
        expr: |
          group by (instance, subject) (rdma_finding{check="memlock_low", severity!="info"})
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.subject }} on {{ $labels.instance }} uses RDMA, and may lock
            under 1 MiB of memory.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#memlock_low

      - alert: RdmaResourceNearLimit
        expr: |
          group by (instance, device, subject) (
            rdma_finding{check="resource_near_limit", severity!="info"}
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} is near a limit: {{ $labels.subject }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#resource_near_limit

      # A job that starts makes one step. A leak rises hour after hour.
      - alert: RdmaResourceLeak
        expr: |
          max by (instance, device, type) (
            rdma_resources > rdma_resources offset 1h
            and rdma_resources offset 1h > rdma_resources offset 2h
            and rdma_resources offset 2h > rdma_resources offset 3h
            and rdma_resources + (rdma_resources - rdma_resources offset 3h) / 3
                * scalar(rdma:threshold:leak_horizon_hours)
              > (rdma_resource_limit or 0 * rdma_resources + scalar(rdma:threshold:leak_objects))
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} holds {{ $value | humanize }}
            {{ $labels.type }} objects, more each hour, and is on course to run out.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#resource_leak

  - name: rdma-adapters
    rules:
      # Not if it was renamed (same GUID), replaced or hung (same name), or its exporter is down.
      - alert: RdmaAdapterVanished
        expr: |
          group by (instance, device) (
            host_device:rdma_device_info:last_seen_timestamp_seconds
            unless on (instance, node_guid) rdma_device_info
            unless on (instance, device) rdma_exporter_collector_success{collector="port"}
          )
          and on (instance) rdma_devices
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} has vanished.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#adapter_vanished

      # A card that loses its driver has also vanished, and that alert speaks for the first day.
      - alert: RdmaAdapterMissing
        expr: |
          group by (instance, subject) (rdma_finding{check="adapter_missing", severity!="info"})
          unless on (instance) ALERTS{alertname="RdmaAdapterVanished", alertstate="firing"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The RDMA card at {{ $labels.subject }} of {{ $labels.instance }} has no driver
            or no RDMA device.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#adapter_missing

      - alert: RdmaAdapterHung
        expr: |
          group by (instance, device) (rdma_finding{check="device_hung", severity!="info"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} does not answer reads.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#device_hung

      # The counters of bnxt_re and EFA that mean a sick device. They have no common name.
      - alert: RdmaAdapterFaults
        expr: |
          group by (instance, device) (
            (
              increase(rdma_port_hw_unrecoverable_err_total[10m]) > 0
              or increase(rdma_port_hw_res_tx_pci_err_total[10m]) > 0
              or increase(rdma_port_hw_res_rx_pci_err_total[10m]) > 0
              or increase(rdma_port_hw_no_completion_cmds_total[10m]) > 0
              or increase(rdma_device_hw_no_completion_cmds_total[10m]) > 0
            )
            and on (instance, device) host_port:rdma_port_info:alerting
          )
          unless on (instance, device) rdma_finding{check="device_hung"}
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} counted faults of its own
            in the last 10 minutes.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#transport_errors

      - alert: RdmaPcieDegraded
        expr: |
          group by (instance, device) (rdma_finding{check="pcie_degraded", severity!="info"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The PCIe link of {{ $labels.instance }} {{ $labels.device }} is slower or
            narrower than both of its ends support.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#pcie_degraded

      - alert: RdmaModuleMissing
        expr: |
          group by (instance, device, subject) (
            rdma_finding{check="module_missing", severity!="info"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }}{{ with $labels.device }} {{ . }}{{ end }} lacks
            {{ $labels.subject }}, which RDMA programs need.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#module_missing

      - alert: RdmaProviderMissing
        expr: |
          group by (instance) (rdma_finding{check="provider_missing", severity!="info"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            libibverbs on {{ $labels.instance }} has no provider for some of its devices,
            so no program can open them.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#provider_missing

      - alert: RdmaFirmwareDrift
        expr: |
          count by (board_id) (
            group by (board_id, firmware_version) (
              rdma_device_info{function="physical", board_id!="", firmware_version!=""}
            )
          ) > 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            Adapters of type {{ $labels.board_id }} run {{ $value }} firmware versions
            {{- range printf "topk by (firmware_version) (1, rdma_device_info{function='physical',
            board_id=%q, firmware_version!=''})" $labels.board_id | query
            | sortByLabel "firmware_version" -}}
            ; {{ .Labels.firmware_version }}, as on {{ .Labels.instance }} {{ .Labels.device }}
            {{- end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#firmware_drift

  # One alert for a subnet, however many hosts see the fault. Counts of different observers are
  # never added up, so a second exporter or a second subnet changes nothing.
  - name: rdma-subnet-managers
    rules:
      # It does not wait: a rogue that runs for a moment leaves damage behind.
      - alert: RdmaMultipleMasters
        expr: |
          max by (subnet) (rdma_sm_masters) > 1
        labels: {severity: critical}
        annotations:
          summary: >-
            Subnet {{ or $labels.subnet "(unnamed)" }} has {{ $value }} master subnet managers
            {{- range printf "group by (sm_guid, sm_node_desc) (rdma_sm_info{subnet=%q}
            and ignoring (sm_node_desc, sm_lid) rdma_sm_state_id == 3
            and on (instance, device, port) rdma_sm_masters > 1)" $labels.subnet | query
            | sortByLabel "sm_guid" -}}
            ; {{ .Labels.sm_node_desc }} ({{ .Labels.sm_guid }})
            {{- end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#multiple_masters

      - alert: RdmaUnexpectedSubnetManager
        expr: |
          group by (subnet, subject) (rdma_finding{check="unexpected_sm", severity!="info"})
        labels: {severity: critical}
        annotations:
          summary: >-
            Subnet {{ or $labels.subnet "(unnamed)" }} has an unexpected subnet manager,
            {{ $labels.subject }}
            {{- with printf "rdma_sm_info{sm_guid=%q}" $labels.subject | query -}}
            , on {{ . | first | label "sm_node_desc" }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#unexpected_sm

      # This and the next outwait a failover, which takes about 40 s.
      - alert: RdmaNoSubnetManager
        expr: |
          group by (subnet) (rdma_finding{check="no_subnet_manager", severity!="info"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            Subnet {{ or $labels.subnet "(unnamed)" }} has ports that no subnet manager serves
            {{- with printf "rdma_finding{check='no_subnet_manager', subnet=%q}" $labels.subnet
            | query }}{{ with . | sortByLabel "instance" | first -}}
            , such as {{ .Labels.instance }} {{ .Labels.device }} port {{ .Labels.port }}
            {{- end }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#no_subnet_manager

      - alert: RdmaOrphanedPorts
        expr: |
          max by (subnet) (rdma_sm_orphaned_ports > 0 and rdma_sm_masters > 0)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value }} ports of subnet {{ or $labels.subnet "(unnamed)" }} point at a LID
            where no master answers
            {{- with printf "rdma_sm_orphaned_ports{subnet=%q} > 0" $labels.subnet | query }}
            {{- with . | sortByLabel "instance" | first -}}
            , as seen from {{ .Labels.instance }} {{ .Labels.device }} port {{ .Labels.port }}
            {{- end }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#orphaned_ports

      - alert: RdmaMasterChanged
        expr: |
          group by (subnet) (increase(rdma_sm_master_changes_total[15m]) > 0)
        labels: {severity: warning}
        annotations:
          summary: >-
            The master of subnet {{ or $labels.subnet "(unnamed)" }} changed in the last 15 minutes
            {{- range printf "group by (sm_node_desc) (rdma_sm_info{subnet=%q}
            and ignoring (sm_node_desc, sm_lid) rdma_sm_state_id == 3
            and on (instance, device, port) increase(rdma_sm_master_changes_total[15m]) > 0)"
            $labels.subnet | query | sortByLabel "sm_node_desc" -}}
            ; {{ .Labels.sm_node_desc }} is master now
            {{- end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#sm_changed

      # The same event as hosts see it without umad. It leaves RdmaMasterChanged time to speak
      # first.
      - alert: RdmaSmLidChanged
        expr: |
          group by (subnet) (changes(host_port:rdma_port_sm_lid:active[10m]) > 0)
          unless on (subnet) increase(rdma_sm_master_changes_total[15m]) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: >-
            Ports of subnet {{ or $labels.subnet "(unnamed)" }} got a new SM LID
            in the last 10 minutes
            {{- with printf "changes(host_port:rdma_port_sm_lid:active{subnet=%q}[10m]) > 0"
            $labels.subnet | query }}{{ with . | sortByLabel "instance" | first -}}
            , such as {{ .Labels.instance }} {{ .Labels.device }} port {{ .Labels.port }}
            {{- end }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#sm_changed

      # Only on subnets named with --subnet: without a name, two subnets look like a disagreement.
      - alert: RdmaSmLidDisagreement
        expr: |
          count by (subnet) (
            count_values by (subnet) ("sm_lid", host_port:rdma_port_sm_lid:active{subnet!=""})
          ) > 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Ports of subnet {{ $labels.subnet }} disagree on their SM LID
            {{- $ports := printf "host_port:rdma_port_sm_lid:active{subnet=%q}" $labels.subnet }}
            {{- range printf "count_values('lid', %s)" $ports | query | sortByLabel "lid" -}}
            ; {{ .Value }} with LID {{ .Labels.lid }}
            {{- with printf "%s == %s" $ports .Labels.lid | query
            | sortByLabel "instance" | first -}}
            , such as {{ .Labels.instance }} {{ .Labels.device }} port {{ .Labels.port }}
            {{- end }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#sm_lid_disagreement

      - alert: RdmaSmCensusIncomplete
        expr: |
          group by (instance, device, port, subnet) (rdma_sm_census_complete == 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Some ports do not answer
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }},
            so a subnet manager may go unseen.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#unreachable_nodes

      - alert: RdmaNoStandbySm
        expr: |
          group by (subnet, subject, where) (rdma_finding{check="no_standby_sm", severity!="info"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The master of subnet {{ or $labels.subnet "(unnamed)" }} has no standby; see
            {{ $labels.where }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#no_standby_sm

  # A port whose own host reports it is left to rdma-ports, so that one fault is one alert.
  - name: rdma-fabric
    rules:
      # A switch port that never had a link has no far end.
      - alert: RdmaCableDown
        expr: |
          fabric_port:rdma_fabric_port_info:unique{remote_node_guid!=""}
          and on (node_guid, port) max by (node_guid, port) (rdma_fabric_port_state_id) == 1
          unless on (remote_node_guid, remote_port) label_replace(label_replace(
            group by (node_guid, port) (host_port:rdma_port_info:unique),
            "remote_node_guid", "$1", "node_guid", "(.*)"), "remote_port", "$1", "port", "(.*)")
        for: 4m
        labels: {severity: warning}
        annotations:
          summary: >-
            The link from {{ $labels.node_desc }} port {{ $labels.port }} to
            {{ or $labels.remote_node_desc $labels.remote_node_guid }}
            port {{ $labels.remote_port }} is down.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#port_down

      - alert: RdmaCableFlapping
        expr: |
          fabric_port:rdma_fabric_port_info:unique{node_type="switch"}
          * on (node_guid, port) group_left () max by (node_guid, port) (
            round(increase(rdma_fabric_port_link_downed_total[1h]))
            >= scalar(rdma:threshold:flaps_per_hour)
          )
        labels: {severity: warning}
        annotations:
          summary: >-
            The link from {{ $labels.node_desc }} port {{ $labels.port }} to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }} went down
            {{ $value }} times in the last hour.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_flapping

      - alert: RdmaCableDegraded
        expr: |
          fabric_port:rdma_fabric_port_info:unique{node_type="switch"}
          * on (node_guid, port) group_left () max by (node_guid, port) (
            rdma_fabric_port_rate_bytes_per_second / rdma_fabric_port_expected_rate_bytes_per_second
          ) < 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The link from {{ $labels.node_desc }} port {{ $labels.port }} to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }} runs at
            {{ $value | humanizePercentage }} of the rate that both ends have enabled.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_degraded

      - alert: RdmaCableErrors
        expr: |
          fabric_port:rdma_fabric_port_errors:rate5m
          > on (type) group_left () rdma:error_threshold:rate
          unless on (node_guid, port) host_port:rdma_port_info:unique
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.node_desc }} port {{ $labels.port }}, cabled to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }}, counts
            {{ $value | printf "%.3g" }} {{ $labels.type }} a second.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_errors

      - alert: RdmaCableIntegrityErrors
        expr: |
          fabric_port:rdma_fabric_port_errors:rate5m{
            type=~"local_link_integrity_errors|excessive_buffer_overrun_errors"
          } > scalar(rdma:threshold:integrity_errors_per_second)
          unless on (node_guid, port) host_port:rdma_port_info:unique
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.node_desc }} port {{ $labels.port }}, cabled to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }}, counted
            {{ $labels.type }} in the last 5 minutes.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#link_errors

      - alert: RdmaCableCongested
        expr: |
          fabric_port:rdma_fabric_port_transmit_wait_ticks:rate5m
          > scalar(rdma:threshold:transmit_wait_ticks_per_second)
          unless on (node_guid, port) host_port:rdma_port_info:unique
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.node_desc }} port {{ $labels.port }} waits {{ $value | humanize }}
            ticks a second to send to {{ $labels.remote_node_desc }} port {{ $labels.remote_port }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaCableDiscards
        expr: |
          fabric_port:rdma_fabric_port_errors:rate5m{type="port_xmit_discards"}
          > scalar(rdma:threshold:discards_per_second)
          unless on (node_guid, port) host_port:rdma_port_info:unique
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.node_desc }} port {{ $labels.port }} discards {{ $value | humanize }}
            packets a second for {{ $labels.remote_node_desc }} port {{ $labels.remote_port }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaCableSaturated
        expr: |
          fabric_port:rdma_fabric_port_transmit_utilization:ratio_rate5m
          > scalar(rdma:threshold:utilization_ratio)
          unless on (node_guid, port) host_port:rdma_port_info:unique
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ $labels.node_desc }} port {{ $labels.port }} sends to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }} at
            {{ $value | humanizePercentage }} of the link's rate.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#congestion

      - alert: RdmaCableCounterAtCeiling
        expr: |
          group by (node_guid, port, type) (
            rdma_fabric_port_at_ceiling{type!~"port_xmit_wait|port_(rcv|xmit)_(data|packets)"}
          )
          * on (node_guid, port)
            group_left (subnet, node_desc, node_type,
                        remote_node_guid, remote_port, remote_node_desc)
            fabric_port:rdma_fabric_port_info:unique
          unless on (node_guid, port) host_port:rdma_port_info:unique
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.type }} of {{ $labels.node_desc }} port {{ $labels.port }}, cabled to
            {{ $labels.remote_node_desc }} port {{ $labels.remote_port }},
            is stuck at its ceiling, so its rate reads 0.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#counter_at_ceiling

      - alert: RdmaMiscabled
        expr: |
          group by (subnet, subject, where) (rdma_finding{check="miscabled", severity!="info"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The cabling differs from the plan at {{ or $labels.where "further places" }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#miscabled

      - alert: RdmaSwitchUnreachable
        expr: |
          max by (subnet) (rdma_fabric_unreachable_nodes{node_type="switch"}) > 0
          or count by (subnet) (
            group by (subnet, subject) (rdma_finding{check="switch_down", severity!="info"})
          )
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            Subnet {{ or $labels.subnet "(unnamed)" }} has lost {{ $value }} of its switches
            {{- range printf "topk(5, group by (node_desc) (
            last_over_time(rdma_fabric_node_info{node_type='switch', subnet=%[1]q}[1h])
            unless on (node_guid) rdma_fabric_node_info
            unless on () rdma_finding{check='switch_down', subnet=%[1]q}
            or label_replace(rdma_finding{check='switch_down', subnet=%[1]q, where!=''},
            'node_desc', '$1', 'where', '(.*)')))" $labels.subnet | query
            | sortByLabel "node_desc" }}; {{ .Labels.node_desc }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#switch_down

  - name: rdma-exporter
    rules:
      - alert: RdmaExporterDown
        expr: |
          group by (instance, job) (target:rdma_exporter_up:known == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The exporter on {{ $labels.instance }} (job {{ $labels.job }}) does not answer.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#exporter_down

      - alert: RdmaCollectorFailing
        expr: |
          group by (instance, collector, device, port) (
            rdma_exporter_collector_success == 0
            unless ignoring (device, port, reason) rdma_exporter_collector_unavailable
            unless on (instance, device) rdma_finding{check="device_hung"}
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.collector }} collector fails on {{ $labels.instance }}
            {{- with $labels.device }} {{ . }}{{ end }}
            {{- with $labels.port }} port {{ . }}{{ end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#collector_failing

      # no_verbs costs only rdma_resource_limit, and is normal in an unprivileged container.
      - alert: RdmaCollectorUnavailable
        expr: |
          group by (instance, collector, reason) (
            rdma_exporter_collector_unavailable{reason!="no_verbs"} == 1
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.collector }} collector on {{ $labels.instance }} lacks something
            that it needs: {{ $labels.reason }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#collector_unavailable

      # The other blind spots are normal for the shipped services and chart.
      - alert: RdmaProcessesHidden
        expr: |
          group by (instance) (rdma_exporter_collector_blind_spot{reason="pid_namespace"})
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            The exporter on {{ $labels.instance }} cannot see the host's processes,
            and so misses stuck tasks and the owners of resources.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#blind_spot

      - alert: RdmaCollectorTruncated
        expr: |
          group by (instance, collector, device) (rdma_exporter_collector_truncated == 1)
        for: 15m
        labels: {severity: info}
        annotations:
          summary: >-
            The {{ $labels.collector }} collector on {{ $labels.instance }}
            {{- with $labels.device }} {{ . }}{{ end }} stops early, so its counts are too low.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#collector_failing

      - alert: RdmaReadErrors
        expr: |
          group by (instance, device) (rate(rdma_exporter_read_errors_total[5m]) > 0)
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            Some files of {{ $labels.instance }} {{ $labels.device }} keep failing to read.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#collector_failing

      - alert: RdmaCountersHidden
        expr: |
          group by (instance, device) (rdma_finding{check="counters_hidden", severity!="info"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The counters of {{ $labels.instance }} {{ $labels.device }}
            are hidden from the exporter.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#counters_hidden

      # PromQL cannot turn a label into a number, so this turns the count into a label.
      - alert: RdmaShardMissing
        expr: |
          count_values by (subnet, shards) ("present",
            count by (subnet, shards) (group by (subnet, shards, shard) (rdma_fabric_shard_info))
          )
          unless label_replace(
            group by (subnet, shards) (rdma_fabric_shard_info), "present", "$1", "shards", "(.*)"
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Only {{ $labels.present }} of the {{ $labels.shards }} shards of subnet
            {{ or $labels.subnet "(unnamed)" }} are swept
            {{- range printf "rdma_fabric_shard_info{subnet=%q, shards=%q}" $labels.subnet
            $labels.shards | query | sortByLabel "shard" -}}
            ; {{ .Labels.instance }} has shard {{ .Labels.shard }}
            {{- end }}.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#shard_missing

      # The last line is for a subnet that has only been given a name.
      - alert: RdmaFabricNotSwept
        expr: |
          group by (subnet, instance) (last_over_time(rdma_fabric_shard_info[1d]))
          unless on (subnet) rdma_fabric_shard_info
          unless group by (instance) (rdma_fabric_shard_info)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Nothing sweeps subnet {{ or $labels.subnet "(unnamed)" }}, as
            {{ $labels.instance }} did within the last day.
          runbook_url: >-
            {{ range query "rdma:runbook_base:info" }}{{ .Labels.url }}{{ end -}}
            docs/troubleshooting.md#shard_missing
