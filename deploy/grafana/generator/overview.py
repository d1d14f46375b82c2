"""What is wrong now, in the whole cluster."""

from .common import (
    CABLE_LABELS, FINDING_LABELS, HOSTS, HOST_PORTS, ORANGE_IF_ANY, PORT, PORT_NAME, RED_IF_ANY,
    SUBNET, count, masters, unreachable, worst, worst_cables,
)
from .grafana import (
    Column, Json, PORT_STATES, TO_FABRIC, TO_MANAGERS, TO_SERIES_HOST, dashboard, graph, stat,
    table, variable,
)


def overview() -> Json:
    firing = f'ALERTS{{alertname=~"Rdma.+", alertstate="firing", {SUBNET}, {HOSTS}}}'
    known = "target:rdma_exporter_up:known"
    active = f"{HOST_PORTS} and on ({PORT}) rdma_port_state_id == 4"

    def alerts(severity: str, colours: Json) -> Json:
        series = firing.replace("}", f', severity="{severity}"}}')
        about = "Alerts of alerts.yml that are firing."
        return stat(f"{severity.title()} alerts", about, count(series, known), colours)

    def traffic(direction: str) -> str:
        rate = f"rate(rdma_port_{direction}_bytes_total[$__rate_interval])"
        each = f"{HOST_PORTS} * on ({PORT}) group_left () max by ({PORT}) ({rate})"
        return f"8 * sum by (subnet) ({each})"

    return dashboard("rdma-overview", "Cluster overview", "What is wrong now.", [
        variable("subnet", "Subnet", "rdma_port_info", "subnet"),
        variable("host", "Host", "rdma_devices", "instance"),
    ], [
        alerts("critical", RED_IF_ANY),
        alerts("warning", ORANGE_IF_ANY),
        stat("Exporters down", "Targets that do not answer.",
             count(f"{known}{{{HOSTS}}} == 0", known), ORANGE_IF_ANY),
        stat("Active ports", "Ports of hosts that jobs can use now.", count(active, HOST_PORTS)),
        masters(to=TO_MANAGERS),
        unreachable("Lost switches", "switch", RED_IF_ANY, TO_FABRIC),
        table(
            "Firing alerts",
            "Prometheus and Alertmanager show each one's sentence and its troubleshooting link.",
            f"severity alertname subnet instance device {CABLE_LABELS} type",
            (None, firing), empty="No alerts", width=24,
        ),
        table(
            "Findings",
            "What `rdma_health_exporter doctor` explains on that host. They show before alerts do.",
            f"instance {FINDING_LABELS}",
            (None, f'rdma_finding{{severity!="info", {SUBNET}, {HOSTS}}}'),
            empty="No findings", sort="Severity",
        ),
        table(
            "Ports that are not active",
            "Unused ports are among them. Init means a link without a subnet manager.",
            "instance device port",
            (
                Column("State", words=PORT_STATES),
                f"max by ({PORT}) (rdma_port_state_id != 4) and on ({PORT}) {HOST_PORTS}",
            ),
            empty="All active",
        ),
        table(
            "Host ports with errors",
            "Link and transport errors over 5 minutes.",
            "instance device port type",
            (
                Column("Rate", "cps"),
                f"topk(50, host_port:rdma_port_errors:rate5m{{{HOSTS}, {SUBNET}}}"
                f" or host_port:rdma_port_transport_errors:rate5m{{{HOSTS}, {SUBNET}}})",
            ),
            empty="No errors", sort="-Rate",
        ),
        worst_cables(f"{{{SUBNET}}}", 12),
        graph("Traffic", "All host ports, by subnet.", "bps", {
            "{{subnet}} sent": traffic("transmitted"),
            "{{subnet}} received": traffic("received"),
        }, width=8),
        graph("Busiest ports", "Traffic sent, as a share of the nominal rate.", "percentunit", {
            "{{instance}} " + PORT_NAME: worst(
                f"host_port:rdma_port_transmit_utilization:ratio_rate5m{{{HOSTS}, {SUBNET}}}", "avg"
            ),
        }, to=TO_SERIES_HOST, width=8),
        table(
            "Firmware",
            "Adapters of one board should run one version.",
            "board_id firmware_version",
            (
                Column("Adapters", "none"),
                "count by (board_id, firmware_version) "
                f'(rdma_device_info{{function="physical", {HOSTS}}})',
            ),
            width=8,
        ),
    ])
