"""The alert and recording rules, under `promtool test rules`."""

import re

import pytest
from alert_cases import CASES, NODE1, PORT, UPLINK, cable_errors
from harness.paths import ROOT
from healthy_cluster import GUIDS, cable, cable_labels, finding, merged, port, port_info, rising
from rule_tests import ALL_FIRING, lean, promtool, scenario
from shipped import ALERTS, CHECKS, PROMETHEUS, RULE_FILES, RULES, runbook

JOIN = "host_port:rdma_fabric_port_info:join"

# The checks whose findings no alert reads, and why.
NEVER_ABOVE_INFO = {
    "remote_invalid_request", "local_length_error", "peer_memory_missing", "local_sm",
    "ethernet_link_layer", "uneven_uplinks", "plan_unmatched",
}
ONLY_IN_DOCTOR = {"peer_not_on_rdma"}
ALERTED_FROM_NUMBERS = {
    "link_flapping", "link_errors", "transport_errors", "counter_at_ceiling", "multiple_masters",
    "orphaned_ports", "cable_flapping",
}


def firing(case, base="", mode="all"):
    rule = ALERTS[case.alert]
    annotations = {"summary": case.summary, "runbook_url": base + runbook(case.alert)}
    if "cabled_to" in rule["annotations"]:
        annotations["cabled_to"] = "leaf1 port 1"
    labels = {name: str(text) for name, text in case.labels.items() if text != ""}
    alert = {"exp_labels": labels | rule["labels"], "exp_annotations": annotations}
    return scenario(
        case.fault,
        case.minute,
        {ALL_FIRING: [({"alertname": case.alert}, 1)]},
        [{"alertname": case.alert, "exp_alerts": [alert]}],
        mode,
    )


def test_the_configuration_and_its_rules_are_valid():
    assert "2 rule files found" in promtool("check", "config", PROMETHEUS / "prometheus.yml")


def test_every_alert_has_a_fault_and_a_near_miss():
    assert {case.alert for case in CASES if case.fault and case.near_miss} == set(ALERTS)
    assert len(ALERTS) == sum("alert" in rule for rule in RULES), "two alerts share a name"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.alert)
def test_an_alert_fires_alone_on_its_fault_and_not_on_a_near_miss(check, case):
    differs = any(lean(changes) != changes for changes in (case.fault, case.near_miss))
    modes = ["all", "lean"] if differs else ["all"]
    check(
        *(firing(case, mode=mode) for mode in modes),
        *(scenario(case.near_miss, case.minute, {ALL_FIRING: []}, mode=mode) for mode in modes),
    )


def test_a_healthy_cluster_has_no_alert_even_pending(check):
    check(scenario({}, 65, {"ALERTS": [], "count(host_port:rdma_port_info:unique)": [({}, 5)]}))


def test_no_finding_that_is_information_raises_an_alert(check):
    findings = merged(finding(name, "info", subject="any") for name in CHECKS)
    check(scenario(findings, 20, {"ALERTS": [], 'count(rdma_finding{subject="any"})': [
        ({}, len(CHECKS)),
    ]}))


def test_every_check_that_can_warn_has_an_alert():
    faults = " ".join(name for case in CASES for name in case.fault)
    with_alert = set(re.findall(r'check="(\w+)"', faults))
    assert set(CHECKS) - with_alert == NEVER_ABOVE_INFO | ONLY_IN_DOCTOR | ALERTED_FROM_NUMBERS


def is_of_a_ports_counters(case):
    """Alerts on findings are left out, since the exporter makes those info on such a port."""
    reads_finding = any(name.startswith("rdma_finding") for name in case.fault)
    return case.labels.items() >= PORT.items() and not reads_finding


def test_an_auxiliary_port_raises_no_alert_from_its_counters(check):
    cases = [x for x in CASES if is_of_a_ports_counters(x) or x.alert == "RdmaAdapterFaults"]
    assert len({case.alert for case in cases}) == 15
    auxiliary = port("rdma_port_auxiliary", 1) | port_info(None) | port_info(function="virtual")
    check(*(scenario(case.fault | auxiliary, case.minute, {"ALERTS": []}) for case in cases))


