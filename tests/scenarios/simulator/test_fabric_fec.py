"""Standard FEC attributes and transmit wait as time, in the fabric collector."""

import re
from collections import Counter

import pytest
from harness.fabric import fat_tree, guid
from harness.physical import PhysicalLayer
from harness.prometheus import promtool_problems
from harness.sweeps import (
    OBSERVER, OFTEN, ONLY_FABRIC, QUANTUM, STANDARD_FEC, at, by_port, cables, lid_of, port_of,
    wait_for_sweep, with_model,
)
from harness.waiting import wait_until

MODE, COUNTERS = (0x01, 0x33), (0x04, 0x1F)
WIDE_COUNTERS = (0x04, 0x1D)
BLOCKS = "fec_uncorrectable_blocks_total"
TOPOLOGY = fat_tree(12, radix=8)
CABLES = cables(TOPOLOGY)


@pytest.fixture
def layer(fabric):
    fabric.start(TOPOLOGY).start_sm("host0001")
    return PhysicalLayer(fabric, *STANDARD_FEC)


def set_mode(layer, port, mode):
    layer.add(*(f"{guid(node)} {number} port-info-ext fec_mode={mode}"
                for node, number in (port, CABLES[port])))


def modes(metrics):
    return {port_of(sample.labels): sample.labels["mode"]
            for sample in metrics.select("rdma_fabric_port_fec_info")}


def asked(layer, kind):
    """How many such packets each LID has had."""
    return Counter(request.lid for request in layer.requests()
                   if (request.management_class, request.attribute) == kind)


def assert_about(packets, questions):
    """On a busy machine a few questions time out, and are sent again."""
    assert questions <= packets < 1.5 * questions


def ports_of(*nodes):
    return {port for port in CABLES if port[0] in nodes}


@pytest.mark.sanitized
def test_modes_and_counts_are_those_of_smpquery_and_perfquery(exporter, fabric, layer):
    names = ["none", "fire_code", "rs", "rs_low_latency", "rs2", "other"]
    leaf, lid = guid("leaf0001"), lid_of(fabric, "leaf0001")
    for mode in range(len(names)):
        set_mode(layer, ("leaf0001", mode + 1), mode)
    layer.add(
        f"{leaf} * fec-counters uncorrectable_blocks=4000000002 corrected_blocks=7 "
        "corrected_symbols=8 lane_corrected=1,2,3,4 lane_uncorrectable=71,72,73,4000000074",
        f"{leaf} 7 fec-counters uncorrectable_blocks=0xffffffff",
    )
    metrics = exporter.dump(*ONLY_FABRIC, env=layer.env(OBSERVER))
    assert not promtool_problems(metrics.text)
    assert not any(request.changes for request in layer.requests())

    expected = dict.fromkeys(CABLES, "rs")
    for number in range(1, len(names) + 1):
        printed = layer.run(OBSERVER, "smpquery", "portinfoextended", lid, number)
        mode = int(re.search(r"FECModeActive:\.*(\w+)", printed)[1], 0)
        expected["leaf0001", number] = expected[CABLES["leaf0001", number]] = names[mode]
    assert modes(metrics) == expected and set(expected.values()) == set(names)

    def perfquery(number, field):
        printed = layer.run(OBSERVER, "perfquery", "--extended_speeds", lid, number)
        return sum(map(int, re.findall(rf"^{field}:\.+(\d+)", printed, re.M)))

    blocks = by_port(metrics, BLOCKS)
    counted = {port for port, mode in expected.items() if mode in ("fire_code", "rs", "rs2")}
    assert blocks.keys() == counted
    assert blocks["leaf0001", 2] == perfquery(2, r"FECUncorrectableBlockCtrLane\d+") > 0
    assert blocks["leaf0001", 3] == perfquery(3, "PortFECUncorrectableBlockCtr") > 0
    assert blocks["leaf0001", 5] == blocks["leaf0001", 3]
    assert by_port(metrics, "at_ceiling", type="fec_uncorrectable_blocks") == {("leaf0001", 7): 1}
    assert not by_port(metrics, "fec_counters_missing")


