"""Tools for the tests of packages, images and the chart."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import network
from harness.exposition import Metrics
from harness.paths import ROOT, tool
from harness.waiting import wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rdma-deploy"
MANUAL = ROOT / "docs/deployment.md"
CHART = ROOT / "deploy/helm"
IMAGE = {"image": {"repository": "localhost/rdma-health-exporter"}}
TIMEOUT = 1200

# Each optional collector's bit in a set of capabilities, from linux/capability.h.
CAPABILITIES = {"modules": 1 << 12, "pods": 1 << 19}

# crun cannot use hybrid cgroups, and Podman's own limits may be above those of the machine.
CONTAINERS_CONF = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
"""


def attempt(*command, env=None, **options):
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        **options,
    )


def run(*command, **options):
    """Run a command that must succeed, and return its standard output."""
    result = attempt(*command, **options)
    if result.returncode != 0:
        pytest.fail(f"{result.args} failed:\n{result.stdout[-6000:]}\n{result.stderr[-6000:]}")
    return result.stdout


def run_in_guest(script, out, *arguments, systemd=False):
    """Run a script of guest/ in the VM. It leaves its results in out."""
    guest = Path(__file__).parent / "guest"
    init = ["--init", guest / "systemd"] if systemd else []
    rig = ROOT / "tests/rigs/rdma-vm"
    env = {"OUT": str(out), "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
    print(run(rig, "--timeout", TIMEOUT - 60, *init, guest / script, *arguments, env=env))


def scrape(port):
    wait_until(lambda: network.is_listening(port), "the port to open")
    response = network.request(port, "/metrics")
    assert response.status == 200
    return Metrics(response.body)


def documented(start):
    """The words of the one command in the manual that starts like this."""
    lines = MANUAL.read_text().replace("\\\n", " ").splitlines()
    (line,) = (line for line in lines if line.startswith(start))
    return shlex.split(line)


def documented_option(name):
    """The manual's row for an optional collector: its capability, value and container's words."""
    (row,) = re.findall(rf"^\| \[?{name}\b.*", MANUAL.read_text(), re.MULTILINE | re.IGNORECASE)
    capability, value, options, flags = re.findall("`(.*?)`", row)
    return SimpleNamespace(
        capability=capability, value=value, options=options.split(), flags=flags.split()
    )


def on_loopback(arguments, port):
    flag = "--web.listen-address="
    kept = [word for word in arguments if not word.startswith(flag)]
    return [*kept, f"{flag}{network.LOOPBACK}:{port}"]


def flags_in(text):
    return set(re.findall(r"--[a-z][a-z.-]*[a-z]", text))


def template_of(objects, role):
    (workload,) = (
        one["spec"]["template"]
        for one in objects
        if one["apiVersion"] == "apps/v1"
        and one["spec"]["selector"]["matchLabels"]["app.kubernetes.io/component"] == role
    )
    return workload


def pod_of(objects, role):
    return template_of(objects, role)["spec"]


def bootstrap(release, target, *options):
    """Make a Debian system, as an archive or a directory, from packages alone."""
    partial = target.with_name(f"partial-{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    run(tool("mmdebstrap"), *options, release, partial)
    partial.rename(target)


class Subnet:
    """What puts a container on a simulated fabric: a working directory, variables and flags."""

    # The simulator's library stands in for this path only.
    flags = ["--path.sysfs=/sys"]

    def __init__(self, fabric):
        fabric.start().start_sm("host0001")
        self.directory = fabric.directory / "container"
        self.directory.mkdir()
        self.env = fabric.env("host0002")
        # The library needs glibc's empty compatibility libraries, which the image leaves out.
        library = self.env["LD_PRELOAD"]
        stubs = re.findall(r"/\S+/lib(?:dl|pthread)\.so\S*", run("ldd", library))
        copies = [shutil.copy(path, self.directory) for path in (*stubs, library)]
        self.env["LD_PRELOAD"] = ":".join(copies)

    def check(self, metrics, **shard):
        assert metrics.value("rdma_sm_masters", method="walk") == 1
        assert metrics.value("rdma_fabric_nodes", node_type="switch") == 10
        assert metrics.value("rdma_fabric_shard_info", **shard) == 1
        assert not metrics.select("rdma_port_info")


class Podman:
    """Podman with a store of its own, and base images that come from no registry."""

    def __init__(self, directory):
        if os.geteuid() != 0:
            pytest.skip("Podman is tested as root")
        directory.mkdir(parents=True, exist_ok=True)
        (directory / "containers.conf").write_text(CONTAINERS_CONF)
        (directory / "storage.conf").write_text(
            f'[storage]\ndriver = "overlay"\n'
            f'graphroot = "{directory}/root"\nrunroot = "/run/rdma-deploy-podman"\n'
        )
        self.directory = directory
        self.program = tool("podman")
        self.env = {
            "CONTAINERS_CONF": str(directory / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(directory / "storage.conf"),
        }

    def run(self, *arguments, **options):
        return run(self.program, *arguments, env=self.env, **options)

    def inspect(self, name, field):
        return self.run("inspect", f"--format={{{{.{field}}}}}", name).strip()

    def logs(self, name):
        return attempt(self.program, "logs", "--tail=20", name, env=self.env).stderr

    def base(self, release):
        name, archive = f"localhost/debian-base:{release}", self.directory / f"{release}.tar"
        if attempt(self.program, "image", "exists", name, env=self.env).returncode != 0:
            bootstrap(release, archive, "--variant=apt")
            self.run("import", archive, name)
            archive.unlink()
        return name

    def build(self, release):
        name = f"localhost/rdma-health-exporter:{release}"
        _, *words = documented("podman build")
        words[words.index("-t") + 1] = name
        self.run(
            words[0], "--pull=never", "--network=host", f"--build-arg=BASE={self.base(release)}",
            "--build-arg=CFLAGS=-Werror", "--build-arg=REVISION=tested", *words[1:], cwd=ROOT,
        )
        return name
