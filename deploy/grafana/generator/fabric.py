"""An InfiniBand fabric's switches and cables."""

from . import cables
from .cables import CABLE_NAME, END_LABELS, NO_PHYSICAL, NO_SWEEP, FabricPorts
from .columns import Column, Json, to_switch
from .dashboard import dashboard, one_of, section, several
from .faults import FABRIC_PAGE, MANAGERS_PAGE, SWITCH_PAGE, new_findings, on_pages, what_is_wrong
from .panels import NOTHING_ROSE, ORANGE_IF_ANY, RED_IF_ANY, AllClear, graph, needs, stat, table
from .promql import MARGIN_ABOUT, SUBNET, count, worst
from .subnet_managers import master_changes

CHOSEN = f'{SUBNET}, node_desc=~"$node"'
PORTS = FabricPorts(CHOSEN, SUBNET)
SWEEPS = f"rdma_fabric_shard_info{{{SUBNET}}}"


def nodes(title: str, node_type: str) -> Json:
    series = f'rdma_fabric_node_info{{node_type="{node_type}", {SUBNET}}}'
    return stat(title, "Those that answer.", f"count(group by (node_guid) ({series}))")


def lost(title: str, node_type: str, colours: Json, to: Json | None = None) -> Json:
    series = f'rdma_fabric_unreachable_nodes{{node_type="{node_type}", {SUBNET}}}'
    about = "Seen within the last hour, and no longer answering."
    return stat(title, about, f"sum(max by (subnet) ({series}))", colours, to)


def counts() -> list[Json]:
    ends = "A cable between two switches counts at both ends."
    return [
        nodes("Switches", "switch"),
        nodes("Adapters", "ca"),
        lost("Lost switches", "switch", RED_IF_ANY),
        lost("Lost adapters", "ca", ORANGE_IF_ANY),
        stat("Ports down", f"Ports that had a link. {ends}",
             count(PORTS.down(), PORTS.recorded()), ORANGE_IF_ANY),
        stat("Ports degraded", f"Ports below the rate that both ends have enabled. {ends}",
             count(PORTS.slow(), PORTS.recorded()), ORANGE_IF_ANY),
    ]


def faulty_cables() -> list[Json]:
    return [
        cables.errors_table(PORTS, "Cables with errors"),
        graph("Errors", "Errors a second; the ten worst of the time range.", "cps",
              {CABLE_NAME + " {{type}}": worst(PORTS.recorded(cables.ERRORS))}, NOTHING_ROSE),
        cables.down_table(PORTS),
        table(
            "Slow links", "Each rate as a share of the best that both ends have enabled.",
            END_LABELS, (Column("Rate", "percentunit"), f"bottomk(50, {PORTS.slow()})"),
            empty=NO_SWEEP, clear=AllClear("No link is below its rate.", PORTS.recorded()),
            sort="Rate",
        ),
    ]


def congestion() -> list[Json]:
    seconds, ticks = PORTS.wait_share("5m"), PORTS.wait_ticks("5m")
    return [
        table("Most congested, share of time", cables.SECONDS_ABOUT, END_LABELS,
              (Column("Waiting", "percentunit"), f"topk(50, {seconds} > 0)"),
              empty=needs("switches whose tick is known"),
              clear=AllClear("None of these ports waits.", seconds), sort="-Waiting"),
        table("Most congested, ticks", cables.TICKS_ABOUT, END_LABELS,
              (Column("Ticks a second", "short"), f"topk(50, {ticks} > 0)"),
              empty=NO_SWEEP, clear=AllClear("None of these ports waits.", ticks),
              sort="-Ticks a second"),
        table("Busiest links", "Traffic sent over 5 minutes, as a share of the link's rate.",
              END_LABELS,
              (Column("In use", "percentunit"), f"topk(50, {PORTS.recorded(cables.UTILIZATION)})"),
              empty=NO_SWEEP, sort="-In use"),
    ]


def switches() -> Json:
    names = f'rdma_fabric_node_info{{node_type="switch", {CHOSEN}}}'
    names = f"group by (node_guid, node_desc) ({names})"
    known, active = (
        f"max by (node_guid) (rdma_fabric_switch_{kind}uplinks{{{SUBNET}}}) "
        f"and on (node_guid) {names}"
        for kind in ("", "active_")
    )
    return table(
        "Switches and their uplinks", "Those of the top tier have no uplinks.",
        {
            "node_desc": Column("Switch", link=to_switch("node_guid")),
            "node_guid": Column("GUID", width=180),
        },
        (None, names),
        (Column("Uplinks", "none"), known),
        (Column("Not active", "none"), f"({known}) - ({active})"),
        empty=NO_SWEEP, sort="-Not active",
    )


