"""Counting subnet managers by asking every port."""

import signal

import pytest
from harness.fabric import GET, fat_tree, guid
from harness.prometheus import promtool_problems
from harness.waiting import DEADLINE, eventually, wait_until

WALK = ["--collector.disable-defaults", "--collector.sm", "--collector.sm.method=walk"]
EACH_SECOND = "--collector.sm.interval=1s"
OBSERVER = "host0010"
STANDBY, MASTER = 2, 3

# ibsim runs a program only on port 1 of a host, so it is port 2 that the walk comes to first.
DUAL_PORT_HOST = """
caguid=0x0200000100000010
Ca 2 "host0001"
[1] "leaf0002"[1]
[2] "leaf0001"[2]

caguid=0x02000001000000a0
Ca 1 "host0010"
[1] "leaf0001"[1]

switchguid=0x0200000200000010
Switch 4 "leaf0001"
[1] "host0010"[1]
[2] "host0001"[2]
[3] "leaf0002"[3]

switchguid=0x0200000200000020
Switch 4 "leaf0002"
[1] "host0001"[1]
[3] "leaf0001"[3]
"""


def wait_for_census(server, observed, masters, orphans=None, timeout=DEADLINE):
    """orphans says whether there are any; None leaves that open."""

    def check(metrics):
        assert metrics.value("rdma_sm_observed", method="walk") == observed
        assert metrics.value("rdma_sm_masters", method="walk") == masters
        assert metrics.value("rdma_sm_census_complete") == 1
        assert orphans in (None, metrics.value("rdma_sm_orphaned_ports", method="walk") > 0)

    return server.eventually(check, timeout)


@pytest.mark.sanitized
def test_one_process_sees_managers_and_rogues_come_and_go(exporter, fabric):
    server = exporter.serve(*WALK, EACH_SECOND, env=fabric.start().env(OBSERVER))
    wait_for_census(server, observed=0, masters=0)

    master = fabric.start_sm("host0001", priority=5)
    fabric.start_standby("host0002", priority=1)
    metrics = wait_for_census(server, observed=2, masters=1, orphans=False)
    first, second = guid("host0001", 1), guid("host0002", 1)
    assert metrics.by("rdma_sm_priority", "sm_guid") == {first: 5, second: 1}
    assert metrics.by("rdma_sm_responding", "sm_guid") == {first: 1, second: 1}
    assert metrics.value("rdma_sm_state_id", sm_guid=first) == MASTER
    assert metrics.labels("rdma_sm_info", sm_guid=first)["sm_node_desc"].startswith("host0001")
    server.wait_for("rdma_sm_state_id", STANDBY, sm_guid=second)

    rogues = [
        fabric.start_sm("host0023", priority=14, key=0xBADC0DE1),
        fabric.start_sm("host0024", priority=15, key=0xBADC0DE2),
    ]
    metrics = wait_for_census(server, observed=4, masters=3)
    assert promtool_problems(metrics.text) == []
    for key in "badc0de", str(0xBADC0DE1), str(0xBADC0DE2):
        assert key not in (metrics.text + server.output).lower()

    master_lid = int(metrics.labels("rdma_sm_info", sm_guid=first)["sm_lid"])
    spare_hosts = (f"host{number:04}" for number in range(22, 10, -1))

    # The ports belong to whichever master swept last, and the real one may sweep after the rogue.
    def take_the_ports():
        rogues[-1].sweep()
        wait_until(lambda: fabric.sm_lid(OBSERVER) != master_lid, "a rogue's LID", timeout=5)

    def leave_orphans():
        if not rogues:
            rogues.append(fabric.start_sm(next(spare_hosts), priority=15, key=0xBADC0DE2))
        eventually(take_the_ports)
        while rogues:
            rogues.pop().stop()
        wait_for_census(server, observed=2, masters=1, orphans=True, timeout=15)

    eventually(leave_orphans)

    master.sweep()
    wait_for_census(server, observed=2, masters=1, orphans=False)


def test_a_failover_counts_as_one_change_of_master(exporter, fabric):
    master = fabric.start().start_sm("host0001")
    fabric.start_standby("host0002")
    server = exporter.serve(*WALK, EACH_SECOND, env=fabric.env(OBSERVER))
    assert wait_for_census(server, 2, 1).value("rdma_sm_master_changes_total") == 0

    master.stop()
    metrics = server.wait_for("rdma_sm_state_id", MASTER, sm_guid=guid("host0002", 1))
    assert metrics.value("rdma_sm_master_changes_total") == 1


def test_a_port_that_holds_is_sm_but_does_not_answer(exporter, fabric):
    silent = fabric.start().start_sm("host0001")
    silent.popen.send_signal(signal.SIGSTOP)
    metrics = exporter.dump(*WALK, "--collector.sm.timeout=10s", env=fabric.env(OBSERVER))

    assert metrics.value("rdma_sm_observed") == 1
    assert metrics.value("rdma_sm_masters") == 0
    assert metrics.by("rdma_sm_responding", "sm_guid") == {guid("host0001", 1): 0}
    assert metrics.select("rdma_sm_state_id") == metrics.select("rdma_sm_priority") == []
    assert metrics.value("rdma_sm_orphaned_ports") == 34


@pytest.mark.parametrize(
    "topology, node, port",
    [(None, "spine0002", 0), (DUAL_PORT_HOST, "host0001", 1), (None, OBSERVER, 1)],
    ids=["switch", "dual-port host", "own port"],
)
def test_a_master_is_found_wherever_it_runs(exporter, fabric, topology, node, port):
    fabric.start(topology).start_sm(node)
    metrics = exporter.dump(*WALK, "--subnet=compute=.", env=fabric.env(OBSERVER))

    assert metrics.value("rdma_sm_observed", subnet="compute") == 1
    assert metrics.by("rdma_sm_state_id", "sm_guid") == {guid(node, port): MASTER}
    assert metrics.value("rdma_sm_census_complete") == 1
    assert metrics.value("rdma_sm_orphaned_ports") == 0


@pytest.mark.parametrize(
    "fault", ['Error "leaf0001" 100', 'Error "host0001" 100 21'], ids=["dead leaf", "no PortInfo"]
)
def test_a_census_that_may_have_missed_a_manager_says_so(exporter, fabric, fault):
    server = exporter.serve(*WALK, EACH_SECOND, env=fabric.start().env(OBSERVER))
    server.wait_for("rdma_sm_census_complete", 1)

    fabric.console(fault)
    server.wait_for("rdma_sm_census_complete", 0)

    fabric.console(" ".join(fault.split()[:2]) + " 0 0")
    server.wait_for("rdma_sm_census_complete", 1)


def test_later_rounds_use_the_kept_topology_and_only_gets(exporter, fabric):
    fabric.start(fat_tree(64, radix=16)).start_sm("host0001")
    server = exporter.serve(*WALK, EACH_SECOND, env=fabric.env(OBSERVER, count_mads=True))
    wait_for_census(server, 1, 1)
    first = len(fabric.mads())

    server.next_round("sm")
    server.next_round("sm")
    later = fabric.mads()[first:]
    node_description = 0x10
    assert len(later) >= 64 and node_description not in {mad.attribute for mad in later}
    assert {mad.method for mad in fabric.mads()} == {GET}
