"""One host: its adapters, ports and resources, and the switch end of its cables."""

from . import cables, hosts
from .columns import PHYSICAL_STATES, PORT_STATES, YES_OR_NO, Column, Json, to_switch
from .dashboard import dashboard, looked_up, one_of, section
from .faults import about_hosts, new_findings, notes, what_is_wrong
from .panels import NO_DATA, AllClear, columns_of, graph, needs, table, timeline
from .promql import EXPORTERS, HOST_CABLES, HOST_PORTS, constant, decibel_milliwatts, rate

HOST = 'instance="$host"'
PORT_NAME = "{{device}}/{{port}}"
REPORTS = f"rdma_devices{{{HOST}}}"
FAR_ENDS = cables.FabricPorts(
    'node_guid=~"$switches", remote_node_guid=~"$adapters"', 'node_guid=~"$switches"'
)


def of(metric: str, *labels: str, by: str = "device, port", only: str = "") -> str:
    matchers = f"{HOST}, {only}" if only else HOST
    return f"max by ({', '.join([by, *labels])}) ({metric}{{{matchers}}})"


def rate_of(metric: str, *labels: str, by: str = "device, port") -> str:
    return f"max by ({', '.join([by, *labels])}) ({rate(f'{metric}{{{HOST}}}')})"


def by_type(metric: str, **mlx5_names: str) -> str:
    """mlx5's own counters stand in where the exporter is too old to have the metric."""
    rates = [rate_of(metric, "type")]
    for kind, name in mlx5_names.items():
        rates.append(constant(rate_of(f"rdma_port_hw_{name}_total"), "type", kind))
    return f"({' or '.join(rates)})"


def rising(title: str, about: str, unit: str, rates: dict[str, str], empty: str = NO_DATA) -> Json:
    """A graph of only those rates that are above 0."""
    queries = {name: f"{series} > 0" for name, series in rates.items()}
    clear = AllClear("none", " or ".join(rates.values()))
    return graph(title, about, unit, queries, empty, clear, width=8)


def ports_table() -> Json:
    far_end = "remote_node_guid", "remote_node_desc", "remote_port"
    return table(
        "Ports",
        "An InfiniBand port's switch is known from a sweep of the fabric, or the sm collector.",
        {
            **columns_of("device port link_layer subnet netdev"),
            "remote_node_desc": Column("Switch", link=to_switch("remote_node_guid")),
            "remote_node_guid": Column("remote_node_guid", hidden=True),
            **columns_of("remote_port"),
        },
        (None, of("rdma_port_info", "link_layer", "subnet", "netdev")),
        (None, f"{of(HOST_CABLES, *far_end)} or on (device, port) "
               f"{of('rdma_port_neighbor_info', *far_end)}"),
        (Column("State", words=PORT_STATES), of("rdma_port_state_id")),
        (Column("Physical", words=PHYSICAL_STATES), of("rdma_port_physical_state_id")),
        (Column("Rate", "bps"), "8 * " + of("rdma_port_rate_bytes_per_second")),
        (Column("Lanes", "none", width=70), of("rdma_port_width_lanes")),
        (Column("LID", "none", width=70), of("rdma_port_lid")),
        (Column("SM LID", "none", width=80), of("rdma_port_sm_lid")),
        width=24, height=10,
    )


