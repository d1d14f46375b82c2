"""What the physical collector reads from the rig, and what it sends to get it."""

import re
from decimal import Decimal

import pytest
from harness.fabric import GET, fat_tree, guid
from harness.physical import (
    ONLY_PHYSICAL, SERIES, VENDOR, PhysicalLayer, healthy, optical, polling,
)
from harness.reports import Evidence, load, make_report
from harness.sweeps import OBSERVER, at, by_port, cables, lid_of, name_of

TOPOLOGY = fat_tree()
CABLES = cables(TOPOLOGY)
LEAF, HOST = guid("leaf0001"), guid("host0003")
OFTEN = "--collector.physical.interval=300ms"

# Port 3 of the leaf has a failing optical cable, which leads to the host.
FAILING = (
    *healthy(TOPOLOGY),
    f'{LEAF} * general-info uptime=3456789 firmware=27,2012,1010 psid="MT_0000000063"',
    f'{LEAF} * system serial="MT2099X12345" part="MQM8790-HS2F" revision="AK"',
    f"{LEAF} * sensors count=2 map=0x3",
    f'{LEAF} 0 sensor temperature=428 highest=520 high_limit=840 low_limit=760 name="asic"',
    f'{LEAF} 1 sensor temperature=-26 high_limit=0 name=""',
    f"{LEAF} * fans active=0x1e",
    f"{LEAF} * fan rpm=6120",
    f"{LEAF} 2 fan rpm=1234",
    f"{LEAF} * fan-alarms too_slow=0x4 too_fast=0x10",
    f"{LEAF} 3 phy-statistics since_clear_ms=7200000 received_bits=1530000000000000"
    " symbol_errors=3060 corrected_bits=10710000001 effective_errors=612000"
    " raw_errors=5000000001,5000000002,700000003,9999994",
    f"{LEAF} 3 link-down blame=1 local_reason=2 remote_reason=23",
    *optical(LEAF, 3),
    f'{LEAF} 3 module serial="MT2099FT54321" temperature=14593',
    f"{LEAF} 3 module-uw rx_power=1545,1000,480,50,7 tx_power=1433,1259,1000,794,7",
    f"{HOST} 1 phy-statistics received_bits=0xfffffffffffffff8 symbol_errors=0x8000000000000001",
    # The host's firmware is old, and gives whole dBm whatever is asked for.
    optical(HOST, 1)[0],
    f"{HOST} 1 module rx_power=1,0,-3,-13 temperature=-640",
)

# As vendstat and mstreg 4.33 send them, with the transaction id zeroed.
GET_REGISTER = "010a0101 00000000 00000000 00000000 00510000 0000{} 00000000 00000000 00000000 {}"
TOOLS_SEND = {
    "GeneralInfo": "010a0101 00000000 00000000 00000000 00170000",
    "MSGI": GET_REGISTER.format("9021", ""),
    "MTCAP": GET_REGISTER.format("9009", ""),
    "MTMP, sensor 1": GET_REGISTER.format("900a", "00000001"),
    "MFCR": GET_REGISTER.format("9001", ""),
    "MFSM, fan 2": GET_REGISTER.format("9003", "02000000"),
    "FORE": GET_REGISTER.format("9007", ""),
    "PPCNT 0x16, port 3": GET_REGISTER.format("5008", "00034016"),
    "PDDR 3 in microwatts, port 3": GET_REGISTER.format("5031", "00034000 20000003"),
    "PDDR 6, port 3": GET_REGISTER.format("5031", "00034000 00000006"),
}


@pytest.fixture
def layer(fabric):
    fabric.start(TOPOLOGY).start_sm("host0001")
    fabric.console('PerformanceSet "leaf0001"[3] PortCounters.LinkDownedCounter=17')
    physical = PhysicalLayer(fabric, *FAILING)
    yield physical
    assert [request for request in physical.requests() if request.changes] == []


def series_of(metrics, **labels):
    """Short name and further labels -> value, of one port or else of one switch as a whole."""
    found = {}
    for (name, pairs), value in metrics.matching(SERIES, **labels).items():
        if ("port" in labels) == ("port" in dict(pairs)):
            more = [text for label, text in sorted(pairs) if label not in labels]
            found[" ".join([re.sub("rdma_fabric_(port|switch)_", "", name), *more])] = value
    return found


