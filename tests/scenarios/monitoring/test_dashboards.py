"""The Grafana dashboards, without a Grafana server."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness.paths import tool
from panels import assert_every_panel_is_filled, variables
from shipped import DASHBOARDS, GRAFANA, PROMETHEUS
from troubled_cluster import TroubledCluster

SCHEMA_CHECK = Path(__file__).with_name("grafana_schema")


def test_the_files_are_what_the_generator_writes(tmp_path):
    subprocess.run([sys.executable, GRAFANA / "generate", tmp_path], check=True)
    written = {path.stem: json.loads(path.read_text()) for path in tmp_path.iterdir()}
    assert len(written) == 4
    assert written == DASHBOARDS, "run deploy/grafana/generate"


def test_the_overview_links_to_every_other_dashboard_by_its_own_variables():
    def links(dashboard):
        return re.findall(r'"/d/([\w-]+)\?([^"]*)"', json.dumps(dashboard))

    assert {uid for uid, _ in links(DASHBOARDS["rdma-overview"])} == (
        set(DASHBOARDS) - {"rdma-overview"}
    )
    for dashboard in DASHBOARDS.values():
        for uid, query in links(dashboard):
            passed = set(re.findall(r"(\w+):queryparam", query))
            assert passed <= set(variables(dashboard))
            assert passed | set(re.findall(r"var-(\w+)", query)) <= set(variables(DASHBOARDS[uid]))


def test_every_query_returns_data_and_every_label_that_its_panel_shows(
    kernel_dumps, exporter, fabric, sysfs, tmp_path
):
    cluster = TroubledCluster(exporter, fabric, sysfs)
    assert_every_panel_is_filled(DASHBOARDS, PROMETHEUS, cluster, kernel_dumps["whole"], tmp_path)


@pytest.mark.heavy
def test_every_dashboard_fits_the_types_and_units_of_grafana(tmp_path):
    shutil.copytree(SCHEMA_CHECK, tmp_path, dirs_exist_ok=True)
    subprocess.run([tool("npm"), "install", "--ignore-scripts"], cwd=tmp_path, check=True)

    # The check must also be able to fail.
    spoilt = json.loads(json.dumps(DASHBOARDS["rdma-overview"]))
    spoilt["panels"][0]["options"]["colourMode"] = "value"
    spoilt["panels"][1]["fieldConfig"]["defaults"]["unit"] = "furlongs"
    spoilt["panels"][2]["type"] = "statistic"
    (tmp_path / "spoilt.json").write_text(json.dumps(spoilt))

    files = [*GRAFANA.glob("*.json"), tmp_path / "spoilt.json"]
    command = [tool("node"), "check.cjs", *files]
    problems = json.loads(subprocess.check_output(command, cwd=tmp_path))
    assert len(problems.pop("spoilt")) == 3
    assert problems == {uid: [] for uid in DASHBOARDS}
