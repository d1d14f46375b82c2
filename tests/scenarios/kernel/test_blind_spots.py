"""A server that cannot see something says so, and does not export that all is well."""

from pathlib import Path

from harness.paths import RIGS
from harness.soft_roce import PATIENT

BLIND_SPOT = "rdma_exporter_collector_blind_spot"

# The threshold has passed by the second round, however soon that follows the first.
ONLY_TASKS = [
    "--collector.disable-defaults", "--collector.task", "--collector.task.interval=1s",
    "--collector.task.threshold=1ms", *PATIENT,
]


def test_a_hang_in_rdma_cm_is_never_0_stuck_tasks(rxe, exporter, background):
    hang = background(RIGS / "ucma_hang")
    hang.wait_for_output("ready")
    wchan = Path(f"/proc/{hang.pid}/wchan")
    hang.wait_until(lambda: "ucma_destroy" in wchan.read_text(), "the destruction to block")
    unprivileged = exporter.serve(*ONLY_TASKS, unprivileged=True)
    privileged = exporter.serve(*ONLY_TASKS)
    exported = set()

    def has_seen_it(metrics):
        exported.add(metrics.value("rdma_stuck_tasks"))
        assert metrics.value("rdma_unidentified_stuck_tasks") == 1

    metrics = unprivileged.eventually(has_seen_it)
    exported.add(unprivileged.next_round("task").value("rdma_stuck_tasks"))
    assert exported == {None}
    assert metrics.by(BLIND_SPOT, "reason", collector="task") == {"no_privilege": 1}
    assert metrics.by("rdma_finding", "severity", check="stuck_task") == {"info": 1}

    metrics = privileged.wait_for("rdma_stuck_tasks", 1)
    assert metrics.by("rdma_finding", "severity", check="stuck_task") == {"critical": 1}
    assert metrics.select(BLIND_SPOT) == []

    hang.close()
    metrics = unprivileged.wait_for("rdma_stuck_tasks", 0)
    assert metrics.value("rdma_unidentified_stuck_tasks") == 0


def test_a_private_cgroup_namespace_is_a_blind_spot(rxe, exporter, cgroup):
    flags = ["--collector.disable-defaults", "--collector.connection", *PATIENT]
    group = cgroup("system.slice/exporter.scope")
    in_group = ["sh", "-c", f'echo $$ >{group}/cgroup.procs && exec "$@"', "-"]

    for namespace, reasons in ([], {}), (["unshare", "--cgroup"], {"cgroup_namespace": 1}):
        server = exporter.serve(*flags, prefix=[*in_group, *namespace], unprivileged=True)
        metrics = server.wait_for("rdma_queue_pairs", 1, qp_type="gsi")
        assert metrics.by(BLIND_SPOT, "reason", collector="connection") == reasons
