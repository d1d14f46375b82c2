"""What doctor says of cables, with the fabric collector."""

import re

import pytest
from harness.doctor import Diagnosis, run_doctor
from harness.fabric import fat_tree, guid
from harness.paths import RIGS
from harness.sweeps import OBSERVER, lid_of

FABRIC = "--collector.fabric"


@pytest.mark.sanitized
def test_the_worst_cables_are_listed_once_by_both_ends(exporter, fabric):
    fabric.start().start_sm("host0001")
    assert "Worst cables" not in run_doctor(exporter, FABRIC, env=fabric.env(OBSERVER)).stdout

    fabric.console(
        'PerformanceSet "host0007"[1] PortCounters.SymbolErrorCounter=30',
        'PerformanceSet "leaf0002"[3] PortCounters.SymbolErrorCounter=12',
        'PerformanceSet "spine0002"[5] PortCounters.PortRcvErrors=500',
        'PerformanceSet "leaf0001"[1] PortCounters.PortXmitWait=100000',
    )
    printed = run_doctor(exporter, FABRIC, env=fabric.env(OBSERVER)).stdout
    rows = printed.partition("Worst cables\n")[2].partition("\n\n")[0].splitlines()[1:]

    assert [re.split("  +", row.strip()) for row in rows] == [
        ["leaf0005 port 6", "spine0002 port 5", "Active", "port_rcv_errors 500"],
        ["host0007 mlx5_0 port 1", "leaf0002 port 3", "Active", "symbol_error 42"],
    ]


def test_a_link_is_degraded_only_below_what_both_ends_enable(exporter, fabric):
    narrow = re.sub(r'("(host0007"\[1|leaf0002"\[3)\] # lid 0) 4x', r"\1 1x", fat_tree())
    fabric.start(narrow).start_sm("host0001").stop()
    env = fabric.env(OBSERVER)
    env["LD_PRELOAD"] += f":{RIGS}/narrow_links.so"

    def enable_twelve_lanes(node, port):
        fabric.run(OBSERVER, "ibportstate", lid_of(fabric, node), port, "width", 11)
        return Diagnosis(exporter, FABRIC, "--no-collector.sm", env=env)

    enable_twelve_lanes("leaf0002", 3).assert_healthy("link_degraded")
    finding = enable_twelve_lanes("host0007", 1).only("link_degraded", "warning")
    assert finding["subject"] == f"{guid('host0007')}/1"
    assert "host0007 mlx5_0 port 1 to leaf0002 port 3" in finding["summary"]
    assert re.match("25 Gb/s.* 300 Gb/s", finding["evidence"])