def history() -> list[Json]:
    def ten_worst(record: str) -> dict[str, str]:
        return {CABLE_NAME: worst(PORTS.recorded(record), "sum")}

    return [
        graph("Congestion, share of time", cables.SECONDS_ABOUT, "percentunit",
              ten_worst("fabric_port:rdma_fabric_port_transmit_wait:ratio_rate5m"), NOTHING_ROSE),
        graph("Congestion, ticks", cables.TICKS_ABOUT, "cps",
              ten_worst("fabric_port:rdma_fabric_port_transmit_wait_ticks:rate5m"), NOTHING_ROSE),
        graph("Traffic of the busiest links", "Traffic sent, as a share of the link's rate.",
              "percentunit", ten_worst(cables.UTILIZATION)),
        table("Flaps", "Times that a link went down in the time range. A reboot counts.",
              END_LABELS, (Column("Times", "none"), f"topk(50, {PORTS.drops('$__range')})"),
              empty=NO_SWEEP, clear=AllClear("No drop was counted.", PORTS.counted()),
              sort="-Times"),
    ]


def physical_layer() -> list[Json]:
    # The collector reads each port every ten minutes.
    errors = "increase({}[1h])".format(PORTS.metric("bit_errors_total", 'stage!="raw"'))
    bits = f"8 * increase({PORTS.metric('physical_received_bytes_total')}[1h])"
    ratio = PORTS.named(f"{errors} / ignoring (stage) group_left () ({bits} > 0)", "stage")
    margin = PORTS.named(PORTS.light_margin(), "lane")
    heat = PORTS.named(PORTS.metric("module_temperature_celsius"))
    return [
        table("Bit errors after correction",
              "Errors for each bit received, over an hour. Raw errors are normal, and left out.",
              f"{END_LABELS} stage", (Column("Ratio", "sci"), f"topk(50, {ratio} > 0)"),
              empty=NO_PHYSICAL, clear=AllClear("None were counted.", ratio), sort="-Ratio"),
        table("Weakest light", MARGIN_ABOUT,
              f"{END_LABELS} lane", (Column("To spare", "dB"), f"bottomk(50, {margin})"),
              empty=NO_PHYSICAL, sort="To spare"),
        table("Hottest transceivers", "The switch's dashboard has each one's limit.", END_LABELS,
              (Column("Temperature", "celsius"), f"topk(50, {heat})"),
              empty=NO_PHYSICAL, sort="-Temperature", width=24),
    ]


def coverage() -> list[Json]:
    return [
        table("Full counters", "They show no further errors until they are reset.",
              f"{END_LABELS} type", (None, PORTS.named(PORTS.metric("at_ceiling"), "type")),
              empty=NO_SWEEP, clear=AllClear("No counter is full.", PORTS.counted())),
        table("Sweeps", "Who reads which share of each subnet.", "subnet instance shard shards",
              (None, SWEEPS), empty=NO_SWEEP),
    ]


def fabric() -> Json:
    every_node = f"rdma_fabric_node_info{{{SUBNET}}}"
    variables = [
        several(one_of("subnet", "Subnet", "rdma_fabric_shard_info", "subnet")),
        several(one_of("node", "Switch or host", every_node, "node_desc")),
    ]
    annotations = [new_findings(f'subject=~"0x.+", {SUBNET}', "where"), master_changes()]
    keep = on_pages(FABRIC_PAGE, SWITCH_PAGE, MANAGERS_PAGE)
    panels = [
        what_is_wrong(SWEEPS, keep, subnets=SUBNET),
        *counts(),
        *faulty_cables(),
        *congestion(),
        switches(),
        *coverage(),
        *section("Over time (slow on a large fabric)", history(), collapsed=True),
        *section("Bit errors and optics", physical_layer(), collapsed=True),
    ]
    return dashboard("rdma-fabric", "InfiniBand fabric", "The worst cables, and congestion.",
                     variables, annotations, panels, infiniband_only=True, many_ports=True)
