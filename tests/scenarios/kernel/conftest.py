"""Fixtures that change the guest."""

from pathlib import Path

import pytest
from harness.doctor import UNKNOWN, Diagnosis
from harness.fake_hca import cabled_adapters
from harness.fake_nic import Cards
from harness.kernel_modules import DEBUGFS, loaded
from harness.soft_roce import PATIENT, Rails, shell
from harness.waiting import eventually, wait_until

CGROUPS = Path("/sys/fs/cgroup")


@pytest.fixture
def diagnose(exporter):
    """No flag lengthens the time that a worker has to start, which a busy machine can overrun."""

    def attempt(flags, options):
        diagnosis = Diagnosis(exporter, *PATIENT, *flags, **options)
        assert "no answer in" not in str(diagnosis.skipped)
        if diagnosis.status == UNKNOWN:
            pytest.fail(f"doctor could not tell: {diagnosis.skipped}")
        return diagnosis

    return lambda *flags, **options: eventually(lambda: attempt(flags, options))


@pytest.fixture
def diagnose_peers(diagnose):
    """No flag lengthens the time allowed for a peer, which a busy machine can overrun."""

    def attempt(peers, options):
        diagnosis = diagnose(*(f"--peer={peer}" for peer in peers), **options)
        assert "peer_not_on_rdma" not in diagnosis.skipped
        return diagnosis

    return lambda *peers, **options: eventually(lambda: attempt(peers, options))


@pytest.fixture
def rails():
    """Name it before `background`, since a device cannot be deleted while a program holds it."""
    with Rails() as made:
        yield made


@pytest.fixture(scope="session")
def debugfs():
    """Where the rigs' kernel modules are controlled. They are built only if a test uses this."""
    shell(f"mount -t debugfs debugfs {DEBUGFS}")


@pytest.fixture(scope="module")
def fake_nic(debugfs):
    with loaded("fake_nic"):
        yield


@pytest.fixture
def cards(fake_nic):
    """Makes Ethernet cards that say what the test wants."""
    with Cards() as made:
        yield made


@pytest.fixture(scope="module")
def hcas(debugfs):
    """Two active InfiniBand adapters on one cable. OpenSM runs on the first."""
    with cabled_adapters() as made:
        yield made


@pytest.fixture
def cgroup():
    """Makes a cgroup under the rdma controller and puts processes in it, until the test ends."""
    made = []

    def enter(name, *pids):
        path = CGROUPS
        for part in name.split("/"):
            (path / "cgroup.subtree_control").write_text("+rdma")
            path /= part
            if not path.exists():
                path.mkdir()
                made.append(path)
        for pid in pids:
            (path / "cgroup.procs").write_text(str(pid))
        return path

    yield enter
    for path in reversed(made):
        for pid in (path / "cgroup.procs").read_text().split():
            (CGROUPS / "cgroup.procs").write_text(pid)
        wait_until(lambda: "populated 0" in (path / "cgroup.events").read_text(), "no process")
        path.rmdir()
