"""What the dashboards say of a cluster that is healthy, broken, or not seen at all."""

from contextlib import ExitStack

from harness.fabric import guid
from harness.waiting import eventually
from invented_series import POD, SHARING_POD, InventedSeries
from panels import (
    assert_every_variable_has_choices, choices, has_all_clear, lacks, offered, panels, run,
    says_all_clear, variables, wait_for_each,
)
from shipped import DASHBOARDS, PROMETHEUS, ShippedPrometheus
from troubled_cluster import Cluster, serving

HOST = "gpu03"
MODES = ["all", "lean"]
CHOSEN = {
    "rdma-switch": {"switch": [guid("leaf0001"), guid("leaf0002")]},
    "rdma-job": {"workload": [f"(4711|{POD})"]},
}


class Site(ExitStack):
    """One cluster, under a Prometheus for each series mode and two that lack something."""

    def __init__(self, exporter, fabric, sysfs, soft_roce_dump, directory):
        super().__init__()
        flags = [[f"--collector.fabric.series={mode}"] for mode in MODES]
        self.cluster, self.invented = Cluster(exporter, fabric, sysfs, flags), InventedSeries()
        self._dump, self._directory = soft_roce_dump, directory

    def __enter__(self):
        def host():
            return self.cluster.servers[0].get("/metrics").body + self.invented.text()

        nodes = {
            HOST: self.enter_context(serving(host)),
            "soft-roce": self.enter_context(serving(self._dump)),
        }
        sweepers = self.cluster.fabrics
        self.by_mode = [self._start(mode, nodes, [one]) for mode, one in zip(MODES, sweepers)]
        self.without_rules = self._start("bare", nodes, sweepers[:1], self._empty_rules())
        failing = {HOST: self.enter_context(serving(b"These are no metrics."))}
        self.without_exporters = self._start("blind", failing, [])
        return self

    def _empty_rules(self):
        for path in PROMETHEUS.glob("*.yml"):
            (self._directory / path.name).write_text("groups: []")
        return self._directory

    def _start(self, name, nodes, sweepers, rules=PROMETHEUS):
        (self._directory / name).mkdir()
        return self.enter_context(ShippedPrometheus(self._directory / name, nodes, sweepers, rules))

    def spoil(self):
        self.invented.spoil()
        self.cluster.spoil()
        self.cluster.narrow(("leaf0002", 3), ("host0007", 1))
        self.cluster.fabric.console('Unlink "spine0002"', 'Unlink "leaf0001"[8]')

    def eventually(self, check, prometheus):
        """Keep the errors coming until the check holds."""

        def attempt():
            self.cluster.worsen()
            check(prometheus)

        eventually(attempt)


def rows(prometheus, uid, title, **chosen):
    """The labels and value of each row that the panel's first query gives now."""
    (setting,) = choices(prometheus, DASHBOARDS[uid], **{k: [v] for k, v in chosen.items()})
    query = panels(DASHBOARDS[uid])[title]["targets"][0]
    results = run(prometheus, query | {"range": False}, setting)
    return [one["metric"] | {"value": one["value"][1]} for one in results]


def faults(prometheus, uid, **chosen):
    """(check, place, the page that it links to) for each row of the opening table."""
    found = rows(prometheus, uid, "What is wrong now", **chosen)
    return {
        (row["check"], row["place"], f"{row['page']}={row['key']}")
        for row in found if "all_clear" not in row
    }


def not_clear(prometheus, panel, settings):
    return not any(says_all_clear(prometheus, panel, setting) for setting in settings)


def check_faults(prometheus):
    def switch(name):
        return f"rdma-switch?var-switch={guid(name)}"

    port = "port_down", f"{HOST} mlx5_1 port 1", f"rdma-node?var-host={HOST}"
    spine = "switch_down", "spine0002", switch("spine0002")
    rogue = "multiple_masters", "subnet compute", "rdma-subnet-managers?about=subnet compute"
    own_cable = "cable_flapping", "host0003 mlx5_0 port 1 to leaf0001 port 3", switch("leaf0001")
    uplink = "cable_down", "leaf0001 port 8 to spine0004 port 1", switch("leaf0001")
    slow = "link_degraded", "host0007 mlx5_0 port 1 to leaf0002 port 3", switch("leaf0002")
    roce = "transport_errors", f"{HOST} mlx5_2 port 1", f"rdma-node?var-host={HOST}"
    every = {port, spine, rogue, own_cable, uplink, slow, roce}

    def shown(uid, **chosen):
        return faults(prometheus, uid, **chosen) & every

    assert shown("rdma-overview") == every
    # The alert on this cable names its other end, and must not make a second row.
    assert prometheus.firing("RdmaCableFlapping")
    assert "RdmaCableFlapping" not in {check for check, _, _ in faults(prometheus, "rdma-overview")}
    assert shown("rdma-fabric") == every - {port, roce}
    assert shown("rdma-subnet-managers") == {rogue}
    assert shown("rdma-roce") == {roce}
    assert shown("rdma-node", host=HOST) == {port, roce, rogue, own_cable}
    assert shown("rdma-node", host="soft-roce") == set()
    assert shown("rdma-job", workload="4711") == {port, roce, rogue, own_cable}
    assert shown("rdma-job", workload="4712") == set()
    assert shown("rdma-switch", switch=guid("leaf0001")) == {rogue, own_cable, uplink, spine}
    assert shown("rdma-switch", switch=guid("spine0004")) == {rogue, uplink}
    assert shown("rdma-switch", switch=guid("spine0002")) == {spine}


