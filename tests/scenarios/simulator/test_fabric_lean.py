"""--collector.fabric.series=lean."""

import pytest
from harness.fabric import fat_tree, guid
from harness.physical import PhysicalLayer
from harness.prometheus import promtool_problems
from harness.reports import make_report
from harness.sweeps import (
    DOWN, OBSERVER, OFTEN, ONLY_FABRIC, QUANTUM, STANDARD_FEC, by_port, cables, port_of, with_model,
)

LEAN = "--collector.fabric.series=lean"
TOPOLOGY = with_model(fat_tree(22, radix=8), QUANTUM)
CABLES = cables(TOPOLOGY)
ALWAYS = {"info", "rate_bytes_per_second", "received_bytes_total", "transmitted_bytes_total",
          "link_downed_total"}


@pytest.fixture
def layer(fabric):
    fabric.start(TOPOLOGY).start_sm("host0001")
    return PhysicalLayer(fabric, *STANDARD_FEC)


def names_by_port(metrics):
    found = {}
    for name, labels in metrics.series:
        if name.startswith("rdma_fabric_port_") and name != "rdma_fabric_port_lid":
            port = port_of(dict(labels))
            found.setdefault(port, set()).add(name.removeprefix("rdma_fabric_port_"))
    return found


def test_a_healthy_fabric_has_at_most_eight_series_for_each_linked_port(exporter, layer):
    metrics = exporter.dump(*ONLY_FABRIC, "--collector.sm", LEAN, env=layer.env(OBSERVER))
    assert len(metrics.series) <= 8 * len(CABLES)
    assert not promtool_problems(metrics.text)
    ticks, seconds = {"transmit_wait_ticks_total"}, {"transmit_wait_seconds_total"}
    assert names_by_port(metrics) == {
        port: ALWAYS | (ticks if port[0].startswith("host") else seconds) for port in CABLES
    }


@pytest.mark.sanitized
def test_what_is_wrong_appears_and_a_report_loses_nothing(exporter, fabric, layer):
    fabric.console(
        'PerformanceSet "leaf0002"[1] PortCounters.PortRcvErrors=3',
        'PerformanceSet "leaf0002"[2] PortCounters.SymbolErrorCounter=65535',
    )
    slow = {("leaf0004", 1), CABLES["leaf0004", 1]}
    layer.add(f"{guid('leaf0002')} 3 fec-counters uncorrectable_blocks=9",
              *(f"{guid(node)} {number} port-info @31=01" for node, number in slow))
    server = exporter.serve(*ONLY_FABRIC, OFTEN, LEAN, env=layer.env(OBSERVER))
    metrics = server.wait_for("rdma_fabric_shard_info", 1)
    assert by_port(metrics, "errors_total") == {("leaf0002", 1): 3, ("leaf0002", 2): 65535}
    assert by_port(metrics, "at_ceiling", type="symbol_error") == {("leaf0002", 2): 1}
    assert by_port(metrics, "fec_uncorrectable_blocks_total") == {("leaf0002", 3): 9}
    assert by_port(metrics, "expected_rate_bytes_per_second").keys() == slow

    report = make_report(exporter, *ONLY_FABRIC, LEAN, "--window=0s", env=layer.env(OBSERVER))
    lean = exporter.dump(f"--from={report}", LEAN)
    whole = exporter.dump(f"--from={report}", "--collector.fabric.series=all")
    assert names_by_port(lean) == names_by_port(metrics)
    assert by_port(whole, "received_packets_total").keys() == CABLES.keys()
    assert by_port(whole, "fec_uncorrectable_blocks_total").keys() == CABLES.keys()
    left_out = whole.series.keys() - lean.series.keys()
    assert all(name.startswith("rdma_fabric_port_") for name, _ in left_out)
    assert lean.series.items() <= whole.series.items()
    assert lean.select("rdma_finding", check="link_degraded")

    def has_cable_down(metrics):
        ends = [("leaf0003", 5), CABLES["leaf0003", 5]]
        assert by_port(metrics, "state_id") == dict.fromkeys(ends, DOWN)
        assert by_port(metrics, "physical_state_id").keys() == set(ends)
        assert by_port(metrics, "fec_counters_missing").keys() == set(ends)

    fabric.console('Unlink "leaf0003"[5]')
    server.eventually(has_cable_down)
