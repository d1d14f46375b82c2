"""The sample for node-problem-detector, and the manual's check for Node Health Check."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from deployment import attempt
from harness.paths import ROOT
from harness.procfs import Procfs

MONITOR = json.loads((ROOT / "deploy/node-problem-detector/rdma-monitor.json").read_text())
(RULE,) = MONITOR["rules"]
MANUAL = (ROOT / "docs/draining.md").read_text()

HEALTHY, PROBLEM, UNKNOWN = range(3)
DOWN = {"state": "1: DOWN", "phys_state": "2: Polling"}
NEVER_UP = DOWN | {"counters/port_xmit_data": 0}


@pytest.fixture
def procfs(scratch):
    return Procfs(scratch / "proc")


def add_ports(sysfs, count):
    return [sysfs.add_device(f"mlx5_{number}", counters=False).port() for number in range(count)]


@pytest.fixture
def detect(exporter, procfs):
    """The status and the message, as node-problem-detector would take them."""

    def run(sysfs):
        settings = MONITOR["pluginConfig"]
        timeout = int(settings["timeout"].removesuffix("s"))
        result = exporter.run(*RULE["args"], sysfs.flag, procfs.flag, timeout=timeout)
        message = result.stdout.encode()[:settings["max_output_length"]].decode()
        assert "\n" in message, "the first line should fit"
        return result.returncode, message.splitlines()[0]

    return run


def test_the_rule_names_a_declared_condition_and_the_packaged_program(exporter):
    assert (MONITOR["plugin"], RULE["type"]) == ("custom", "permanent")
    assert [condition["type"] for condition in MONITOR["conditions"]] == [RULE["condition"]]
    assert Path(RULE["path"]) == Path("/usr/bin", exporter.binary.name)


def test_a_healthy_host_has_no_problem(detect, sysfs):
    add_ports(sysfs, 2)
    status, message = detect(sysfs)
    assert status == HEALTHY and message.startswith("OK: no fault found; 2 of 2 ports active")


def test_a_guess_is_no_problem(detect, sysfs):
    add_ports(sysfs, 4)[1].write_all(NEVER_UP)
    status, message = detect(sysfs)
    assert status == HEALTHY and message.startswith("WARNING: rail_down: mlx5_1 ")


def test_a_port_that_was_in_use_and_is_down_is_a_problem(detect, sysfs):
    add_ports(sysfs, 2)[1].write_all(DOWN)
    status, message = detect(sysfs)
    assert status == PROBLEM and message.startswith("CRITICAL: port_down: mlx5_1 ")


def test_a_hung_device_is_a_problem_and_does_not_keep_the_output_open(detect, faulty_sysfs):
    faulty_sysfs.hang(add_ports(faulty_sysfs, 2)[1].path / "state")
    status, message = detect(faulty_sysfs)
    assert status == PROBLEM and message.startswith("CRITICAL: device_hung: mlx5_1 ")


def test_a_host_without_rdma_is_unknown(detect, sysfs):
    status, message = detect(sysfs)
    assert status == UNKNOWN and message.startswith("UNKNOWN: nothing could be checked")


@pytest.fixture
def drain_reason(exporter, sysfs, procfs, tmp_path):
    """Runs the manual's line as NHC does, with eval. The reason is "" for a host that passes."""
    (function,) = re.findall(r"^check_rdma\(\) {$.*?^}$", MANUAL, re.MULTILINE | re.DOTALL)
    (line,) = re.findall(r"^\* \|\| (check_rdma .*)$", MANUAL, re.MULTILINE)
    command = shlex.join([str(exporter.binary), "doctor", sysfs.flag, procfs.flag])
    wrapper = tmp_path / "rdma_health_exporter"
    wrapper.write_text(f'#!/bin/sh\nshift\nexec {command} "$@"\n')
    wrapper.chmod(0o755)
    script = f'set -f\ndie() {{ echo "$2"; }}\n{function}\neval $0'

    def run():
        path = f"{tmp_path}:{os.environ['PATH']}"
        result = attempt("bash", "-c", script, line, env={"PATH": path})
        assert (result.returncode, result.stderr) == (1 if result.stdout else 0, "")
        return result.stdout.strip()

    return run


@pytest.mark.parametrize(
    "dead, reason",
    [
        (None, ""),
        (3, "CRITICAL: too_few_ports: 7 of the 8 expected ports on subnet compute are active."),
        (9, "CRITICAL: too_few_ports: 1 of the 2 expected ports on subnet storage are active."),
    ],
    ids=["healthy", "compute", "storage"],
)
def test_nhc_counts_compute_and_storage_ports_apart(drain_reason, sysfs, dead, reason):
    # The eleventh port is neither, and must not stand in for one that is dead.
    ports = add_ports(sysfs, 11)
    if dead is not None:
        ports[dead].write_all(NEVER_UP)
    assert drain_reason().partition(" (and ")[0] == reason
