"""Queries and panels that several dashboards share."""

from .grafana import (
    Column, Json, stat, table, thresholds,
)

RED_IF_ANY = thresholds("green", (1, "red"))
ORANGE_IF_ANY = thresholds("green", (1, "orange"))
EXACTLY_ONE = thresholds("red", (1, "green"), (2, "red"))

SUBNET = 'subnet=~"$subnet"'
HOSTS = 'instance=~"$host"'
PORT = "instance, device, port"
PORT_NAME = "{{device}}/{{port}}"
HOST_PORTS = f"host_port:rdma_port_info:unique{{{HOSTS}, {SUBNET}}}"
CABLES = "fabric_port:rdma_fabric_port_info:unique"
CABLE_LABELS = "node_desc port remote_node_desc remote_port"
CABLE_NAME = "{{node_desc}}/{{port}} → {{remote_node_desc}}/{{remote_port}}"
FINDING_LABELS = "severity check device port subject"


def count(series: str, zero_if: str) -> str:
    """0 only where something was looked at: a missing exporter must not look healthy."""
    return f"count({series}) or 0 * count({zero_if})"


def worst(series: str, rank: str = "max") -> str:
    """The ten worst of the whole time range. A plain topk would choose anew at each point."""
    return f"{series} and topk(10, {rank}_over_time({series}[$__range] @ end()))"


def masters(width: int = 4, to: Json | None = None) -> Json:
    return stat(
        "Master SMs",
        "For each subnet, the most masters that any one port sees. Only 1 is healthy.",
        f"max by (subnet) (rdma_sm_masters{{{SUBNET}}})",
        EXACTLY_ONE, to, "{{subnet}}", width,
    )


def unreachable(title: str, node_type: str, colours: Json, to: Json | None = None) -> Json:
    nodes = f'rdma_fabric_unreachable_nodes{{node_type="{node_type}", {SUBNET}}}'
    about = "Seen within the last hour, and no longer answering."
    return stat(title, about, f"sum(max by (subnet) ({nodes}))", colours, to)


def worst_cables(selector: str, width: int) -> Json:
    return table(
        "Worst cables",
        "Errors over 5 minutes, at the port that counted them. Receive errors come from the cable "
        "or from either of its ends.",
        f"{CABLE_LABELS} type",
        (Column("Rate", "cps"), f"topk(50, fabric_port:rdma_fabric_port_errors:rate5m{selector})"),
        empty="No errors", sort="-Rate", width=width,
    )