def light(direction, *microwatts):
    return {
        f"module_power_watts {direction} {lane}": Decimal(power) / 10**6
        for lane, power in enumerate(microwatts, 1)
    }


@pytest.mark.sanitized
def test_every_value_comes_out_exactly(exporter, layer):
    metrics = exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))

    assert series_of(metrics, **at("leaf0001", 3)) == {
        "physical_received_bytes_total": 1530000000000000 // 8,
        "bit_errors_total raw": 10710000000,
        "bit_errors_total effective": 612000,
        "bit_errors_total symbol": 3060,
        "fec_corrected_bit_errors_total": 10710000001,
        "down_reason_info high_bit_error_rate": 1,
        "module_info optical MFS1S00-H030V MT2099FT54321 Example Optics": 1,
        "module_temperature_celsius": Decimal(14593) / 256,
        "module_temperature_limit_celsius": 80,
        **light("received", 1545, 1000, 480, 50),
        **light("transmitted", 1433, 1259, 1000, 794),
        "module_power_limit_watts high received": Decimal("0.003162"),
        "module_power_limit_watts low received": Decimal("0.0001"),
        "module_power_limit_watts high transmitted": Decimal("0.003981"),
        "module_power_limit_watts low transmitted": Decimal("0.000158"),
    }
    assert series_of(metrics, node_guid=LEAF) == {
        "info MT_0000000063 27.2012.1010 MQM8790-HS2F MT2099X12345": 1,
        "uptime_seconds": 3456789,
        "temperature_celsius 0": Decimal("53.5"),
        "temperature_celsius 1": Decimal("-3.25"),
        "temperature_limit_celsius 0": 105,
        "fan_rpm 1": 6120, "fan_rpm 2": 1234, "fan_rpm 3": 6120, "fan_rpm 4": 6120,
    }
    assert series_of(metrics, **at("leaf0001", 4)) == {
        "physical_received_bytes_total": 1500000000000,
        "bit_errors_total raw": 26,
        "bit_errors_total effective": 0,
        "bit_errors_total symbol": 0,
        "fec_corrected_bit_errors_total": 0,
        "module_info passive_copper MCP1650 MT2100CU00001 Mellanox": 1,
    }

    host = series_of(metrics, **at("host0003", 1))
    assert host["physical_received_bytes_total"] == 2**61 - 1
    assert host["bit_errors_total symbol"] == 2**63 + 1
    assert host["module_temperature_celsius"] == Decimal("-2.5")
    for lane, dbm in enumerate([1, 0, -3, -13], 1):
        watts = host[f"module_power_watts received {lane}"]
        assert watts == round(Decimal(10 ** (dbm / 10) / 1000), 7)
    assert host["module_power_limit_watts low received"] == Decimal("0.0001")

    assert by_port(metrics, "module_info").keys() == CABLES.keys()
    assert by_port(metrics, "bit_errors_total", stage="raw").keys() == CABLES.keys()
    assert len(metrics.select("rdma_fabric_switch_info", firmware_version="31.2012.0096")) == 9
    assert not metrics.select("rdma_fabric_node_physical_missing")


def test_it_only_reads_and_asks_as_the_vendors_tools_do(exporter, fabric, layer):
    exporter.dump(*ONLY_PHYSICAL, env=layer.env(OBSERVER))
    leaf = lid_of(fabric, "leaf0001")
    sent = [request.mad for request in layer.requests() if request.lid == leaf]

    for name, expected in TOOLS_SEND.items():
        assert sent.count(bytes.fromhex(expected).rstrip(b"\0")) == 1, name
    assert {request.method for request in layer.requests()} == {GET}
    vendor = [request for request in layer.requests() if request.management_class == VENDOR]
    assert {request.attribute for request in vendor} == {0x17, 0x51}


def test_the_rig_notices_a_request_that_would_change_a_node(fabric):
    physical = PhysicalLayer(fabric.start(TOPOLOGY))
    fabric.start_sm("host0001")
    physical.run(OBSERVER, "perfquery", "--Reset_only", 1, 1)

    assert any(request.changes for request in physical.requests())


def test_no_vendor_packet_is_sent_by_default(exporter, layer):
    metrics = exporter.dump("--collector.fabric", env=layer.env(OBSERVER))

    assert metrics.select("rdma_fabric_port_info") and not metrics.matching(SERIES)
    assert VENDOR not in {request.management_class for request in layer.requests()}


