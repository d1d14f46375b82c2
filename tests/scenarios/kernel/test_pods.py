"""A pod with a macvlan on the port's interface, seen from the host and from inside."""

import pytest
from harness.soft_roce import ADDRESS, PATIENT, gid_index, shell, wait_for_gid

POD_ADDRESS = "192.0.2.7"
POD_LINK_LOCAL = "fe80::ff:fe00:7"
PEER = "192.0.2.99"

IN_POD = ["ip", "netns", "exec", "pod"]
IN_POD_WITH_HOST_SYSFS = ["nsenter", "--net=/run/netns/pod"]


def give_address():
    shell(f"ip -n pod address add {POD_ADDRESS}/24 dev net1")
    wait_for_gid("rxe0", POD_ADDRESS)


def take_address():
    shell(f"ip -n pod address delete {POD_ADDRESS}/24 dev net1")
    wait_for_gid("rxe0", POD_ADDRESS, present=False)


def add_cluster_network(name):
    """The pod's other interface, which has the default route."""
    shell(f"""
        ip -n pod link add {name} index 9999 up type dummy
        ip -n pod address add 198.51.100.7/24 dev {name}
        ip -n pod route add default dev {name}
    """)


@pytest.fixture(autouse=True)
def pod(rxe):
    shell("""
        modprobe macvlan
        ip netns add pod
        ip link add link v0 name net1 address 02:00:00:00:00:07 netns pod type macvlan mode bridge
        ip -n pod link set net1 up
    """)
    wait_for_gid("rxe0", POD_LINK_LOCAL)
    give_address()
    yield
    shell("ip -n pod link delete net1; ip netns delete pod")


def test_from_a_host_with_no_address_of_its_own(exporter, diagnose):
    shell(f"ip address delete {ADDRESS}/24 dev v0")
    wait_for_gid("rxe0", ADDRESS, present=False)
    take_address()
    assert diagnose().only("no_ip_address", "warning")["device"] == "rxe0"

    give_address()
    diagnose().assert_healthy("no_ip_address")
    metrics = exporter.dump(*PATIENT, unprivileged=True)
    assert metrics.value("rdma_port_gid_index") == gid_index("rxe0", POD_ADDRESS)
    assert metrics.select("rdma_finding", check="no_ip_address") == []


def test_from_inside_while_the_host_keeps_its_address(diagnose, diagnose_peers):
    add_cluster_network("eth0")
    take_address()
    diagnosis = diagnose(prefix=IN_POD_WITH_HOST_SYSFS)
    assert "in this network namespace" in diagnosis.only("no_ip_address", "warning")["summary"]

    assert "dev eth0" in shell(f"ip -n pod route get {PEER}")
    diagnosis = diagnose_peers(PEER, prefix=IN_POD)
    assert diagnosis.faults == {"peer_not_on_rdma": "critical", "no_ip_address": "warning"}
    assert "leaves by eth0" in diagnosis.of("peer_not_on_rdma")[0]["summary"]

    give_address()
    for prefix in IN_POD, IN_POD_WITH_HOST_SYSFS:
        diagnose_peers(PEER, prefix=prefix).assert_healthy("no_ip_address", "peer_not_on_rdma")

    diagnosis = diagnose_peers(PEER, POD_ADDRESS, "203.0.113.1", prefix=IN_POD)
    assert diagnosis.faults == {"peer_not_on_rdma": "critical"}
    (finding,) = diagnosis.of("peer_not_on_rdma")
    assert finding["subject"] == "203.0.113.1" and "net1 is on rxe0" in finding["evidence"]


@pytest.mark.parametrize("prefix", [IN_POD, IN_POD_WITH_HOST_SYSFS], ids=["own", "host"])
def test_a_namesake_of_the_hosts_interface_is_not_on_the_port(diagnose_peers, prefix):
    add_cluster_network("v0")
    take_address()

    diagnosis = diagnose_peers(PEER, prefix=prefix)
    assert diagnosis.faults == {"peer_not_on_rdma": "critical", "no_ip_address": "warning"}
    assert "v0 is on rxe0" not in diagnosis.of("peer_not_on_rdma")[0]["evidence"]
