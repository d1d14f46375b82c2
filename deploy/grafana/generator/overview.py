"""What is wrong now, in the whole cluster."""

from . import cables, hosts
from .columns import TO_FABRIC, TO_MANAGERS, TO_SERIES_HOST, Column, Json
from .dashboard import dashboard, one_of, section, several
from .fabric import lost
from .faults import new_findings, what_is_wrong
from .panels import ORANGE_IF_ANY, RED_IF_ANY, AllClear, graph, stat, table
from .promql import EXPORTERS, HOST_PORT_NAME, HOST_PORTS, HOSTS, SUBNET, count, worst
from .subnet_managers import master_changes, masters

PORTS = f"{HOST_PORTS}{{{HOSTS}, {SUBNET}}}"
TARGETS = f"{EXPORTERS}{{{HOSTS}}}"
FIRING = f'alertname=~"Rdma.+", alertstate="firing", {SUBNET}, {HOSTS}'
# Only alerts.yml has this record, and no alert can fire on an exporter that does not answer.
WATCHED = f"{TARGETS} == 1 and on () rdma:runbook_base:info"


def alerts(severity: str, colours: Json) -> Json:
    firing = f'ALERTS{{{FIRING}, severity="{severity}"}}'
    about = "Alerts of alerts.yml that are firing."
    return stat(f"{severity.title()} alerts", about, count(firing, WATCHED), colours)


def overview() -> Json:
    variables = [
        several(one_of("subnet", "Subnet", "rdma_port_info", "subnet")),
        several(one_of("host", "Host", "rdma_devices", "instance")),
    ]
    annotations = [
        new_findings(f"{SUBNET}, {HOSTS}", "instance device port where"), master_changes()
    ]
    working = f"rdma_exporter_collector_success{{{HOSTS}}} == 1"
    utilization = f"{hosts.UTILIZATION}{{{HOSTS}, {SUBNET}}}"
    firmware = f'rdma_device_info{{function="physical", {HOSTS}}}'
    panels = [
        what_is_wrong(working, hosts=HOSTS, subnets=SUBNET),
        alerts("critical", RED_IF_ANY),
        alerts("warning", ORANGE_IF_ANY),
        stat("Exporters down", "Targets that do not answer.", count(f"{TARGETS} == 0", TARGETS),
             ORANGE_IF_ANY),
        stat("Active ports", "Ports of hosts that jobs can use now.",
             count(hosts.active(PORTS), PORTS)),
        masters("InfiniBand masters", to=TO_MANAGERS),
        lost("InfiniBand switches lost", "switch", RED_IF_ANY, TO_FABRIC),
        hosts.traffic_by_subnet("All ports of hosts, by subnet.", PORTS),
        graph("Busiest ports", "Traffic sent, as a share of the link's rate; the ten busiest.",
              "percentunit", {HOST_PORT_NAME: worst(utilization, "avg")}, to=TO_SERIES_HOST),
        hosts.errors_table(PORTS),
        cables.errors_table(cables.FabricPorts(SUBNET, SUBNET), "InfiniBand cables with errors"),
        hosts.inactive_table(PORTS),
        table("Firmware", "Adapters of one board should run one version.",
              "board_id firmware_version",
              (Column("Adapters", "none"), f"count by (board_id, firmware_version) ({firmware})")),
        *section("Alerts, as Prometheus has them", [
            table(
                "Firing alerts",
                "Prometheus and Alertmanager show each one's text and its troubleshooting link.",
                f"severity alertname subnet instance device {cables.END_LABELS} type",
                (None, f"ALERTS{{{FIRING}}}"), clear=AllClear("No alert is firing.", WATCHED),
                width=24,
            ),
        ], collapsed=True),
    ]
    return dashboard("rdma-overview", "Cluster overview", "What is wrong now, and where.",
                     variables, annotations, panels, many_ports=True)
