"""Panels on a set of an InfiniBand fabric's ports: all of them, a switch's, or a host's far ends.

With --collector.fabric.series=lean a port has its state and expected rate only while they are
unusual, its errors only above 0, and its wait in either seconds or ticks. Every query here gives
the same answer in both modes.
"""

from dataclasses import dataclass

from .columns import PHYSICAL_STATES, Column, Json
from .dashboard import events
from .panels import AllClear, graph, needs, table
from .promql import CABLES, MARGIN_ABOUT, light_margin

END_LABELS = "node_desc port remote_node_desc remote_port"
CABLE_NAME = "{{node_desc}}/{{port}} → {{remote_node_desc}}/{{remote_port}}"
NO_SWEEP = needs("an exporter that sweeps the fabric")
NO_PHYSICAL = needs("--collector.physical")

ERRORS = "fabric_port:rdma_fabric_port_errors:rate5m"
UTILIZATION = "fabric_port:rdma_fabric_port_transmit_utilization:ratio_rate5m"
WAIT_ABOUT = "The port had data and could not send it, so the cause lies beyond it. "
SECONDS_ABOUT = WAIT_ABOUT + "This is the share of the time, on switches whose tick is known."
TICKS_ABOUT = WAIT_ABOUT + "The length of these ports' tick is unknown, so compare like ports."


@dataclass(frozen=True)
class FabricPorts:
    """`chosen` matches the ports' recorded series. The exporter's own have fewer labels, so for
    them there is `wider`, which may match more. `keep` is PromQL that filters the ports further.
    """

    chosen: str
    wider: str
    name: str = CABLE_NAME
    keep: str = ""

    def recorded(self, record: str = CABLES) -> str:
        series = f"{record}{{{self.chosen}}}"
        return f"({series} {self.keep})" if self.keep else series

    def metric(self, name: str, *matchers: str) -> str:
        return f"rdma_fabric_port_{name}{{{', '.join([self.wider, *matchers])}}}"

    def named(self, series: str, *labels: str) -> str:
        """The series once for each port, however many exporters sweep, with both ends' names."""
        by = ", ".join(["node_guid", "port", *labels])
        ends = "node_desc, remote_node_guid, remote_node_desc, remote_port"
        once = f"max by ({by}) ({series})"
        return f"({once} * on (node_guid, port) group_left ({ends}) {self.recorded()})"

    def counted(self) -> str:
        """The ports whose error counters were read. link_downed comes in the same packet."""
        return f"{self.metric('link_downed_total')} and on (node_guid, port) {self.recorded()}"

    def state(self) -> str:
        """A port whose state is not exported is active."""
        exported = self.named(self.metric("state_id"))
        return f"({exported} or on (node_guid, port) {self.named('4 * ' + self.recorded())})"

    def down(self) -> str:
        return self.named(f"{self.metric('physical_state_id')} and {self.metric('state_id')} == 1")

    def slow(self) -> str:
        """The rate as a share of the expected one, where it is less."""
        now, best = (self.metric(f"{kind}rate_bytes_per_second") for kind in ("", "expected_"))
        return self.named(f"{now} / {best} < 1")

    def bits(self, direction: str, window: str = "$__rate_interval") -> str:
        return self.named(f"8 * rate({self.metric(f'{direction}_bytes_total')}[{window}])")

    def wait_share(self, window: str = "$__rate_interval") -> str:
        return self.named(f"rate({self.metric('transmit_wait_seconds_total')}[{window}])")

    def wait_ticks(self, window: str = "$__rate_interval") -> str:
        ticks, seconds = (self.metric(f"transmit_wait_{u}_total") for u in ("ticks", "seconds"))
        return self.named(f"rate({ticks}[{window}]) unless {seconds}")

    def light_margin(self) -> str:
        received = 'direction="received"'
        return light_margin(self.metric("module_power_watts", received),
                            self.metric("module_power_limit_watts", received, 'bound="low"'))

    def drops(self, window: str) -> str:
        return self.named(f"round(increase({self.metric('link_downed_total')}[{window}])) > 0")


def errors_table(ports: FabricPorts, title: str, width: int = 12) -> Json:
    return table(
        title,
        "Errors a second over 5 minutes, at the port that counted them; the 50 worst. Receive "
        "errors come from the cable or from either of its ends.",
        f"{END_LABELS} type",
        (Column("A second", "short", width=90), f"topk(50, {ports.recorded(ERRORS)})"),
        empty=NO_SWEEP, clear=AllClear("No errors were counted.", ports.counted()),
        sort="-A second", width=width,
    )


def down_table(ports: FabricPorts) -> Json:
    return table(
        "Links down",
        "With the far end that each last had. A cable between two switches is listed at both ends.",
        END_LABELS, (Column("Physical", "none", PHYSICAL_STATES), ports.down()),
        empty=NO_SWEEP,
        clear=AllClear("No link that the exporter remembers is down.", ports.recorded()),
    )


def errors_graph(ports: FabricPorts, title: str, width: int = 12) -> Json:
    return graph(
        title,
        "Errors a second, over 5 minutes. A port counts what it receives, so the fault may be in "
        "the cable or at either end.",
        "cps", {ports.name + " {{type}}": ports.recorded(ERRORS)},
        NO_SWEEP, AllClear("no errors", ports.counted()), width=width,
    )


def wait_graphs(ports: FabricPorts, title: str, width: int = 12) -> list[Json]:
    seconds, ticks = ports.wait_share(), ports.wait_ticks()
    return [
        graph(f"{title}, share of time", SECONDS_ABOUT, "percentunit",
              {ports.name: f"{seconds} > 0"},
              needs("switches whose tick is known"), AllClear("no waiting", seconds), width=width),
        graph(f"{title}, ticks", TICKS_ABOUT, "cps", {ports.name: f"{ticks} > 0"},
              "No data, or these ports give their waiting as time", AllClear("no waiting", ticks),
              width=width),
    ]


def cable_inventory(ports: FabricPorts, title: str) -> Json:
    identity = ports.named(ports.metric("module_info"), "vendor", "part", "serial", "medium")
    return table(
        title,
        f"Each port's transceiver. {MARGIN_ABOUT}",
        f"{END_LABELS} vendor part serial medium reason",
        (None, identity),
        (None, ports.named(ports.metric("down_reason_info"), "reason")),
        (Column("Temperature", "celsius"), ports.named(ports.metric("module_temperature_celsius"))),
        (Column("Too hot at", "celsius"),
         ports.named(ports.metric("module_temperature_limit_celsius"))),
        (Column("Light to spare", "dB"),
         ports.named(f"min by (node_guid, port) {ports.light_margin()}")),
        empty=NO_PHYSICAL, sort="Port", width=24,
    )


def link_drops(ports: FabricPorts) -> Json:
    return events("Link drops", "orange", "A link went down", END_LABELS,
                  ports.drops("$__rate_interval"))
