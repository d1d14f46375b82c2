"""A node that will not give its physical layer costs only its own series."""

import time

import pytest
from harness.fabric import fat_tree, guid
from harness.physical import ONLY_PHYSICAL, SERIES, VENDOR, PhysicalLayer, healthy, optical, polling
from harness.sweeps import OBSERVER, OFTEN, at, by_port, cables, lid_of, name_of, wait_for_sweep

TOPOLOGY = fat_tree()
HEALTHY = healthy(TOPOLOGY, *optical())
ONES = "ff" * 200
EVERYTHING, PORTS, NOTHING = ".*", "rdma_fabric_port_.*", ""

# Node -> its lines, the reason that it is given, and the series that it loses.
FAULTS = {
    "leaf0001": (["* vendor:* unsupported"], "refused", EVERYTHING),
    "leaf0002": (["* vendor:* silent"], "silent", EVERYTHING),
    "leaf0004": (["* vendor:* key=0x1234"], "silent", EVERYTHING),
    "leaf0005": ([f"* general-info @0={ONES}"], "nonsense", EVERYTHING),
    "leaf0006": (["2 link manager_state=2"], "port_numbering", PORTS),
    "spine0001": (["* link invalid"], "refused", PORTS),
    "spine0002": (["* sensor temperature=32767"], "nonsense", ".*switch_temperature.*"),
    "spine0003": (["* fan busy"], "refused", ".*fan_rpm"),
    "host0001": (["* general-info has_register_get=0"], "not_offered", EVERYTHING),
    "host0002": (["* smp:0x11 @37=001175"], "other_maker", EVERYTHING),
    "host0003": (["* module silent"], "silent", ".*module.*"),
    "host0004": ([f"* module @8={ONES}"], "nonsense", ".*module.*"),
    "host0005": ([f"* phy-statistics @8={ONES}"], "nonsense", ".*_total"),
    "host0006": (["* phy-statistics @1=07"], "nonsense", ".*_total"),  # about another port
    "host0007": (["* registers delay=150"], None, NOTHING),
    "host0008": (["* general-info delay=1300"], "silent", EVERYTHING),
    "host0009": (["* pma:0x12 silent"], "silent", NOTHING),
}


@pytest.fixture
def layer(fabric):
    fabric.start(TOPOLOGY).start_sm("host0001")
    physical = PhysicalLayer(fabric, *HEALTHY)
    yield physical
    assert [request for request in physical.requests() if request.changes] == []


def reasons(metrics):
    samples = metrics.select("rdma_fabric_node_physical_missing")
    return {name_of(sample.labels["node_guid"]): sample.labels["reason"] for sample in samples}


def vendor_packets(requests, lid):
    return [one for one in requests if (one.lid, one.management_class) == (lid, VENDOR)]


@pytest.mark.sanitized
def test_each_kind_of_bad_node_loses_only_its_own_series(exporter, fabric, layer):
    whole = exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))
    expected, before = whole.matching(SERIES), len(layer.requests())
    for node, (lines, _, lost) in FAULTS.items():
        layer.add(*(f"{guid(node)} {line}" for line in lines))
        gone = whole.matching(lost, node_guid=guid(node)).keys() & expected.keys()
        assert bool(gone) == bool(lost), node
        expected = {key: value for key, value in expected.items() if key not in gone}

    metrics = exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))

    assert reasons(metrics) == {node: why for node, (_, why, _) in FAULTS.items() if why}
    found = metrics.matching(SERIES)
    assert {key: found[key] for key in found if "missing" not in key[0]} == expected
    assert metrics.value("rdma_exporter_collector_success", collector="physical") == 1
    assert not metrics.value("rdma_exporter_collector_truncated", collector="physical")

    sent = layer.requests()[before:]
    assert vendor_packets(sent, lid_of(fabric, "host0002")) == []
    assert [one.attribute for one in vendor_packets(sent, lid_of(fabric, "host0001"))] == [0x17]


def test_a_nodes_text_stays_text(exporter, layer):
    text = b'a"\\\n\x1b[2J\xff<b>  '
    layer.add(f"{guid('host0003')} 1 module @68={text.ljust(16).hex()}")
    metrics = exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))

    serial = metrics.labels("rdma_fabric_port_module_info", **at("host0003", 1))["serial"]
    assert serial == 'a"\\\n\ufffd[2J\ufffd<b>'


def test_a_link_that_is_down_must_be_down_in_the_registers_too(exporter, fabric, layer):
    fabric.console('Unlink "host0002"[1]', 'Unlink "host0006"[1]')
    layer.add(polling("leaf0001", 2))
    metrics = exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))

    assert reasons(metrics) == {"leaf0002": "port_numbering"}
    assert ("leaf0001", 2) in by_port(metrics, "module_info")
    assert ("leaf0001", 2) not in by_port(metrics, "physical_received_bytes_total")


def test_slow_nodes_delay_neither_the_sweeps_nor_a_stop(exporter, fabric, layer):
    layer.add("* * registers delay=900")
    flags = ["--collector.disable-defaults", "--collector.physical", "--collector.sm", OFTEN]
    server = exporter.serve(*flags, "--collector.physical.timeout=10m", env=layer.env(OBSERVER))
    server.wait_until(
        lambda: any(one.attribute == 0x51 for one in layer.requests()), "a question for a register"
    )
    wait_for_sweep(server, cables(TOPOLOGY))
    server.wait_for("rdma_sm_masters", 1)
    metrics = server.next_round("fabric")

    # That round takes over half a minute, and no result has come yet.
    assert not metrics.matching(SERIES)
    started = time.monotonic()
    assert server.stop() == 0
    assert time.monotonic() - started < 10