def check_values(prometheus):
    def value(title):
        return [row["value"] for row in rows(prometheus, "rdma-switch", title, switch=leaf)]

    # Of its four uplinks, one is unplugged and one leads to the dead spine.
    leaf = guid("leaf0001")
    assert value("Active ports") == ["6"]
    assert value("Ports down") == value("Active uplinks") == value("Uplinks lost") == ["2"]

    # Each link has 100 Gb/s.
    assert value("Links to other switches") == ["200000000000"]
    assert value("Links to hosts") == ["400000000000"]

    sentences = {row["sentence"] for row in rows(prometheus, "rdma-fabric", "What is wrong now")}
    assert any("spine0002" in one and "does not answer" in one for one in sentences)

    # Half of the alarm's light is 3 dB too little. The dark third lane is an unused one.
    for uid in "rdma-fabric", "rdma-roce":
        margins = rows(prometheus, uid, "Weakest light")
        assert round(min(float(row["value"]) for row in margins)) == -3

    switches = offered(prometheus, variables(DASHBOARDS["rdma-switch"])["switch"], {"subnet": ".*"})
    assert len(switches) == 10
    assert switches[guid("spine0002")] == f"spine0002 {guid('spine0002')}"

    adapters = rows(prometheus, "rdma-job", "Adapters", workload=f"(4711|{POD}|{SHARING_POD})")
    assert {(row["owner"], row["workload"], row["device"]) for row in adapters} == {
        ("job", "4711", "mlx5_0"),
        ("research/loader-0", SHARING_POD, "mlx5_0"),
        ("research/trainer-0", POD, "mlx5_2"),
        ("research/trainer-0", POD, "mlx5_4"),
    }
    assert offered(prometheus, variables(DASHBOARDS["rdma-job"])["workload"], {}) == {
        "4711": "job 4711",
        POD: f"research/trainer-0 {POD}",
        SHARING_POD: f"research/loader-0 {SHARING_POD}",
    }
    errors = rows(prometheus, "rdma-job", "Host ports with errors", workload=POD)
    assert {row.get("device") for row in errors} == {"mlx5_2"}
    assert {"symbol_error", "crc", "retransmit"} <= {row["type"] for row in errors}


def check_a_lost_sweeper_is_a_fault(prometheus):
    gap = "not_swept", "subnet compute", "rdma-fabric?about=subnet compute"
    assert gap in faults(prometheus, "rdma-fabric")
    assert gap in faults(prometheus, "rdma-node", host=HOST)
    assert rows(prometheus, "rdma-fabric", "Slow links") == []


def check_nothing_is_claimed_without_exporters(prometheus):
    for uid, dashboard in DASHBOARDS.items():
        (setting,) = choices(prometheus, dashboard)
        for title, panel in panels(dashboard).items():
            found = [one for target in panel["targets"] for one in run(prometheus, target, setting)]
            if title == "What is wrong now":
                assert {one["metric"].get("check") for one in found} <= {"exporter_down"}, uid
            elif title != "Exporters down":
                assert found == [], (uid, title)
    gap = "exporter_down", HOST, f"rdma-node?var-host={HOST}"
    for uid in "rdma-overview", "rdma-node", "rdma-roce":
        assert faults(prometheus, uid) == {gap}


def check_nothing_is_claimed_without_rules(prometheus):
    """The host and the fabric are broken by now, so any all-clear would be false."""
    for uid, dashboard in DASHBOARDS.items():
        settings = choices(prometheus, dashboard, host=[HOST], switch=[guid("leaf0001")])
        for title, panel in panels(dashboard).items():
            if has_all_clear(panel):
                assert not_clear(prometheus, panel, settings), (uid, title)


def test_panels_show_each_fault_in_both_series_modes_and_claim_health_only_on_evidence(
    kernel_dumps, exporter, fabric, sysfs, tmp_path
):
    """It is one test because a cluster and its Prometheus servers are slow to start."""
    with Site(exporter, fabric, sysfs, kernel_dumps["whole"], tmp_path) as site:
        for prometheus in site.by_mode:
            wait_for_each(prometheus, DASHBOARDS, not_clear, only=has_all_clear, **CHOSEN)

        site.spoil()
        site.eventually(check_nothing_is_claimed_without_exporters, site.without_exporters)
        for prometheus in site.by_mode:
            wait_for_each(prometheus, DASHBOARDS, lacks, site.cluster.worsen, **CHOSEN)
            assert_every_variable_has_choices(prometheus, DASHBOARDS)
            site.eventually(check_faults, prometheus)
            site.eventually(check_values, prometheus)
            assert prometheus.rule_errors() == {}
        site.eventually(check_nothing_is_claimed_without_rules, site.without_rules)

        site.cluster.servers[1].stop()
        site.eventually(check_a_lost_sweeper_is_a_fault, site.by_mode[0])
