"""perftest between two Soft-RoCE devices, through a switch that can lose packets."""

from harness.soft_roce import PATIENT, rdma_statistics, shell
from harness.waiting import eventually, wait_until

ERRORS = "rdma_port_transport_errors_total"
DRIVER_NAMES = {
    "retransmit": "completer_retry_err",
    "retries_exceeded": "retry_exceeded_err",
    "rnr_retries_exceeded": "retry_rnr_exceeded_err",
    "sequence_error": "rcvd_seq_err",
    "out_of_sequence": "out_of_seq_request",
}

# A slow machine causes timeouts of its own. At 134 ms each, they cannot reach ten a second.
# Messages of two packets recover quickly, so that losses come far more often than that.
PERFTEST = [
    "ib_write_bw", "--gid-index=1", "--qp-timeout=15", "--size=2048", "--cq-mod=1",
    "--run_infinitely", "--CPU-freq",
]

# The first ingress hook makes the kernel patch its own receive path. If packets are on that path,
# QEMU can go on running the breakpoint of the patch for ever. So the hook comes before the traffic
# and stays, and only its rule comes and goes.
ADD_HOOK = """
    add table netdev switch
    add chain netdev switch arriving { type filter hook ingress device port0 priority 0; }
"""
LOSE_5_PERCENT = "add rule netdev switch arriving udp dport 4791 numgen random mod 100 < 5 drop"
LOSE_NOTHING = "flush chain netdev switch arriving"


def tell_switch(commands):
    shell(f"ip netns exec switch nft '{commands}'")


def start_traffic(rails, background):
    """rxe0 writes to rxe1. Returns the writer."""
    rails.add("192.0.2.1", "192.0.2.2")
    # Both addresses are this host's, and without these their packets would not cross the switch.
    shell("""
        cd /proc/sys/net/ipv4/conf
        for file in rail[01]/accept_local rail[01]/arp_ignore; do echo 1 >"$file"; done
    """)
    shell("modprobe -a nf_tables nft_numgen")
    tell_switch(ADD_HOOK)
    target = background(*PERFTEST, "--ib-dev=rxe1")
    target.wait_until(lambda: shell("ss -Hltn sport 18515"), "perftest to listen")
    writer = background(*PERFTEST, "--ib-dev=rxe0", "127.0.0.1")
    writer.wait_until(lambda: rdma_statistics("rxe1")["rcvd_pkts"], "the first packet")
    return writer


def assert_quiet_under_traffic(diagnose):
    before = rdma_statistics("rxe1")["rcvd_pkts"]
    diagnosis = diagnose("--window=1s")
    diagnosis.assert_healthy()
    assert "transport_errors" not in diagnosis.skipped
    assert rdma_statistics("rxe1")["rcvd_pkts"] > before
    return diagnosis


def assert_counters_are_the_kernels(metrics):
    for device in "rxe0", "rxe1":
        counters = rdma_statistics(device)
        expected = {kind: counters[name] for kind, name in DRIVER_NAMES.items()}
        assert metrics.by(ERRORS, "type", device=device) == expected


def test_5_percent_loss_is_a_warning_while_it_lasts(rails, exporter, diagnose, background):
    writer = start_traffic(rails, background)
    assert_quiet_under_traffic(diagnose)

    tell_switch(LOSE_5_PERCENT)
    wait_until(lambda: rdma_statistics("rxe0")["rcvd_seq_err"] >= 10, "packets to be lost")

    # A machine that stalls for the whole window sends too little to lose much.
    def find_loss():
        diagnosis = diagnose("--window=1s")
        assert diagnosis.faults == {"transport_errors": "warning"}
        return diagnosis

    (finding,) = [one for one in eventually(find_loss).findings if one["severity"] != "info"]
    assert finding["device"] == "rxe0" and "rising: retransmit" in finding["summary"]
    assert "completer_retry_err" in finding["evidence"] and "rcvd_seq_err" in finding["evidence"]

    only_ports = ["--collector.disable-defaults", "--collector.port", *PATIENT]
    server = exporter.serve(*only_ports, unprivileged=True)
    metrics = server.wait_for("rdma_finding", 1, check="transport_errors", severity="warning")
    assert metrics.labels("rdma_finding", severity="warning")["device"] == "rxe0"

    tell_switch(LOSE_NOTHING)
    remains = assert_quiet_under_traffic(diagnose).of("transport_errors")
    assert [finding["device"] for finding in remains] == ["rxe0", "rxe1"]

    writer.close()
    server.eventually(assert_counters_are_the_kernels)
