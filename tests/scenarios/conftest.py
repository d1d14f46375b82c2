"""Fixtures for every scenario."""

import os
import shutil
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import paths, virtual_machine  # noqa: E402
from harness.counts import Counts  # noqa: E402
from harness.exporter import Program  # noqa: E402
from harness.fabric import Fabric  # noqa: E402
from harness.faulty_sysfs import FaultySysfs  # noqa: E402
from harness.leaks import LeakCheck  # noqa: E402
from harness.processes import Process  # noqa: E402
from harness.soft_roce import SoftRoce  # noqa: E402
from harness.sysfs import Sysfs  # noqa: E402


def pytest_configure(config):
    os.umask(0o022)
    # So that a run that is terminated still stops its programs and unmounts its trees.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    side = virtual_machine.Guest if virtual_machine.in_guest() else virtual_machine.Host
    config.pluginmanager.register(side(config))
    if "SCENARIO_COUNTS" in os.environ:
        config.pluginmanager.register(Counts(os.environ["SCENARIO_COUNTS"]))


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("sanitized") and "EXPORTER" not in os.environ:
        binaries = [paths.EXPORTER, paths.SANITIZED_EXPORTER]
        metafunc.parametrize("binary", binaries, ids=["plain", "sanitized"])


@pytest.fixture
def binary():
    return paths.EXPORTER


@pytest.fixture
def scratch():
    """A directory that, unlike tmp_path, any user can enter."""
    path = Path(tempfile.mkdtemp(prefix="rdma-test."))
    path.chmod(0o755)
    yield path
    shutil.rmtree(path)


@pytest.fixture
def exporter(binary, scratch):
    (scratch / "exporter").mkdir()
    program = Program(binary, scratch / "exporter")
    yield program
    program.close()


@pytest.fixture
def background():
    """Starts a Process that is killed at the end of the test."""
    with ExitStack() as stack:
        yield lambda *command, **options: stack.enter_context(Process(command, **options))


@pytest.fixture
def sysfs(scratch):
    return Sysfs(scratch / "sys")


@pytest.fixture
def faulty_sysfs(scratch, exporter):
    with FaultySysfs(scratch / "tree", scratch / "mount") as tree:
        yield tree
        exporter.stop_servers()


@pytest.fixture
def fabric(scratch, exporter):
    """A simulator that has yet to be started. It outlives the exporter, which would hang."""
    with Fabric(Path(tempfile.mkdtemp(prefix="fabric.", dir=scratch))) as simulator:
        yield simulator
        exporter.stop_servers()


@pytest.fixture
def leaks(scratch):
    return LeakCheck(scratch)


@pytest.fixture
def rxe():
    with SoftRoce() as device:
        yield device