def test_only_nodes_that_offer_an_attribute_are_asked_for_it(exporter, fabric, layer):
    layer.add(
        f"{guid('leaf0001')} * port-info has_info_ext=0",
        f"{guid('host0002')} * port-info has_mask2=0",
        f"{guid('leaf0002')} * pma-class-info has_rs_fec=0",
    )
    lids = {node: lid_of(fabric, node) for node in ("leaf0001", "host0002", "leaf0002")}
    metrics = exporter.dump(*ONLY_FABRIC, env=layer.env(OBSERVER))

    # The other end of a link can tell its mode, unless that lacks the attribute too.
    neither = {("host0002", 1), CABLES["host0002", 1]}
    assert modes(metrics).keys() == CABLES.keys() - neither
    assert by_port(metrics, BLOCKS).keys() == CABLES.keys() - neither - ports_of("leaf0002")
    assert not by_port(metrics, "fec_counters_missing")
    assert not asked(layer, MODE).keys() & {lids["leaf0001"], lids["host0002"]}
    assert not asked(layer, COUNTERS).keys() & {lids["leaf0002"], lids["host0002"]}

    layer.write()
    before = len(layer.requests())
    assert not exporter.dump(*ONLY_FABRIC, env=layer.env(OBSERVER)).matching(".*_fec_.*")
    kinds = {(r.management_class, r.attribute) for r in layer.requests()[before:]}
    assert WIDE_COUNTERS in kinds and not kinds & {MODE, COUNTERS}


@pytest.mark.sanitized
def test_nodes_that_refuse_or_stay_silent_lose_only_their_own_counts(exporter, fabric, layer):
    layer.add(
        f"{guid('leaf0001')} * fec-counters unsupported",
        f"{guid('leaf0001')} * port-info-ext unsupported",
        f"{guid('leaf0002')} * fec-counters silent",
        f"{guid('leaf0002')} * port-info-ext silent",
    )
    refusing = lid_of(fabric, "leaf0001")
    server = exporter.serve(*ONLY_FABRIC, OFTEN, env=layer.env(OBSERVER))
    metrics = wait_for_sweep(server, CABLES)
    assert modes(metrics).keys() == CABLES.keys()
    assert by_port(metrics, BLOCKS).keys() == CABLES.keys() - ports_of("leaf0001", "leaf0002")
    assert by_port(metrics, "fec_counters_missing").keys() == ports_of("leaf0002")
    assert not metrics.select("rdma_fabric_node_counters_missing")

    def has_recovered(metrics):
        assert by_port(metrics, BLOCKS).keys() == CABLES.keys() - ports_of("leaf0001")
        assert not by_port(metrics, "fec_counters_missing")

    layer.write(*STANDARD_FEC)
    server.eventually(has_recovered)
    assert_about(asked(layer, COUNTERS)[refusing], len(ports_of("leaf0001")))


def test_silence_that_uses_up_the_time_for_fec_does_not_truncate_the_sweep(exporter, layer):
    layer.add("* * port-info-ext silent")
    metrics = exporter.dump(*ONLY_FABRIC, env=layer.env(OBSERVER, True, MAD_TIMEOUTS="1"))
    assert by_port(metrics, "fec_counters_missing").keys() == CABLES.keys()
    assert by_port(metrics, "received_bytes_total").keys() == CABLES.keys()
    assert metrics.value("rdma_exporter_collector_success", collector="fabric") == 1
    assert not metrics.value("rdma_exporter_collector_truncated", collector="fabric")


