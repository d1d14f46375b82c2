"""A Soft-RoCE device on a bond of two cables."""

import json

import pytest
from harness.soft_roce import ADDRESS, PATIENT, add_device, delete_devices, shell
from harness.waiting import wait_until


def wait_for_member(state, opinion):
    """Wait until `ip` shows member1 in this state, and the bond with this opinion of it."""

    def shown():
        (link,) = json.loads(shell("ip -json -details link show member1"))
        return link["operstate"], link["linkinfo"]["info_slave_data"]["mii_status"]

    wait_until(lambda: shown() == (state, opinion), f"member1 to be {state} and {opinion}")


@pytest.fixture
def bond():
    """rxe0 on the bond team, which watches its links. The cable of memberN ends at farN."""
    shell(f"""
        modprobe bonding max_bonds=0
        ip link add team up type bond mode balance-xor miimon 100
        for n in 0 1; do
            ip link add far$n up type veth peer name member$n
            ip link set member$n master team
        done
        ip address add {ADDRESS}/24 dev team
    """)
    add_device("rxe0", "team")
    wait_for_member("UP", "UP")
    yield
    delete_devices()
    shell("ip link delete team; ip link delete far0; ip link delete far1")


def test_a_member_loses_its_link(bond, diagnose):
    shell("ip link set far1 down")
    wait_for_member("LOWERLAYERDOWN", "DOWN")
    finding = diagnose().only("bond_degraded", "warning")
    assert "1 of its 2" in finding["summary"] and "down in team: member1;" in finding["evidence"]

    shell("ip link set far1 up")
    wait_for_member("UP", "UP")
    diagnose().assert_healthy("bond_degraded")


def test_a_bond_that_does_not_watch_its_links_is_not_believed(bond, exporter):
    shell("ip link set team type bond miimon 0")
    server = exporter.serve("--no-collector.address", *PATIENT, unprivileged=True)
    server.wait_for("rdma_port_bond_members_up", 2)

    for interface, state in ("far1", "LOWERLAYERDOWN"), ("member1", "DOWN"):
        shell(f"ip link set {interface} down")
        wait_for_member(state, "UP")
        metrics = server.scrape()
        assert metrics.value("rdma_port_bond_members_up") == 1
        assert metrics.by("rdma_finding", "check", severity="warning") == {"bond_degraded": 1}
