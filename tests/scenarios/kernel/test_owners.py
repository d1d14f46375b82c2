"""The connection collector: who holds what, and how near that is to a limit."""

import ctypes
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness.paths import RIGS
from harness.soft_roce import ADDRESS, PATIENT, rdma_resources, shell
from harness.status_page import StatusPage
from harness.waiting import wait_until

ONLY_CONNECTION = ["--collector.disable-defaults", "--collector.connection", *PATIENT]
OWNERS = [*ONLY_CONNECTION, "--collector.connection.workloads"]
EACH_SECOND = "--collector.connection.interval=1s"
TRUNCATED = "rdma_exporter_collector_truncated"
JOB = "system.slice/slurmstepd.scope/job_{}"
POD = "0d3c5f1e-7a42-4b8e-9c11-5e6f7a8b9c0d"
KERNEL = {("kernel", "ib_core"): 1}


def hold(background, group, kind, count):
    """Objects are charged to the cgroup in which they are made."""
    script = f'echo $$ >{group}/cgroup.procs && exec "$@"'
    holder = background("sh", "-c", script, "-", RIGS / "hold_resources", "rxe0", kind, count)
    holder.wait_for_output(f"{count} {kind}, ok\nready", timeout=300)
    return holder


def owners(metrics, kind):
    return {
        (sample.labels["kind"], sample.labels.get("workload", "")): sample.value
        for sample in metrics.select("rdma_workload_resources", type=kind)
    }


def test_10000_queue_pairs_add_up_and_no_scrape_waits_for_them(rxe, exporter, cgroup, background):
    for job, count in (17, 6000), (18, 4000):
        hold(background, cgroup(f"{JOB.format(job)}/step_0/user/task_0"), "qp", count)
    server = exporter.serve(*OWNERS, EACH_SECOND, unprivileged=True)
    metrics = server.wait_for("rdma_queue_pairs", 10000, qp_type="rc", state="reset")

    assert owners(metrics, "qp") == {("slurm", "17"): 6000, ("slurm", "18"): 4000, **KERNEL}
    for kind, count in rdma_resources("rxe0").items():
        assert sum(owners(metrics, kind).values()) == count, kind
    assert not metrics.value(TRUNCATED)

    # A dump that never ends. Scrapes without a deadline go on, until the last one is too old.
    (worker,) = server.workers()
    os.kill(worker, signal.SIGSTOP)
    wait_until(lambda: b"rdma_queue_pairs{" not in server.get("/metrics").body, "stale data to go")
    assert server.workers() == [worker]
    os.kill(worker, signal.SIGCONT)


def test_each_kind_of_owner_and_the_caps(rxe, exporter, cgroup, background, scratch, request):
    pod = f"kubepods.slice/kubepods-burstable-pod{POD.replace('-', '_')}.slice/crio-1.scope"
    hold(background, cgroup(pod), "qp", 5)
    hold(background, cgroup("system.slice/glusterd.service"), "qp", 4)
    hold(background, cgroup("nameless"), "qp", 2)
    version_1 = scratch / "v1/slurm/uid_1000/job_19/step_0"
    shell(f"mkdir {scratch}/v1; mount -t cgroup -o cpuacct - {scratch}/v1; mkdir -p {version_1}")
    request.addfinalizer(lambda: shell(f"umount {scratch}/v1"))
    job = hold(background, cgroup("system.slice/slurmd.service"), "qp", 3)
    (version_1 / "cgroup.procs").write_text(str(job.pid))

    (scratch / f"logs/research_llama-0_{POD}").mkdir(parents=True)

    largest = {("pod", POD): 5, ("systemd", "glusterd.service"): 4}
    metrics = exporter.dump(*OWNERS, f"--path.pod-logs={scratch}/logs", unprivileged=True)
    assert owners(metrics, "qp") == {**largest, ("slurm", "19"): 3, ("unknown", ""): 2, **KERNEL}
    assert [sample.labels for sample in metrics.select("rdma_workload_pod_info")] == [
        {"device": "rxe0", "workload": POD, "pod_name": "llama-0", "pod_namespace": "research"}
    ]

    metrics = exporter.dump(*OWNERS, "--collector.connection.max-owners=2")
    assert owners(metrics, "qp") == {**largest, ("unknown", ""): 6}
    assert metrics.value(TRUNCATED, collector="connection", device="rxe0") == 1

    metrics = exporter.dump(*ONLY_CONNECTION, "--collector.connection.max-objects=10")
    assert sum(sample.value for sample in metrics.select("rdma_queue_pairs")) == 10
    assert metrics.value(TRUNCATED, collector="connection", device="rxe0") == 1
    assert metrics.matching("rdma_workload_.*") == {}


