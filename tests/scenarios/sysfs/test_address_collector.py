"""GID tables, partition keys and ARP settings."""

import pytest
from harness.interfaces import Interface, ip, own_network
from harness.procfs import Procfs

ONLY = "--collector.disable-defaults", "--collector.address"
LINK_LOCAL = "fe80::1"


def add_roce_device(sysfs, name="mlx5_0"):
    return sysfs.add_device(name, link_layer="Ethernet", counters=False)


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "addresses, index",
    [
        ([LINK_LOCAL, "192.0.2.1", "192.0.2.2"], 3),
        ([LINK_LOCAL, None, "192.0.2.1"], 5),
        ([LINK_LOCAL, "2001:db8::1", "192.0.2.1"], 5),
        ([LINK_LOCAL, "2001:db8::1", "2001:db8::2"], 3),
        ([LINK_LOCAL, None, None, None, "192.0.2.1", "192.0.2.2"], 9),
        ([LINK_LOCAL, None], None),
    ],
    ids=["first", "after a hole", "IPv4 wins", "IPv6", "9 before 11", "link-local"],
)
def test_the_gid_index_is_the_first_routable_one_of_roce_v2(exporter, sysfs, addresses, index):
    add_roce_device(sysfs).set_gids("ens1", addresses)
    assert exporter.dump(sysfs.flag, *ONLY).value("rdma_port_gid_index") == index


def test_a_server_follows_a_gid_that_moves(exporter, sysfs):
    device = add_roce_device(sysfs)
    device.set_gids("ens1", [LINK_LOCAL, "192.0.2.1", None])
    server = exporter.serve(sysfs.flag, *ONLY, "--collector.address.interval=100ms")
    server.wait_for("rdma_port_gid_index", 3)

    device.set_gids("ens1", [LINK_LOCAL, None, "192.0.2.1"])
    server.wait_for("rdma_port_gid_index", 5)


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "keys, exported, reads",
    [
        ([0xFFFF], [0xFFFF], 3),
        ([0x7FFF, 0, 0x8012, 0x8000, 0x8012], [0x7FFF, 0x8012], 7),
        (range(1, 129), range(1, 17), 16),
    ],
    ids=["default", "holes and a repeat", "full"],
)
def test_few_partition_keys_are_read(exporter, faulty_sysfs, keys, exported, reads):
    """On mlx5 each read is a firmware command."""
    device = faulty_sysfs.add_device("mlx5_0", counters=False)
    device.set_pkeys(keys, slots=128)
    metrics = exporter.dump(faulty_sysfs.flag, *ONLY)

    assert metrics.by("rdma_port_pkey_info", "pkey") == {f"0x{key:04x}": 1 for key in exported}
    assert len(faulty_sysfs.reads(device.port().path / "pkeys")) == reads


def test_keys_are_read_neither_at_each_scrape_nor_on_ethernet(exporter, faulty_sysfs):
    infiniband, roce = faulty_sysfs.add_device("mlx5_1"), add_roce_device(faulty_sysfs)
    for device in infiniband, roce:
        device.set_pkeys([0xFFFF])
    server = exporter.serve(faulty_sysfs.flag, "--collector.address.interval=1h")

    for _ in range(3):
        server.wait_for("rdma_port_pkey_info", 1, device="mlx5_1")
    assert len(faulty_sysfs.reads(infiniband.port().path / "pkeys")) == 3
    assert faulty_sysfs.reads(roce.port().path / "pkeys") == []


@pytest.mark.parametrize(
    "arp_ignore, rp_filter, rule, severities",
    [
        (0, 0, None, ["info"]),
        (1, 1, None, ["warning"]),
        (1, 2, None, []),
        (1, 1, "from 192.0.2.2 table 102", []),
        (1, 1, "oif ens2 table 102", []),
        (1, 1, "from 198.51.100.0/24 table 102", ["warning"]),
    ],
)
def test_ports_in_one_subnet_are_judged_by_settings_and_rules(
    exporter, sysfs, scratch, arp_ignore, rp_filter, rule, severities
):
    interfaces = [Interface("ens1", 11, ["192.0.2.1/24"]), Interface("ens2", 12, ["192.0.2.2/24"])]
    procfs = Procfs(scratch / "proc")
    procfs.set_arp("all", arp_ignore=arp_ignore)
    for name, index, _ in interfaces:
        device = add_roce_device(sysfs, f"mlx5_{index}")
        device.set_gids(name, [LINK_LOCAL])
        sysfs.add_interface(device, name, index)
        procfs.set_arp(name, rp_filter=rp_filter)
    with own_network(interfaces):
        if rule:
            ip(f"rule add {rule}")
        metrics = exporter.dump(sysfs.flag, procfs.flag)

    found = metrics.select("rdma_finding", check="arp_flux", subject="192.0.2.0/24")
    assert [sample.labels["severity"] for sample in found] == severities
