"""The module collector, through the real kernel's ethtool."""

import errno

import pytest
from harness import modules
from harness.doctor import Diagnosis
from harness.ethtool_module import according_to_ethtool, according_to_exporter
from harness.fake_nic import Cards
from harness.reports import make_report
from harness.soft_roce import PATIENT, add_device, shell

ON = "--collector.disable-defaults", "--collector.module", "--collector.module.timeout=5m"
INFO = "rdma_port_module_info"


@pytest.fixture(scope="module")
def cards(fake_nic):
    """Making a card is slow in the guest, so these tests share four. The first needs them new."""
    with Cards() as made:
        for _ in range(4):
            made.add()
        yield made


def only(*devices):
    return f"--device.include={','.join(devices)}"


def plug(card, memory):
    card.set("eeprom", bytes(memory))


def bytes_read(card):
    return {at for at, seen in enumerate((card.controls / "eeprom_seen").read_bytes()) if seen}


def test_each_standard_decodes_as_ethtool_does_and_no_latched_flag_is_read(exporter, cards):
    memories = [modules.sfp(), modules.externally_calibrated_sfp(), modules.qsfp(), modules.cmis()]
    for card, memory in zip(cards.made, memories):
        plug(card, memory)

    metrics = exporter.dump(*ON)
    assert metrics.by(INFO, "device", medium="optical") == {f"rxe{n}": 1 for n in range(4)}
    assert [card.calls("eeprom") for card in cards.made] == [4, 4, 8, 10], "see docs/modules.md"
    for card, memory in zip(cards.made, memories):
        latched = set(modules.LATCHED[memory[0]])
        assert bytes_read(card) and not bytes_read(card) & latched

        expected = according_to_ethtool(card.name)
        assert len(expected) >= 11
        assert according_to_exporter(metrics, device=card.device) == expected
        assert bytes_read(card) & latched, "ethtool reads the flags, so the card should show it"


def test_it_needs_net_admin_and_no_other_capability(exporter, cards):
    card = cards.made[0]
    plug(card, modules.copper_qsfp())
    calls = card.calls("eeprom")

    without = ["setpriv", "--bounding-set=-net_admin"]
    refused = exporter.run("doctor", *ON, "--window=0s", prefix=without)
    assert refused.returncode == 3
    assert "reading modules takes the capability CAP_NET_ADMIN" in refused.stdout
    assert card.calls("eeprom") == calls

    metrics = exporter.dump(*ON, only("rxe0"), prefix=["setpriv", "--bounding-set=-all,+net_admin"])
    assert len(metrics.matching("rdma_port_module_.*")) == 1
    assert metrics.labels(INFO) == {
        "device": "rxe0", "port": "1", "medium": "passive_copper",
        "vendor": "ACME OPTICS", "part": "QSFP-100G-CU1M", "serial": "D1",
    }


def test_a_cage_is_followed_through_a_swap_and_left_alone_while_empty(exporter, cards):
    card, clock = cards.made[:2]
    plug(card, modules.qsfp(serial="OLD"))
    plug(clock, modules.copper_qsfp())
    server = exporter.serve(*ON, only("rxe0", "rxe1"), "--collector.module.interval=200ms")
    server.wait_for(INFO, 1, serial="OLD")

    plug(card, modules.sfp(serial='N"E\\W\n\xff'))
    metrics = server.wait_for(INFO, 1, device="rxe0", part="SFP-25G-LR")
    assert metrics.labels(INFO, device="rxe0")["serial"] == 'N"E\\W\n\ufffd'
    assert len(metrics.select("rdma_port_module_power_watts")) == 2

    def is_empty_and_no_failure(metrics):
        assert metrics.matching("rdma_port_module_.*", device="rxe0") == {}
        assert metrics.value("rdma_exporter_collector_success", device="rxe0") == 1

    plug(card, b"")
    server.eventually(is_empty_and_no_failure)

    # The copper cable takes four requests a round, which tells how many rounds have passed.
    def rounds():
        return clock.calls("eeprom") // 4

    first_round, first_call = rounds(), card.calls("eeprom")
    server.wait_until(lambda: rounds() >= first_round + 10, "10 rounds")
    assert card.calls("eeprom") - first_call <= (rounds() - first_round) / 2

    plug(card, modules.cmis(serial="BACK"))
    server.wait_for(INFO, 1, serial="BACK")


@pytest.fixture
def bond(cards):
    members = [cards.add(rdma=False), cards.add(rdma=False)]
    shell("""
        modprobe bonding max_bonds=0
        ip link add bond0 up type bond mode active-backup
        for member in eth4 eth5; do
            ip link set $member down
            ip link set $member master bond0
        done
    """)
    add_device("bonded", "bond0")
    yield members
    shell("rdma link delete bonded; ip link delete bond0")


def test_each_member_of_a_bond_has_its_module_whatever_the_other_does(exporter, bond):
    for card in bond:
        plug(card, modules.qsfp(serial=card.name.upper()))
    samples = exporter.dump(*ON).select(INFO, device="bonded", port=1)
    assert {one.labels["member"]: one.labels["serial"] for one in samples} == {
        "eth4": "ETH4", "eth5": "ETH5",
    }

    bond[0].set("ops/eeprom/errno", errno.EBUSY)
    metrics = exporter.dump(*ON, only("bonded"))
    assert metrics.by(INFO, "member") == {"eth5": 1}
    assert metrics.value("rdma_exporter_collector_success", collector="module") == 0


def test_doctor_tells_weak_light_from_lanes_that_are_unused(exporter, cards):
    weak, half_used, disabled, copper = cards.made[:4]
    plug(copper, modules.copper_qsfp())
    plug(weak, modules.qsfp(serial="PRIVATE1", received=(0.8, 0.8, 0.05, 0.8)))
    plug(half_used, modules.cmis(received=(1, 1, 1, 1, 0, 0.0001, 0.002, 0),
                                 transmitted=(1, 1, 1, 1, 0, 0, 0, 0)))
    plug(disabled, modules.qsfp(transmitted=(1, 1, 0.05, 0.05), disabled=0b1100))

    saved = make_report(exporter, *ON, *PATIENT, "--collector.port", "--window=0s")
    finding = Diagnosis(exporter, f"--from={saved}").only("module_alarm", "warning")
    assert finding["device"] == weak.device and "lane 3" in finding["summary"]
    assert "PRIVATE1" in str(finding["evidence"])
    assert "PRIVATE1" not in make_report(exporter, f"--from={saved}", "--anonymize").read_text()
