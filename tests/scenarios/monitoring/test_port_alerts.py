"""The shipped rules and dashboards on a real Prometheus, which scrapes a real exporter."""

import itertools

from alert_cases import TRAFFIC_COUNTERS
from harness.waiting import eventually
from panels import expand
from shipped import DASHBOARDS, ShippedPrometheus, address

ONLY_PORTS = ["--collector.disable-defaults", "--collector.port"]


def add_port(sysfs, name, driver):
    """An Ethernet port with no counters but those that the test writes."""
    return sysfs.add_device(name, driver=driver, link_layer="Ethernet", counters=False).port()


def raised(prometheus):
    """Alerts that are pending count too, since some wait for many minutes."""
    return {(labels["alertname"], labels["device"]) for labels, _ in prometheus.query("ALERTS")}


def test_a_parent_raises_the_alerts_that_its_virtual_function_repeats(exporter, sysfs, tmp_path):
    parent, function = sysfs.add_device("mlx5_0"), sysfs.add_device("mlx5_1")
    function.pci.link("physfn", parent.pci)

    # Nor does an old adapter raise any, whose traffic counters have 32 bits and are full.
    old = sysfs.add_device("qib0", counters=False).port()
    old.write_all({f"counters/{name}": 2**32 - 1 for name in TRAFFIC_COUNTERS})
    server, counts = exporter.serve(sysfs.flag, *ONLY_PORTS), itertools.count(100)
    assert len(server.scrape().select("rdma_port_at_ceiling", device="qib0")) == 4

    def check(alert, counter, value):
        for device in (parent, function):
            device.port().write(f"counters/{counter}", value)
        assert raised(prometheus) == {(alert, "mlx5_0")}

    # Each fault is worse than the one before, and takes its place as the link's one alert.
    with ShippedPrometheus(tmp_path, [address(server)], []) as prometheus:
        eventually(lambda: check("RdmaPortCounterAtCeiling", "symbol_error", 65535))
        eventually(lambda: check("RdmaPortErrors", "port_rcv_errors", 10 * next(counts)))
        eventually(lambda: check("RdmaPortFlapping", "link_downed", next(counts) % 250))
        repeated = 'host_port:rdma_port_errors:rate5m{device="mlx5_1"}'
        assert prometheus.values(repeated), "the records should still have the function"
        assert prometheus.rule_errors() == {}


def test_loss_on_any_adapter_raises_an_alert_and_fills_the_panels(exporter, sysfs, tmp_path):
    broadcom = add_port(sysfs, "bnxt_re0", "bnxt_en")
    sick = add_port(sysfs, "bnxt_re1", "bnxt_en")
    intel = add_port(sysfs, "irdma0", "ice")
    counts = itertools.count(0, 10_000)

    def worsen():
        count = next(counts)
        broadcom.write("hw_counters/to_retransmits", count)
        sick.write("hw_counters/res_tx_pci_err", count)
        intel.write("hw_counters/tcpRetransSegs", count)

    def devices_in(dashboard, title):
        (panel,) = (one for one in DASHBOARDS[dashboard]["panels"] if one["title"] == title)
        choices = {"host": "127.0.0.1", "subnet": ".*"}
        queries = (expand(target["expr"], choices) for target in panel["targets"])
        return {labels["device"] for query in queries for labels, _ in prometheus.query(query)}

    def check():
        worsen()
        assert raised(prometheus) >= {
            ("RdmaAckTimeouts", "bnxt_re0"), ("RdmaAdapterFaults", "bnxt_re1"),
            ("RdmaPacketLoss", "irdma0"),
        }
        assert devices_in("rdma-node", "Transport errors") == {"bnxt_re0", "irdma0"}
        assert devices_in("rdma-overview", "Host ports with errors") == {"bnxt_re0", "irdma0"}

    worsen()
    server = exporter.serve(sysfs.flag, *ONLY_PORTS)
    with ShippedPrometheus(tmp_path, [address(server)], []) as prometheus:
        eventually(check)
        assert prometheus.rule_errors() == {}
