"""deploy/quickstart, in a fresh copy of the source, as a user without privilege."""

import os
import re
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from deployment import attempt
from harness import network, processes
from harness.exporter import Server
from harness.fabric import fat_tree
from harness.paths import ROOT, tool
from harness.waiting import wait_until

BUILD_TIMEOUT = 600
SITE = Path(__file__).parent / "site.ibnetdiscover"
OFTEN = [
    "--collector.sm.interval=200ms", "--collector.fabric.interval=200ms",
    "--mad.topology-interval=1s",
]
# The cable is last to break and first to mend, since doctor takes a second once it sees errors.
FINDINGS = {
    "kill-spine": "switch_down",
    "swap-uplinks": "miscabled",
    "start-rogue": "multiple_masters",
    "spoil-cable": "cable_errors",
}


@pytest.fixture(scope="module")
def checkout():
    """One for all the tests, so that only the first builds. Its path holds a space."""
    with tempfile.TemporaryDirectory(prefix="rdma test.") as directory:
        left_out = shutil.ignore_patterns("build", "build-*", ".git", "node_modules")
        shutil.copytree(ROOT, directory, ignore=left_out, dirs_exist_ok=True)
        Path(directory).chmod(0o777)
        yield Path(directory)


@pytest.fixture
def temporary(scratch):
    (scratch / "tmp").mkdir()
    (scratch / "tmp").chmod(0o777)
    return scratch / "tmp"


@pytest.fixture
def quickstart(checkout, temporary):
    def start(*flags):
        command = [*processes.as_nobody(), checkout / "deploy/quickstart", *flags]
        # Without optimizing it builds in half the time. The packages test the usual build.
        env = {"TMPDIR": temporary, "CMAKE_BUILD_TYPE": "Debug"}
        return Server(command, network.free_port(), env=env, cwd=temporary.parent)

    tool("ibsim")
    return start


def assert_all_gone(pids, temporary):
    assert pids
    wait_until(lambda: not any(map(processes.is_alive, pids)), "every process to end")
    assert list(temporary.iterdir()) == []


def paste(line):
    """Run a line as in another shell, which shares neither our directory nor our variables."""
    return attempt(*processes.as_nobody(), "env", "-i", "PATH=/usr/bin:/bin", "bash", "-c", line,
                   cwd="/")


def printed_lines(server):
    """Each line of the tour, by its last words."""
    lines = re.findall(r"^    (.*deploy/tour.* --port=\d+ (.*))$", server.output, re.MULTILINE)
    return {step: line for line, step in lines}


def wait_for_faults(server, doctor, *expected):
    """Both the server and the printed doctor line must find these checks, and no other."""

    def check(metrics):
        findings = [one.labels for one in metrics.select("rdma_finding")]
        faults = [one["check"] for one in findings if one["severity"] != "info"]
        assert sorted(faults) == sorted(expected)
        result = paste(doctor)
        said = re.findall(r"^(?:critical|warning) (\w+):", result.stdout, re.MULTILINE)
        assert sorted(said) == sorted(expected), result
        assert result.stdout.startswith(("CRITICAL", "WARNING") if expected else "OK"), result

    server.eventually(check)


def test_each_line_of_the_tour_causes_its_finding_and_ctrl_c_ends_it_all(
    quickstart, checkout, temporary
):
    with quickstart("--simulate", *OFTEN) as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        assert "Simulating" in server.output
        assert f"http://127.0.0.1:{server.port}/metrics\n" in server.output
        assert (checkout / "build/rdma_health_exporter").exists()
        metrics = server.wait_for("rdma_sm_observed", 2, method="walk")
        assert metrics.value("rdma_sm_masters") == 1
        assert metrics.value("rdma_port_state_id") == 4
        server.wait_for("rdma_fabric_nodes", 10, node_type="switch")
        wait_until(lambda: list(temporary.glob("*/state/fabric.json")), "the state to be saved")
        path = re.search(rf"Map: +http://127.0.0.1:{server.port}(\S+)", server.output)[1]
        assert b"spine0001" in server.get(path).body

        lines = printed_lines(server)
        assert set(lines) == {"doctor", *FINDINGS, *(f"{step} --undo" for step in FINDINGS)}
        in_force = []
        wait_for_faults(server, lines["doctor"])
        for step, check in FINDINGS.items():
            # People paste twice.
            assert [paste(lines[step]).returncode for _ in range(2)] == [0, 0]
            in_force.append(check)
            wait_for_faults(server, lines["doctor"], *in_force)
        for step, check in reversed(FINDINGS.items()):
            assert paste(lines[f"{step} --undo"]).returncode == 0
            in_force.remove(check)
            wait_for_faults(server, lines["doctor"], *in_force)

        paste(lines["spoil-cable"]), paste(lines["start-rogue"])
        server.wait_for("rdma_sm_masters", 2)
        everyone = [int(path.read_text()) for path in temporary.glob("*/*/pid")]
        assert len(everyone) == 4
        everyone += server.workers()
        os.killpg(server.pid, signal.SIGINT)
        assert server.popen.wait(30) == 0
        assert_all_gone(everyone, temporary)

    late = paste(lines["kill-spine"])
    assert late.returncode == 1 and "no simulation is running" in late.stderr