def test_a_mode_is_read_once_for_each_link_and_counts_less_often(exporter, fabric, layer):
    host = lid_of(fabric, "host0007")
    server = exporter.serve(*ONLY_FABRIC, OFTEN, "--mad.topology-interval=1s",
                            env=layer.env(OBSERVER))
    wait_until(lambda: asked(layer, WIDE_COUNTERS)[host] > 8, "nine sweeps")
    assert_about(sum(asked(layer, MODE).values()), len(CABLES) // 2)
    assert 2 <= asked(layer, COUNTERS)[host] <= asked(layer, WIDE_COUNTERS)[host] // 2
    assert by_port(wait_for_sweep(server, CABLES), BLOCKS).keys() == CABLES.keys()

    # The link drops between two sweeps, and returns with another mode.
    port = ("leaf0002", 5)
    set_mode(layer, port, 3)
    fabric.console('PerformanceSet "leaf0002"[5] PortCounters.LinkDownedCounter=1')
    server.wait_for("rdma_fabric_port_fec_info", 1, mode="rs_low_latency", **at(*CABLES[port]))
    assert_about(sum(asked(layer, MODE).values()), len(CABLES) // 2 + 1)

    # A link that is down has no mode. The simulator counts no drop for it.
    fabric.console('Unlink "leaf0002"[5]')
    assert port not in modes(wait_for_sweep(server, CABLES, down=(port, CABLES[port])))
    set_mode(layer, port, 2)
    fabric.console('ReLink "leaf0002"[5]')
    server.wait_for("rdma_fabric_port_fec_info", 1, mode="rs", **at(*port))


def test_a_rise_reaches_the_shard_that_judges_the_cable(exporter, fabric, layer):
    far = CABLES["host0007", 1]
    servers = [
        exporter.serve(*ONLY_FABRIC, OFTEN, f"--collector.fabric.shard={shard}/3",
                       env=layer.env(OBSERVER))
        for shard in range(3)
    ]
    shards = [by_port(server.wait_for("rdma_fabric_shard_info", 1), BLOCKS) for server in servers]
    assert sum(map(len, shards)) == len(CABLES)
    judge = next(i for i, ports in enumerate(shards) if ("host0007", 1) in ports)
    assert far not in shards[judge]

    layer.add(f"{guid(far[0])} {far[1]} fec-counters uncorrectable_blocks=4321")
    page = f"/fabric?node={guid(far[0])}"
    wait_until(lambda: b"fec_uncorrectable_blocks rose by 4321" in servers[judge].get(page).body,
               "the rise")


def test_waiting_is_time_on_known_switches_and_a_new_rate_does_not_move_it(exporter, fabric):
    fabric.start(with_model(TOPOLOGY, QUANTUM, "leaf")).start_sm("host0001")
    layer = PhysicalLayer(fabric)
    name, port = "rdma_fabric_port_transmit_wait_seconds_total", at("leaf0002", 1)

    def set_ticks(ticks):
        fabric.console(f'PerformanceSet "leaf0002"[1] PortCounters.PortXmitWait={ticks}')

    # Each tick is 8 bytes, of the 12.5 GB that an EDR link sends in a second.
    set_ticks(1_562_500_000)
    server = exporter.serve(*ONLY_FABRIC, OFTEN, "--mad.topology-interval=1s",
                            env=layer.env(OBSERVER))
    metrics = wait_for_sweep(server, CABLES)
    assert metrics.value(name, **port) == 1
    leaves = {port for port in CABLES if port[0].startswith("leaf")}
    assert by_port(metrics, "transmit_wait_seconds_total").keys() == leaves

    # Byte 31 of PortInfo is LinkWidthActive.
    layer.add(*(f"{guid(node)} {number} port-info @31=01"
                for node, number in (("leaf0002", 1), CABLES["leaf0002", 1])))
    assert server.wait_for("rdma_fabric_port_width_lanes", 1, **port).value(name, **port) == 1
    set_ticks(2 * 1_562_500_000)
    server.wait_for(name, 5, **port)
