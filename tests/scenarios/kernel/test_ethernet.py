"""The ethernet collector's values, through the real kernel's ethtool and DCB, as nobody."""

import errno
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

import pytest
from harness.driver_statistics import (
    COUNTERS, MEANINGS, expected_series, invented, shown_by_ethtool,
)
from harness.fake_nic import OPERATIONS, Cards
from harness.paths import RIGS
from harness.soft_roce import PATIENT, shell
from harness.waiting import DEADLINE, eventually, wait_until

ALONE = ["--collector.disable-defaults", "--collector.ethernet", *PATIENT]
ERRORS = "rdma_port_ethernet_errors_total"
FRAMES = "rdma_port_pause_frames_total"
UNAVAILABLE = "rdma_exporter_collector_unavailable"
NOT_REPORTED = 2**64 - 1
STANDARD = {
    "rx_pause": 11, "tx_pause": 12, "fcs_errors": 13, "symbol_errors": 14,
    "corrected_bits": 15, "uncorrectable_blocks": 16, "link_down_events": 17,
}


def json_of(command):
    return json.loads(shell(command))


def link_downs(card):
    """The standard count of link drops, in a list. Linux 6.1 has none."""
    if os.uname().release.startswith("6.1."):
        return []
    return [card.get("counters/link_down_events")]


@pytest.fixture(scope="module")
def shared_cards(fake_nic):
    """Making a device is slow in the guest, so the tests share these, and their DCB settings."""
    with Cards() as cards:
        first, second, _, _ = made = [cards.add() for _ in MEANINGS]
        first.dcb("pfc set", "prio-pfc 3:on")
        first.dcb("app add", "dscp-prio 0:1 26:3 63:7 63:2 ethtype-prio 0x8915:4")
        second.dcb("pfc set", "prio-pfc 0:on 7:on")
        for card in made[2:]:
            card.dcb("pfc set", "prio-pfc 3:on")
        yield made


@pytest.fixture
def cards_of(shared_cards):
    """Gives eth0 and the next cards these drivers, and the others one that has nothing to say."""

    def choose(*drivers):
        for card, driver in zip_longest(shared_cards, drivers):
            card.set("driver", driver or "silent")
            card.set_statistics({})
            for operation in OPERATIONS:
                card.set(f"ops/{operation}/calls", 0)
            for name in STANDARD:
                card.set(f"counters/{name}", 0 if name == "link_down_events" else NOT_REPORTED)
        return shared_cards[:len(drivers)]

    return choose


def test_each_driver_comes_out_as_ethtool_and_dcb_show_it(cards_of, exporter):
    made = dict(zip(MEANINGS, cards_of(*MEANINGS)))
    for driver, card in made.items():
        idle = {f"{way}_prio{n}_bytes": 0 for way in ("rx", "tx") for n in (3, 5)}
        card.set_statistics({**invented(driver), **idle})
    metrics = exporter.dump(*ALONE, unprivileged=True)

    for driver, card in made.items():
        pfc = json_of(f"dcb -j pfc show dev {card.name}")["prio_pfc"]
        assert metrics.by("rdma_port_pfc_enabled", "priority", device=card.device) == {
            str(priority): is_on for priority, is_on in enumerate(pfc)
        }
        port = {"device": card.device, "port": "1"}
        with_pfc = [priority for priority, is_on in enumerate(pfc) if is_on]
        expected = expected_series(driver, shown_by_ethtool(card.name), with_pfc, **port)
        for count in link_downs(card):
            expected.setdefault((ERRORS, frozenset({**port, "type": "link_down"}.items())), count)
        assert len(expected) > 15
        assert metrics.matching(COUNTERS, device=card.device) == expected

    # Only what a driver's own statistics lack was asked for: mlx5's FEC blocks, say.
    assert [card.calls("standard") for card in made.values()] == [1, 0, 2, 2]


