"""--collector.port.pods: an adapter that has been moved into a pod's network namespace."""

import json
import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness.fake_hca import Adapter
from harness.kernel_modules import loaded
from harness.pods import WITH_PTRACE, Pod, exclusive_mode
from harness.processes import open_files
from harness.soft_roce import PATIENT, shell
from harness.waiting import wait_until

PODS = ["--collector.disable-defaults", "--collector.port", "--collector.port.pods", *PATIENT]
LEAST_PRIVILEGE = {"prefix": WITH_PTRACE, "unprivileged": True}
UNAVAILABLE = "rdma_exporter_collector_unavailable"
SENT = "rdma_port_transmitted_bytes_total"
PORT = "/sys/class/infiniband/fake1/ports/1"
HOST_BYTES, POD_BYTES = 400, 4000


@pytest.fixture(scope="module")
def adapters(debugfs):
    shell("modprobe fuse")
    with exclusive_mode(), loaded("fake_hca"):
        made = Adapter("fake0"), Adapter("fake1")
        made[0].set("xmit_data", HOST_BYTES // 4)
        yield made


@pytest.fixture
def pods(adapters):
    """Makes pods that end with the test, when the host gets its adapters back."""
    adapters[1].set("xmit_data", POD_BYTES // 4)
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Pod(name))
    wait_until(lambda: all(adapter.path.exists() for adapter in adapters), "the adapters to return")


@pytest.fixture
def pod(pods):
    """It has fake1, and no container yet."""
    made = pods("trainer")
    made.take("fake1")
    return made


def owners(metrics):
    return {
        sample.labels["device"]: sample.labels.get("pod_uid", "")
        for sample in metrics.select("rdma_device_pod_info")
    }


def wait_for_owners(server, expected):
    def check(metrics):
        assert owners(metrics) == expected
        assert metrics.select(SENT, device="fake1") and not metrics.select(UNAVAILABLE)

    return server.eventually(check)


def port_series(metrics):
    """fake1's series and their values, less the one that says it raises no alarm."""
    return {
        (name, labels): value for (name, labels), value in metrics.series.items()
        if ("device", "fake1") in labels and name.startswith(("rdma_port_", "rdma_device_"))
        and name not in ("rdma_port_auxiliary", "rdma_device_pod_info")
    }


def test_an_adapter_is_followed_from_pod_to_pod_and_home(exporter, adapters, pods, scratch):
    first, second = pods("first"), pods("second")
    (scratch / f"logs/research_llama-0_{first.uid}").mkdir(parents=True)
    server = exporter.serve(*PODS, f"--path.pod-logs={scratch}/logs", **LEAST_PRIVILEGE)
    at_home = port_series(wait_for_owners(server, {}))
    assert len(at_home) > 25

    # As under Kubernetes, the device comes before the first process.
    first.take("fake1")
    server.wait_for(UNAVAILABLE, 1, collector="port", reason="pod_unreadable")
    first.start()
    metrics = wait_for_owners(server, {"fake1": first.uid})
    assert port_series(metrics) == at_home
    assert metrics.value("rdma_device_pod_info", pod_name="llama-0", pod_namespace="research") == 1
    assert metrics.by("rdma_port_auxiliary", "device") == {"fake1": 1}
    assert metrics.value("rdma_devices") == 1

    adapters[1].set("xmit_data", 5000)
    words = int(first.run(f"cat {PORT}/counters/port_xmit_data"))
    assert server.scrape().value(SENT, device="fake1") == 4 * words == 20000

    # No scrape after the move may give the first pod's name, though its container lives on.
    second.start()
    second.take("fake1", holder=first)
    assert first.uid not in owners(server.scrape()).values()
    metrics = wait_for_owners(server, {"fake1": second.uid})
    assert metrics.value(SENT, device="fake1") == 20000
    assert not metrics.select("rdma_device_pod_info")[0].labels.get("pod_name")

    # A descriptor that was kept there would make the mount busy.
    second.run("umount /sys; mount -t sysfs sysfs /sys")
    wait_for_owners(server, {"fake1": second.uid})
    assert not [file for pid in server.workers() for file in open_files(pid) if "fake1" in file]

    second.end()
    metrics = wait_for_owners(server, {})
    assert metrics.value(SENT, device="fake1") == 20000
    assert metrics.value("rdma_devices") == 2 and not metrics.select("rdma_port_auxiliary")


def test_what_is_missing_is_said_in_words(exporter, pod):
    pod.start()
    own_pids = ["unshare", "--pid", "--fork", "--mount-proc"]
    for options, reason, words in (
        ({"unprivileged": True}, "no_ptrace", "give it CAP_SYS_PTRACE"),
        ({"prefix": own_pids}, "no_host_pids", "hostPID"),
    ):
        report = exporter.run("report", *PODS, "--window=0s", **options).stdout
        tables = json.loads(report)["tables"]
        (missing,) = tables["unavailable"]
        assert missing["reason"] == reason and words in missing["message"]
        assert [row["device"] for row in tables["ports"]] == ["fake0"]

    metrics = exporter.dump(*PODS, "--no-collector.port.pods")
    assert metrics.by(SENT, "device") == {"fake0": HOST_BYTES} and not metrics.select(UNAVAILABLE)


def test_a_report_hides_the_pods_names(exporter, pod, scratch):
    pod.start()
    (scratch / f"logs/research_llama-0_{pod.uid}").mkdir(parents=True)
    flags = [*PODS, f"--path.pod-logs={scratch}/logs", "--window=0s"]
    report = exporter.run("report", *flags, "--anonymize").stdout
    (row,) = json.loads(report)["tables"]["device_pods"]
    assert row["pod_uid"] and row["pod_name"] and row["pod_namespace"]
    assert not [word for word in (pod.uid, "llama", "research") if word in report]


# A FUSE file system whose program never answers.
DEAD_FUSE = (
    "exec 3<>/dev/fuse; busybox mount -t fuse"
    " -o fd=3,rootmode=40000,user_id=0,group_id=0,allow_other sysfs"
)
LOOK_ALIKE = f"mount -t tmpfs sysfs /sys; mkdir -p {PORT}/counters"

# A root of the pod's own making, which it enters by busybox, since that needs no library.
NEW_ROOT = "mount -t tmpfs root /mnt; cp /bin/busybox /mnt"
ENTER_NEW_ROOT = "exec chroot /mnt /busybox sh -c 'echo ready; exec /busybox sleep 9999'"

NOT_ITS_SYSFS = [
    f"""{LOOK_ALIKE}; echo 666 >{PORT}/counters/port_xmit_data; mkfifo {PORT}/state
    ln -s /proc/1/root/sys/class/infiniband/fake0 /sys/class/infiniband/stolen""",
    f"{DEAD_FUSE} /sys",
    f"{DEAD_FUSE} /sys/class/infiniband",
    f"{DEAD_FUSE} /mnt; exec busybox sh -ec 'pivot_root /mnt /mnt; echo ready; kill -STOP $$'",
    "mount --bind /sys/devices /sys",
    f"{NEW_ROOT}; ln -s /proc/1/root/sys /mnt/sys; {ENTER_NEW_ROOT}",
    f"{NEW_ROOT}; mkfifo /mnt/sys; {ENTER_NEW_ROOT}",
]


def assert_only_the_host_is_read(metrics):
    assert metrics.by(SENT, "device") == {"fake0": HOST_BYTES} and owners(metrics) == {}
    assert metrics.by(UNAVAILABLE, "reason") == {"pod_unreadable": 1}
    assert {one.value for one in metrics.select("rdma_exporter_collector_success")} == {1}


def test_nothing_but_the_pods_own_sysfs_is_believed(exporter, pod):
    for script in NOT_ITS_SYSFS:
        pod.start(script)
    pod.start(enter=f"nsenter --net=/run/netns/{pod.name}")  # with the host's /sys
    server = exporter.serve(*PODS, **LEAST_PRIVILEGE)
    assert_only_the_host_is_read(server.scrape())

    # One honest container is enough, whatever its root is made of.
    pod.start(f"{NEW_ROOT}; mkdir /mnt/sys; mount -t sysfs sysfs /mnt/sys; {ENTER_NEW_ROOT}")
    assert wait_for_owners(server, {"fake1": pod.uid}).value(SENT, device="fake1") == POD_BYTES


@pytest.mark.parametrize("script", [
    # The new file system can get the device number that the sysfs had.
    f"umount /sys; {DEAD_FUSE} /sys",
    f"{DEAD_FUSE} /sys/class/infiniband/fake1/ports",
], ids=["sysfs", "ports"])
def test_a_pod_that_was_believed_is_checked_at_each_scrape(exporter, pod, background, script):
    pod.start()
    server = exporter.serve(*PODS, **LEAST_PRIVILEGE)
    wait_for_owners(server, {"fake1": pod.uid})
    background(
        "nsenter", "-t", pod.container.pid, "-m", "sh", "-ec", f"{script}; echo ready; sleep 9999"
    ).wait_for_output("ready")
    assert_only_the_host_is_read(server.scrape())


def test_a_file_that_is_mounted_over_is_not_read(exporter, pod, scratch):
    (scratch / "invented").write_text("666\n")
    os.mkfifo(scratch / "fifo")
    pod.start(f"""
        mount --bind {scratch}/invented {PORT}/counters/port_xmit_data
        mount --bind {scratch}/fifo {PORT}/counters/port_rcv_data
        mount --bind {PORT}/counters/port_xmit_packets {PORT}/counters/symbol_error
    """)
    metrics = exporter.dump(*PODS, **LEAST_PRIVILEGE)
    assert owners(metrics) == {"fake1": pod.uid}
    assert set(metrics.by("rdma_port_transmitted_packets_total", "device")) == {"fake0", "fake1"}
    assert set(metrics.by(SENT, "device")) == {"fake0"}
    assert set(metrics.by("rdma_port_received_bytes_total", "device")) == {"fake0"}
    assert set(metrics.by("rdma_port_errors_total", "device", type="symbol_error")) == {"fake0"}
    assert metrics.value("rdma_exporter_read_errors_total", device="fake1") == 3


def test_a_pod_cannot_speak_for_another_by_showing_its_sysfs(exporter, pod, pods):
    other = pods("other")
    other.start(enter=f"ip netns exec {pod.name} nsenter --net=/run/netns/{other.name}")
    assert Path(f"/proc/{other.container.pid}/root{PORT}").exists()
    pod.start()

    # Nothing tells two namespaces apart while their interfaces are alike and have had no traffic.
    metrics = exporter.dump(*PODS)
    assert owners(metrics) == {"fake1": ""} and metrics.value(SENT, device="fake1") == POD_BYTES

    pod.run("ip link set lo up; busybox ping -c 1 127.0.0.1")
    assert owners(exporter.dump(*PODS)) == {"fake1": pod.uid}
    pod.stop()
    assert owners(exporter.dump(*PODS)) == {}


def test_two_pods_have_a_device_each_and_the_host_has_none(exporter, pod, pods):
    other = pods("other")
    other.take("fake0")
    other.start()
    pod.start()
    metrics = exporter.dump(*PODS, **LEAST_PRIVILEGE)
    assert owners(metrics) == {"fake0": other.uid, "fake1": pod.uid}
    assert metrics.by(SENT, "device") == {"fake0": HOST_BYTES, "fake1": POD_BYTES}
    assert metrics.select("rdma_finding", severity="critical") == []

    metrics = exporter.dump(*PODS, "--device.exclude=fake0")
    assert owners(metrics) == {"fake1": pod.uid} and not metrics.select(UNAVAILABLE)
