"""A read that never returns costs that one device."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import processes
from harness.exposition import Metrics
from harness.procfs import Procfs
from harness.waiting import wait_until

SUCCESS = "rdma_exporter_collector_success"


def add_devices(sysfs, count, hung):
    for number in range(count):
        port = sysfs.add_device(f"mlx5_{number}", counters=False).port()
        if number in hung:
            sysfs.hang(port.path / "state")


@pytest.mark.parametrize("hung", [(0, 1, 2), (1, 4, 8)], ids=["first", "scattered"])
def test_first_scrape_with_three_of_nine_hung_has_the_other_six(exporter, faulty_sysfs, hung):
    add_devices(faulty_sysfs, 9, hung)
    healthy = "|".join(f"mlx5_{number}" for number in range(9) if number not in hung)
    complete = exporter.dump(faulty_sysfs.flag, f"--device.include={healthy}")

    metrics = exporter.serve(faulty_sysfs.flag).scrape(timeout=5)
    assert metrics.matching("rdma_port_.*") == complete.matching("rdma_port_.*")
    assert metrics.by(SUCCESS, "device", collector="port") == {
        f"mlx5_{number}": number not in hung for number in range(9)
    }


def test_a_scrape_answers_by_its_own_deadline(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 2, hung=[1])
    server = exporter.serve(faulty_sysfs.flag, "--collector.port.timeout=5m")
    assert server.scrape(timeout=2.5).by("rdma_port_state_id", "device") == {"mlx5_0": 4}


@pytest.mark.sanitized
def test_later_scrapes_do_not_wait_and_the_device_returns(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 3, hung=[1])
    server = exporter.serve(faulty_sysfs.flag, "--collector.port.timeout=2s")
    server.wait_for(SUCCESS, 0, collector="port", device="mlx5_1")
    blocked, started = faulty_sysfs.blocked, time.monotonic()

    for _ in range(50):
        assert server.scrape().by("rdma_port_state_id", "device") == {"mlx5_0": 4, "mlx5_2": 4}
    assert time.monotonic() - started < 25, "each waited for a good part of the timeout"
    assert faulty_sysfs.blocked == blocked

    faulty_sysfs.heal()
    server.wait_for("rdma_port_state_id", 4, device="mlx5_1")


def test_blocked_processes_do_not_pile_up(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 3, hung=[0])
    server = exporter.serve(
        faulty_sysfs.flag,
        "--collector.disable-defaults",
        "--collector.port",
        "--collector.port.timeout=200ms",
    )

    def scrape_through_many_timeouts(_):
        end = time.monotonic() + 4
        while time.monotonic() < end:
            server.scrape()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(scrape_through_many_timeouts, range(4)))
    assert len(faulty_sysfs.blocked) == 1
    wait_until(lambda: len(server.workers()) <= 2, "only a stuck and a working process remain")


def test_values_of_a_device_that_hangs_later_are_not_served_stale(exporter, faulty_sysfs):
    port = faulty_sysfs.add_device("mlx5_0", counters=False).port()
    server = exporter.serve(faulty_sysfs.flag, "--collector.port.timeout=1s")
    server.wait_for("rdma_port_state_id", 4)

    faulty_sysfs.hang(port.path / "state")
    assert server.scrape().matching("rdma_port_.*") == {}


def test_sigterm_frees_the_port_while_a_read_and_a_scrape_are_blocked(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 1, hung=[0])
    server = exporter.serve(faulty_sysfs.flag, "--collector.port.timeout=5m")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(server.scrape)
        wait_until(lambda: faulty_sysfs.blocked, "the read to block")
        workers = server.workers()
        assert server.stop(signal.SIGTERM, timeout=1) == 0

    successor = exporter.serve(faulty_sysfs.flag, "--device.exclude=.", port=server.port)
    assert successor.scrape().value("rdma_devices") == 0
    assert any(map(processes.is_alive, workers))

    faulty_sysfs.heal()
    wait_until(lambda: not any(map(processes.is_alive, workers)), "the workers to end")


def test_dump_ends_and_closes_its_pipes_despite_a_hung_device(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 2, hung=[0])
    metrics = exporter.dump(faulty_sysfs.flag, "--collector.port.timeout=2s")

    assert metrics.by(SUCCESS, "device", collector="port") == {"mlx5_0": 0, "mlx5_1": 1}
    assert faulty_sysfs.blocked


def test_scrapes_past_the_limit_are_refused_while_others_wait(exporter, faulty_sysfs):
    add_devices(faulty_sysfs, 1, hung=[0])
    server = exporter.serve(
        faulty_sysfs.flag, "--collector.port.timeout=5m", "--web.max-requests=2"
    )
    with ThreadPoolExecutor(3) as pool:
        scrapes = [pool.submit(server.get, "/metrics") for _ in range(3)]
        refused = wait_until(lambda: [s for s in scrapes if s.done()], "one to be refused")
        assert [scrape.result().status for scrape in refused] == [503]
        assert server.get("/-/healthy").status == 200
        faulty_sysfs.heal()

    assert sorted(scrape.result().status for scrape in scrapes) == [200, 200, 503]
    assert server.get("/metrics").status == 200


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "collector, file",
    [("address", "ports/1/pkeys/0"), ("adapter", "device/aer_dev_fatal")],
    ids=["address", "adapter"],
)
def test_a_timer_job_that_hangs_costs_only_its_device(
    exporter, faulty_sysfs, scratch, collector, file
):
    devices = [faulty_sysfs.add_device(f"mlx5_{number}", counters=False) for number in range(3)]
    for device in devices:
        device.set_pkeys([0xFFFF])
        device.pci.write("aer_dev_fatal", "TOTAL_ERR_FATAL 0")
    faulty_sysfs.hang(devices[1].path / file)
    server = exporter.serve(
        faulty_sysfs.flag, Procfs(scratch / "proc").flag, f"--collector.{collector}.timeout=1s",
        "--collector.address.interval=1s", "--collector.adapter.interval=1s",
    )

    def exports(*wanted, hung):
        def check(metrics):
            for name in "port_state_id", "port_pkey_info", "device_pcie_errors_total":
                assert metrics.by(f"rdma_{name}", "device").keys() >= set(wanted)
            assert metrics.value("rdma_stuck_tasks") == 0
            assert list(metrics.by("rdma_finding", "device", check="device_hung")) == hung

        return check

    server.eventually(exports("mlx5_0", "mlx5_2", hung=["mlx5_1"]))
    server.next_round(collector)
    assert len(faulty_sysfs.blocked) == 1

    faulty_sysfs.heal()
    server.eventually(exports("mlx5_0", "mlx5_1", "mlx5_2", hung=[]))


def test_no_scrape_waits_for_a_timer_job(exporter, faulty_sysfs):
    device = faulty_sysfs.add_device("mlx5_0", counters=False)
    device.set_pkeys([0xFFFF])
    faulty_sysfs.hang(device.port().path / "pkeys/0")
    server = exporter.serve(faulty_sysfs.flag, "--collector.address.timeout=1h")
    wait_until(lambda: faulty_sysfs.blocked, "the read to block")

    response = server.get("/metrics", {"X-Prometheus-Scrape-Timeout-Seconds": "3600"})
    assert Metrics(response.body).value("rdma_port_state_id") == 4


@pytest.mark.sanitized
def test_a_hang_in_the_scan_of_the_bus_is_blamed_on_no_device(exporter, faulty_sysfs, scratch):
    faulty_sysfs.add_device("mlx5_0", counters=False).set_pkeys([0xFFFF])
    stranger = faulty_sysfs.add_pci_function("pci0000:80/0000:80:00.0", 0x8086, 0x0200)
    faulty_sysfs.hang(stranger.path / "class")
    metrics = exporter.dump(faulty_sysfs.flag, Procfs(scratch / "proc").flag)

    assert metrics.by(SUCCESS, "device", collector="adapter") == {"": 0}
    assert metrics.select("rdma_finding", check="device_hung") == []
    assert metrics.value("rdma_port_state_id") == 4 and metrics.value("rdma_port_pkey_info") == 1
    assert metrics.value("rdma_stuck_tasks") == 0
