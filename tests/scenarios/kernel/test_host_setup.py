"""What the host gives to RDMA programs: a provider, device files and memory to lock."""

import subprocess
from pathlib import Path

import pytest
from harness.paths import RIGS
from harness.soft_roce import PATIENT, shell

LOW_LIMIT = ["prlimit", "--memlock=65536"]
WITHOUT_IPC_LOCK = ["setpriv", "--bounding-set=-ipc_lock"]


@pytest.fixture
def remove_provider(scratch):
    """Takes Soft-RoCE's library away, and returns a function that puts it back."""
    (library,) = Path("/usr/lib/x86_64-linux-gnu/libibverbs").glob("librxe-rdmav*.so")
    kept = scratch / library.name

    def restore():
        if not library.exists():
            shell(f"mv {kept} {library}")

    def remove():
        shell(f"mv {library} {kept}")
        return restore

    yield remove
    restore()


def listed_by_libibverbs():
    return "rxe0" in subprocess.run(["ibv_devices"], capture_output=True, text=True).stdout


def test_a_provider_that_is_not_installed(rxe, exporter, diagnose, remove_provider):
    install = remove_provider()
    assert not listed_by_libibverbs()
    finding = diagnose().only("provider_missing", "warning")
    assert finding["device"] == "rxe0" and "ibverbs-providers" in finding["advice"]
    metrics = exporter.dump("--no-collector.address", *PATIENT, unprivileged=True)
    assert metrics.by("rdma_finding", "check", severity="warning") == {"provider_missing": 1}

    # What the exporter's own image lacks, applications may still have.
    diagnose(env={"RDMA_HEALTH_EXPORTER_CONTAINER": 1}).assert_healthy()

    install()
    assert listed_by_libibverbs()
    diagnose().assert_healthy("provider_missing")


def test_a_uverbs_file_that_only_root_may_open(rxe, diagnose):
    shell("chmod 600 /dev/infiniband/uverbs0")
    finding = diagnose(unprivileged=True).only("provider_missing", "warning")
    assert "may not open /dev/infiniband/uverbs0" in finding["summary"]

    shell("chmod 666 /dev/infiniband/uverbs0")
    diagnose(unprivileged=True).assert_healthy("provider_missing")


def test_doctor_and_a_job_that_may_lock_only_64_kib(rxe, diagnose, background):
    register = [RIGS / "hold_resources", "rxe0", "mr", 32]
    privileged = background(*LOW_LIMIT, *register)
    privileged.wait_for_output("32 mr, ok\nready")
    job = background(*LOW_LIMIT, *WITHOUT_IPC_LOCK, *register)
    job.wait_for_output("16 mr, ENOMEM\nready")

    diagnosis = diagnose(prefix=LOW_LIMIT, unprivileged=True)
    assert diagnosis.faults == {"memlock_low": "warning"}
    own, jobs = sorted(diagnosis.of("memlock_low"), key=lambda finding: finding["subject"] or "")
    assert "64 KiB" in own["summary"] and "doctor's own limit" in own["evidence"]
    assert "64 KiB" in jobs["summary"] and jobs["subject"] == "hold_resources"
    assert f"pid {job.pid})" in jobs["evidence"]
    assert f"pid {privileged.pid})" not in jobs["evidence"]

    shell(f"prlimit --pid {job.pid} --memlock=unlimited")
    unlimited = ["prlimit", "--memlock=unlimited"]
    diagnose(prefix=unlimited, unprivileged=True).assert_healthy("memlock_low")
