# Joins and rates that alerts.yml and the dashboards need. docs/alerts.md describes each.
#
# A fabric_port is (node_guid, port), whichever exporters report it.
# A host_port is (instance, device, port).
#
# A site without InfiniBand can drop the groups whose names start with rdma-fabric.
groups:
  # A fabric has many ports, so each selector here costs: tests/bench/rules counts the samples.
  # Rates of errors and of waiting are kept only while above 0, which is few of them.
  - name: rdma-fabric-records
    rules:
      # Two exporters on one fabric report every port twice, and may differ on its names. A join
      # with rdma_fabric_port_info itself then fails, and a sum counts double.
      - record: fabric_port:rdma_fabric_port_info:unique
        expr: |
          group by (subnet, node_guid, port, node_desc, node_type,
                    remote_node_guid, remote_port, remote_node_desc) (
            topk by (node_guid, port) (1, rdma_fabric_port_info)
          )

      # In lean mode a counter has no series while it is 0, so rate() misses its first rise. The
      # count of drops is read with the errors and is always there. If the port had that five
      # minutes ago, and lacked this counter, then the counter has risen from 0 since.
      - record: fabric_port:rdma_fabric_port_errors:rate5m
        expr: |
          max by (node_guid, port, type) (
            (
              (rdma_fabric_port_errors_total > 0 unless rdma_fabric_port_errors_total offset 5m)
              and ignoring (type) rdma_fabric_port_link_downed_total offset 5m
            ) / 300
            or rate(rdma_fabric_port_errors_total[5m]) > 0
            or label_replace(
              rate(rdma_fabric_port_fec_uncorrectable_blocks_total[5m]) > 0,
              "type", "fec_uncorrectable_blocks", "", ""
            )
          )
          * on (node_guid, port)
            group_left (subnet, node_desc, node_type,
                        remote_node_guid, remote_port, remote_node_desc)
            fabric_port:rdma_fabric_port_info:unique

      - record: fabric_port:rdma_fabric_port_transmit_wait_ticks:rate5m
        expr: |
          fabric_port:rdma_fabric_port_info:unique
          * on (node_guid, port) group_left ()
            max by (node_guid, port) (rate(rdma_fabric_port_transmit_wait_ticks_total[5m]) > 0)

      - record: fabric_port:rdma_fabric_port_transmit_wait:ratio_rate5m
        expr: |
          fabric_port:rdma_fabric_port_info:unique
          * on (node_guid, port) group_left () max by (node_guid, port) (
            clamp_max(rate(rdma_fabric_port_transmit_wait_seconds_total[5m]) > 0, 1)
          )

      - record: fabric_port:rdma_fabric_port_transmit_utilization:ratio_rate5m
        expr: |
          fabric_port:rdma_fabric_port_info:unique
          * on (node_guid, port) group_left ()
            max by (node_guid, port) (
              rate(rdma_fabric_port_transmitted_bytes_total[5m])
              / (rdma_fabric_port_rate_bytes_per_second > 0)
            )

      # increase() over an hour would read 120 samples of every port. Instead, the first of these
      # notes what the count was just before a drop, and the second looks back over those notes.
      - record: port:rdma_fabric_port_link_downed:before_drop
        expr: |
          min_over_time(rdma_fabric_port_link_downed_total[2m]) < rdma_fabric_port_link_downed_total
      - record: fabric_port:rdma_fabric_port_link_downed:increase1h
        expr: |
          max by (node_guid, port) (
            rdma_fabric_port_link_downed_total
            - min_over_time(port:rdma_fabric_port_link_downed:before_drop[58m]) > 0
          )

      # When a port lost its cable. An exporter that restarts forgets the far end of a port that is
      # down, so this remembers it, until any exporter sees the port up or its far end elsewhere.
      - record: fabric_port:rdma_fabric_port_info:lost_timestamp_seconds
        expr: |
          (
            fabric_port:rdma_fabric_port_info:lost_timestamp_seconds
            or on (node_guid, port) (
              time() * fabric_port:rdma_fabric_port_info:unique{remote_node_guid!=""}
              and on (node_guid, port) rdma_fabric_port_state_id == 1
            )
            or on (node_guid, port) topk by (node_guid, port) (
              1, last_over_time(fabric_port:rdma_fabric_port_info:lost_timestamp_seconds[1h])
            )
          )
          and on (node_guid) rdma_fabric_node_info
          unless on (node_guid, port) (
            rdma_fabric_port_info
            unless on (instance, node_guid, port) rdma_fabric_port_state_id == 1
          )
          unless on (remote_node_guid, remote_port) (
            rdma_fabric_port_info
            unless on (instance, node_guid, port) rdma_fabric_port_state_id == 1
          )

      # PromQL cannot compare two GUIDs, so LIDs say which end of a cable comes first.
      - record: switch:rdma_fabric_port_lid:last
        expr: |
          max by (node_guid) (last_over_time(rdma_fabric_port_lid{port="0"}[10m]))

  - name: rdma-records
    rules:
      # The ports that jobs can use.
      - record: host_port:rdma_port_info:unique
        expr: |
          group by (instance, device, port, subnet, node_guid) (
            topk by (instance, device, port) (
              1, rdma_port_info{function!~"smi|management|representor"}
            )
          )

      # Those of them that raise alerts. A virtual function repeats its parent's error counters.
      - record: host_port:rdma_port_info:alerting
        expr: |
          host_port:rdma_port_info:unique unless on (instance, device, port) rdma_port_auxiliary

      # Those that speak for a cable. A physical port does, even in a pod or as a switchdev uplink.
      - record: host_port:rdma_port_info:cabled
        expr: |
          host_port:rdma_port_info:alerting
          or host_port:rdma_port_info:unique
            and on (instance, device, port) rdma_port_info{function="physical"}

      # The switch port of each host's port. The first of these that knows it is taken:
      # - The fabric's account of the host's port.
      # - A switch port that remembers the host. A host whose link is down is not in the fabric.
      # - What the host itself has asked its switch.
      # - The last answer, since a switch that dies takes all of those with it.
      - record: host_port:rdma_fabric_port_info:join
        expr: |
          host_port:rdma_port_info:unique
          * on (node_guid, port) group_left (remote_node_guid, remote_port, remote_node_desc)
            fabric_port:rdma_fabric_port_info:unique{node_type!="switch", remote_node_guid!=""}
          or on (instance, device, port)
          host_port:rdma_port_info:unique
          * on (node_guid, port) group_left (remote_node_guid, remote_port, remote_node_desc)
            topk by (node_guid, port) (1,
              label_replace(label_replace(label_replace(label_replace(label_replace(
                label_join(
                  fabric_port:rdma_fabric_port_info:unique{remote_node_guid!=""}
                  and on (remote_node_guid) label_replace(
                    host_port:rdma_port_info:unique, "remote_node_guid", "$1", "node_guid", "(.*)"
                  ),
                  "ends", " ", "node_guid", "port", "remote_node_guid", "remote_port"),
                "remote_node_desc", "$1", "node_desc", "(.*)"),
                "remote_node_guid", "$1", "ends", "(.*) .* .* .*"),
                "remote_port", "$1", "ends", ".* (.*) .* .*"),
                "node_guid", "$1", "ends", ".* .* (.*) .*"),
                "port", "$1", "ends", ".* .* .* (.*)")
            )
          or on (instance, device, port)
          host_port:rdma_port_info:unique
          * on (instance, device, port) group_left (remote_node_guid, remote_port, remote_node_desc)
            topk by (instance, device, port) (1,
              rdma_port_neighbor_info
              or on (instance, device, port) host_port:rdma_fabric_port_info:join
              or on (instance, device, port)
                last_over_time(host_port:rdma_fabric_port_info:join[15m])
            )

      # Rates of errors and of pause are kept only while above 0.
      - record: host_port:rdma_port_errors:rate5m
        expr: |
          max by (instance, device, port, type) (rate(rdma_port_errors_total[5m]) > 0)
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      - record: host_port:rdma_port_transport_errors:rate5m
        expr: |
          max by (instance, device, port, type) (rate(rdma_port_transport_errors_total[5m]) > 0)
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      - record: host_port:rdma_port_ethernet_errors:rate5m
        expr: |
          max by (instance, device, port, type) (
            rate(rdma_port_ethernet_errors_total[5m]) > 0
            or label_replace(
              rate(rdma_port_fec_uncorrectable_blocks_total[5m]) > 0,
              "type", "fec_uncorrectable_blocks", "", ""
            )
          )
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      - record: host_port:rdma_port_pause:ratio_rate5m
        expr: |
          max by (instance, device, port, direction, priority) (
            clamp_max(rate(rdma_port_pause_seconds_total[5m]) > 0, 1)
          )
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      - record: host_port:rdma_port_link_downed:increase1h
        expr: |
          max by (instance, device, port) (
            round(increase(rdma_port_link_downed_total[1h])) > 0
            or round(increase(rdma_port_ethernet_errors_total{type="link_down"}[1h])) > 0
          )
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      # A bond's traffic is that of all its members, and its rate that of one.
      - record: host_port:rdma_port_transmit_utilization:ratio_rate5m
        expr: |
          max by (instance, device, port) (
            rate(rdma_port_transmitted_bytes_total[5m]) / (
              rdma_port_rate_bytes_per_second * rdma_port_bond_members > 0
              or rdma_port_rate_bytes_per_second > 0
            )
          )
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      # A port that is not active keeps an old SM LID, or has none.
      - record: host_port:rdma_port_sm_lid:active
        expr: |
          max by (instance, device, port) (
            rdma_port_sm_lid > 0 < 65535 and rdma_port_state_id == 4
          )
          * on (instance, device, port) group_left (subnet)
            host_port:rdma_port_info:unique

      # The next two remember by reading their own last value, which costs far less than a
      # range of days.

      # When an adapter was last seen, for a day after it has gone.
      - record: host_device:rdma_device_info:last_seen_timestamp_seconds
        expr: |
          max by (instance, device, node_guid) (timestamp(rdma_device_info{function="physical"}))
          or last_over_time(host_device:rdma_device_info:last_seen_timestamp_seconds[1h])
            > time() - 24 * 3600

      # `up` of every target that is marked as this exporter, or has ever answered as it.
      - record: target:rdma_exporter_up:known
        expr: |
          up{rdma_role!=""}
          or up and (
            group without (version, revision) (rdma_exporter_build_info)
            or last_over_time(target:rdma_exporter_up:known[1h])
          )

  # From faults to their causes. These have series only while something is wrong.
  - name: rdma-causes
    rules:
      # Errors and loss above their thresholds, on ports of hosts and of the fabric.
      - record: port:rdma_errors:above_threshold
        expr: |
          (
            fabric_port:rdma_fabric_port_errors:rate5m
            or host_port:rdma_port_errors:rate5m
            or host_port:rdma_port_ethernet_errors:rate5m
            or host_port:rdma_port_transport_errors:rate5m
          )
          > on (type) group_left () (rdma:error_threshold:rate or rdma:loss_threshold:rate)

      # A link counts one burst as it comes up. A second within the hour is a fault.
      - record: port:rdma_errors:recurring
        expr: |
          port:rdma_errors:above_threshold
          and last_over_time(port:rdma_errors:above_threshold[1h] offset 10m)

      # The same, held through the pause between two bursts. It is also held once the counter is
      # full, since its rate then reads 0 however bad the cable is.
      - record: port:rdma_errors:alarming
        expr: |
          port:rdma_errors:above_threshold
          or max_over_time(port:rdma_errors:recurring[10m])
          or max_over_time(port:rdma_errors:alarming{instance!=""}[10m])
            and on (instance, device, port, type) rdma_port_at_ceiling
          or max_over_time(port:rdma_errors:alarming{instance=""}[10m])
            and on (node_guid, port, type) rdma_fabric_port_at_ceiling

      # Dead switches. An exporter without --state.directory forgets them when it restarts. So one
      # is kept while a port that led to it stays down, for at most the exporter's own week.
      - record: switch:rdma_finding:down
        expr: |
          group by (subnet, subject, where) (
            topk by (subnet, subject) (1, rdma_finding{check="switch_down", severity!="info"})
          )
          or on (subnet, subject) (
            topk by (subnet, subject) (1, last_over_time(switch:rdma_finding:down[1h]))
            and on (subject) label_replace(
              fabric_port:rdma_fabric_port_info:lost_timestamp_seconds > time() - 7 * 24 * 3600,
              "subject", "$1", "remote_node_guid", "(.*)"
            )
            unless on (subject) label_replace(
              rdma_fabric_node_info{node_type="switch"}, "subject", "$1", "node_guid", "(.*)"
            )
          )

      # The ports of hosts that are cabled to a switch whose alert stands.
      - record: host_port:rdma_cause:info
        labels: {cause: switch_down}
        expr: |
          group by (instance, device, port, subnet) (
            host_port:rdma_fabric_port_info:join and on (remote_node_guid) label_replace(
              ALERTS{alertname="RdmaSwitchUnreachable"}, "remote_node_guid", "$1", "subject", "(.*)"
            )
          )

      # The exporter's findings on cables, at the end that their subject names.
      - record: fabric_port:rdma_finding:cable
        expr: |
          group by (check, subnet, node_guid, port, where) (
            label_replace(label_replace(
              rdma_finding{
                check=~"cable_down|cable_errors|link_degraded|module_alarm",
                severity!="info", subject=~".+/[0-9]+"
              },
              "node_guid", "$1", "subject", "(.+)/.*"), "port", "$1", "subject", ".+/(.*)")
          )

      # A bad cable shows in several ways and at both ends, and should be one alert. So each rule
      # below is the condition of one alert, its value is a rank, and the last three rules of this
      # group let the highest rank on each cable speak. The thousands are the kind of fault. Within
      # a kind, an alert that already fires keeps its place. If you delete one of these alerts,
      # delete its rule here too.

      # 6000: the link is down. A host that runs the exporter reports the loss of its own link.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableDown}
        expr: |
          6000 * group by (node_guid, port) (
            fabric_port:rdma_fabric_port_info:lost_timestamp_seconds > time() - 7 * 24 * 3600
            unless on (remote_node_guid, remote_port) label_replace(label_replace(
              host_port:rdma_port_info:unique,
              "remote_node_guid", "$1", "node_guid", "(.*)"), "remote_port", "$1", "port", "(.*)")
            or fabric_port:rdma_finding:cable{check="cable_down"}
          )

      # 5000: the signal is bad. Here and below, a host that runs the exporter speaks for its own
      # counters.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortFlapping}
        expr: |
          5070 * group by (instance, device, port) (
            host_port:rdma_port_link_downed:increase1h >= scalar(rdma:threshold:flaps_per_hour)
            and on (instance, device, port) host_port:rdma_port_info:cabled
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableFlapping}
        expr: |
          5060 * group by (node_guid, port) (
            fabric_port:rdma_fabric_port_link_downed:increase1h
            >= scalar(rdma:threshold:flaps_per_hour)
            unless on (node_guid, port) host_port:rdma_port_info:unique
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortIntegrityErrors}
        expr: |
          5050 * group by (instance, device, port, type) (
            host_port:rdma_port_errors:rate5m{
              type=~"local_link_integrity_errors|excessive_buffer_overrun_errors"
            } > scalar(rdma:threshold:integrity_errors_per_second)
            and on (instance, device, port) host_port:rdma_port_info:cabled
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableIntegrityErrors}
        expr: |
          5040 * group by (node_guid, port, type) (
            fabric_port:rdma_fabric_port_errors:rate5m{
              type=~"local_link_integrity_errors|excessive_buffer_overrun_errors"
            } > scalar(rdma:threshold:integrity_errors_per_second)
            unless on (node_guid, port) host_port:rdma_port_info:unique
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortErrors}
        expr: |
          5030 * group by (instance, device, port, type) (
            port:rdma_errors:alarming{instance!=""} and on (type) rdma:error_threshold:rate
            and on (instance, device, port) host_port:rdma_port_info:cabled
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableErrors}
        expr: |
          5020 * group by (node_guid, port, type) (
            port:rdma_errors:alarming{instance=""}
            unless on (node_guid, port) host_port:rdma_port_info:unique
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableBitErrors}
        expr: |
          5010 * group by (node_guid, port) (
            fabric_port:rdma_finding:cable{check="cable_errors"}
          )

      # 4000: a transceiver is past its limits.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaModuleAlarm}
        expr: |
          4020 * group by (instance, device, port) (
            rdma_finding{check="module_alarm", device!="", severity!="info"}
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableModuleAlarm}
        expr: |
          4010 * group by (node_guid, port) (
            fabric_port:rdma_finding:cable{check="module_alarm"}
          )

      # 3000: the link is slow. Where a finding names an adapter, the alert names its switch port.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortDegraded}
        expr: |
          3030 * group by (instance, device, port) (
            rdma_finding{check="link_degraded", device!="", severity!="info"}
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableDegraded}
        expr: |
          3020 * group by (node_guid, port) (
            fabric_port:rdma_finding:cable{check="link_degraded"}
            or label_replace(label_replace(
              fabric_port:rdma_fabric_port_info:unique{node_type!="switch"}
              and on (node_guid, port) fabric_port:rdma_finding:cable{check="link_degraded"},
              "node_guid", "$1", "remote_node_guid", "(.*)"), "port", "$1", "remote_port", "(.*)")
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaRailSlow}
        expr: |
          3010 * group by (instance, device, port) (
            rdma_finding{check="rail_slow", severity!="info"}
          )

      # 2000: packets are discarded.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortDiscards}
        expr: |
          2020 * group by (instance, device, port, type) (
            host_port:rdma_port_errors:rate5m{type="port_xmit_discards"}
            > scalar(rdma:threshold:discards_per_second)
            and on (instance, device, port) host_port:rdma_port_info:alerting
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableDiscards}
        expr: |
          2010 * group by (node_guid, port, type) (
            fabric_port:rdma_fabric_port_errors:rate5m{type="port_xmit_discards"}
            > scalar(rdma:threshold:discards_per_second)
            unless on (node_guid, port) host_port:rdma_port_info:unique
          )

      # 1000: a counter is full. Transmit wait and 32-bit traffic counters fill up on any busy port.
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaPortCounterAtCeiling}
        expr: |
          1020 * group by (instance, device, port, type) (
            rdma_port_at_ceiling{type!~"port_xmit_wait|port_(rcv|xmit)_(data|packets)"}
            and on (instance, device, port) host_port:rdma_port_info:alerting
          )
      - record: port:rdma_fault:rank
        labels: {alertname: RdmaCableCounterAtCeiling}
        expr: |
          1010 * group by (node_guid, port, type) (
            rdma_fabric_port_at_ceiling{type!~"port_xmit_wait|port_(rcv|xmit)_(data|packets)"}
            unless on (node_guid, port) host_port:rdma_port_info:unique
          )

      # The fabric's faults, with the names of both ends. Left out are the link inside a SHARP
      # switch, and the cables of a switch whose alert stands.
      - record: fabric_port:rdma_fault:rank
        expr: |
          port:rdma_fault:rank{instance=""}
          * on (node_guid, port)
            group_left (subnet, node_desc, node_type, where,
                        remote_node_guid, remote_port, remote_node_desc)
            topk by (node_guid, port) (1,
              sgn(fabric_port:rdma_fabric_port_info:lost_timestamp_seconds)
              or on (node_guid, port) (
                fabric_port:rdma_fabric_port_info:unique
                and on (node_guid, port) port:rdma_fault:rank
              )
              or on (node_guid, port) fabric_port:rdma_finding:cable{check="cable_down"}
            )
          unless on (node_guid, port) fabric_port:rdma_fabric_port_info:lost_timestamp_seconds{
            remote_node_desc=~".*Aggregation Node.*"
          }
          unless on (node_guid) label_replace(
            ALERTS{alertname="RdmaSwitchUnreachable", subject!=""},
            "node_guid", "$1", "subject", "(.*)"
          )
          unless on (remote_node_guid) label_replace(
            ALERTS{alertname="RdmaSwitchUnreachable", subject!=""},
            "remote_node_guid", "$1", "subject", "(.*)"
          )

      # All faults, with a label `cable` that is the same at both ends. It names the switch port,
      # or between two switches the port of the one with the lower LID. That end wins a tie.
      - record: cable:rdma_fault:rank
        expr: |
          label_join(
            fabric_port:rdma_fault:rank and on (node_guid, port) (
              fabric_port:rdma_fault:rank{node_type!="switch", remote_node_guid!=""}
              or 0 * fabric_port:rdma_fault:rank
                + on (node_guid) group_left () switch:rdma_fabric_port_lid:last
                > on (remote_node_guid) group_left () label_replace(
                  switch:rdma_fabric_port_lid:last, "remote_node_guid", "$1", "node_guid", "(.*)"
                )
            ),
            "cable", "/", "remote_node_guid", "remote_port"
          )
          or ignoring (cable) label_join(
            fabric_port:rdma_fault:rank + 1, "cable", "/", "node_guid", "port"
          )
          or label_join(
            port:rdma_fault:rank{instance!=""}
            * on (instance, device, port) group_left (remote_node_guid, remote_port)
              host_port:rdma_fabric_port_info:join,
            "cable", "/", "remote_node_guid", "remote_port"
          )
          or on (alertname, instance, device, port, type) label_join(
            port:rdma_fault:rank{instance!=""}, "cable", "/", "instance", "device", "port"
          )

      # The highest rank on each cable. An alert that is pending gains a little, so that it keeps
      # its end and type. One that fires gains more, and keeps that while its exporter restarts.
      # The second half lets it go on firing while a worse fault is only pending.
      - record: cable:rdma_fault:chosen
        expr: |
          cable:rdma_fault:rank and (
            topk by (cable) (1,
              last_over_time(cable:rdma_fault:rank[5m]) + 500
                and on (alertname, instance, device, node_guid, port, type)
                ALERTS{alertstate="firing"}
              or cable:rdma_fault:rank + 2
                and on (alertname, instance, device, node_guid, port, type) ALERTS
              or cable:rdma_fault:rank
            )
            or topk by (cable) (1,
              cable:rdma_fault:rank
              and on (alertname, instance, device, node_guid, port, type)
              ALERTS{alertstate="firing"}
            )
          )
