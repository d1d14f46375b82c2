# Joins and rates that alerts.yml and the dashboards need. docs/alerts.md describes each.
#
# A fabric_port is (node_guid, port), whichever exporters report it.
# A host_port is (instance, device, port).
groups:
  - name: rdma-records
    rules:
      # Two exporters on one fabric report every port twice, and may differ on its names. A join
      # with rdma_fabric_port_info itself then fails, and a sum counts double.
      - record: fabric_port:rdma_fabric_port_info:unique
        expr: |
          group by (subnet, node_guid, port, node_desc, node_type,
                    remote_node_guid, remote_port, remote_node_desc) (
            topk by (node_guid, port) (1, rdma_fabric_port_info)
          )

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

      # A host whose link is down is not in the fabric, but its switch port remembers it: hence
      # the second half. After a cable has moved both ports claim the host, and the first half wins.
      - record: host_port:rdma_fabric_port_info:join
        expr: |
          host_port:rdma_port_info:unique
          * on (node_guid, port) group_left (remote_node_guid, remote_port, remote_node_desc)
            fabric_port:rdma_fabric_port_info:unique{remote_node_guid!=""}
          or on (instance, device, port)
          host_port:rdma_port_info:unique
          * on (node_guid, port) group_left (remote_node_guid, remote_port, remote_node_desc)
            topk by (node_guid, port) (1,
              label_replace(label_replace(label_replace(label_replace(label_replace(
                label_join(fabric_port:rdma_fabric_port_info:unique{remote_node_guid!=""},
                  "ends", " ", "node_guid", "port", "remote_node_guid", "remote_port"),
                "remote_node_desc", "$1", "node_desc", "(.*)"),
                "remote_node_guid", "$1", "ends", "(.*) .* .* .*"),
                "remote_port", "$1", "ends", ".* (.*) .* .*"),
                "node_guid", "$1", "ends", ".* .* (.*) .*"),
                "port", "$1", "ends", ".* .* .* (.*)")
            )

      # Error and wait rates are kept only while above 0, which is few of a fabric's series.
      - record: fabric_port:rdma_fabric_port_errors:rate5m
        expr: |
          max by (node_guid, port, type) (rate(rdma_fabric_port_errors_total[5m]) > 0)
          * on (node_guid, port)
            group_left (subnet, node_desc, node_type,
                        remote_node_guid, remote_port, remote_node_desc)
            fabric_port:rdma_fabric_port_info:unique

      - record: fabric_port:rdma_fabric_port_transmit_wait_ticks:rate5m
        expr: |
          fabric_port:rdma_fabric_port_info:unique
          * on (node_guid, port) group_left ()
            max by (node_guid, port) (rate(rdma_fabric_port_transmit_wait_ticks_total[5m]) > 0)

      - record: fabric_port:rdma_fabric_port_transmit_utilization:ratio_rate5m
        expr: |
          fabric_port:rdma_fabric_port_info:unique
          * on (node_guid, port) group_left ()
            max by (node_guid, port) (
              rate(rdma_fabric_port_transmitted_bytes_total[5m])
              / (rdma_fabric_port_rate_bytes_per_second > 0)
            )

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
