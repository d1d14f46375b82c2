"""The checks and the alert rules, given the same rise of a counter, must judge it alike."""

import re

import pytest
from alert_cases import errors, ethernet, transport
from harness.doctor import Diagnosis
from harness.paths import ROOT
from harness.reports import load, make_report, save
from healthy_cluster import bursts, device, merged, port, rising, steps
from rule_tests import ALL_FIRING, scenario

HOUR = 3600
LINK, TRANSPORT = "link_errors", "transport_errors"

# Counter -> its check, its alert, and a rise in an hour that is quiet and one that is not. Where
# the rules allow none, the second is the least that the check notices.
LIMITS = {
    "symbol_error": (LINK, "RdmaPortErrors", 119, 121),
    "link_error_recovery": (LINK, "RdmaPortErrors", 299, 301),
    "port_rcv_errors": (LINK, "RdmaPortErrors", 3599, 3601),
    "local_link_integrity_errors": (LINK, "RdmaPortIntegrityErrors", 0, 10),
    "excessive_buffer_overrun_errors": (LINK, "RdmaPortIntegrityErrors", 0, 10),
    "link_downed": ("link_flapping", "RdmaPortFlapping", 2, 3),
    "crc": (LINK, "RdmaPortErrors", 3599, 3601),
    "symbol": (LINK, "RdmaPortErrors", 3599, 3601),
    "fec_uncorrectable_blocks": (LINK, "RdmaPortErrors", 3599, 3601),
    "link_down": ("link_flapping", "RdmaPortFlapping", 2, 3),
    "ack_timeout": (TRANSPORT, "RdmaAckTimeouts", 3599, 3601),
    "retransmit": (TRANSPORT, "RdmaPacketLoss", 35_999, 36_001),
    "sequence_error": (TRANSPORT, "RdmaPacketLoss", 35_999, 36_001),
    "discard": (TRANSPORT, "RdmaPacketLoss", 35_999, 36_001),
    "icrc_error": (TRANSPORT, "RdmaPacketLoss", 35_999, 36_001),
    "remote_invalid_request": (TRANSPORT, "RdmaRemoteInvalidRequests", 0, 10),
    "local_length_error": (TRANSPORT, "RdmaLocalLengthErrors", 0, 10),
    "retries_exceeded": (TRANSPORT, "RdmaRetriesExhausted", 0, 1),
    "device_faults": (TRANSPORT, "RdmaAdapterFaults", 0, 1),
}
OF_ETHERNET = ["crc", "symbol", "fec_uncorrectable_blocks", "link_down"]
WITHOUT_LIMIT = ["rnr_retries_exceeded", "out_of_sequence", "out_of_buffer", "remote_access_error"]


@pytest.fixture
def faults_after(exporter, sysfs):
    """What doctor finds in a report in which a counter rose so much in an hour."""
    sysfs.add_device("mlx5_0").port().write_all({
        "hw_counters/rx_roce_discards": 1, "hw_counters/unrecoverable_err": 1,
    })
    collectors = ["--collector.disable-defaults", "--collector.port", "--collector.ethernet"]
    report = load(make_report(exporter, sysfs.flag, "--window=10ms", *collectors))

    def diagnose(counter, amount):
        where = {"device": "mlx5_0", "port": 1}
        rise = where | {"counter": counter, "amount": amount, "milliseconds": HOUR * 1000}
        if counter in OF_ETHERNET:
            report["tables"]["ethernet_interfaces"] = [
                where | {"member": "", "netdev": "eth0", counter: amount}
            ]
            report["tables"]["other_rises"] = [
                rise | {"table": "ethernet_interfaces", "node_guid": None, "other_keys": ""}
            ]
        else:
            report["tables"]["rises"] = [rise]
        return Diagnosis(exporter, save(exporter, report)).faults

    return diagnose


def series_after(counter, amount):
    """The same rise, as Prometheus would have it."""
    if counter == "link_downed":
        return port("rdma_port_link_downed_total", steps(*range(amount + 1), every=4))
    if counter == "link_down":
        return ethernet(counter, steps(*range(amount + 1), every=4))
    values = rising(amount / HOUR)
    if counter == "fec_uncorrectable_blocks":
        return port("rdma_port_fec_uncorrectable_blocks_total", values)
    if counter in OF_ETHERNET:
        return ethernet(counter, values)
    if counter == "device_faults":
        return device("rdma_device_hw_no_completion_cmds_total", values)
    if counter in LIMITS and LIMITS[counter][0] == LINK:
        return errors(counter, values)
    return transport(counter, values)


def test_every_threshold_of_the_checks_is_compared():
    source = (ROOT / "exporter/checks/thresholds.c").read_text()
    assert set(re.findall(r'{ "(\w+)",', source)) == set(LIMITS)


@pytest.mark.parametrize("counter", LIMITS)
def test_a_check_warns_at_the_rate_at_which_its_alert_fires(faults_after, check, counter):
    name, alert, quiet, loud = LIMITS[counter]

    assert faults_after(counter, quiet) == {}
    assert faults_after(counter, loud) == {name: "warning"}
    check(
        scenario(series_after(counter, quiet), 16, {"ALERTS": []}),
        scenario(series_after(counter, loud), 16, {ALL_FIRING: [({"alertname": alert}, 1)]}),
    )


@pytest.mark.parametrize("counter", WITHOUT_LIMIT)
def test_a_type_without_a_threshold_alarms_neither(faults_after, check, counter):
    assert faults_after(counter, 10**9) == {}
    check(scenario(series_after(counter, 10**9), 16, {"ALERTS": []}))


@pytest.mark.parametrize("driver, counter", [
    ("mlx5_core", "packet_seq_err"),
    ("mlx5_core", "roce_adp_retrans"),
    ("mlx4_core", "sq_num_oos"),
    ("bnxt_en", "rx_roce_discards"),
    ("ice", "ip4InDiscards"),
    ("efa", "retrans_pkts"),
])
def test_each_vendors_loss_fires_whether_steady_or_in_bursts(
    exporter, sysfs, check, driver, counter
):
    adapter = sysfs.add_device("rdma0", driver=driver, link_layer="Ethernet", counters=False)
    adapter.port().write(f"hw_counters/{counter}", 7)
    metrics = exporter.dump(sysfs.flag, "--collector.disable-defaults", "--collector.port")
    counts = metrics.by("rdma_port_transport_errors_total", "type")

    def loss(values):
        return merged(transport(kind, values) for kind, count in counts.items() if count == 7)

    fires = {ALL_FIRING: [({"alertname": "RdmaPacketLoss"}, 1)]}
    check(
        scenario(loss(rising(11)), 16, fires),
        scenario(loss(bursts(50_000, every=6)), 24, fires),
        scenario(loss(rising(9)), 16, {"ALERTS": []}),
    )
