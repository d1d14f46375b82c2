"""What the fabric collector sends, and what it keeps."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness.fabric import GET, GET_TABLE, fat_tree, guid
from harness.paths import RIGS
from harness.sweeps import (
    DIRECTED, LID_ROUTED, OBSERVER, OFTEN, ONLY_FABRIC, PERFORMANCE, Traffic, cables, far_ends,
    wait_for_sweep,
)
from harness.waiting import wait_until

CABLES = cables(fat_tree())
SWITCHES = 10


def total(packets, *classes):
    return sum(count for mad, count in packets.items() if mad.management_class in classes)


def test_only_gets_are_sent_with_every_collector_on(exporter, fabric):
    fabric.start().start_sm("host0001")
    env = fabric.env(OBSERVER, count_mads=True)
    for method in "query", "walk":
        exporter.dump("--collector.fabric", f"--collector.sm.method={method}", env=env)

    assert {mad.management_class for mad in fabric.mads()} >= {LID_ROUTED, PERFORMANCE, DIRECTED}
    assert {mad.method for mad in fabric.mads()} <= {GET, GET_TABLE}


def test_a_link_is_asked_for_its_state_at_one_end_only(exporter, fabric):
    topology = fat_tree(80, radix=8)
    fabric.start(topology).start_sm("host0001")
    exporter.dump(*ONLY_FABRIC, env=fabric.env(OBSERVER, count_mads=True))
    asked = sum(mad[:2] == (LID_ROUTED, 0x15) for mad in fabric.mads())

    # Each free switch port is asked too. On a busy machine a few packets are sent again.
    linked = cables(topology)
    free = 8 * topology.count("\nSwitch") - sum(not node.startswith("host") for node, _ in linked)
    assert 0 <= asked - free - len(linked) // 2 <= 5


def test_the_collector_is_off_by_default(exporter, fabric):
    fabric.start().start_sm("host0001")
    metrics = exporter.dump(env=fabric.env(OBSERVER, count_mads=True))

    assert metrics.value("rdma_sm_masters") == 1
    assert metrics.matching("rdma_fabric_.*") == {}
    assert PERFORMANCE not in {mad.management_class for mad in fabric.mads()}


def test_the_traffic_is_the_same_with_no_scraper_and_with_ten(exporter, fabric):
    fabric.start().start_sm("host0001")
    traffic = Traffic(fabric)
    started = time.monotonic()
    server = exporter.serve(*ONLY_FABRIC, OFTEN, env=traffic.env)
    alone = traffic.next_rounds(3)
    done = threading.Event()

    def scrape():
        while not done.is_set():
            assert server.get("/metrics").status == 200

    with ThreadPoolExecutor(10) as pool:
        scrapers = [pool.submit(scrape) for _ in range(10)]
        try:
            scraped = traffic.next_rounds(3)
        finally:
            done.set()
        for scraper in scrapers:
            scraper.result()

    assert scraped == alone
    assert total(alone[0], PERFORMANCE) == 2 * len(CABLES)
    assert sum(alone[0].values()) < 3.1 * len(CABLES)
    shortest_interval = 0.18
    assert len(traffic.rounds()) <= (time.monotonic() - started) / shortest_interval
    assert traffic.discoveries(SWITCHES) == 1


def test_few_packets_are_in_flight_at_a_time(exporter, fabric):
    """With a window of N, each N packets take at least a round trip."""
    round_trip = 0.004
    fabric.start().start_sm("host0001")
    traffic = Traffic(fabric, MAD_RTT_US=round(round_trip * 1e6))
    server = exporter.serve(*ONLY_FABRIC, OFTEN, env=traffic.env)
    (packets,) = traffic.next_rounds(1)

    seconds = float(server.scrape().value("rdma_exporter_collector_duration_seconds"))
    assert seconds >= total(packets, LID_ROUTED, DIRECTED) / 4 * round_trip > 0
    assert seconds >= total(packets, PERFORMANCE) / 16 * round_trip > 0


def test_several_ports_on_one_subnet_sweep_it_once(exporter, fabric, sysfs):
    fabric.start().start_sm("host0001")
    sysfs.write("class/infiniband_mad/abi_version", 5)
    for number in range(3):
        sysfs.add_device(f"mlx5_{number}")
    env = fabric.env(OBSERVER, count_mads=True)
    env["LD_PRELOAD"] += f":{RIGS}/alias_adapters.so"
    metrics = exporter.dump(*ONLY_FABRIC, sysfs.flag, env=env)

    assert list(metrics.by("rdma_exporter_collector_success", "device").values()) == [1, 1, 1]
    assert far_ends(metrics) == CABLES
    port_counters = PERFORMANCE, 0x12, GET
    assert fabric.mads().count(port_counters) == len(CABLES)


def test_memory_is_flat_over_200_discoveries(exporter, fabric, leaks):
    fabric.start().start_sm("host0001").stop()
    exporter.dump(*ONLY_FABRIC, env=fabric.env(OBSERVER, count_mads=True))
    packets_per_discovery = len(fabric.mads())
    always = ["--collector.fabric.interval=1ms", "--mad.topology-interval=1ms"]
    server = exporter.serve(*ONLY_FABRIC, *always, env=leaks.env(fabric.env(OBSERVER)))

    # From the port's own counter, since the rig that counts packets grows as it does so.
    def so_far():
        sent = rf'_transmitted_packets_total{{node_guid="{guid(OBSERVER)}".* (\d+)'
        found = re.search(sent, server.get("/metrics").body.decode())
        return int(found[1]) / packets_per_discovery if found else 0

    def work(discoveries):
        goal = so_far() + discoveries
        wait_until(lambda: so_far() >= goal, "discoveries", timeout=180)

    leaks.assert_flat(server, work, warm_up=25, rounds=200)
    wait_for_sweep(server, CABLES)


@pytest.mark.parametrize(
    "content", [b"0xfeedface12345678\n", b"\xef\xbb\xbf# key\r\n 0xFEEDFACE12345678 \r\n"]
)
def test_an_m_key_is_taken_and_never_shown(exporter, fabric, scratch, content):
    (scratch / "key").write_bytes(content)
    fabric.start().start_sm("host0001")
    flags = [*ONLY_FABRIC, f"--mad.m-key-file={scratch}/key", "--log.level=debug"]
    server = exporter.serve(*flags, env=fabric.env(OBSERVER))

    shown = wait_for_sweep(server, CABLES).text + server.get("/").body.decode() + server.output
    assert "feedface" not in shown.lower() and str(0xFEEDFACE12345678) not in shown


@pytest.mark.parametrize(
    "content", [None, b"", b"feedface\n", b"0xfeedface 0x1\n", b"0xfeedface123456789\n", b"0x1\0"]
)
def test_a_bad_m_key_file_is_refused_without_quoting_it(exporter, scratch, content):
    if content is not None:
        (scratch / "key").write_bytes(content)
    result = exporter.run("dump", *ONLY_FABRIC, f"--mad.m-key-file={scratch}/key")

    assert result.returncode == 64
    (line,) = result.stderr.splitlines()
    assert f"{scratch}/key" in line and "feedface" not in line