def test_the_standard_statistics_serve_other_drivers_and_fill_gaps(cards_of, exporter):
    other, mlx5 = cards_of("other", "mlx5_core")
    for card in other, mlx5:
        card.set_statistics({"rx_crc_errors_phy": 99})
        for name, value in STANDARD.items():
            card.set(f"counters/{name}", value)
    metrics = exporter.dump(*ALONE, unprivileged=True)
    assert other.calls("stats") == 0

    (groups,) = json_of("ethtool --json -S eth0 --groups eth-phy eth-mac")
    (pause,) = json_of("ethtool --json -I -a eth0")
    (fec,) = json_of("ethtool --json -I --show-fec eth0")
    (mode,) = fec["active"]
    errors = {
        "crc": groups["eth-mac"]["FrameCheckSequenceErrors"],
        "symbol": groups["eth-phy"]["SymbolErrorDuringCarrier"],
        **{"link_down": count for count in link_downs(other)},
    }
    assert metrics.by(ERRORS, "type", device="rxe0") == errors
    assert metrics.by(ERRORS, "type", device="rxe1") == {**errors, "crc": 99}
    assert metrics.by(FRAMES, "direction", priority="global") == {
        "received": pause["statistics"]["rx_pause_frames"],
        "transmitted": pause["statistics"]["tx_pause_frames"],
    }
    for device in "rxe0", "rxe1":
        bits = metrics.value("rdma_port_fec_corrected_bit_errors_total", device=device)
        blocks = metrics.value("rdma_port_fec_uncorrectable_blocks_total", device=device)
        assert bits == fec["statistics"]["corrected_bits"]["total"]
        assert blocks == fec["statistics"]["uncorrectable_blocks"]["total"]
        assert metrics.by("rdma_port_fec_info", "mode", device=device) == {mode.lower(): 1}


def test_settings_and_the_down_reason_reach_the_report(cards_of, exporter):
    down, _, no_dcb = cards_of("mlx5_core", "mlx5_core", "ionic")
    down.set("down_state", 2)
    down.set("down_substate", 5)
    shell("ethtool -A eth0 rx on; ip link set eth0 carrier off")
    no_dcb.set("ops/dcb/errno", errno.EOPNOTSUPP)
    try:
        assert "(Logical mismatch, RS FEC is not locked)" in shell("ethtool eth0")
        result = exporter.run("report", "--window=0s", *ALONE, unprivileged=True)
    finally:
        down.set_carrier(True)
        no_dcb.set("ops/dcb/errno", 0)
    first, second, third, _ = json.loads(result.stdout)["tables"]["ethernet_interfaces"]

    assert first["reason"] == "logical_mismatch" and not second["reason"]
    assert first["down_detail"] == "RS FEC is not locked"
    assert (first["global_pause_received"], first["global_pause_transmitted"]) == (1, 0)
    assert [row["pfc_mask"] for row in (first, second, third)] == [0b1000, 0b10000001, None]
    assert first["dscp_map"] == "1" + "-" * 25 + "3" + "-" * 36 + "7"
    assert second["dscp_map"] == "-" * 64


def test_a_list_that_changes_between_two_calls_is_read_again(cards_of, exporter):
    (card,) = cards_of("mlx5_core")
    for more_names in 0, 1000:
        card.set_statistics({"rx_prio3_pause": 3})
        calls = card.calls("names")
        with ThreadPoolExecutor() as runner, card.blocked("names"):
            dump = runner.submit(exporter.dump, *ALONE)
            wait_until(lambda: card.calls("names") > calls, "the names to be asked for")
            queues = {f"rx{n}_bytes": 1 for n in range(more_names)}
            card.set_statistics({"rx_prio4_pause": 4, **queues})
        assert dump.result().by(FRAMES, "priority") == {"4": 4}


