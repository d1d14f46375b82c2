"""An invented host with something wrong, and its report."""

import pytest
from harness.procfs import Procfs
from harness.reports import load, make_report


@pytest.fixture
def procfs(scratch):
    return Procfs(scratch / "proc")


@pytest.fixture
def adapter(sysfs):
    """mlx5_0, which works. The port of mlx5_1 has gone down."""
    device = sysfs.add_device("mlx5_0")
    sysfs.add_device("mlx5_1").port().write_all({"state": "1: DOWN", "phys_state": "2: Polling"})
    return device


@pytest.fixture
def host(adapter, sysfs, procfs):
    """The flags that show the exporter this host, and give a busy machine time to read it."""
    return [sysfs.flag, procfs.flag, "--collector.port.timeout=30s"]


@pytest.fixture
def report(exporter, host):
    """Its report, parsed, for the test to change."""
    return load(make_report(exporter, *host))
