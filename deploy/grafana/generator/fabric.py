"""An InfiniBand fabric's cables."""

from .common import (
    CABLES, CABLE_LABELS, CABLE_NAME, ORANGE_IF_ANY, RED_IF_ANY, SUBNET, count, unreachable, worst,
    worst_cables,
)
from .grafana import (
    Column, Json, PHYSICAL_STATES, dashboard, graph, stat, table, variable,
)


def fabric() -> Json:
    chosen = f'{{{SUBNET}, node_desc=~"$node"}}'
    rate, expected = (f"rdma_fabric_port_{name}rate_bytes_per_second" for name in ("", "expected_"))

    def with_ends(series: str) -> str:
        """The series, once for each port, with the names of both ends."""
        return (
            f"{CABLES}{chosen} * on (node_guid, port) group_left () "
            f"max by (node_guid, port) ({series})"
        )

    def nodes(title: str, node_type: str) -> Json:
        series = f'rdma_fabric_node_info{{node_type="{node_type}", {SUBNET}}}'
        return stat(title, "Those that answer.", f"count(group by (node_guid) ({series}))")

    down = with_ends("rdma_fabric_port_physical_state_id and rdma_fabric_port_state_id == 1")
    slow = with_ends(f"{rate} < {expected}")
    errors = f"fabric_port:rdma_fabric_port_errors:rate5m{chosen}"
    ends = "A cable between two switches counts at both ends."
    return dashboard("rdma-fabric", "Fabric", "The worst cables, and congestion.", [
        variable("subnet", "Subnet", "rdma_fabric_shard_info", "subnet"),
        variable("node", "Switch or host", f"rdma_fabric_node_info{{{SUBNET}}}", "node_desc"),
    ], [
        nodes("Switches", "switch"),
        nodes("Adapters", "ca"),
        unreachable("Lost switches", "switch", RED_IF_ANY),
        unreachable("Lost adapters", "ca", ORANGE_IF_ANY),
        stat("Ports down", f"Ports that had a link. {ends}", count(down, CABLES), ORANGE_IF_ANY),
        stat("Ports degraded", "Ports below the rate that both ends have enabled.",
             count(slow, CABLES), ORANGE_IF_ANY),
        worst_cables(chosen, 12),
        graph("Errors", "The ten worst of the time range.", "cps",
              {CABLE_NAME + " {{type}}": worst(errors)}, "No errors"),
        graph(
            "Congestion",
            "Ticks a second in which a port had data and could not send. The cause lies "
            "downstream. A tick's length depends on the hardware.",
            "cps",
            {CABLE_NAME: worst(f"fabric_port:rdma_fabric_port_transmit_wait_ticks:rate5m{chosen}")},
            "No congestion",
        ),
        graph("Busiest links", "Traffic sent, as a share of the nominal rate.", "percentunit", {
            CABLE_NAME: worst(
                f"fabric_port:rdma_fabric_port_transmit_utilization:ratio_rate5m{chosen}", "avg"
            ),
        }),
        table("Links down", f"With the far end that each last had. {ends}", CABLE_LABELS,
              (Column("Physical", words=PHYSICAL_STATES), down), empty="None down"),
        table(
            "Slowest links", "Each rate as a share of the best that both ends have enabled.",
            CABLE_LABELS,
            (
                Column("Rate", "percentunit", {1: ("As expected", "green")}),
                f"bottomk(50, {with_ends(f'{rate} / {expected}')})",
            ),
            sort="Rate",
        ),
        table(
            "Flaps", "Times that a link went down in the time range. A reboot counts.",
            CABLE_LABELS,
            (
                Column("Times", "none"),
                "topk(50, {})".format(
                    with_ends("round(increase(rdma_fabric_port_link_downed_total[$__range])) > 0")
                ),
            ),
            empty="No flaps", sort="-Times", width=9,
        ),
        table(
            "Counters at their ceiling", "Their rates read 0 until they are reset.",
            f"{CABLE_LABELS} type",
            (None, "group by (node_guid, port, type) (rdma_fabric_port_at_ceiling) "
             "* on (node_guid, port) group_left (node_desc, remote_node_desc, remote_port) "
             + CABLES + chosen),
            empty="None", width=9,
        ),
        table("Sweeps", "Who reads which share of each subnet.", "subnet instance shard shards",
              (None, f"rdma_fabric_shard_info{{{SUBNET}}}"), width=6),
    ])
