"""An invented host, for the checks that need neither a kernel nor a fabric."""

import pytest
from harness.doctor import Diagnosis, run_doctor
from harness.procfs import Procfs
from harness.sysfs import ERROR_COUNTERS, MLX5_HW_COUNTERS

PCIE = {"link_width": 16, "link_speed": "16.0 GT/s PCIe"}


@pytest.fixture
def procfs(scratch):
    return Procfs(scratch / "proc")


@pytest.fixture
def adapter(sysfs):
    """mlx5_0, on a host where every check has what it needs and finds nothing."""
    device = sysfs.add_device("mlx5_0")
    for counter in *ERROR_COUNTERS, "link_downed":
        device.port().write(f"counters/{counter}", 0)
    for counter in MLX5_HW_COUNTERS:
        device.port().write(f"hw_counters/{counter}", 0)
    for name, value in PCIE.items():
        device.pci.write_all({f"{which}_{name}": value for which in ("current", "max", "../max")})
    for module in "ib_core", "ib_uverbs", "rdma_ucm":
        sysfs.mkdir(f"module/{module}")
    return device


@pytest.fixture
def host(sysfs, procfs):
    """The flags that show the exporter this host, and give a busy machine time to read it."""
    return [sysfs.flag, procfs.flag, "--collector.port.timeout=30s"]


@pytest.fixture
def diagnose(exporter, host):
    return lambda *flags, **options: Diagnosis(exporter, *host, *flags, **options)


@pytest.fixture
def doctor(exporter, host):
    """Runs doctor for its text and its status."""
    return lambda *flags, **options: run_doctor(exporter, *host, *flags, **options)