@pytest.fixture
def nvme_connection(rxe):
    """The kernel's NVMe host, connected over rxe0 to the kernel's own NVMe target."""
    target = "/sys/kernel/config/nvmet"
    shell(f"""
        modprobe -a nvmet_rdma nvme_rdma
        mount -t configfs configfs /sys/kernel/config
        cd {target}
        mkdir subsystems/disks ports/1
        echo 1 >subsystems/disks/attr_allow_any_host
        echo rdma >ports/1/addr_trtype
        echo ipv4 >ports/1/addr_adrfam
        echo {ADDRESS} >ports/1/addr_traddr
        echo 4420 >ports/1/addr_trsvcid
        ln -s {target}/subsystems/disks ports/1/subsystems
        echo transport=rdma,traddr={ADDRESS},nqn=disks,nr_io_queues=1,keep_alive_tmo=600 \\
            >/dev/nvme-fabrics
    """)
    yield
    shell(f"""
        echo 1 >/sys/class/nvme/nvme0/delete_controller
        rm {target}/ports/1/subsystems/disks
        rmdir {target}/ports/1 {target}/subsystems/disks
        umount /sys/kernel/config
        rmmod nvme_rdma nvmet_rdma
    """)


def test_a_kernel_queue_pair_belongs_to_the_module_behind_its_cm_id(nvme_connection, exporter):
    makers = [row["comm"] for row in json.loads(shell("rdma -j res show qp"))]
    assert sorted(makers) == ["ib_core", *["rdma_cm"] * 4]

    # Each end has a queue for administration and one for data.
    assert owners(exporter.dump(*OWNERS, unprivileged=True), "qp") == {
        ("kernel", "nvme_rdma"): 2, ("kernel", "nvmet_rdma"): 2, **KERNEL,
    }


def test_what_a_thread_made_has_no_known_owner_once_it_ends(rxe, exporter, cgroup, request):
    verbs = ctypes.CDLL("libibverbs.so.1")
    verbs.ibv_get_device_list.restype = ctypes.POINTER(ctypes.c_void_p)
    verbs.ibv_open_device.restype = ctypes.c_void_p
    device = ctypes.c_void_p(verbs.ibv_get_device_list(None)[0])
    cgroup(JOB.format(17), os.getpid())

    with ThreadPoolExecutor(1) as thread:
        context = ctypes.c_void_p(thread.submit(verbs.ibv_open_device, device).result())
        request.addfinalizer(lambda: verbs.ibv_close_device(context))
        assert owners(exporter.dump(*OWNERS), "ctx") == {("slurm", "17"): 1}
    wait_until(lambda: len(list(Path("/proc/self/task").iterdir())) == 1, "the thread to end")
    assert owners(exporter.dump(*OWNERS), "ctx") == {("unknown", ""): 1}


def test_states_are_counted_and_shown_on_the_status_page(rxe, exporter, background):
    for depth in 0, 1:
        background(RIGS / "refused_read", depth).wait_for_output("ready")
    background("rping", "-s", "-a", ADDRESS)
    wait_until(lambda: "LISTEN" in shell("rdma res show cm_id"), "the listener")
    # One dump cannot tell a failure from a disconnect.
    assert exporter.dump(*ONLY_CONNECTION).select("rdma_finding") == []

    server = exporter.serve(*PATIENT, EACH_SECOND, unprivileged=True)
    metrics = server.wait_for("rdma_finding", 1, check="qp_error", severity="warning")
    assert metrics.by("rdma_queue_pairs", "state", qp_type="rc") == {"err": 2, "rts": 2}
    assert metrics.by("rdma_queue_pairs", "state", qp_type="gsi") == {"rts": 1}
    assert metrics.by("rdma_cm_ids", "state") == {"listen": 1}
    assert "rxe0 5 of " in StatusPage(server).text("Resources")


def test_a_cgroup_is_near_its_limit_at_80_percent(rxe, exporter, diagnose, cgroup, background):
    step = cgroup(f"{JOB.format(17)}/step_0")
    # 16 objects, with the holder's PD and CQ.
    hold(background, step, "qp", 14)
    (step.parent / "rdma.max").write_text("rxe0 hca_object=21")
    diagnose().assert_healthy("resource_near_limit")

    (step.parent / "rdma.max").write_text("rxe0 hca_object=20")
    finding = diagnose(unprivileged=True).only("resource_near_limit", "warning")
    assert "16 of 20" in finding["evidence"] and "slurm 17" in finding["evidence"]
    metrics = exporter.dump(*OWNERS)
    assert owners(metrics, "hca_object") == {("slurm", "17"): 16}
    assert metrics.by("rdma_workload_resource_limit", "type", workload=17) == {"hca_object": 20}


def test_a_device_is_near_its_limit_at_80_percent(rxe, exporter, background):
    env = {"LD_PRELOAD": RIGS / "small_device.so"}
    server = exporter.serve(*PATIENT, "--no-collector.connection", env=env)

    # With the kernel's own that makes 15 of 20, and then 16.
    for count, findings in (14, {}), (1, {"qp": 1}):
        background(RIGS / "hold_resources", "rxe0", "qp", count).wait_for_output("ready")
        metrics = server.wait_for("rdma_resource_limit", 20, type="qp")
        assert metrics.by("rdma_finding", "subject", check="resource_near_limit") == findings
