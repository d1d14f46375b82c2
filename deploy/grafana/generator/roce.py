"""The Ethernet ports of all hosts: pause, congestion, loss, FEC and optics, for any vendor."""

from . import hosts
from .columns import TO_SERIES_HOST, Column, Json
from .dashboard import dashboard, one_of, section, several
from .faults import about, new_findings, what_is_wrong
from .hosts import NO_MODULE, NOT_COUNTED
from .panels import NOTHING_ROSE, ORANGE_IF_ANY, PLAIN, AllClear, graph, stat, table
from .promql import (
    EXPORTERS, HOST_PORT_NAME, HOST_PORTS, HOSTS, MARGIN_ABOUT, PORT, SUBNET, count, fastest,
    light_margin, rate,
)

ETHERNET = f'rdma_port_info{{link_layer="Ethernet", {HOSTS}, {SUBNET}}}'
PORTS = f"({HOST_PORTS}{{{HOSTS}, {SUBNET}}} and on ({PORT}) {ETHERNET})"
LINK = "instance device port member"


def metric(name: str, *matchers: str) -> str:
    return f"rdma_port_{name}{{{', '.join([HOSTS, *matchers])}}}"


def chosen(series: str) -> str:
    return f"({series} and on ({PORT}) {ETHERNET})"


def recent(name: str, *matchers: str) -> str:
    return chosen(f"rate({metric(name, *matchers)}[5m])")


def total(name: str, by: str) -> str:
    return f"sum by ({by}) {chosen(rate(metric(name)))}"


def ports_with(
    title: str, about: str, rates: str, above: float = 0, colours: Json = ORANGE_IF_ANY
) -> Json:
    found = f"group by ({PORT}) ({rates} > {above})"
    return stat(title, about, count(found, rates), colours)


def counts() -> list[Json]:
    loss = 'type=~"retransmit|sequence_error|ack_timeout|discard|icrc_error"'
    storms = f"increase({metric('pause_storms_total')}[$__range])"
    return [
        stat("Active ports", "Ethernet ports that jobs can use now.",
             count(hosts.active(PORTS), PORTS)),
        ports_with("Ports paused over 10%", "Of the last 5 minutes, in either direction.",
                   recent("pause_seconds_total"), 0.1),
        stat("Pause storms", "Those that drivers counted in the time range.",
             f"round(sum({chosen(storms)}))", ORANGE_IF_ANY),
        ports_with("Ports that lose packets", "Any loss in the last 5 minutes. A little is normal.",
                   recent("transport_errors_total", loss), colours=PLAIN),
        ports_with("Ports with CRC errors", "Any in the last 5 minutes.",
                   recent("ethernet_errors_total", 'type="crc"')),
        ports_with("Ports with FEC failures", "Blocks that could not be corrected, in 5 minutes.",
                   recent("fec_uncorrectable_blocks_total")),
    ]


def worst_ports(title: str, about: str, labels: str, rates: str, clear: str) -> Json:
    return table(
        title, f"{about} The 50 worst, over 5 minutes.", labels,
        (Column("A second", "short", width=90), f"topk(50, {rates} > 0)"),
        empty=NOT_COUNTED, clear=AllClear(clear, rates), sort="-A second",
    )


def pause() -> list[Json]:
    return [
        hosts.paused_table(ETHERNET),
        hosts.paused_graph(ETHERNET),
        worst_ports("Ports with most pause frames", "Some drivers count frames, but not time.",
                    f"{LINK} priority direction", recent("pause_frames_total"),
                    "None were counted."),
        graph("Pause frames", f"All ports together. {hosts.PAUSE_ABOUT}", "cps",
              {"{{direction}}, priority {{priority}}":
               total("pause_frames_total", "direction, priority")}, NOT_COUNTED),
    ]


def congestion_and_loss() -> list[Json]:
    notifications = (
        "Switches mark packets with ECN. The receiver then sends a notification (cnp_sent), and "
        "the sender slows down (cnp_handled). cnp_ignored means that congestion control is off."
    )
    losses = f"sum by (type) ({hosts.of_ports(hosts.TRANSPORT_ERRORS, ETHERNET)})"
    return [
        worst_ports("Most congested ports", notifications, "instance device port type",
                    recent("congestion_packets_total"), "No congestion was signalled."),
        graph("Congestion signals", f"All ports together. {notifications}", "cps",
              {"{{type}}": total("congestion_packets_total", "type")}, NOT_COUNTED),
        hosts.errors_table(PORTS),
        graph("Loss and failed requests", "All ports together. Each driver counts only some types.",
              "cps", {"{{type}}": losses}, NOTHING_ROSE),
    ]