def traffic() -> list[Json]:
    def both_ways(what: str, factor: str = "") -> dict[str, str]:
        return {
            f"{PORT_NAME} sent": factor + rate_of(f"rdma_port_transmitted_{what}_total"),
            f"{PORT_NAME} received": factor + rate_of(f"rdma_port_received_{what}_total"),
        }

    transport = by_type(
        "rdma_port_transport_errors_total",
        remote_invalid_request="req_remote_invalid_request",
        local_length_error="resp_local_length_error", out_of_buffer="out_of_buffer",
        retries_exceeded="req_transport_retries_exceeded",
        ack_timeout="local_ack_timeout_err", sequence_error="packet_seq_err",
    )
    notifications = by_type(
        "rdma_port_congestion_packets_total", cnp_sent="np_cnp_sent", cnp_handled="rp_cnp_handled"
    )
    return [
        graph("Traffic", "Bits a second.", "bps", both_ways("bytes", "8 * "), width=8),
        graph("Packets", "Packets a second.", "pps", both_ways("packets"), width=8),
        timeline("Port state", "Init means a link without a subnet manager.", PORT_STATES,
                 PORT_NAME, of("rdma_port_state_id"), width=8),
        rising("Link errors", "Symbol, receive and recovery errors point to the cable.", "cps", {
            PORT_NAME + " {{type}}": rate_of("rdma_port_errors_total", "type"),
            PORT_NAME + " link_downed": rate_of("rdma_port_link_downed_total"),
        }),
        rising("Transport errors", "Loss and failed requests. Each driver counts only some.", "cps",
               {PORT_NAME + " {{type}}": transport}),
        rising("Congestion", "Ticks spent waiting to send, and RoCE's notifications.", "cps", {
            PORT_NAME + " wait ticks": rate_of("rdma_port_transmit_wait_ticks_total"),
            PORT_NAME + " {{type}}": notifications,
        }),
    ]


def switch_ends() -> list[Json]:
    return [
        cables.errors_graph(FAR_ENDS, "Errors at the switch", width=8),
        *cables.wait_graphs(FAR_ENDS, "Switch waits for this host", width=8),
        cables.cable_inventory(FAR_ENDS, "Cables, as the switch reads them"),
    ]


def ethernet() -> list[Json]:
    """Each member of a bond has series of its own."""
    link = PORT_NAME + " {{member}}"
    by_priority = link + " {{direction}}, priority {{priority}}"

    def each_priority(name: str) -> str:
        return rate_of(f"rdma_port_{name}_total", "member", "direction", "priority")

    def module(name: str, *labels: str, only: str = "") -> str:
        return of(f"rdma_port_module_{name}", "member", *labels, only=only)

    light = module("power_watts", "lane", only='direction="received"')
    lowest = module("power_limit_watts", only='direction="received", bound="low"')
    return [
        rising("Time paused", hosts.PAUSE_ABOUT, "percentunit",
               {by_priority: each_priority("pause_seconds")}, hosts.NO_PAUSE),
        rising("Pause frames", hosts.PAUSE_ABOUT, "cps",
               {by_priority: each_priority("pause_frames")}, hosts.NOT_COUNTED),
        rising("Ethernet errors", "CRC, symbol and FEC errors point to the cable.", "cps", {
            link + " {{type}}": rate_of("rdma_port_ethernet_errors_total", "member", "type"),
            link + " uncorrectable": rate_of("rdma_port_fec_uncorrectable_blocks_total", "member"),
        }, hosts.NOT_COUNTED),
        graph("Traffic by priority", "RoCE should use a priority that has PFC.", "bps",
              {by_priority: "8 * " + each_priority("priority_bytes")}, hosts.NOT_COUNTED),
        graph("Received light", "Copper cables have none.", "dBm", {
            link + " lane {{lane}}": decibel_milliwatts(light),
            link + " too weak": decibel_milliwatts(lowest),
        }, hosts.NO_MODULE),
        table(
            "Links and transceivers", "The transceivers' columns need --collector.module.",
            "device port member mode reason vendor part serial medium",
            (None, of("rdma_port_fec_info", "member", "mode")),
            (None, of("rdma_port_down_reason_info", "member", "reason")),
            (None, module("info", "vendor", "part", "serial", "medium")),
            (Column("Temperature", "celsius"), module("temperature_celsius")),
            (Column("Too hot at", "celsius"), module("temperature_limit_celsius")),
            empty=needs("Ethernet ports"), width=24,
        ),
    ]


