"""The Grafana dashboards, without a Grafana server."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness.paths import BUILD, tool
from invented_series import InventedSeries
from panels import annotations, panels, variables
from release import releases
from shipped import ALERTS, CHECKS, DASHBOARDS, GRAFANA, RULES, runbook

SCHEMA_CHECK = Path(__file__).with_name("grafana_schema")


@pytest.fixture(scope="module")
def reference():
    """The labels of each metric that the exporter can have."""
    text = subprocess.check_output([BUILD / "tests/tools/metrics_reference"], text=True)
    rows = re.findall(r"^\| `(rdma_\w+)` \| \w+ \|([^|]*)\|", text, re.MULTILINE)
    return {name: set(re.findall(r"\w+", labels)) for name, labels in rows}


def test_the_files_are_what_the_generator_writes(tmp_path):
    subprocess.run([sys.executable, GRAFANA / "generate", tmp_path], check=True)
    written = {path.stem: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert len(written) == 7
    assert written == DASHBOARDS, "run deploy/grafana/generate"
    # kubectl apply keeps a copy of a ConfigMap in an annotation, which may have 256 KiB.
    assert all(len(json.dumps(path.read_text())) < 250_000 for path in tmp_path.iterdir())


def test_links_lead_to_dashboards_and_set_their_own_variables():
    for dashboard in DASHBOARDS.values():
        text = json.dumps(dashboard)
        links = re.findall(r'(rdma-[\w-]+)\?([^"]*)"', text)
        assert links
        for uid, query in links:
            passed = set(re.findall(r"(\w+):queryparam", query))
            assert passed <= set(variables(dashboard))
            assert passed | set(re.findall(r"var-(\w+)", query)) <= set(variables(DASHBOARDS[uid]))


def test_released_dashboards_keep_their_variables():
    for release in releases():
        for uid, released in release.dashboards.items():
            assert DASHBOARDS[uid]["uid"] == uid
            for name, variable in variables(released).items():
                now = variables(DASHBOARDS[uid])[name]
                assert now.get("allValue") == variable.get("allValue"), (uid, name)


def test_every_metric_that_a_dashboard_names_exists(reference):
    known = {*reference, *(rule["record"] for rule in RULES if "record" in rule)}
    for uid, dashboard in DASHBOARDS.items():
        queries = [one["query"] for one in variables(dashboard).values()]
        for panel in (panels(dashboard) | annotations(dashboard)).values():
            queries += [target["expr"] for target in panel["targets"]]
        names = set(re.findall(r"[\w:]*rdma[_:][\w:]+", " ".join(queries)))
        assert names
        assert {re.sub(r"_hw_\w+_total", "_hw_NAME_total", name) for name in names} <= known, uid


def test_the_invented_series_have_the_exporters_names_and_labels(reference):
    invented = InventedSeries()
    invented.spoil()
    for name, labels, _ in invented.samples():
        assert set(labels) == reference[name], name


def test_every_check_and_alert_has_a_sentence():
    """An alert that is explained under a check's name can leave its sentence to the finding."""
    table = panels(DASHBOARDS["rdma-overview"])["What is wrong now"]
    (column,) = (one for one in table["fieldConfig"]["overrides"]
                 if one["matcher"]["options"] == "What is wrong")
    (mappings,) = (one["value"] for one in column["properties"] if one["id"] == "mappings")
    worded = set(mappings[0]["options"])

    assert set(CHECKS) - worded == {"peer_not_on_rdma", "ethernet_link_layer"}, "doctor's only"
    assert {name for name in worded if name.startswith("Rdma")} <= set(ALERTS)
    assert [name for name in ALERTS if not {name, runbook(name).partition("#")[2]} & worded] == []


def test_text_from_devices_reaches_neither_html_nor_an_address_as_it_is():
    for dashboard in DASHBOARDS.values():
        # Grafana reads an annotation's title and text as HTML.
        for one in dashboard["annotations"]["list"]:
            assert set(re.findall(r"{{(\w+)}}", one["titleFormat"])) <= {"check"}
            assert "textFormat" not in one
        for address in re.findall(r'"url": "([^"]*)"', json.dumps(dashboard)):
            unencoded = re.findall(r"\${([^:}]+)}", address)
            assert set(unencoded) <= {"__url_time_range", "__data.fields.page"}


def test_only_infiniband_dashboards_are_tagged_so():
    tagged = {uid for uid, dashboard in DASHBOARDS.items() if "infiniband" in dashboard["tags"]}
    assert tagged == {"rdma-fabric", "rdma-subnet-managers", "rdma-switch"}


@pytest.mark.heavy
def test_every_dashboard_fits_the_types_and_units_of_grafana(tmp_path):
    shutil.copytree(SCHEMA_CHECK, tmp_path, dirs_exist_ok=True)
    subprocess.run([tool("npm"), "install", "--ignore-scripts"], cwd=tmp_path, check=True)

    # The check must also be able to fail.
    spoilt = json.loads(json.dumps(DASHBOARDS["rdma-overview"]))
    spoilt["panels"][3]["options"]["colourMode"] = "value"
    spoilt["panels"][1]["fieldConfig"]["defaults"]["unit"] = "furlongs"
    spoilt["panels"][2]["type"] = "statistic"
    (tmp_path / "spoilt.json").write_text(json.dumps(spoilt))

    files = [*GRAFANA.glob("*.json"), tmp_path / "spoilt.json"]
    command = [tool("node"), "check.cjs", *files]
    problems = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert len(problems.pop("spoilt")) == 3
    assert problems == {uid: [] for uid in DASHBOARDS}
