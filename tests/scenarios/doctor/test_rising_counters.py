"""Errors are a warning while they rise: between doctor's two looks, or between scrapes."""

import pytest
from harness.doctor import Diagnosis

# A file, the check that watches it, and the name that the finding gives it.
COUNTERS = [
    ("counters/port_rcv_errors", "link_errors", "port_rcv_errors by "),
    ("counters/link_downed", "link_flapping", "keeps dropping: "),
    ("hw_counters/local_ack_timeout_err", "transport_errors", "ack_timeout by "),
]
TIMEOUTS = "hw_counters/local_ack_timeout_err"


def severities(server, check):
    """Device -> severity, at the next scrape."""
    found = server.scrape().select("rdma_finding", check=check)
    return {sample.labels["device"]: sample.labels["severity"] for sample in found}


@pytest.mark.parametrize("file, check, words", COUNTERS)
def test_doctor_looks_twice(exporter, faulty_sysfs, procfs, file, check, words):
    flags = faulty_sysfs.flag, procfs.flag, "--collector.port.timeout=30s"
    port = faulty_sysfs.add_device("mlx5_0", counters=False).port()
    port.write(file, 5)
    assert Diagnosis(exporter, *flags).only(check, "info")

    faulty_sysfs.climb(port.path / file, 60)
    assert f"{words}60 in" in Diagnosis(exporter, *flags).only(check, "warning")["summary"]

    once = Diagnosis(exporter, *flags, "--window=0s")
    assert once.only(check, "info") and "--window" in once.skipped[check][0]


@pytest.mark.sanitized
@pytest.mark.parametrize("file, check", [counter[:2] for counter in COUNTERS])
def test_a_server_finds_the_port_whose_counter_rises(exporter, host, sysfs, adapter, file, check):
    adapter.port().write(file, 100)
    sysfs.add_device("mlx5_1").port().write(file, 200)
    server = exporter.serve(*host)
    for _ in range(2):
        assert severities(server, check) == {"mlx5_0": "info", "mlx5_1": "info"}

    adapter.port().write(file, 250)
    for _ in range(2):
        assert severities(server, check) == {"mlx5_0": "warning", "mlx5_1": "info"}


def test_small_rises_add_up_over_scrapes(exporter, host, adapter):
    server = exporter.serve(*host)
    assert severities(server, "link_flapping") == {}

    for drops, severity in (1, "info"), (2, "info"), (3, "warning"):
        adapter.port().write("counters/link_downed", drops)
        assert severities(server, "link_flapping") == {"mlx5_0": severity}


@pytest.mark.sanitized
@pytest.mark.parametrize("after", [0, 4000], ids=["cleared", "cleared and counting"])
def test_a_reset_is_no_rise_and_hides_no_later_one(exporter, host, adapter, after):
    adapter.port().write_all({TIMEOUTS: 5000, "hw_counters/out_of_buffer": 1})
    server = exporter.serve(*host)
    assert severities(server, "transport_errors") == {"mlx5_0": "info"}

    for count in after, after + 1:
        adapter.port().write(TIMEOUTS, count)
        assert severities(server, "transport_errors") == {"mlx5_0": "info"}

    adapter.port().write(TIMEOUTS, after + 500)
    assert severities(server, "transport_errors") == {"mlx5_0": "warning"}


def test_a_counter_that_was_unreadable_has_not_risen_from_zero(exporter, host, adapter):
    series = "rdma_port_transport_errors_total"
    adapter.port().write(TIMEOUTS, 5000)
    server = exporter.serve(*host)
    server.wait_for(series, 5000, type="ack_timeout")

    adapter.port().write(TIMEOUTS, "garbage")
    server.wait_for(series, None, type="ack_timeout")
    adapter.port().write(TIMEOUTS, 5000)
    server.wait_for(series, 5000, type="ack_timeout")
    assert severities(server, "transport_errors") == {"mlx5_0": "info"}


@pytest.mark.sanitized
def test_the_counts_of_another_adapter_with_the_same_name_are_no_rise(exporter, faulty_sysfs):
    """Through FUSE the files of a device that has gone fail, as they do in sysfs."""
    faulty_sysfs.add_device("mlx5_0", counters=False).port().write(TIMEOUTS, 1)
    server = exporter.serve(faulty_sysfs.flag, "--collector.disable-defaults", "--collector.port")
    server.wait_for("rdma_port_transport_errors_total", 1)

    faulty_sysfs.remove_device("mlx5_0")
    faulty_sysfs.add_device("mlx5_0", counters=False).port().write(TIMEOUTS, 90_000)
    server.wait_for("rdma_port_transport_errors_total", 90_000)
    assert severities(server, "transport_errors") == {"mlx5_0": "info"}


def test_a_virtual_function_does_not_repeat_its_parents_alarm(exporter, host, sysfs, adapter):
    function = sysfs.add_device("mlx5_1")
    function.pci.link("physfn", adapter.pci)
    server = exporter.serve(*host)
    assert server.scrape().by("rdma_port_auxiliary", "device") == {"mlx5_1": 1}

    for device in adapter, function:
        device.port().write_all({"counters/symbol_error": 9000, TIMEOUTS: 9_000_000})
    assert severities(server, "link_errors") == {"mlx5_0": "warning"}
    assert severities(server, "transport_errors") == {"mlx5_0": "warning", "mlx5_1": "info"}
