"""Each machine of sysfs/cases is judged from its report as it was live."""

import pytest
from harness.cases import Case
from harness.paths import SCENARIOS
from harness.reports import Evidence

CASES = sorted((SCENARIOS / "sysfs/cases").glob("*.case"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_is_judged_alike_from_its_report(path, exporter, procfs, request):
    case = Case(path.read_text())
    sysfs = request.getfixturevalue("faulty_sysfs" if case.needs_fuse else "sysfs")
    case.build(sysfs, procfs)
    hangs = any(entry[0] == "hang" for entry in case.entries)
    patience = "--collector.port.timeout=5s" if hangs else "--collector.port.timeout=30s"
    flags = [sysfs.flag, procfs.flag, patience, *case.flags]
    with case.network():
        evidence = Evidence(exporter, *flags, at_once=hangs, prefix=case.prefix)

    sysfs.path.rename(sysfs.path.with_name("gone"))
    evidence.assert_faithful()