def test_each_node_is_in_the_shard_that_sweeps_it(exporter, fabric, layer):
    env = layer.env(OBSERVER)
    whole, parts = exporter.dump(*ONLY_PHYSICAL, env=env).matching(SERIES), []
    asked_by_one = sum(request.management_class == VENDOR for request in layer.requests())
    for shard in range(3):
        flags = ["--collector.physical", f"--collector.fabric.shard={shard}/3"]
        metrics = exporter.dump("--collector.disable-defaults", *flags, env=env)
        swept = {name_of(node) for node in metrics.by("rdma_fabric_node_info", "node_guid")}
        assert {node for node, _ in by_port(metrics, "module_info")} == swept != set()
        parts += metrics.matching(SERIES).items()

    assert dict(parts) == whole and len(parts) == len(whole)
    assert sum(request.management_class == VENDOR for request in layer.requests()) == (
        2 * asked_by_one
    )


def test_a_server_follows_a_cable_that_is_cleared_pulled_and_replaced(exporter, fabric, layer):
    server = exporter.serve(*ONLY_PHYSICAL, OFTEN, env=layer.env(OBSERVER))
    port, reason = at("leaf0001", 4), "rdma_fabric_port_down_reason_info"
    server.wait_for("rdma_fabric_port_bit_errors_total", 3060, stage="symbol", **at("leaf0001", 3))

    layer.add(f"{LEAF} 3 phy-statistics since_clear_ms=5 received_bits=800 symbol_errors=0")
    fabric.console('PerformanceSet "leaf0001"[3] PortCounters.LinkDownedCounter=0')
    metrics = server.wait_for(
        "rdma_fabric_port_bit_errors_total", 0, stage="symbol", **at("leaf0001", 3)
    )
    assert metrics.value("rdma_exporter_collector_success", collector="physical") == 1
    assert not metrics.select("rdma_fabric_node_physical_missing")
    assert "level=warn" not in server.output

    layer.add(polling("leaf0001", 4), f"{LEAF} 4 module type=4", f"{LEAF} 4 link-down"
              " local_reason=23")
    fabric.console('Unlink "leaf0001"[4]')
    metrics = server.wait_for(reason, 1, reason="cable_unplugged", **port)
    assert series_of(metrics, **port) == {"down_reason_info cable_unplugged": 1}

    layer.add(f'{LEAF} 4 module type=3 serial="MT2100CU99999"')
    fabric.console('ReLink "leaf0001"[4]')
    server.wait_for("rdma_fabric_port_module_info", 1, serial="MT2100CU99999", **port)
    server.wait_for("rdma_fabric_port_bit_errors_total", 26, stage="raw", **port)


def test_a_report_has_all_of_it_and_can_hide_the_serials(exporter, layer):
    tables = load(make_report(exporter, *ONLY_PHYSICAL, env=layer.env(OBSERVER)))["tables"]

    def of_leaf(table, **keys):
        return [row for row in tables[table] if row.items() >= {"node_guid": LEAF, **keys}.items()]

    (errors,) = of_leaf("bit_errors", port=3)
    lanes = [errors.get(f"lane_errors_{lane}") for lane in range(1, 6)]
    assert lanes == [5000000001, 5000000002, 700000003, 9999994, None]
    assert (errors["since_clear"], errors["received_bits"]) == (7200000, 1530000000000000)
    (down,) = of_leaf("fabric_down_reasons")
    assert (down["blame"], down["remote_reason"]) == ("local", "cable_unplugged")
    assert of_leaf("switch_sensors", sensor=0)[0]["name"] == "asic"
    verdicts = {row["fan"]: (row["too_slow"], row["too_fast"]) for row in of_leaf("switch_fans")}
    assert verdicts == {1: (0, 0), 2: (1, 0), 3: (0, 0), 4: (0, 1)}

    evidence = Evidence(exporter, "--collector.physical", env=layer.env(OBSERVER))
    moving = r"rdma_(fabric_)?port_(?!physical).*(bytes|packets)_total"
    evidence.assert_faithful(["MT2099X12345", "MT2099FT54321", "MT2100CU00001"], moving)
    assert "MFS1S00-H030V" in evidence.anonymous.read_text()
