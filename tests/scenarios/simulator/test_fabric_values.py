"""What one sweep of a healthy fabric exports."""

import re

import pytest
from harness.fabric import fat_tree, guid
from harness.prometheus import promtool_problems
from harness.sweeps import (
    ACTIVE, DOWN, INIT, OBSERVER, ONLY_FABRIC, at, by_port, cables, far_ends, lid_of, name_of,
)

# The simulator's name for a counter -> our type, and its width in bits.
NARROW = {
    "SymbolErrorCounter": ("symbol_error", 16),
    "LinkErrorRecoveryCounter": ("link_error_recovery", 8),
    "LinkDownedCounter": ("link_downed", 8),
    "PortRcvErrors": ("port_rcv_errors", 16),
    "PortRcvRemotePhysicalErrors": ("port_rcv_remote_physical_errors", 16),
    "PortRcvSwitchRelayErrors": ("port_rcv_switch_relay_errors", 16),
    "PortXmitDiscards": ("port_xmit_discards", 16),
    "PortXmitConstraintErrors": ("port_xmit_constraint_errors", 8),
    "PortRcvConstraintErrors": ("port_rcv_constraint_errors", 8),
    "LocalLinkIntegrityErrors": ("local_link_integrity_errors", 4),
    "ExcessiveBufferOverrunErrors": ("excessive_buffer_overrun_errors", 4),
    "VL15Dropped": ("vl15_dropped", 16),
    "PortXmitWait": ("port_xmit_wait", 32),
}

# -> our metric, and its scale. The simulator cannot return PortMulticastRcvPkts.
WIDE = {
    "PortXmitData": ("transmitted_bytes_total", 4),
    "PortRcvData": ("received_bytes_total", 4),
    "PortXmitPkts": ("transmitted_packets_total", 1),
    "PortRcvPkts": ("received_packets_total", 1),
    "PortUnicastXmitPkts": ("unicast_transmitted_packets_total", 1),
    "PortUnicastRcvPkts": ("unicast_received_packets_total", 1),
    "PortMulticastXmitPkts": ("multicast_transmitted_packets_total", 1),
}


def sweep(exporter, fabric, *flags):
    return exporter.dump(*ONLY_FABRIC, *flags, env=fabric.env(OBSERVER))


def set_counters(fabric, node, port, attribute, values):
    prefix = f'PerformanceSet "{node}"[{port}] {attribute}'
    fabric.console(*(f"{prefix}.{field}={value}" for field, value in values.items()))


def perfquery(fabric, lid, port, *flags):
    printed = fabric.run(OBSERVER, "perfquery", *flags, lid, port)
    return {name: int(value) for name, value in re.findall(r"^(\w+):\.+(\d+)$", printed, re.M)}


def only_narrow(values):
    """Leave out the types that NARROW does not list, since the test has not set them."""
    return {kind: values.get(kind) for kind, _ in NARROW.values()}


def narrow_counters(metrics, port):
    values = metrics.by("rdma_fabric_port_errors_total", "type", **port)
    assert "port_rcv_discards" not in values, "only sysfs has this counter"
    values["link_downed"] = metrics.value("rdma_fabric_port_link_downed_total", **port)
    values["port_xmit_wait"] = metrics.value("rdma_fabric_port_transmit_wait_ticks_total", **port)
    return only_narrow(values)


@pytest.mark.sanitized
def test_every_port_has_its_state_its_far_end_and_its_zeros(exporter, fabric):
    topology = fat_tree(40, radix=8)
    cabling = cables(topology)
    fabric.start(topology).start_sm("host0001")
    metrics = sweep(exporter, fabric, "--subnet=compute=ibsim")

    assert metrics.by("rdma_fabric_nodes", "node_type") == {"ca": 40, "switch": 30}
    assert far_ends(metrics) == cabling
    for name, value in {
        "physical_state_id": 5, "state_id": ACTIVE, "width_lanes": 4, "expected_width_lanes": 4,
        "rate_bytes_per_second": 12.5e9, "expected_rate_bytes_per_second": 12.5e9,
        "link_downed_total": 0, "transmit_wait_ticks_total": 0,
    }.items():
        assert by_port(metrics, name).items() >= dict.fromkeys(cabling, value).items(), name
    assert by_port(metrics, "errors_total", type="symbol_error") == dict.fromkeys(cabling, 0)
    assert metrics.select("rdma_fabric_port_at_ceiling") == []

    assert metrics.labels("rdma_fabric_port_info", **at("host0007", 1)) == {
        "node_guid": guid("host0007"), "port": "1", "node_desc": "host0007 mlx5_0",
        "node_type": "ca", "subnet": "compute",
        "remote_node_guid": guid("leaf0002"), "remote_port": "3", "remote_node_desc": "leaf0002",
    }
    assert metrics.matching("rdma_fabric_.*", subnet="compute") == metrics.matching("rdma_fab.*")
    assert promtool_problems(metrics.text) == []


