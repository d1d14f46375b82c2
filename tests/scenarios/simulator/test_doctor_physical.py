"""What doctor, and a server's findings and map, make of the physical layer."""

import pytest
from harness.doctor import UNKNOWN, Diagnosis
from harness.fabric import fat_tree, guid
from harness.physical import PhysicalLayer, healthy, optical, polling
from harness.sweeps import OBSERVER, OFTEN

TOPOLOGY = fat_tree().replace("4xEDR", "4xHDR")
PHYSICAL = "--collector.physical"
CHECKS = "cable_errors", "module_alarm", "overheating", "fan_failed"
LEAF, SPINE, HOST = guid("leaf0001"), guid("spine0002"), guid("host0003")
WORN = (
    "phy-statistics since_clear_ms=7200000 received_bits=1530000000000000 symbol_errors=3060"
    " effective_errors=612000 raw_errors=1000,1000,5000000000,1000"
)


@pytest.fixture
def layer(fabric):
    fabric.start(TOPOLOGY).start_sm("host0001")
    return PhysicalLayer(fabric, *healthy(TOPOLOGY, *optical()))


def test_raw_errors_and_readings_at_their_limits_are_healthy(exporter, layer):
    layer.add(
        "* * phy-statistics raw_errors=1200000,900000,4000,30 corrected_bits=2104030",
        f"{LEAF} 3 module temperature=20224",
        f"{LEAF} 3 module-uw rx_power=100,3162",
        f"{SPINE} 0 sensor temperature=832",
    )
    diagnosis = Diagnosis(exporter, PHYSICAL, env=layer.env(OBSERVER))

    diagnosis.assert_healthy("cable_errors", "overheating", "fan_failed")
    assert diagnosis.skipped["module_alarm"] == ["the module collector is off"]


def test_each_fault_ends_in_a_work_order(exporter, layer):
    layer.add(
        f"{LEAF} 3 {WORN}",
        f'{LEAF} 3 module serial="MT2099FT54321"',
        f'{HOST} 1 module serial="MT2099FT54321"',
        f'{guid("leaf0004")} 6 module serial="MT2099FT00077"',
        f"{guid('leaf0004')} 6 module-uw rx_power=1000,50",
        f"{SPINE} 0 sensor temperature=880",
        f"{guid('spine0003')} 2 fan rpm=1234",
        f"{guid('spine0003')} * fan-alarms too_slow=0x4",
    )
    diagnosis = Diagnosis(exporter, PHYSICAL, env=layer.env(OBSERVER))

    assert diagnosis.faults == dict.fromkeys(CHECKS, "warning")
    for check, expected in {
        "cable_errors": ["host0003", "leaf0001 port 3", "MFS1S00-H030V", "MT2099FT54321", "lane 3"],
        "module_alarm": ["leaf0004 port 6", "MT2099FT00077", "lane 2"],
        "overheating": ["spine0002", "110", "105"],
        "fan_failed": ["spine0003", "1234"],
    }.items():
        (finding,) = diagnosis.of(check)
        assert [words for words in expected if words not in str(finding)] == [], finding


def test_a_server_judges_what_has_risen_and_says_why_a_cable_is_down(exporter, fabric, layer):
    flags = [PHYSICAL, OFTEN, "--collector.physical.interval=300ms"]
    server = exporter.serve(*flags, env=layer.env(OBSERVER))
    server.wait_for("rdma_fabric_switch_uptime_seconds", 1000, node_guid=LEAF)
    assert not server.next_round("fabric").select("rdma_finding", check="cable_errors")

    # Too few for the average since the last clear to show them.
    layer.add(f"{LEAF} 3 phy-statistics symbol_errors=9")
    server.wait_for("rdma_finding", 1, check="cable_errors", subject=f"{HOST}/1")
    assert b"MT2100SW00001" in server.get(f"/fabric?node={LEAF}").body

    layer.add(polling("leaf0002", 5), f"{guid('leaf0002')} 5 link-down blame=1 local_reason=25")
    fabric.console('Unlink "leaf0002"[5]')
    server.wait_until(lambda: b"cable too hot" in server.get("/").body.replace(b"_", b" "), "why")


def test_bit_errors_at_either_end_of_a_cable_are_found_by_one_shard(exporter, layer):
    layer.add(f"{LEAF} 3 {WORN}", f"{guid('host0002')} 1 {WORN}")
    subjects = []
    for shard in range(3):
        flag = f"--collector.fabric.shard={shard}/3"
        diagnosis = Diagnosis(exporter, PHYSICAL, flag, env=layer.env(OBSERVER))
        subjects += [finding["subject"] for finding in diagnosis.of("cable_errors")]

    assert sorted(subjects) == [f"{guid('host0002')}/1", f"{HOST}/1"]


@pytest.mark.parametrize("lines, flags", [
    (["* * vendor:* silent"], []),
    (["* * general-info has_register_get=0"], []),
    (["* * vendor:* silent"], ["--hosts=host0001,host0005"]),
    (["* * registers delay=300"], ["--collector.physical.timeout=2s"]),
], ids=["silent", "not_offered", "hosts", "out_of_time"])
def test_a_physical_layer_that_was_not_read_is_not_ok(exporter, layer, lines, flags):
    layer.add(*lines)
    diagnosis = Diagnosis(exporter, PHYSICAL, *flags, env=layer.env(OBSERVER))

    assert diagnosis.status == UNKNOWN and "physical" in diagnosis.reason


def test_one_node_that_is_not_read_is_only_noted(exporter, layer):
    layer.add(f"{LEAF} * vendor:* silent")
    diagnosis = Diagnosis(exporter, PHYSICAL, env=layer.env(OBSERVER))

    diagnosis.assert_healthy()
    assert any("physical layer of 1 node" in note for note in diagnosis.notes)


def test_errors_from_a_restart_between_two_turns_are_no_rise(exporter, layer):
    flags = [PHYSICAL, OFTEN, "--collector.physical.interval=300ms"]
    server = exporter.serve(*flags, env=layer.env(OBSERVER))
    errors = "rdma_fabric_port_bit_errors_total"
    server.wait_for(errors, 0, node_guid=LEAF, port=3, stage="symbol")

    layer.add(f"{LEAF} * general-info uptime=5", f"{LEAF} 3 phy-statistics symbol_errors=9")
    server.wait_for("rdma_fabric_switch_uptime_seconds", 5, node_guid=LEAF)
    server.wait_for(errors, 9, node_guid=LEAF, port=3, stage="symbol")
    assert not server.scrape().select("rdma_finding", check="cable_errors", severity="warning")


def test_the_reason_for_an_earlier_drop_is_not_given_for_this_one(exporter, fabric, layer):
    layer.add(f"{LEAF} 2 pma:0x12 @7=01", f"{LEAF} 2 link-down blame=1 local_reason=25")
    server = exporter.serve(PHYSICAL, OFTEN, env=layer.env(OBSERVER))
    server.wait_for("rdma_fabric_port_down_reason_info", 1, node_guid=LEAF, port=2)
    server.next_round("fabric")
    assert b"cable too hot" in server.get(f"/fabric?node={LEAF}").body

    fabric.console('Unlink "leaf0001"[2]')
    server.wait_for("rdma_finding", 1, check="cable_down")
    assert b"cable too hot" not in server.get(f"/fabric?node={LEAF}").body