def test_a_physical_port_speaks_for_its_cable_even_if_it_is_auxiliary(check):
    case = next(case for case in CASES if case.alert == "RdmaPortErrors")
    check(firing(case._replace(fault=case.fault | port("rdma_port_auxiliary", 1))))


@pytest.mark.parametrize(
    "changes, switch_port",
    [
        ({}, 1),
        (cable(NODE1, None), 1),
        (
            cable(NODE1, None) | cable(NODE1, far=("leaf1", 3)) | cable(("leaf1", 3), far=NODE1),
            3,
        ),
    ],
    ids=["link up", "link down", "cable moved"],
)
def test_a_host_port_joins_to_its_switch_port(check, changes, switch_port):
    far_end = {"remote_node_guid": GUIDS["leaf1"], "remote_node_desc": "leaf1"}
    labels = PORT | far_end | {"node_guid": GUIDS["node1"], "remote_port": switch_port}
    check(scenario(changes, 1, {f"{JOIN} * 1": [(labels, 1)]}))


def test_errors_count_once_though_two_exporters_differ_on_a_name(check):
    renamed = cable(UPLINK, None, by=["admin2"]) | cable(UPLINK, by=["admin2"], node_desc="rack4")
    labels = cable_labels(UPLINK) | {"type": "symbol_error"}
    del labels["node_desc"]
    check(scenario(renamed | cable_errors("symbol_error", rising(2), UPLINK), 6, {
        "sum without (node_desc) (fabric_port:rdma_fabric_port_errors:rate5m)": [(labels, 2)],
    }))


def test_one_line_sets_the_base_of_every_link(check, tmp_path):
    base = "https://wiki.example/rdma/"
    text = RULE_FILES[1].read_text()
    assert text.count('{url: ""}') == 1
    (tmp_path / "alerts.yml").write_text(text.replace('{url: ""}', f'{{url: "{base}"}}'))

    check(firing(CASES[0], base), rule_files=[RULE_FILES[0], tmp_path / "alerts.yml"])
    links = [rule["annotations"]["runbook_url"] for rule in ALERTS.values()]
    assert len({link.rpartition("#")[0] for link in links}) == 1


def test_every_link_leads_to_a_heading():
    page = "docs/troubleshooting.md"
    headings = re.findall(r"^#+ `?(\w+)`?$", (ROOT / page).read_text(), re.MULTILINE)
    assert {runbook(alert) for alert in ALERTS} <= {f"{page}#{heading}" for heading in headings}


def test_only_a_few_critical_alerts_page():
    paging = [rule["labels"] for rule in ALERTS.values() if "page" in rule["labels"]]
    assert 8 <= len(paging) <= 12
    assert all(labels == {"severity": "critical", "page": "true"} for labels in paging)


def test_every_alert_outlives_a_restart():
    """One looks back at the last count instead, and two tell of the exporter's absence."""
    assert {name for name, rule in ALERTS.items() if "keep_firing_for" not in rule} == {
        "RdmaMultipleMasters", "RdmaExporterDown", "RdmaFabricNotSwept",
    }


def severity_in_words(rule):
    return rule["labels"]["severity"] + (", pages" if "page" in rule["labels"] else "")


def test_the_manual_gives_every_alert_and_record():
    manual = (ROOT / "docs/alerts.md").read_text()
    rows = re.findall(r"^\| \[(Rdma\w+)\]\((\S+)\) \| (.+?) \| (\w*) ?\|", manual, re.MULTILINE)
    assert sorted(rows) == sorted(
        (name, runbook(name).removeprefix("docs/"), severity_in_words(rule), rule.get("for", ""))
        for name, rule in ALERTS.items()
    )
    records = {rule["record"] for rule in RULES if "record" in rule}
    assert {name for name in records if f"`{name}" not in manual} == set()


def test_the_manual_lists_every_check_with_a_section_to_link_to():
    table = re.findall(
        r"^\| \[(\w+)\]\(troubleshooting.md#\1\)", (ROOT / "docs/doctor.md").read_text(), re.M
    )
    headings = re.findall(r"^### (\w+)$", (ROOT / "docs/troubleshooting.md").read_text(), re.M)
    assert table == CHECKS
    assert set(CHECKS) <= set(headings)