@pytest.mark.parametrize("node, port", [("host0007", 1), ("leaf0002", 3)])
def test_counters_equal_those_of_perfquery_and_are_not_reset(exporter, fabric, node, port):
    fabric.start().start_sm("host0001").stop()
    lid = lid_of(fabric, node)
    narrow = {field: value for value, field in enumerate(NARROW, 1)}
    wide = {field: 2**53 + 1001 * value for value, field in enumerate(WIDE, 1)}
    set_counters(fabric, node, port, "PortCounters", narrow)
    set_counters(fabric, node, port, "PortCountersExtended", wide)

    before = perfquery(fabric, lid, port, "--extended")
    metrics = sweep(exporter, fabric)
    after = perfquery(fabric, lid, port, "--extended")

    assert perfquery(fabric, lid, port).items() >= narrow.items()
    assert narrow_counters(metrics, at(node, port)) == {
        NARROW[field][0]: value for field, value in narrow.items()
    }
    # The questions themselves count as traffic, though not as unicast or multicast.
    for field, (name, scale) in WIDE.items():
        value = metrics.value(f"rdma_fabric_port_{name}", **at(node, port))
        assert wide[field] * scale <= before[field] * scale <= value <= after[field] * scale
        assert after[field] < wide[field] + 1000


def test_a_counter_is_at_its_ceiling_only_when_full(exporter, fabric):
    fabric.start().start_sm("host0001")
    full = {field: 2**bits - 1 for field, (_, bits) in NARROW.items()}
    set_counters(fabric, "leaf0002", 3, "PortCounters", full)
    set_counters(fabric, "leaf0002", 4, "PortCounters", {f: top - 1 for f, top in full.items()})
    # The 64-bit counter is the one that is read.
    set_counters(fabric, "leaf0002", 4, "PortCounters", {"PortXmitData": 2**32 - 1})
    metrics = sweep(exporter, fabric)

    expected = {NARROW[field][0]: top for field, top in full.items()}
    assert narrow_counters(metrics, at("leaf0002", 3)) == expected
    assert by_port(metrics, "at_ceiling") == {("leaf0002", 3): 1}
    flagged = metrics.by("rdma_fabric_port_at_ceiling", "type")
    assert only_narrow(flagged) == dict.fromkeys(expected, 1)


def test_a_port_that_never_had_a_link_costs_two_series(exporter, fabric):
    fabric.start(fat_tree(22)).start_sm("host0001")
    series = sweep(exporter, fabric).matching(".*", **at("leaf0006", 4))

    assert {name: value for (name, _), value in series.items()} == {
        "rdma_fabric_port_state_id": DOWN, "rdma_fabric_port_physical_state_id": 2,
    }


@pytest.mark.parametrize(
    "link, gigabits",
    [("1xSDR", 2.5), ("4xDDR", 20), ("12xQDR", 120), ("4xFDR", 56), ("2xHDR", 100), ("4xHDR", 200)],
)
def test_rates_are_nominal_as_in_sysfs(exporter, fabric, link, gigabits):
    fabric.start(fat_tree().replace("4xEDR", link)).start_sm("host0001")
    metrics = sweep(exporter, fabric)

    for prefix in "", "expected_":
        rates = by_port(metrics, f"{prefix}rate_bytes_per_second")
        assert set(rates.values()) == {gigabits * 125e6}
        assert set(by_port(metrics, f"{prefix}width_lanes").values()) == {int(link[:-4])}


def test_before_any_manager_there_are_cables_and_states_but_no_counters(exporter, fabric):
    metrics = sweep(exporter, fabric.start())

    assert far_ends(metrics) == cables(fat_tree())
    assert by_port(metrics, "state_id").items() >= dict.fromkeys(far_ends(metrics), INIT).items()
    assert metrics.matching("rdma_fabric_.*_total") == {}


@pytest.mark.sanitized
def test_any_bytes_in_a_description_are_harmless(exporter, fabric):
    descriptions = {
        "host0002": (b"back\\slash\\", "back\\slash\\"),
        "host0003": (b"%s%n{a=b},} 1", "%s%n{a=b},} 1"),
        "host0004": ("nœud 交换机".encode(), "nœud 交换机"),
        "host0005": (b"x" * 63, "x" * 63),
        "host0006": (b"a\xff\xc0\xaf\xed\xa0\x80z", "a.+z"),
        "host0007": (b"a\x1b[2J\x07\tz", r"a.*\[2J.*z"),
        "host0008": (b"y" * 61 + "€".encode(), "y{61}.*"),
    }
    topology = fat_tree().encode()
    for node, (raw, _) in descriptions.items():
        topology = topology.replace(f"{node} mlx5_0".encode(), raw)
    (fabric.directory / "bytes").write_bytes(topology)
    fabric.start(f'include "{fabric.directory}/bytes"\n').start_sm("host0001")
    metrics = sweep(exporter, fabric)

    assert far_ends(metrics) == cables(fat_tree())
    for node, (raw, shown) in descriptions.items():
        own = metrics.labels("rdma_fabric_node_info", node_guid=guid(node))["node_desc"]
        assert own == shown if raw == shown.encode() else re.fullmatch(shown, own)
        far = metrics.labels("rdma_fabric_port_info", remote_node_guid=guid(node))
        assert far["remote_node_desc"] == own
    assert promtool_problems(metrics.text) == []


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "original, copy", [("host0002", "host0023"), ("leaf0002", "leaf0006"), ("leaf0002", "host0023")]
)
def test_a_duplicate_guid_is_harmless(exporter, fabric, original, copy):
    """Metrics refuses a response with duplicate series, as Prometheus would."""
    fabric.start().start_sm("host0001").stop()
    fabric.console(f'Guid "{copy}" {guid(original)}')
    metrics = sweep(exporter, fabric)

    nodes = set(map(name_of, metrics.by("rdma_fabric_node_info", "node_guid")))
    assert copy not in nodes
    bystanders = {(f"host{number:04d}", 1) for number in range(9, 21)}
    assert by_port(metrics, "link_downed_total").keys() >= bystanders
