"""Panels on the ports of many hosts, which the overview, RoCE and job dashboards share."""

from .columns import PORT_STATES, Column, Json, Words
from .dashboard import events
from .panels import AllClear, columns_of, graph, needs, table
from .promql import HOSTS, PORT, rate

LINK_ERRORS = "host_port:rdma_port_errors:rate5m"
ETHERNET_ERRORS = "host_port:rdma_port_ethernet_errors:rate5m"
TRANSPORT_ERRORS = "host_port:rdma_port_transport_errors:rate5m"
UTILIZATION = "host_port:rdma_port_transmit_utilization:ratio_rate5m"
NOT_COUNTED = needs("Ethernet ports whose driver counts it")
NO_MODULE = needs("--collector.module")
NO_PAUSE = needs("Ethernet ports whose driver counts the time that they are paused")
WHO_STOPS_WHOM = {
    "received": "The switch stops the host",
    "transmitted": "The host stops the switch",
}
PAUSE_ABOUT = (
    "Received: the switch stopped this host from sending. Transmitted: this host could not keep "
    "up, and stopped the switch."
)


def of_ports(metric: str, ports: str, hosts: str = HOSTS) -> str:
    return f"({metric}{{{hosts}}} and on ({PORT}) {ports})"


def active(ports: str) -> str:
    return f"{ports} and on ({PORT}) rdma_port_state_id{{{HOSTS}}} == 4"


def byte_rates(direction: str) -> str:
    return rate(f"rdma_port_{direction}_bytes_total{{{HOSTS}}}")


def traffic_by_subnet(about: str, ports: str) -> Json:
    def bits(direction: str) -> str:
        each = f"max by ({PORT}) ({byte_rates(direction)})"
        return f"8 * sum by (subnet) ({each} * on ({PORT}) group_left (subnet) {ports})"

    queries = {"{{subnet}} sent": bits("transmitted"), "{{subnet}} received": bits("received")}
    return graph("Traffic", about, "bps", queries)


def inactive_table(ports: str, width: int = 12) -> Json:
    states = of_ports("rdma_port_state_id", ports)
    return table(
        "Ports that are not active",
        "Unused ports are among them. Init means a link without a subnet manager.",
        "instance device port",
        (Column("State", "none", PORT_STATES, width=90), f"max by ({PORT}) ({states} != 4)"),
        clear=AllClear("Every port that reports is active.", states), width=width,
    )


def every_error() -> str:
    records = LINK_ERRORS, ETHERNET_ERRORS, TRANSPORT_ERRORS
    return "({})".format(" or ".join(f"{record}{{{HOSTS}}}" for record in records))


def errors_table(ports: str, width: int = 12) -> Json:
    errors = f"{every_error()} and on ({PORT}) {ports}"
    # One type of each family shows that the counters are read, and is much less to go through.
    counters = (
        f'(rdma_port_errors_total{{type="port_rcv_errors", {HOSTS}}} or '
        f'rdma_port_transport_errors_total{{type=~"retransmit|ack_timeout", {HOSTS}}}) '
        f"and on ({PORT}) {ports}"
    )
    return table(
        "Host ports with errors",
        "Link errors, lost packets and failed requests a second, over 5 minutes; the 50 worst.",
        "instance device port type",
        (Column("A second", "short", width=90), f"topk(50, {errors})"),
        clear=AllClear("No errors were counted.", counters), sort="-A second", width=width,
    )


def paused_table(ports: str, width: int = 12) -> Json:
    seconds = f"rate(rdma_port_pause_seconds_total{{{HOSTS}}}[5m]) and on ({PORT}) {ports}"
    who: Words = {direction: (text, "text") for direction, text in WHO_STOPS_WHOM.items()}
    return table(
        "Most paused ports",
        "The share of the last 5 minutes for which traffic was stopped; the 50 worst.",
        {**columns_of("instance device port member priority"),
         "direction": Column("Who stops whom", words=who, width=200)},
        (Column("Paused", "percentunit", width=80), f"topk(50, ({seconds}) > 0)"),
        empty=NO_PAUSE, clear=AllClear("No port that counts it was paused.", seconds),
        sort="-Paused", width=width,
    )


def paused_graph(ports: str, width: int = 12) -> Json:
    queries = {}
    for direction, text in WHO_STOPS_WHOM.items():
        seconds = rate(f'rdma_port_pause_seconds_total{{direction="{direction}", {HOSTS}}}')
        queries[text] = f"max({seconds} and on ({PORT}) {ports})"
    return graph("Time paused, at the worst port", "The share of the time that traffic is stopped.",
                 "percentunit", queries, NO_PAUSE, width=width)


def link_drops(ports: str, hosts: str = HOSTS) -> Json:
    counters = [
        f"rdma_port_link_downed_total{{{hosts}}}",
        f'rdma_port_ethernet_errors_total{{type="link_down", {hosts}}}',
    ]
    rises = " or ".join(f"increase({counter}[$__rate_interval]) > 0" for counter in counters)
    return events("Link drops", "orange", "A link went down", "instance device port",
                  f"group by ({PORT}) ({rises}) and on ({PORT}) {ports}")
