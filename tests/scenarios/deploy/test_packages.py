"""The .deb, the .rpm and `cmake --install`, made from a clone; the units and the man page."""

import re
import shlex
import shutil

import pytest
from deployment import CAPABILITIES, MANUAL, attempt, flags_in, run, run_in_guest
from harness import network
from harness.exporter import Server
from harness.exposition import Metrics
from harness.paths import ROOT, tool

PACKAGE = "rdma-health-exporter"
SERVICES = [f"{PACKAGE}.service", f"{PACKAGE}-fabric.service"]
SETTINGS = f"/etc/default/{PACKAGE}"


@pytest.fixture(scope="module")
def rpm(built):
    (path,) = built.glob("*.rpm")
    return path


@pytest.fixture(scope="module")
def prefixes(built, deb, rpm):
    run("dpkg-deb", "-x", deb, built / "deb")
    (built / "rpm").mkdir()
    run("sh", "-c", 'rpm2cpio "$0" | cpio -id', rpm, cwd=built / "rpm")
    return {"install": built / "prefix", "deb": built / "deb/usr", "rpm": built / "rpm/usr"}


@pytest.fixture(params=["install", "deb", "rpm"])
def prefix(prefixes, request):
    return prefixes[request.param]


def test_it_serves_away_from_the_source(prefix, sysfs):
    sysfs.add_device("mlx5_3")
    command = [prefix / "bin/rdma_health_exporter", sysfs.flag, "--no-collector.sm"]
    with Server(command, network.free_port(), cwd="/") as server:
        server.wait_until_listening()
        assert server.scrape().by("rdma_port_state_id", "device") == {"mlx5_3": 4}
        assert server.stop() == 0


def test_it_brings_the_units_rules_and_dashboards(prefix):
    def committed(pattern):
        return run("git", "ls-tree", "--name-only", "HEAD", pattern, cwd=ROOT).split()

    folders = ["prometheus", "grafana", "node-problem-detector"]
    shipped = [name for folder in folders for name in committed(f"deploy/{folder}/")]
    expected = {
        *(f"lib/systemd/system/{name}" for name in SERVICES),
        *(f"lib/systemd/system/{name.replace('.service', '.socket')}" for name in SERVICES),
        f"lib/sysusers.d/{PACKAGE}.conf",
        f"lib/udev/rules.d/60-{PACKAGE}.rules",
        "share/man/man1/rdma_health_exporter.1",
        *(f"share/doc/{PACKAGE}/{name}" for name in committed("docs/") if "." in name),
        *(f"share/{PACKAGE}/systemd/{name}.conf" for name in CAPABILITIES),
        f"share/{PACKAGE}/prometheus/alertmanager.yml",
        *(
            name.replace("deploy/", f"share/{PACKAGE}/")
            for name in shipped
            if name.endswith((".yml", ".json"))
        ),
    }
    assert {name for name in expected if not (prefix / name).is_file()} == set()


def test_the_packages_name_their_libraries_and_keep_the_settings(deb, rpm):
    assert "libibumad3" in run("dpkg-deb", "--field", deb, "Depends")
    assert run("dpkg-deb", "--info", deb, "conffiles").split() == [SETTINGS]
    assert f".{SETTINGS}\n" in run("dpkg-deb", "--contents", deb)

    assert "libibumad.so.3" in run("rpm", "-qp", "--requires", rpm)
    assert f"{SETTINGS} cn\n" in run("rpm", "-qp", "--qf=[%{FILENAMES} %{FILEFLAGS:fflags}\n]", rpm)
    assert "systemd-sysusers" in run("rpm", "-qp", "--scripts", rpm)


def test_the_man_page_has_every_flag(built):
    page = built / "prefix/share/man/man1/rdma_health_exporter.1"
    flags = flags_in(run(built / "prefix/bin/rdma_health_exporter", "--help"))
    text = re.sub(".\b", "", run(tool("mandoc"), "-Tascii", "-Owidth=1000", page))

    assert "--path.sysfs" in flags
    assert flags - flags_in(text) == set()
    assert run("mandoc", "-Tlint", "-Werror", page) == ""


def test_systemd_accepts_the_units(prefixes, tmp_path):
    shutil.copytree(prefixes["deb"].parent, tmp_path / "root")
    units = tmp_path / "root/usr/lib/systemd/system"
    names = sorted(path.name for path in units.iterdir())
    (units / "sysinit.target").write_text("[Unit]\n")
    (tmp_path / "root/bin").mkdir()
    shutil.copy("/bin/sh", tmp_path / "root/bin")
    # Without --recursive-errors, a misspelt key is no error.
    verify = [tool("systemd-analyze"), "verify", "--recursive-errors=no", "--man=no"]
    verify += [f"--root={tmp_path}/root", *names]

    result = attempt(*verify, cwd=tmp_path)
    assert (len(names), result.returncode, result.stderr) == (4, 0, "")

    with open(units / SERVICES[0], "a") as unit:
        unit.write("[Service]\nProtectHomes=yes\n")
    assert attempt(*verify, cwd=tmp_path).returncode != 0


