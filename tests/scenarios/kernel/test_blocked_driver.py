"""What the exporter asks of an Ethernet driver, and what it does when that blocks."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness.doctor import UNKNOWN, Diagnosis
from harness.fake_nic import OPERATIONS, Cards
from harness.soft_roce import PATIENT
from harness.waiting import wait_until

ERRORS = "rdma_port_ethernet_errors_total"
SCRAPE_COLLECTORS = "port", "netdev"
COLLECTORS = [
    "--collector.disable-defaults",
    *(f"--collector.{name}" for name in (*SCRAPE_COLLECTORS, "ethernet")),
]
IMPATIENT = [f"--collector.{name}.timeout=2s" for name in (*SCRAPE_COLLECTORS, "ethernet")]


@pytest.fixture(scope="module")
def made(fake_nic):
    with Cards() as cards:
        for _ in range(2):
            cards.add("mlx5_core").set_statistics({"rx_crc_errors_phy": 0, "rx_bytes": 1})
        yield cards.made


def stacks_of(server):
    def stack(pid):
        try:
            return Path(f"/proc/{pid}/stack").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return ""

    return [stack(pid) for pid in server.workers()]


def hung_devices(metrics):
    return set(metrics.by("rdma_finding", "device", check="device_hung"))


def test_a_blocked_driver_costs_one_process_and_no_other_port_is_blamed(made, exporter):
    devices = {card.device for card in made}

    def is_whole(metrics):
        assert set(metrics.by(ERRORS, "device", type="crc")) == devices
        assert set(metrics.by("rdma_port_state_id", "device")) == devices
        assert set(metrics.by("rdma_port_netdev_up", "device")) == devices
        assert not hung_devices(metrics)

    def all_have_timed_out(metrics):
        assert hung_devices(metrics) == {"rxe0"}
        assert not metrics.select(ERRORS)
        # Soft-RoCE needs the network lock to give a port's state.
        for device in devices:
            assert f"port collector on {device}: no answer in" in server.output[start:]

    flags = *COLLECTORS, *IMPATIENT
    server = exporter.serve(*flags, "--collector.ethernet.interval=1s", unprivileged=True)
    server.eventually(is_whole)
    start = len(server.output)
    with made[0].blocked("stats"):
        wait_until(lambda: "run_op" in "".join(stacks_of(server)), "a call to block")
        server.eventually(all_have_timed_out)

        # doctor finds the lock already held, by a program of which it knows nothing.
        diagnosis = Diagnosis(exporter, *flags, unprivileged=True)
        assert diagnosis.status == UNKNOWN, diagnosis.findings
        assert "network lock" in str(diagnosis.skipped)

        server.eventually(all_have_timed_out)
        stacks = stacks_of(server)
        assert sum("ethtool" in stack for stack in stacks) == 1, stacks
        # Besides it: one for each port, one for the interfaces, and one that is idle.
        assert len(stacks) <= 1 + len(made) + 2, stacks
    server.eventually(is_whole)
    wait_until(lambda: len(server.workers()) == 2, "the stuck workers to end")


def test_scrapers_add_no_call(made, exporter):
    card = made[-1]
    for operation in OPERATIONS:
        card.set(f"ops/{operation}/calls", 0)

    def calls():
        # The port collector reads Soft-RoCE's rate at each scrape, which is the operation "link".
        return {name: count for name, count in card.all_calls().items() if name != "link"}

    server = exporter.serve(*COLLECTORS, *PATIENT, "--collector.ethernet.interval=60m")
    wait_until(lambda: card.calls("dcb"), "the last call of the first round")
    one_round = calls()
    assert one_round == {"names": 2, "stats": 1, "standard": 2, "dcb": 1, "reason": 0, "eeprom": 0}

    server.wait_for(ERRORS, 0, type="crc", device=card.device)
    with ThreadPoolExecutor(10) as scrapers:
        for metrics in scrapers.map(lambda _: server.scrape(), range(20)):
            assert metrics.value(ERRORS, type="crc", device=card.device) == 0
    assert calls() == one_round
