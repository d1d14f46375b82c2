"""Faults staged on Soft-RoCE. doctor is content before each, and again after its repair."""

import socket
from pathlib import Path

from harness import processes
from harness.paths import RIGS
from harness.soft_roce import ADDRESS, shell
from harness.waiting import wait_until

PEER = "192.0.2.99"


def wait_for_port(state):
    file = Path("/sys/class/infiniband/rxe0/ports/1/state")
    wait_until(lambda: state in file.read_text(), f"the port to be {state}")


def sleeping_thread(process):
    def find():
        threads = (path.name for path in Path(f"/proc/{process.pid}/task").iterdir())
        return [tid for tid in threads if processes.status(tid).get("State", "").startswith("D")]

    # While it starts, the first thread is often in D too, as it reads its libraries.
    return process.wait_until(lambda: set(find()) - {str(process.pid)}, "state D").pop()


def test_a_port_without_an_address(rxe, diagnose):
    diagnose().assert_healthy("no_ip_address", "netdev_down", "port_down", "module_missing")

    shell(f"ip address delete {ADDRESS}/24 dev v0; ip address add fe80::2/64 dev v0 nodad")
    finding = diagnose().only("no_ip_address", "warning")
    assert (finding["device"], finding["port"]) == ("rxe0", "1") and "dev v0" in finding["advice"]

    shell(f"ip address add {ADDRESS}/24 dev v0")
    diagnose().assert_healthy("no_ip_address")


def test_a_route_that_leaves_by_another_interface(rxe, diagnose_peers):
    diagnose_peers(PEER, ADDRESS).assert_healthy("peer_not_on_rdma")

    shell(f"ip address add 198.51.100.1/24 dev v1; ip route add {PEER} dev v1")
    finding = diagnose_peers(PEER, "192.0.2.98").only("peer_not_on_rdma", "critical")
    assert finding["subject"] == PEER and "v1" in finding["summary"]

    shell(f"ip route delete {PEER}")
    diagnose_peers(PEER, unprivileged=True).assert_healthy("peer_not_on_rdma")


def test_peers_are_sent_nothing_and_must_be_reachable(rxe, diagnose_peers):
    shell("ip address add 2001:db8::1/64 dev v0 nodad")
    peers = [PEER, "2001:db8::99", "203.0.113.1", "nowhere.invalid"]

    def neighbours():
        """Any packet for a peer makes the kernel look for its link address first."""
        return [peer for peer in peers if peer in shell("ip neighbour show nud all").split()]

    diagnosis = diagnose_peers(*peers)
    assert diagnosis.faults == {"peer_not_on_rdma": "critical"}
    assert [finding["subject"] for finding in diagnosis.of("peer_not_on_rdma")] == peers[2:]
    assert neighbours() == []

    with socket.socket(type=socket.SOCK_DGRAM) as control:
        control.sendto(b"", (PEER, 9))
    assert neighbours() == [PEER]


def test_a_thread_that_is_stuck_while_holding_rdma_cm(rxe, diagnose, background):
    for harmless in ("nothing", "once"), ("rdma_cm", "often"):
        sleeping_thread(background(RIGS / "stuck_task", *harmless))
    diagnose().assert_healthy("stuck_task")

    stuck = background(RIGS / "stuck_task", "rdma_cm", "once")
    thread = sleeping_thread(stuck)
    finding = diagnose().only("stuck_task", "warning")
    assert f"pid {stuck.pid}" in finding["summary"]
    assert f"thread {thread} " in finding["evidence"] and "kernel_clone" in finding["evidence"]

    stuck.close()
    diagnose().assert_healthy("stuck_task")


def test_without_privilege_it_finds_owners_and_says_what_it_missed(rxe, diagnose, background):
    sleeping_thread(background(RIGS / "stuck_task", "verbs", "once"))
    diagnosis = diagnose(unprivileged=True)

    assert "cannot be seen" in diagnosis.only("stuck_task", "warning")["evidence"]
    assert "privilege" in diagnosis.skipped["stuck_task"][0]


def test_a_wait_in_the_kernels_rdma_code_is_critical(rxe, diagnose, background):
    holder = background(RIGS / "hold_resources", "rxe0", "pd", 1)
    holder.wait_for_output("ready")
    deletion = background("rdma", "link", "delete", "rxe0")
    try:
        wchan = Path(f"/proc/{deletion.pid}/wchan")
        deletion.wait_until(lambda: "uverbs" in wchan.read_text(), "the deletion to block")
        (finding,) = diagnose().of("stuck_task")
    finally:
        holder.close()
        deletion.popen.wait()

    assert (finding["severity"], finding["subject"]) == ("critical", "rdma")
    assert "ib_uverbs_remove_one" in finding["evidence"]


def test_a_read_that_is_refused(rxe, diagnose, background):
    background(RIGS / "refused_read", 1).wait_for_output("ready")
    diagnose().assert_healthy("qp_error")

    refused = background(RIGS / "refused_read", 0)
    refused.wait_for_output("ready")
    assert "remote invalid request" in refused.output
    finding = diagnose(unprivileged=True).only("qp_error", "warning")
    assert f"refused_read (pid {refused.pid})" in finding["evidence"]
    assert "responder_resources" in finding["advice"]

    refused.close()
    diagnose().assert_healthy("qp_error")


def test_an_interface_that_is_switched_off(rxe, diagnose):
    diagnose().assert_healthy("netdev_down")

    shell("ip link set v0 down")
    wait_for_port("DOWN")
    diagnosis = diagnose()
    assert "ip link set v0 up" in diagnosis.only("netdev_down", "critical")["advice"]
    assert diagnosis.of("ethernet_link_layer")

    shell("ip link set v0 up")
    wait_for_port("ACTIVE")
    diagnose().assert_healthy("netdev_down", "port_down")


def test_a_container_that_was_not_given_the_device_files(rxe, diagnose):
    without_files = ["sh", "-c", 'mount -t tmpfs - /dev/infiniband && exec "$@"', "-"]

    # With the host's PIDs it is the exporter's own, and says nothing of what applications have.
    diagnose(prefix=["unshare", "--mount", *without_files]).assert_healthy("module_missing")

    diagnosis = diagnose(prefix=["unshare", "--pid", "--fork", "--mount-proc", *without_files])
    assert diagnosis.faults == {"module_missing": "warning"}
    assert [finding["subject"] for finding in diagnosis.of("module_missing")] == [
        "/dev/infiniband/rdma_cm", "/dev/infiniband/uverbs0",
    ]