def priorities() -> list[Json]:
    enabled = f"count by (priority) ({chosen(metric('pfc_enabled'))} == 1)"
    return [
        graph("Traffic by priority", "RoCE should use a priority that has PFC.", "bps",
              {"{{direction}}, priority {{priority}}":
               "8 * " + total("priority_bytes_total", "direction, priority")},
              NOT_COUNTED, width=9),
        graph("Discards by priority", "A priority with PFC should discard nothing.", "cps",
              {"priority {{priority}}": total("priority_discards_total", "priority")},
              NOT_COUNTED, width=9),
        table("Ports with PFC", "All the ports of a fabric should have the same priorities.",
              "priority", (Column("Ports", "none"), enabled),
              empty="No port reports a priority with PFC", width=6),
    ]


def cables() -> list[Json]:
    line_rate = f"8 * max by ({PORT}) ({metric('rate_bytes_per_second')} > 0)"
    corrected = recent("fec_corrected_bit_errors_total")
    corrected += f" / on ({PORT}) group_left () ({line_rate})"
    uncorrectable = metric("fec_uncorrectable_blocks_total")
    received = metric("module_power_watts", 'direction="received"')
    lowest = metric("module_power_limit_watts", 'direction="received"', 'bound="low"')
    margin = light_margin(received, lowest)
    heat = f"topk(50, {chosen(metric('module_temperature_celsius'))})"
    limit = f"{metric('module_temperature_limit_celsius')} and {heat}"
    return [
        worst_ports("Ethernet errors", "CRC and symbol errors point to the cable.", f"{LINK} type",
                    recent("ethernet_errors_total"), "No errors were counted."),
        graph("Blocks that FEC could not correct", "Each is a lost frame; the ten worst ports.",
              "cps", {HOST_PORT_NAME + " {{member}}": chosen(fastest(uncorrectable))},
              NOTHING_ROSE, to=TO_SERIES_HOST),
        table("Bits that FEC corrected",
              "As a share of the link's rate. Some are normal: look for a port far above the rest.",
              LINK, (Column("Ratio", "sci"), f"topk(50, {corrected})"),
              empty=NOT_COUNTED, sort="-Ratio", width=8),
        table("Weakest light", MARGIN_ABOUT,
              f"{LINK} lane",
              (Column("To spare", "dB"), f"bottomk(50, {chosen(margin)})"),
              empty=NO_MODULE, sort="To spare", width=8),
        table("Hottest transceivers", "With each one's own limit.", LINK,
              (Column("Now", "celsius"), f"max by ({PORT}, member) ({heat})"),
              (Column("Limit", "celsius"), f"max by ({PORT}, member) ({limit})"),
              empty=NO_MODULE, sort="-Now", width=8),
    ]


def roce() -> Json:
    variables = [
        several(one_of("subnet", "Subnet", 'rdma_port_info{link_layer="Ethernet"}', "subnet")),
        several(one_of("host", "Host", 'rdma_port_info{link_layer="Ethernet"}', "instance")),
    ]
    # An exporter that does not answer cannot say what ports it has, so all those are kept.
    roce_hosts = about(f"{ETHERNET} or {EXPORTERS}{{{HOSTS}}} == 0", "instance")
    infiniband = f'rdma_port_info{{link_layer="InfiniBand", {HOSTS}}}'
    keep = f"and on (about) {roce_hosts} unless on ({PORT}) {infiniband}"
    panels = [
        what_is_wrong(ETHERNET, keep),
        *counts(),
        hosts.traffic_by_subnet("All Ethernet ports, by subnet.", PORTS),
        hosts.inactive_table(PORTS),
        *section("Pause", pause()),
        *section("Congestion and loss", congestion_and_loss()),
        *section("Priorities", priorities()),
        *section("Cables, FEC and optics", cables()),
    ]
    annotations = [new_findings(HOSTS, "instance device port", f"and on ({PORT}) {ETHERNET}")]
    return dashboard("rdma-roce", "RoCE", "Pause, congestion, loss and optics of Ethernet ports.",
                     variables, annotations, panels, many_ports=True)
