"""The rules and dashboards of earlier releases, against this exporter. See releases/README.md."""

import pytest
from harness.doctor import Diagnosis
from harness.exposition import Metrics
from harness.procfs import Procfs
from harness.sysfs import Sysfs
from harness.waiting import eventually
from panels import assert_every_panel_is_filled
from release import releases
from shipped import ALERTS, RULES
from troubled_cluster import TroubledCluster

pytestmark = pytest.mark.parametrize("release", releases(), ids=lambda one: one.folder.name)

OTHER_DRIVERS = {
    "mlx4_core": ["sq_num_rire", "rq_num_rire", "sq_num_lle", "rq_num_lle", "sq_num_tree"],
    "bnxt_en": [
        "remote_invalid_req_err", "max_retry_exceeded", "rx_roce_discards", "unrecoverable_err",
        "res_rx_pci_err", "res_tx_pci_err",
    ],
    "efa": ["no_completion_cmds"],
}


def serve_odd_host(exporter, directory):
    """A host with what the troubled cluster lacks: rarer adapters, and a stuck thread."""
    sysfs, procfs = Sysfs(directory / "odd-sys"), Procfs(directory / "odd-proc")
    for driver, files in OTHER_DRIVERS.items():
        port = sysfs.add_device(f"{driver}0", driver=driver).port()
        port.at("hw_counters").write_all(dict.fromkeys(files, 0))
    sysfs.add_device("efa1", driver="efa").write("hw_counters/no_completion_cmds", 0)
    sysfs.add_device("smi0")
    sysfs.add_device("manager0")
    sysfs.add_device("switchdev0", ports=2, link_layer="Ethernet").write("hw_counters/drops", 0)
    sysfs.add_device("mlx5_0").port().write("counters/port_xmit_wait", 2**32 - 1)

    bond = sysfs.add_device("mlx5_bond_0", link_layer="Ethernet")
    bond.port().write("gid_attrs/ndevs/0", "bond0")
    interface = bond.pci.at("net/bond0")
    interface.write_all({"flags": "0x1003", "type": 1, "bonding/slaves": "eth0 eth1"})
    sysfs.link("class/net/bond0", interface)

    # As in a container, process 2 is not the kernel's.
    procfs.write("2/status", "Name:\tsh\nState:\tS\nTgid:\t2\nPid:\t2")
    procfs.add_process(100, "job", state="D", holds="/dev/infiniband/rdma_cm", wchan="ucma_close")
    return exporter.serve(
        sysfs.flag, procfs.flag, "--device.management=manager0",
        "--collector.task.threshold=100ms", "--collector.task.interval=100ms",
    )


def values_seen(responses):
    """Metric -> label -> its values. As in PromQL, an empty label is no label."""
    seen = {}
    for metrics in responses:
        for name, labels in metrics.series:
            family = seen.setdefault(name, {})
            for label, value in labels:
                family.setdefault(label, set()).add(value)
    return seen


def test_the_rule_files_and_dashboards_find_every_metric_and_label_that_they_use(
    release, kernel_dumps, exporter, fabric, sysfs, scratch
):
    labels, values = release.labels(), release.values()
    assert labels and values
    assert list(release.unexplained_labels()) == []

    servers = [*TroubledCluster(exporter, fabric, sysfs).servers, serve_odd_host(exporter, scratch)]
    fabric.console('PerformanceSet "leaf0003"[5] PortCounters.PortXmitWait=4294967295')
    dumps = list(map(Metrics, kernel_dumps.values()))
    # No cluster has every fault. With nothing collected, doctor names each check as skipped.
    checks = Diagnosis(exporter, sysfs.flag, "--collector.disable-defaults", "--collector.task")

    def check():
        seen = values_seen([*dumps, *(server.scrape() for server in servers)])
        seen.get("rdma_finding", {}).get("check", set()).update(checks.skipped)
        missing = [name for name in labels if name not in seen]
        missing += [
            f"{name}{{{label}}}"
            for name in labels.keys() & seen.keys()
            for label in labels[name] - seen[name].keys()
        ]
        missing += [
            f'{name}{{{label}="{value}"}}'
            for name, label, value in values
            if label in seen.get(name, {}) and value not in seen[name][label]
        ]
        assert not missing, "\n".join(["the exporter no longer has:", *sorted(missing)])

    eventually(check)


def test_every_alert_and_record_is_still_shipped(release):
    names = {rule.get("alert") or rule["record"] for rule in release.rules}
    assert names - set(ALERTS) - {rule.get("record") for rule in RULES} == set()


def test_the_rules_evaluate_and_every_panel_is_filled(
    release, kernel_dumps, exporter, fabric, sysfs, tmp_path
):
    """This also catches a new label that makes a join ambiguous."""
    cluster, dump = TroubledCluster(exporter, fabric, sysfs), kernel_dumps["whole"]
    assert_every_panel_is_filled(release.dashboards, release.folder, cluster, dump, tmp_path)
