"""From faults on the simulator to notifications, through a real Prometheus and Alertmanager."""

import itertools
import subprocess
from collections import Counter

import pytest
import yaml
from alertmanager import CONFIGURATION, ShippedAlertmanager
from harness.fabric import guid
from harness.paths import tool
from harness.sysfs import Sysfs
from harness.waiting import eventually, wait_until
from shipped import ALERTS, FABRIC_ROLE, ShippedPrometheus, address, hurried_rules

# Prometheus scrapes every second in place of every 30, so all else runs as much faster.
SPEED = 30
BEHIND_THE_LEAF = ["host0021", "host0022", "host0023"]


class Host:
    """The node role on a sysfs tree, with the GUID of a host on the simulator."""

    def __init__(self, exporter, name):
        sysfs = Sysfs(exporter.directory / name)
        device, digits = sysfs.add_device("mlx5_0"), guid(name)[2:]
        device.write("node_guid", ":".join(digits[at:at + 4] for at in range(0, 16, 4)))
        self.name, self.port = name, device.port()
        self.port.write("counters/port_xmit_data", 10**9)
        self.server = exporter.serve(
            "--collector.disable-defaults", "--collector.port", "--subnet=compute=.",
            "--expect.active-ports=1", sysfs.flag,
        )


def test_each_fault_is_one_notification_and_a_restart_resolves_none(exporter, fabric, tmp_path):
    fabric.start().start_sm("host0001")
    state = exporter.directory / "state"
    state.mkdir()

    def start_sweeper(port=None):
        flags = [*FABRIC_ROLE, "--collector.fabric.series=lean", f"--state.directory={state}"]
        return exporter.serve(*flags, env=fabric.env("host0010"), port=port)

    sweeper = start_sweeper()
    hosts = [Host(exporter, name) for name in BEHIND_THE_LEAF]
    counts = itertools.count(10, 10)

    def spoil_the_uplink():
        count = next(counts)
        fabric.console(*(
            f"PerformanceSet {end} PortCounters.{counter}={count}"
            for end in ('"leaf0002"[5]', '"spine0001"[2]')
            for counter in ("SymbolErrorCounter", "PortRcvErrors")
        ))

    def raised():
        """The alerts that fire or are pending. The uplink goes on counting errors."""
        spoil_the_uplink()
        return prometheus.api("alerts")["alerts"]

    def check_alerts():
        alerts = raised()
        assert Counter((x["labels"]["alertname"], x["labels"].get("cause")) for x in alerts) == {
            ("RdmaSwitchUnreachable", None): 2,
            ("RdmaCableErrors", None): 1,
            ("RdmaPortDown", "switch_down"): len(hosts),
            ("RdmaTooFewPorts", "switch_down"): len(hosts),
        }
        assert {alert["state"] for alert in alerts} == {"firing"}
        return alerts

    def identities(alerts):
        return sorted((sorted(alert["labels"].items()), alert["activeAt"]) for alert in alerts)

    def wait_for(query, *values):
        wait_until(lambda: raised() is not None and prometheus.values(query) == list(values), query)

    nodes = {host.name: address(host.server) for host in hosts}
    with ShippedAlertmanager(tmp_path, SPEED) as alertmanager, ShippedPrometheus(
        tmp_path, nodes, [address(sweeper)], hurried_rules(tmp_path, SPEED), alertmanager
    ) as prometheus:
        wait_for("count(host_port:rdma_fabric_port_info:join)", len(hosts))
        fabric.console('Unlink "spine0003"')
        wait_for('count(rdma_finding{check="switch_down"})', 1)
        fabric.console('Unlink "leaf0006"')
        wait_for('count(rdma_finding{check="switch_down"})', 2)
        for host in hosts:
            host.port.write_all({"state": "1: DOWN", "phys_state": "2: Polling"})
        before = eventually(check_alerts)
        wait_until(lambda: raised() and len(alertmanager.notifications) >= 3, "notifications")

        assert sweeper.stop() == 0
        wait_for("count(switch:rdma_finding:down)")
        start_sweeper(sweeper.port)
        wait_for("count(switch:rdma_finding:down)", 2)
        wait_for('count(cable:rdma_fault:chosen{alertname="RdmaCableErrors"})', 1)
        after = eventually(check_alerts)

        assert identities(after) == identities(before)
        assert prometheus.rule_errors() == {}
        assert {alert["annotations"].get("cabled_to") for alert in after} - {None} == {
            f"leaf0006 port {number}" for number in (1, 2, 3)
        }
        assert alertmanager.muted() == 2 * len(hosts)

    pages, tickets = (sorted(alertmanager.summaries(name)) for name in ("pager", "tickets"))
    assert [len(summaries) for summaries in pages + tickets] == [1, 1, 1]
    assert {one["status"] for one in alertmanager.notifications} == {"firing"}
    assert pages[0][0].startswith("leaf0006 does not answer: ")
    assert "4 hosts cut off" in pages[0][0]
    assert pages[1][0].startswith("spine0003 does not answer: 6 cables down, no host cut off")
    assert "leaf0002 port 5" in tickets[0][0] and "spine0001 port 2" in tickets[0][0]


