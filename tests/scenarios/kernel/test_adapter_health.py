"""devlink's health reporters, on the real kernel."""

import json
from contextlib import contextmanager

from harness.doctor import Diagnosis
from harness.kernel_modules import DEBUGFS
from harness.paths import RIGS
from harness.processes import Process
from harness.soft_roce import PATIENT, shell

LASTING, RECOVERED, ON_PORT = 1, 2, 3
ALONE = "--collector.disable-defaults", "--collector.adapter"
ERRORS = "rdma_device_health_errors_total"


def according_to_devlink(adapter):
    """Errors, recoveries and whether it is failing, for the reporters of it and of its port."""
    handle = f"pci/{(adapter.path / 'device').resolve().name}"
    return {
        one["reporter"]: (one["error"], one["recover"], int(one["state"] != "healthy"))
        for name, reporters in json.loads(shell("devlink -j health"))["health"].items()
        for one in reporters if name.startswith(handle)
    }


def according_to_exporter(metrics, adapter):
    return {
        reporter: tuple(
            metrics.value(f"rdma_device_health_{name}", device=adapter.name, reporter=reporter)
            for name in ("errors_total", "recoveries_total", "failing")
        )
        for reporter in metrics.by(ERRORS, "reporter", device=adapter.name)
    }


def test_the_counts_are_devlinks_and_need_no_privilege(exporter, hcas):
    for fault in RECOVERED, RECOVERED, LASTING, ON_PORT:
        hcas[0].set("fault", fault)
    hcas[1].set("fault", RECOVERED)

    metrics = exporter.dump(*ALONE, *PATIENT, unprivileged=True)
    assert according_to_devlink(hcas[0]) == {"fw_fatal": (3, 2, 1), "tx": (1, 0, 1)}
    for adapter in hcas:
        assert according_to_exporter(metrics, adapter) == according_to_devlink(adapter)

    findings = Diagnosis(exporter, *ALONE, *PATIENT, "--collector.port").of("adapter_unhealthy")
    assert {one["device"]: one["severity"] for one in findings} == {
        "fake0": "warning", "fake1": "info",
    }
    assert "reporter fw_fatal: errors 3, recoveries 2" in str(findings[0]["evidence"])


def test_a_sandbox_without_netlink_is_no_failure(exporter, hcas):
    metrics = exporter.dump(*ALONE, *PATIENT, prefix=[RIGS / "without_netlink"])
    assert metrics.by("rdma_exporter_collector_unavailable", "reason") == {"no_netlink": 1}
    assert {one.value for one in metrics.select("rdma_exporter_collector_success")} == {1}


@contextmanager
def devlink_locked(adapter):
    control = DEBUGFS / "fake_hca" / adapter.name / "devlink_busy"
    with Process(["sh", "-c", f"echo 1 >{control}"]) as holder:
        try:
            holder.wait_until(lambda: adapter.get("devlink_busy"), "the lock to be held")
            yield
        finally:
            adapter.set("devlink_busy", 0)


def test_a_held_devlink_lock_costs_only_the_health_series(exporter, hcas):
    server = exporter.serve(
        *ALONE, *PATIENT, "--collector.port",
        "--collector.adapter.interval=500ms", "--collector.adapter.timeout=1s",
    )

    def only_health_is_missing(metrics):
        assert metrics.by("rdma_exporter_collector_success", "device", collector="adapter") == {
            "": 0, "fake0": 1, "fake1": 1,
        }
        assert metrics.select(ERRORS) == []
        assert len(metrics.select("rdma_device_placement_info")) == 2
        assert metrics.by("rdma_port_state_id", "device") == {"fake0": 4, "fake1": 4}
        assert metrics.select("rdma_finding", check="device_hung") == []

    server.wait_for(ERRORS, 0, device="fake1", reporter="tx")
    with devlink_locked(hcas[0]):
        server.eventually(only_health_is_missing)
        for _ in range(3):
            server.next_round("adapter")
        server.wait_until(lambda: len(server.workers()) == 3, "two workers, and one that is stuck")
    server.wait_for(ERRORS, 0, device="fake1", reporter="tx")

    # An error that is new is a warning, even though the driver has recovered from it.
    hcas[1].set("fault", RECOVERED)
    server.wait_for(
        "rdma_finding", 1, check="adapter_unhealthy", device="fake1", severity="warning"
    )
