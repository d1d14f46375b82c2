"""The image, run with the commands of the manual, and the Compose file."""

import json
import os
import stat
from pathlib import Path

import pytest
import yaml
from deployment import documented, on_loopback, run, run_in_guest, scrape
from harness import network, processes
from harness.exposition import Metrics
from harness.paths import ROOT, tool
from harness.waiting import eventually, wait_until

ROLES = ["node", "fabric"]


def command_of(role, engine="podman"):
    return documented(f"{engine} run -d --name rdma-{role} ")


@pytest.fixture
def start(podman, sysfs, scratch):
    """Runs a role's command with stand-ins for /sys and /dev/infiniband. Returns the port."""
    (scratch / "dev").mkdir()
    os.mknod(scratch / "dev/uverbs0", stat.S_IFCHR | 0o666, os.stat("/dev/null").st_rdev)
    started = []

    def start(role, image, options=(), flags=()):
        changes = {
            "rdma-health-exporter": image,
            "/sys:/host/sys:ro": f"{sysfs.path}:/host/sys:ro",
            "--device=/dev/infiniband": f"--device={scratch}/dev:/dev/infiniband",
        }
        words, port = ["run", *options, *command_of(role)[2:], *flags], network.free_port()
        assert set(changes) <= set(words)
        started.append(f"rdma-{role}")
        podman.run(*on_loopback([changes.get(word, word) for word in words], port))
        return port

    yield start
    for name in started:
        print(podman.logs(name))
        podman.run("rm", "--force", "--ignore", name)
    podman.run("volume", "rm", "--force", "rdma-fabric")


@pytest.mark.parametrize("role", ROLES)
def test_docker_and_podman_get_the_same_arguments(role):
    assert command_of(role, "docker")[1:] == command_of(role, "podman")[1:]


@pytest.mark.heavy
@pytest.mark.parametrize("release", ["trixie", "bookworm"])
def test_a_small_confined_image_shows_the_mounted_devices(podman, start, sysfs, release):
    image = podman.build(release)
    size = int(podman.inspect(image, "Size"))
    print(f"The image on {release} has {size} bytes")
    assert size < 20_000_000

    sysfs.add_device("mlx5_0"), sysfs.add_device("mlx5_1")
    metrics = scrape(start("node", image))
    assert metrics.by("rdma_port_state_id", "device") == {"mlx5_0": 4, "mlx5_1": 4}
    assert metrics.value("rdma_exporter_build_info", revision="tested") == 1

    pid = podman.inspect("rdma-node", "State.Pid")
    status = processes.status(pid)
    assert set(status["Uid"].split()) == {"65534"}
    assert (int(status["CapBnd"], 16), status["NoNewPrivs"]) == (0, "1")
    assert os.statvfs(f"/proc/{pid}/root").f_flag & os.ST_RDONLY
    assert os.listdir(f"/proc/{pid}/root/usr/bin") == ["rdma_health_exporter"]

    podman.run("stop", "rdma-node")
    assert podman.inspect("rdma-node", "State.ExitCode") == "0"


@pytest.mark.heavy
def test_the_fabric_role_sweeps_a_simulated_fabric(podman, image, subnet, start):
    options = [f"--env={name}={value}" for name, value in subnet.env.items()]
    options += [f"--volume={subnet.directory}:{subnet.directory}", f"--workdir={subnet.directory}"]
    port = start("fabric", image, options, subnet.flags)

    eventually(lambda: subnet.check(scrape(port), shard=0, shards=1))
    volume = podman.run("volume", "inspect", "--format={{.Mountpoint}}", "rdma-fabric").strip()
    wait_until(Path(volume, "fabric.json").exists, "the state to be saved")


@pytest.mark.heavy
def test_on_a_real_kernel_it_sees_counters_limits_and_owners(podman, image, tmp_path):
    podman.run("save", "-o", tmp_path / "image.tar", image)
    command = [image if word == "rdma-health-exporter" else word for word in command_of("node")]
    command += ["--collector.connection.workloads"]
    command += ["--collector.port.timeout=9s", "--collector.resource.timeout=9s"]
    settings = podman.env["CONTAINERS_CONF"]
    run_in_guest("container", tmp_path / "out", tmp_path / "image.tar", settings, *command)

    metrics = Metrics((tmp_path / "out/node").read_bytes())
    assert metrics.value("rdma_port_hw_sent_pkts_total", device="rxe0") == 0
    assert metrics.value("rdma_port_netdev_addresses", netdev="v0") == 1
    assert metrics.value("rdma_resource_limit", device="rxe0", type="qp") > 0
    assert metrics.value("rdma_workload_resources", type="cm_id", workload="listener.service") == 1


@pytest.mark.heavy
def test_the_compose_file_is_valid_and_its_parts_agree(cloud_tools, exporter):
    compose = [cloud_tools / "docker-compose", "-f", ROOT / "deploy/container/compose.yaml"]
    text = run(*compose, "config", "--format=json", env={"ARGS": "--expect.rate=400"})
    services = json.loads(text)["services"]
    mounts = {
        volume["target"]: Path(volume["source"])
        for service in services.values()
        for volume in service["volumes"]
        if volume["type"] == "bind"
    }

    for role in ROLES:
        words, flags = command_of(role), services[role]["command"]
        assert flags == [*words[words.index("rdma-health-exporter") + 1:], "--expect.rate=400"]
        assert exporter.run(*flags, "--version").returncode == 0

    (state,) = (one["target"] for one in services["fabric"]["volumes"] if one["type"] == "volume")
    assert f"--state.directory={state}" in services["fabric"]["command"]
    assert f"rdma-fabric:{state}" in command_of("fabric") and services["fabric"]["read_only"]

    configuration = mounts["/etc/prometheus"] / "prometheus.yml"
    assert "2 rule files found" in run(tool("promtool"), "check", "config", configuration)
    targets = {
        target.replace("127.0.0.1", "localhost")
        for job in yaml.safe_load(configuration.read_text())["scrape_configs"]
        for group in job.get("static_configs", [])
        for target in group["targets"]
    }
    assert {"localhost:14791", "localhost:14792"} <= targets

    (manager,) = yaml.safe_load(configuration.read_text())["alerting"]["alertmanagers"]
    (target,) = manager["static_configs"][0]["targets"]
    flags = dict(word.split("=") for word in services["alertmanager"]["command"])
    assert flags["--web.listen-address"] == target.replace("localhost", "127.0.0.1")
    routes = Path(flags["--config.file"])
    run(tool("amtool"), "check-config", mounts[str(routes.parent)] / routes.name)

    def provisioned(name):
        return yaml.safe_load((mounts["/etc/grafana/provisioning"] / name).read_text())

    (source,) = provisioned("datasources/prometheus.yaml")["datasources"]
    address = source["url"].removeprefix("http://")
    assert f"--web.listen-address={address}" in services["prometheus"]["command"]
    (provider,) = provisioned("dashboards/rdma.yaml")["providers"]
    dashboards = list(mounts[provider["options"]["path"]].rglob("*.json"))
    assert dashboards and all("panels" in json.loads(path.read_text()) for path in dashboards)
