"""One InfiniBand switch: its ports, uplinks and sensors."""

from . import cables
from .cables import NO_PHYSICAL, FabricPorts
from .columns import PORT_STATES, Column, Json
from .dashboard import dashboard, looked_up, one_by_name, one_of, section, several
from .faults import about, about_cables, new_findings, notes, what_is_wrong
from .panels import ORANGE_IF_ANY, graph, stat, table
from .promql import CABLES, SUBNET, constant, copy, count, join, replace

THIS = 'node_guid="$switch"'
PORTS = FabricPorts(THIS, THIS, "port {{port}} → {{remote_node_desc}}")
ANSWERS = f"rdma_fabric_node_info{{{THIS}}}"
SWITCHES = f'rdma_fabric_node_info{{node_type="switch", {SUBNET}}}'
ACTIVE = f"{PORTS.state()} == 4"


def of_switch(name: str, by: str = "") -> str:
    return f"max by ({by}) (rdma_fabric_switch_{name}{{{THIS}}})"


def choice() -> Json:
    """A dead switch must stay in the list, which is when it is wanted most."""
    seen = join(f"last_over_time({SWITCHES}[$__range])", "choice", " ", "node_desc", "node_guid")
    dead = f'switch:rdma_finding:down{{subject=~"0x.+", {SUBNET}}}'
    dead = copy(join(dead, "choice", " ", "where", "subject"), "node_guid", "subject")
    return one_by_name("switch", "Switch", f"{seen} or on (node_guid) {dead}")


def counts() -> list[Json]:
    uplinks = "Cables to a higher tier. It is unknown for a switch of the top tier."
    known, active = of_switch("uplinks"), of_switch("active_uplinks")
    return [
        stat("Active ports", "Ports that carry traffic.", count(ACTIVE, PORTS.recorded())),
        stat("Ports down", "Ports that had a link.", count(PORTS.down(), PORTS.recorded()),
             ORANGE_IF_ANY),
        stat("Ports degraded", "Ports below the rate that both ends have enabled.",
             count(PORTS.slow(), PORTS.recorded()), ORANGE_IF_ANY),
        stat("Active uplinks", uplinks, active),
        stat("Uplinks lost", uplinks, f"{known} - {active}", ORANGE_IF_ANY),
        stat("Up for", "This needs --collector.physical.", of_switch("uptime_seconds"), unit="s"),
    ]


def ports_table() -> Json:
    return table(
        "Ports",
        "Those that have or had a link. Traffic and waiting are over 5 minutes.",
        "port remote_node_desc remote_port",
        (Column("State", words=PORT_STATES), PORTS.state()),
        (Column("Rate", "bps"), "8 * " + PORTS.named(PORTS.metric("rate_bytes_per_second"))),
        (Column("Sent", "bps"), PORTS.bits("transmitted", "5m")),
        (Column("Received", "bps"), PORTS.bits("received", "5m")),
        (Column("Waiting", "percentunit"), PORTS.wait_share("5m")),
        (Column("Errors a second", "short"),
         PORTS.named(f"sum by (node_guid, port) ({PORTS.recorded(cables.ERRORS)}) "
                     f"or on (node_guid, port) 0 * ({PORTS.counted()})")),
        empty="No data: the switch does not answer, or nothing sweeps it.",
        sort="Port", width=24, height=10,
    )


def neighbours() -> Json:
    """The switches that this one is cabled to."""
    switches = copy(f"last_over_time({SWITCHES}[$__range])", "remote_node_guid", "node_guid")
    links = f"last_over_time({PORTS.recorded()}[$__range]) and on (remote_node_guid) {switches}"
    return looked_up("neighbours", links, "remote_node_guid")


def capacity(title: str, about: str, operator: str) -> Json:
    """`operator` keeps (=~) or drops (!~) the ports whose far end is a switch."""
    links = f'{CABLES}{{{THIS}, remote_node_guid{operator}"$neighbours"}}'
    these = f"and on (node_guid, port) {ACTIVE} and on (node_guid, port) {links}"
    rates = PORTS.named(PORTS.metric("rate_bytes_per_second"))
    return graph(title, about, "bps", {
        "capacity each way": f"8 * sum({rates} {these})",
        "sent": f"sum({PORTS.bits('transmitted')} {these})",
        "received": f"sum({PORTS.bits('received')} {these})",
    }, "No data, or no such link", width=8)


def traffic() -> list[Json]:
    return [
        capacity("Links to other switches",
                 "On a leaf these are its uplinks. Only active links count.", "=~"),
        capacity("Links to hosts", "Only active links count.", "!~"),
        graph("Uplinks", "Cables to a higher tier that are known, and those that are active.",
              "none", {"known": of_switch("uplinks"), "active": of_switch("active_uplinks")},
              "No data, or a switch of the top tier", width=8),
        cables.errors_graph(PORTS, "Errors", width=8),
        *cables.wait_graphs(PORTS, "Waiting", width=8),
    ]


def sensors() -> list[Json]:
    identity = "firmware_version board_id part serial"
    return [
        graph("Temperatures", "The switch's own sensors, and its limits for them.", "celsius", {
            "sensor {{sensor}}": of_switch("temperature_celsius", "sensor"),
            "limit of {{sensor}}": of_switch("temperature_limit_celsius", "sensor"),
        }, NO_PHYSICAL, width=8),
        graph("Fans", "A fan at 0 has stopped.", "rotrpm",
              {"fan {{fan}}": of_switch("fan_rpm", "fan")}, NO_PHYSICAL, width=8),
        table("Identity", "What a vendor asks for.", identity,
              (None, of_switch("info", ", ".join(identity.split()))), empty=NO_PHYSICAL, width=8),
        cables.cable_inventory(PORTS, "Cables"),
    ]


def switch() -> Json:
    variables = [
        several(one_of("subnet", "Subnet", "rdma_fabric_shard_info", "subnet")),
        choice(),
        neighbours(),
    ]
    annotations = [new_findings('subject=~"$switch.*"', "where"), cables.link_drops(PORTS)]
    ports = PORTS.recorded()
    keep = "and on (about) ({})".format(" or ".join([
        constant("vector(1)", "about", "$switch"),
        about_cables(ports),
        about(ports, "remote_node_guid"),
        replace(ANSWERS, "about", "subnet $1", "subnet", "(.*)"),
    ]))
    panels = [
        what_is_wrong(ANSWERS, keep),
        *counts(),
        ports_table(),
        *traffic(),
        notes(ANSWERS, keep),
        *section("Sensors and cables", sensors()),
    ]
    return dashboard("rdma-switch", "InfiniBand switch", "One switch's ports, uplinks and sensors.",
                     variables, annotations, panels, infiniband_only=True)
