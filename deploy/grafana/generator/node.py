"""One host."""

from .common import (
    FINDING_LABELS, PORT_NAME,
)
from .grafana import (
    Column, Json, PHYSICAL_STATES, PORT_STATES, YES_OR_NO, dashboard, graph, table, timeline,
    variable,
)


def node() -> Json:
    host = 'instance="$host"'

    def of(metric: str, by: str = "device, port") -> str:
        return f"max by ({by}) ({metric}{{{host}}})"

    def rate(metric: str, by: str = "device, port") -> str:
        return f"max by ({by}) (rate({metric}{{{host}}}[$__rate_interval]))"

    def rising(metric: str, **mlx5_names: str) -> dict[str, str]:
        """Each type that rises. mlx5's own counters stand in where the exporter is too old."""
        rates = [rate(metric, "device, port, type")] + [
            f'label_replace({rate(f"rdma_port_hw_{name}_total")}, "type", "{kind}", "", "")'
            for kind, name in mlx5_names.items()
        ]
        return {PORT_NAME + " {{type}}": f"({' or '.join(rates)}) > 0"}

    interface = "device, port, netdev"
    return dashboard("rdma-node", "Node", "One host's adapters, ports and resources.", [
        variable("host", "Host", "rdma_devices", "instance", several=False),
    ], [
        table(
            "Findings", "Run `rdma_health_exporter doctor` on the host for evidence and advice.",
            FINDING_LABELS, (None, f"rdma_finding{{{host}}}"), empty="No findings",
        ),
        timeline("Port state", "Init means a link without a subnet manager.", PORT_STATES,
                 PORT_NAME, of("rdma_port_state_id")),
        table(
            "Ports",
            "The far end is known where a fabric exporter sweeps the subnet.",
            "device port link_layer subnet netdev remote_node_desc remote_port",
            (None, of("rdma_port_info", "device, port, link_layer, subnet, netdev")),
            (None, of("host_port:rdma_fabric_port_info:join",
                      "device, port, remote_node_desc, remote_port")),
            (Column("State", words=PORT_STATES), of("rdma_port_state_id")),
            (Column("Physical", words=PHYSICAL_STATES), of("rdma_port_physical_state_id")),
            (Column("Rate", "bps"), "8 * " + of("rdma_port_rate_bytes_per_second")),
            (Column("Lanes", "none"), of("rdma_port_width_lanes")),
            (Column("LID", "none"), of("rdma_port_lid")),
            (Column("SM LID", "none"), of("rdma_port_sm_lid")),
            width=24,
        ),
        graph("Traffic", "Bits a second.", "bps", {
            f"{PORT_NAME} sent": "8 * " + rate("rdma_port_transmitted_bytes_total"),
            f"{PORT_NAME} received": "8 * " + rate("rdma_port_received_bytes_total"),
        }),
        graph("Packets", "Packets a second.", "pps", {
            f"{PORT_NAME} sent": rate("rdma_port_transmitted_packets_total"),
            f"{PORT_NAME} received": rate("rdma_port_received_packets_total"),
        }),
        graph("Link errors", "Symbol, receive and recovery errors point to the cable.", "cps", {
            PORT_NAME + " {{type}}": rate("rdma_port_errors_total", "device, port, type") + " > 0",
            f"{PORT_NAME} link_downed": rate("rdma_port_link_downed_total") + " > 0",
        }, "No errors", width=8),
        graph(
            "Transport errors",
            "Loss and failed requests. Each driver counts only some of the types.",
            "cps",
            rising(
                "rdma_port_transport_errors_total",
                remote_invalid_request="req_remote_invalid_request",
                local_length_error="resp_local_length_error", out_of_buffer="out_of_buffer",
                retries_exceeded="req_transport_retries_exceeded",
                ack_timeout="local_ack_timeout_err", sequence_error="packet_seq_err",
            ),
            "No errors", width=8,
        ),
        graph("Congestion", "Ticks spent waiting to send, and RoCE's notifications.", "cps", {
            f"{PORT_NAME} wait ticks": rate("rdma_port_transmit_wait_ticks_total") + " > 0",
            **rising("rdma_port_congestion_packets_total",
                     cnp_sent="np_cnp_sent", cnp_handled="rp_cnp_handled"),
        }, "No congestion", width=8),
        graph("Resources", "As `rdma res show` counts them. Steady growth is a leak.", "short", {
            "{{device}} {{type}}": of("rdma_resources", "device, type"),
        }, width=8),
        graph("Resources against limits", "It needs access to uverbs.", "percentunit", {
            "{{device}} {{type}}": f"{of('rdma_resources', 'device, type')}"
            f" / ({of('rdma_resource_limit', 'device, type')} > 0)",
        }, width=8),
        graph("Connections", "Queue pairs and connection manager IDs, by state.", "short", {
            "{{device}} {{qp_type}} {{state}}": of("rdma_queue_pairs", "device, qp_type, state"),
            "{{device}} CM {{state}}": of("rdma_cm_ids", "device, state"),
            "stuck tasks": f"max(rdma_stuck_tasks{{{host}}})",
            "stuck, cause unknown": f"max(rdma_unidentified_stuck_tasks{{{host}}})",
        }, width=8),
        table(
            "Interfaces",
            "The connection manager needs an interface that is up, with an address.",
            "device port netdev",
            (Column("Up", words=YES_OR_NO), of("rdma_port_netdev_up", interface)),
            (Column("Carrier", words=YES_OR_NO), of("rdma_port_netdev_carrier", interface)),
            (Column("MTU", "none"), of("rdma_port_netdev_mtu_bytes", interface)),
            (Column("Addresses", "none"), of("rdma_port_netdev_addresses", interface)),
            empty="No interfaces",
        ),
        table(
            "Collectors",
            "The exporter's log says why one fails.",
            "collector",
            (
                Column("Working", words=YES_OR_NO),
                f"min by (collector) (rdma_exporter_collector_success{{{host}}})",
            ),
            (Column("Longest job", "s"),
             of("rdma_exporter_collector_duration_seconds", "collector")),
        ),
        table(
            "Adapters",
            "A PCIe link below the adapter's best may be all that its slot supports.",
            "device hca_type board_id firmware_version driver pci_address function",
            (None, of("rdma_device_info", "device, hca_type, board_id, firmware_version, driver, "
                      "pci_address, function")),
            (Column("PCIe lanes", "none"), of("rdma_device_pcie_width_lanes", "device")),
            (Column("Best lanes", "none"), of("rdma_device_pcie_max_width_lanes", "device")),
            (Column("PCIe speed", "suffix: GT/s"),
             of("rdma_device_pcie_speed_transfers_per_second", "device") + " / 1e9"),
            (Column("Best speed", "suffix: GT/s"),
             of("rdma_device_pcie_max_speed_transfers_per_second", "device") + " / 1e9"),
            width=24,
        ),
    ])