def test_it_simulates_a_sites_own_fabric(quickstart, temporary):
    shutil.copy(SITE, temporary.parent / "my fabric.txt")
    with quickstart("--topology", "my fabric.txt", *OFTEN) as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        assert "5 adapters, 4 switches" in server.output
        assert "Kill the spine top-a," in server.output
        server.wait_for("rdma_fabric_nodes", 4, node_type="switch")
        lines = printed_lines(server)
        wait_for_faults(server, lines["doctor"])

        paste(lines["kill-spine"])
        wait_for_faults(server, lines["doctor"], "switch_down")
        assert server.scrape().value("rdma_finding", subject="0x02aa000000000300", where="top-a")
        assert server.stop(signal.SIGTERM) == 0


def test_a_bad_topology_ends_it_before_the_build(quickstart, temporary):
    with quickstart("--topology=nonesuch") as server:
        assert server.popen.wait(BUILD_TIMEOUT) == 64
        assert "nonesuch: No such file" in server.output and "Building" not in server.output
    assert list(temporary.iterdir()) == []


def test_with_no_adapter_it_simulates_and_flags_win(quickstart, sysfs, temporary):
    (sysfs.path / "class/infiniband").mkdir()
    with quickstart(sysfs.flag, "--web.telemetry-path", "/m", "--no-collector.port") as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        assert "no RDMA adapter" in server.output and "Simulating" in server.output
        assert f":{server.port}/m\n" in server.output
        assert server.scrape("/m").value("rdma_devices") is None

        everyone = server.workers()
        assert server.stop(signal.SIGTERM) == 0
        assert_all_gone(everyone, temporary)


def test_with_an_adapter_it_serves_that(quickstart, sysfs, temporary):
    sysfs.add_device("mlx5_7")
    with quickstart("--path.sysfs", sysfs.path.name) as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        assert "Simulating" not in server.output
        assert server.scrape().by("rdma_port_state_id", "device") == {"mlx5_7": 4}

        everyone = server.workers()
        assert server.stop(signal.SIGTERM) == 0
        assert_all_gone(everyone, temporary)


def flags_of_exporter(server):
    commands = (Path(f"/proc/{pid}/cmdline").read_text().split("\0") for pid in server.workers())
    return next(words for words in commands if any("--state.directory" in one for one in words))


def test_a_real_fabric_is_remembered_in_the_build_directory(quickstart, checkout, sysfs):
    sysfs.add_device("mlx5_7")
    with quickstart(sysfs.flag, "--collector.fabric") as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        expected = f"--state.directory={checkout}/build/state-{server.port}"
        assert expected in flags_of_exporter(server)
        assert server.stop(signal.SIGTERM) == 0


def test_a_simulation_finds_a_plan_and_a_directory_by_relative_paths(quickstart, temporary):
    (temporary / "plan").write_text(fat_tree())
    flags = ["--subnet=sim=.", "--expect.topology", "sim=tmp/plan", "--state.directory=tmp/kept"]
    with quickstart("--simulate", *flags) as server:
        server.wait_for_output("Ctrl-C", BUILD_TIMEOUT)
        assert f"--expect.topology=sim={temporary}/plan" in flags_of_exporter(server)
        wait_until((temporary / "kept/fabric.json").exists, "the state to be saved")
        assert server.stop(signal.SIGTERM) == 0


def test_a_bad_flag_ends_it_with_the_exporters_status(quickstart, temporary):
    with quickstart("--simulate", "--nonesuch") as server:
        assert server.popen.wait(BUILD_TIMEOUT) == 64
        assert "--nonesuch" in server.output and "http://" not in server.output
    assert list(temporary.iterdir()) == []
