"""The report of a simulated fabric that has a rogue subnet manager."""

import pytest
from harness.doctor import Diagnosis
from harness.fabric import guid
from harness.reports import Evidence, load, make_report
from harness.sweeps import OBSERVER
from harness.waiting import eventually

ROGUE_KEY, M_KEY = 0xBADC0DE5EC2E7, 0xFEEDFACE12345678

# The exporter's own packets count, and the two masters take the ports from each other.
MOVING = r"rdma_(fabric_)?port_.*(bytes|packets)_total|.*orphaned_ports|rdma_port_sm_lid"


@pytest.mark.sanitized
def test_a_rogue_manager_is_found_in_the_report(exporter, fabric, scratch):
    (scratch / "key").write_text(hex(M_KEY))
    (scratch / "names").write_text(f'{guid("host0023")} "rack9-intruder"\n')
    (scratch / "other-names").write_text(f'{guid("host0001")} "rack1-head"\n')
    flags = [
        "--collector.fabric", "--subnet=compute=.", f"--mad.m-key-file={scratch}/key",
        f"--expect.sm-guid=compute={guid('host0001', 1)}", f"--node-name-map={scratch}/names",
    ]
    fabric.start().start_sm("host0001")
    fabric.start_sm("host0023", priority=0, key=ROGUE_KEY)
    fabric.console('PerformanceSet "host0007"[1] PortCounters.SymbolErrorCounter=30')

    # The runs agree once the two managers have settled.
    def take():
        evidence = Evidence(exporter, *flags, env=fabric.env(OBSERVER))
        assert {"multiple_masters", "unexpected_sm"} <= evidence.diagnosis.faults.keys()
        evidence.assert_faithful(["rack9-intruder", "leaf0002", guid("host0001", 1)], MOVING)
        return evidence

    evidence = eventually(take)
    fabric.close()
    (scratch / "names").unlink()
    source = f"--from={evidence.report}"

    def rogues(*more):
        return Diagnosis(exporter, *more).of("unexpected_sm")

    assert "rack9-intruder" in str(rogues(source))
    assert "rack9-intruder" in str(rogues(f"--from={make_report(exporter, source)}"))
    for path in evidence.report, evidence.anonymous:
        for key in ROGUE_KEY, M_KEY:
            assert f"{key:x}" not in path.read_text().lower() and str(key) not in path.read_text()

    # Each of these flags replaces the report's, and does not add to it.
    anew = [f"--expect.sm-guid={guid('host0023', 1)}", f"--node-name-map={scratch}/other-names"]
    (finding,) = rogues(source, *anew)
    assert finding["subject"] == guid("host0001", 1) and "rack1-head" in str(finding)
    assert "rack9-intruder" not in exporter.dump(source, *anew).text

    (rogue,) = rogues(f"--from={evidence.anonymous}")
    assert rogue["subject"] in evidence.anonymous.read_text()
    (finding,) = rogues(f"--from={evidence.anonymous}", f"--expect.sm-guid={rogue['subject']}")
    assert f"--expect.sm-guid=compute={finding['subject']}" in load(evidence.anonymous)["flags"]
