"""Faults staged on Soft-RoCE are still found in their reports, once they are over."""

from pathlib import Path

from harness import processes
from harness.paths import RIGS
from harness.reports import Evidence
from harness.soft_roce import ADDRESS, PATIENT, shell
from harness.waiting import eventually

JOB = "4815162"
PEERS = ["192.0.2.99", "nowhere.invalid"]

# The interfaces send packets of their own.
MOVING = r".*_total"


def wait_until_stuck(process):
    def states():
        threads = {path.name for path in Path(f"/proc/{process.pid}/task").iterdir()}
        return [processes.status(tid).get("State", "") for tid in threads - {str(process.pid)}]

    process.wait_until(lambda: any(state.startswith("D") for state in states()), "state D")


def test_a_stuck_job_a_refused_read_and_a_wrong_route(rxe, exporter, cgroup, background):
    shell(f"ip address add 198.51.100.1/24 dev v1; ip route add {PEERS[0]} dev v1")
    stuck = background(RIGS / "stuck_task", "rdma_cm", "once")
    refused = background(RIGS / "refused_read", 0)
    refused.wait_for_output("ready")
    wait_until_stuck(stuck)
    cgroup(f"system.slice/slurmstepd.scope/job_{JOB}/step_0", stuck.pid, refused.pid)
    peers = [f"--peer={peer}" for peer in (*PEERS, ADDRESS)]

    # No flag lengthens the time allowed for a peer, which a busy machine can overrun.
    def take():
        evidence = Evidence(exporter, *PATIENT, "--collector.connection.workloads", *peers)
        assert "peer_not_on_rdma" not in evidence.diagnosis.skipped
        for path in evidence.report, evidence.anonymous:
            assert '"hung":true' not in path.read_text()
        return evidence

    evidence = eventually(take, timeout=300)
    assert {"stuck_task", "qp_error", "peer_not_on_rdma"} <= evidence.diagnosis.faults.keys()
    assert JOB in str(evidence.diagnosis.of("stuck_task"))

    stuck.close()
    refused.close()
    shell("rdma link delete rxe0")
    evidence.assert_faithful([JOB, "refused_read", "198.51.100.1", ADDRESS, *PEERS], MOVING)
