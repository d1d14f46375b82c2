"""The ethernet collector on a bond, and on an interface that offers nothing."""

import errno

import pytest
from harness.soft_roce import PATIENT, add_device, delete_devices, shell

ERRORS = "rdma_port_ethernet_errors_total"
SUCCESS = "rdma_exporter_collector_success"
OFTEN = [
    "--collector.disable-defaults", "--collector.ethernet", "--collector.ethernet.interval=1s",
    *PATIENT,
]


@pytest.fixture
def members(cards):
    """rxe0 on a bond of two cards and a dummy, which has no statistics and no DCB."""
    made = cards.add("mlx5_core", rdma=False), cards.add("mlx5_core", rdma=False)
    shell("""
        modprobe bonding max_bonds=0
        modprobe dummy numdummies=0
        ip link add team up type bond mode balance-xor
        ip link add plain type dummy
        for member in eth0 eth1 plain; do
            ip link set $member down
            ip link set $member master team
        done
    """)
    add_device("rxe0", "team")
    yield made
    delete_devices()
    shell("ip link delete team; ip link delete plain")


def test_each_member_of_a_bond_keeps_its_own_series(members, exporter):
    def wait_for(crc_errors, success):
        def check(metrics):
            assert metrics.by(ERRORS, "member", type="crc") == crc_errors
            assert metrics.value(SUCCESS, collector="ethernet", device="rxe0") == success
            pfc = metrics.by("rdma_port_pfc_enabled", "member", priority=0)
            assert pfc["eth0"] == 0 and "plain" not in pfc

        server.eventually(check)

    for count, card in enumerate(members, 5):
        card.set_statistics({"rx_crc_errors_phy": count})
        card.set("counters/fcs_errors", 1000)
    server = exporter.serve(*OFTEN, unprivileged=True)
    wait_for({"eth0": 5, "eth1": 6}, success=1)

    # The kernel then gives zeros, and calls it a success.
    members[0].set("ops/stats/errno", errno.EIO)
    wait_for({"eth1": 6}, success=0)
    server.wait_for_output("cannot read the statistics of eth0: the driver gave only zeros")
    members[0].set("ops/stats/errno", 0)
    shell("ip link set eth1 nomaster")
    wait_for({"eth0": 5}, success=1)