@pytest.mark.parametrize("service", SERVICES)
def test_the_exposure_is_low(service):
    unit = ROOT / "deploy/systemd" / service
    report = run(tool("systemd-analyze"), "security", "--offline=true", unit)

    assert float(re.search(r"Overall exposure level for \S+ ([0-9.]+)", report)[1]) <= 2.5


@pytest.mark.parametrize("service", SERVICES)
def test_the_exporter_takes_the_flags_of_the_units_and_their_examples(service, exporter):
    unit = (ROOT / "deploy/systemd" / service).read_text().replace("\\\n", " ")
    settings = (ROOT / f"deploy/systemd/{PACKAGE}.default").read_text()
    examples = dict(re.findall(r'^#(\w+)="([^"]*)"', settings, re.MULTILINE))
    for path in (ROOT / "deploy/systemd").glob("*.conf"):
        examples.update(re.findall(r"^Environment=(\w+)=(.*)", path.read_text(), re.MULTILINE))
    line = re.search("^ExecStart=rdma_health_exporter (.*)", unit, re.MULTILINE)[1]
    flags = shlex.split(re.sub(r"\$(\w+)", lambda name: examples[name[1]].replace("#", ""), line))

    optional = {"--collector.module", "--collector.port.pods"}
    assert "--expect.rate=compute=400" in flags
    assert ({"--collector.physical"} if "fabric" in service else optional) <= set(flags)
    assert exporter.run(*flags, "--version").returncode == 0


def test_the_fabric_unit_passes_the_directory_that_it_asks_for_before_a_sites_flags():
    unit = (ROOT / "deploy/systemd" / SERVICES[1]).read_text()
    (directory,) = re.findall("^StateDirectory=(.*)", unit, re.MULTILINE)

    assert f" --state.directory=%S/{directory} $ARGS $FABRIC_ARGS\n" in unit
    assert f"--state.directory=/var/lib/{directory}`" in MANUAL.read_text()


def test_sysusers_makes_the_groups_that_the_units_and_the_udev_rule_name(prefixes, tmp_path):
    lib = prefixes["deb"] / "lib"
    (tmp_path / "etc").mkdir()
    dry_run = [tool("systemd-sysusers"), "--dry-run", f"--root={tmp_path}"]
    log = attempt(*dry_run, lib / f"sysusers.d/{PACKAGE}.conf").stderr
    node, fabric = (
        re.search("SupplementaryGroups=(.*)", (lib / "systemd/system" / name).read_text())[1]
        for name in SERVICES
    )
    rule = (lib / f"udev/rules.d/60-{PACKAGE}.rules").read_text()

    assert set(re.findall(r"Creating group '(\S+)'", log)) == set(fabric.split())
    assert set(fabric.split()) - set(node.split()) == set(re.findall('GROUP="(.*?)"', rule))
    assert re.findall('MODE="(.*?)"', rule) == ["0660"]


@pytest.mark.heavy
def test_the_services_run_under_systemd_on_a_real_kernel(deb, tmp_path):
    run_in_guest("services", tmp_path, deb, systemd=True)

    def result(name):
        return (tmp_path / name).read_text().split()

    assert result("after-install") == ["disabled", "disabled"]
    assert result("umad") == ["root", "rdma-umad", "660"]
    assert result("issm") == ["root", "root", "600"]
    assert result("can-open-umad") == [f"{PACKAGE}-fabric"]
    assert result("can-open-public-umad") == [PACKAGE]
    assert result("can-open-hidden-umad") == []

    node = Metrics((tmp_path / "node").read_bytes())
    assert node.value("rdma_port_info", device="rxe0", netdev="v0", subnet="soft") == 1
    assert node.value("rdma_resource_limit", device="rxe0", type="qp") > 0
    assert node.value("rdma_port_netdev_addresses", device="rxe0") == 1
    assert node.value("rdma_workload_resources", type="cm_id", workload="listener.service") == 1
    assert node.value("rdma_stuck_tasks") == 0
    assert {sample.value for sample in node.select("rdma_exporter_collector_success")} == {1}
    assert node.value("rdma_port_gid_index", device="rxe0") == 1
    assert node.value("rdma_exporter_collector_blind_spot", reason="no_privilege") == 1
    assert "65536" in result("memlock")
    assert node.select("rdma_finding", severity="warning") == []
    assert node.select("rdma_finding", severity="critical") == []

    fabric = Metrics((tmp_path / "fabric").read_bytes())
    assert fabric.select("rdma_exporter_build_info") and not fabric.select("rdma_port_info")

    assert f"--state.directory=/var/lib/{PACKAGE}-fabric" in result("fabric-flags")
    assert result("state") == ["written"]

    started, reloaded, upgraded = result("pids")
    assert started == reloaded != upgraded != "0"
    assert int(result("capabilities")[1], 16) == 1 << 19 | 1 << 2  # SYS_PTRACE, DAC_READ_SEARCH
    assert result("after-removal") == ["inactive"] * 4
    assert "--subnet=soft" in (tmp_path / "settings").read_text()