def test_doctor_says_who_stops_whom(cards_of, diagnose):
    stopped, stopping = cards_of("mlx5_core", "bnxt_en")
    done = threading.Event()

    def count():
        # Twice as fast as time passes, as a driver that refreshes on a timer can seem to be.
        while not done.wait(0.2):
            now = time.monotonic_ns() // 500
            stopped.set_statistics({"rx_prio3_pause_duration": now, "rx_crc_errors_phy": now})
            stopping.set_statistics({"pfc_pri3_tx_duration_us": now})

    def finds_all():
        """On a busy machine the counting can stand still, or a worker be too slow to start."""
        flags = "--collector.port", "--device.include=rxe[01]", "--window=1s"
        diagnosis = diagnose(*ALONE, *flags, unprivileged=True)
        assert len(diagnosis.of("pause_storm")) == 2, diagnosis.findings
        faults = {"pause_storm", "pfc_differs", "link_errors"}
        assert set(diagnosis.faults) == faults, diagnosis.skipped
        return diagnosis

    with ThreadPoolExecutor() as runner:
        runner.submit(count)
        try:
            diagnosis = eventually(finds_all, timeout=5 * DEADLINE)
        finally:
            done.set()

    first, second = diagnosis.of("pause_storm")
    assert first["summary"].startswith("The switch is stopping this host on rxe0")
    assert "priority 3" in first["summary"] and "rx_prio3_pause_duration" in first["evidence"]
    assert second["summary"].startswith("This host is stopping the switch on rxe1")
    (errors,) = diagnosis.of("link_errors")
    assert errors["device"] == "rxe0" and "rx_crc_errors_phy" in errors["evidence"]


def test_a_namesake_of_the_interface_is_never_asked(cards_of, exporter, tmp_path):
    (card,) = cards_of("mlx5_core")
    card.set_statistics({"rx_crc_errors_phy": 1})
    shell(f"""
        cd /sys
        for file in class/infiniband/rxe0/parent class/infiniband/rxe0/ports/1/link_layer \
                    class/net/eth0/ifindex class/net/eth0/address class/net/eth0/type; do
            install -D $file {tmp_path}/$file
        done
    """)
    metrics = exporter.dump(*ALONE, f"--path.sysfs={tmp_path}")
    assert card.calls("stats") == 0 and not metrics.select(UNAVAILABLE)

    # A container with the host's /sys, and an eth0 of its own that even has the same index.
    index = shell("cat /sys/class/net/eth0/ifindex").strip()
    add_namesake = f'ip link add eth0 index {index} type ifb && exec "$@"'
    shell("modprobe ifb numifbs=0")
    result = exporter.run("dump", *ALONE, prefix=["unshare", "-n", "sh", "-c", add_namesake, "-"])
    assert f'{UNAVAILABLE}{{collector="ethernet",reason="network_namespace"}} 1' in result.stdout
    assert "is not in this network namespace" in result.stderr


def test_a_container_without_the_hosts_network_raises_no_alert_by_default(cards_of, exporter):
    cards_of("mlx5_core")
    slow_ones = "port", "netdev", "resource", "connection", "task", "address", "adapter", "sm"
    flags = [f"--no-collector.{name}" for name in slow_ones]
    result = exporter.run("dump", *flags, *PATIENT, prefix=["unshare", "-n"])
    assert 'blind_spot{collector="ethernet",reason="network_namespace"} 1' in result.stdout
    assert f'{UNAVAILABLE}{{collector="ethernet"' not in result.stdout
    assert "ethernet" not in result.stderr


def test_a_sandbox_without_netlink_leaves_the_drivers_statistics(cards_of, exporter):
    (card,) = cards_of("mlx5_core")
    card.set_statistics({"rx_crc_errors_phy": 7})
    metrics = exporter.dump(*ALONE, prefix=[RIGS / "without_netlink"])
    assert metrics.value(ERRORS, device="rxe0", type="crc") == 7
    assert metrics.by(UNAVAILABLE, "reason") == {"no_netlink": 1}
    assert {one.value for one in metrics.select("rdma_exporter_collector_success")} == {1}


def test_a_host_that_has_lent_its_only_interface_to_a_pod_lacks_nothing(exporter, tmp_path):
    """Soft-RoCE ends when its interface moves, so this adapter is invented."""
    port = tmp_path / "class/infiniband/mlx5_0/ports/1"
    (port / "gid_attrs/ndevs").mkdir(parents=True)
    (port / "gid_attrs/ndevs/0").write_text("net1\n")
    (port / "link_layer").write_text("Ethernet\n")
    (tmp_path / "class/net").symlink_to("/sys/class/net")
    flags = [*ALONE, f"--path.sysfs={tmp_path}"]
    assert not exporter.dump(*flags).select(UNAVAILABLE)
    assert "network_namespace" in exporter.run("dump", *flags, prefix=["unshare", "-n"]).stdout
