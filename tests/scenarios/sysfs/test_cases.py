"""Machines that broke other exporters, and others of their kinds."""

from pathlib import Path

import pytest
from harness.cases import Case
from harness.procfs import Procfs

CASES = sorted(Path(__file__).with_name("cases").glob("*.case"))
SUCCESS = "rdma_exporter_collector_success"
PATIENT = ["--collector.port.timeout=30s", "--collector.netdev.timeout=30s"]


def wait_for_timers(server, dumped):
    """Until every job that a dump has done is done, a finding may be absent only for now."""

    def check(metrics):
        assert metrics.matching(SUCCESS) == dumped.matching(SUCCESS)

    server.eventually(check)


def verify_scrapes(case, server, sysfs):
    for _ in range(2):
        case.verify(server.scrape(), sysfs)
    logged = server.output
    for _ in range(2):
        case.verify(server.scrape(), sysfs)
    assert server.output == logged


@pytest.mark.sanitized
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, exporter, scratch, request):
    case = Case(path.read_text())
    sysfs = request.getfixturevalue("faulty_sysfs" if case.needs_fuse else "sysfs")
    procfs = Procfs(scratch / "proc")
    case.build(sysfs, procfs)
    flags = [sysfs.flag, procfs.flag, *case.flags]

    with case.network():
        if case.verdict:
            flags += PATIENT
            case.verify_doctor(exporter, *flags)
        server = exporter.serve(*flags)
        if case.verdict:
            wait_for_timers(server, exporter.dump(*flags))
        verify_scrapes(case, server, sysfs)