def receiver_of(labels):
    command = [tool("amtool"), "config", "routes", "test", f"--config.file={CONFIGURATION}"]
    command += [f"{name}={value}" for name, value in labels.items()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize("alert, more, receiver", [
    ("RdmaPortDown", {}, "pager"),
    ("RdmaPortDown", {"cause": "switch_down"}, "nobody"),
    ("RdmaMultipleMasters", {}, "pager"),
    ("RdmaTaskStuck", {}, "tickets"),
    ("RdmaCableErrors", {}, "tickets"),
    ("RdmaCableSaturated", {}, "nobody"),
])
def test_an_alert_reaches_its_receiver(alert, more, receiver):
    assert receiver_of({"alertname": alert} | ALERTS[alert]["labels"] | more) == receiver


HOST_PORT = {"instance": "node1", "device": "mlx5_0", "port": "1", "subnet": "compute"}

# For each inhibit rule but the first, a cause, an effect, and the label in which they must agree.
EFFECTS = [
    ("RdmaSwitchUnreachable", "RdmaCableCongested", "subnet"),
    ("RdmaPortDown", "RdmaTooFewPorts", "instance"),
    ("RdmaInterfaceDown", "RdmaNoIpAddress", "port"),
    ("RdmaAdapterHung", "RdmaPcieDegraded", "device"),
    ("RdmaAdapterUnhealthy", "RdmaAdapterFaults", "device"),
    ("RdmaPortErrors", "RdmaPacketLoss", "port"),
    ("RdmaRetriesExhausted", "RdmaQueuePairsInError", "device"),
    ("RdmaMultipleMasters", "RdmaOrphanedPorts", "subnet"),
    ("RdmaNoSubnetManager", "RdmaSmLidDisagreement", "subnet"),
    ("RdmaExporterDown", "RdmaFabricNotSwept", "instance"),
]


def test_a_cause_mutes_its_own_effects_and_not_those_of_another_place(tmp_path):
    assert len(EFFECTS) == len(yaml.safe_load(CONFIGURATION.read_text())["inhibit_rules"]) - 1

    def labels(alert, place, **more):
        return {"alertname": alert} | ALERTS[alert]["labels"] | place | more

    with ShippedAlertmanager(tmp_path, 1) as alertmanager:
        for number, (cause, effect, shared) in enumerate(EFFECTS):
            place = HOST_PORT | {"instance": f"node{number}", "subnet": f"subnet{number}"}
            alertmanager.post(
                labels(cause, place), labels(effect, place, expected="muted"),
                labels(effect, place, **{shared: "elsewhere"}),
            )

        def check():
            alerts = alertmanager.alerts()
            assert len(alerts) == 3 * len(EFFECTS)
            for alert in alerts:
                assert bool(alert["status"]["inhibitedBy"]) == ("expected" in alert["labels"])

        eventually(check)