def programs() -> list[Json]:
    in_use = of("rdma_resources", by="device, type")
    limit = of("rdma_resource_limit", by="device, type")
    return [
        graph("Resources", "As `rdma res show` counts them. Steady growth is a leak.", "short",
              {"{{device}} {{type}}": in_use}, width=8),
        graph("Resources against limits", "The share of what the device supports.", "percentunit",
              {"{{device}} {{type}}": f"{in_use} / ({limit} > 0)"},
              needs("access to the uverbs devices"), width=8),
        graph("Connections", "Queue pairs and connection manager IDs, by state.", "short", {
            "{{device}} {{qp_type}} {{state}}": of("rdma_queue_pairs", by="device, qp_type, state"),
            "{{device}} CM {{state}}": of("rdma_cm_ids", by="device, state"),
            "stuck tasks": f"max(rdma_stuck_tasks{{{HOST}}})",
            "stuck, cause unknown": f"max(rdma_unidentified_stuck_tasks{{{HOST}}})",
        }, width=8),
    ]


def adapters() -> list[Json]:
    def pcie(name: str) -> str:
        return of(f"rdma_device_pcie_{name}", by="device")

    identity = "device hca_type board_id firmware_version driver pci_address function"
    return [
        table(
            "Adapters", "A PCIe link below the adapter's best may be all that its slot supports.",
            identity,
            (None, of("rdma_device_info", by=", ".join(identity.split()))),
            (Column("PCIe lanes", "none"), pcie("width_lanes")),
            (Column("Best lanes", "none"), pcie("max_width_lanes")),
            (Column("PCIe speed", "suffix: GT/s"), pcie("speed_transfers_per_second") + " / 1e9"),
            (Column("Best speed", "suffix: GT/s"),
             pcie("max_speed_transfers_per_second") + " / 1e9"),
            width=24,
        ),
        graph("Temperatures", "The adapters' own sensors, and their limits.", "celsius", {
            "{{device}} {{sensor}}": of("rdma_device_temperature_celsius", by="device, sensor"),
            "lowest {{sensor}} limit":
                f"min by (sensor) (rdma_device_temperature_limit_celsius{{{HOST}}})",
        }, needs("a driver that offers its sensors"), width=7),
        table(
            "Interfaces", "The connection manager needs an interface that is up, with an address.",
            "device port netdev",
            (Column("Up", words=YES_OR_NO), of("rdma_port_netdev_up", "netdev")),
            (Column("Carrier", words=YES_OR_NO), of("rdma_port_netdev_carrier", "netdev")),
            (Column("MTU", "none"), of("rdma_port_netdev_mtu_bytes", "netdev")),
            (Column("Addresses", "none"), of("rdma_port_netdev_addresses", "netdev")),
            width=11,
        ),
        table(
            "Collectors", "The exporter's log says why one fails.", "collector",
            (Column("Working", words=YES_OR_NO),
             f"min by (collector) (rdma_exporter_collector_success{{{HOST}}})"),
            (Column("Longest job", "s"),
             of("rdma_exporter_collector_duration_seconds", by="collector")),
            width=6,
        ),
    ]


def node() -> Json:
    own_cables, ports = f"{HOST_CABLES}{{{HOST}}}", f"{HOST_PORTS}{{{HOST}}}"
    variables = [
        # A host that has never answered is in the list too.
        one_of("host", "Host", f'{{__name__=~"rdma_devices|{EXPORTERS}"}}', "instance"),
        looked_up("adapters", own_cables, "node_guid"),
        looked_up("switches", own_cables, "remote_node_guid"),
    ]
    annotations = [new_findings(f'{HOST}, where=""', "device port"), hosts.link_drops(ports, HOST)]
    keep = f"and on (about) ({about_hosts(f'{EXPORTERS}{{{HOST}}}', own_cables, ports)})"
    panels = [
        what_is_wrong(REPORTS, keep),
        ports_table(),
        *traffic(),
        *section("The switch end of its InfiniBand cables", switch_ends()),
        *section("RoCE", ethernet(), collapsed=True),
        *section("Programs", programs()),
        *section("Adapters and the exporter", [*adapters(), notes(REPORTS, keep)]),
    ]
    return dashboard("rdma-node", "Node", "One host's adapters, ports and resources.",
                     variables, annotations, panels)
