"""Things that take long to build, and that several tests of deployment share."""

import os
import shutil

import pytest
import yaml
from deployment import CACHE, CHART, IMAGE, Podman, Subnet, attempt, run
from harness.paths import ROOT, tool


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """What the last commit gives a user: packages, and an installation in prefix/.

    The clone and the build directory are gone by the time that a test sees them.
    """
    out = tmp_path_factory.mktemp("built")
    clone, build = out / "clone", out / "clone/build"
    tool("dpkg-shlibdeps"), tool("rpmbuild")
    run(tool("git"), "clone", "--depth=1", ROOT.as_uri(), clone)
    run("cmake", "-B", "build", cwd=clone)
    run("cmake", "--build", build, "-j", os.cpu_count())
    run("cmake", "--install", build, "--prefix", out / "prefix")
    run("cpack", "-B", out, cwd=build)
    shutil.rmtree(clone)
    return out


@pytest.fixture(scope="session")
def deb(built):
    (path,) = built.glob("*.deb")
    return path


@pytest.fixture(scope="session")
def podman():
    podman = Podman(CACHE / "podman")
    yield podman
    podman.run("image", "prune", "--force", "--filter=until=24h")


@pytest.fixture(scope="session")
def image(podman):
    """The image, on the Dockerfile's default release."""
    return podman.build("trixie")


@pytest.fixture
def subnet(fabric):
    return Subnet(fabric)


@pytest.fixture(scope="session")
def cloud_tools():
    """A directory with kube-apiserver, etcd, kubectl, helm and docker-compose."""
    prefix = CACHE / "kubernetes"
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        run(
            tool("micromamba"), "create", "-y", "-p", prefix, "-c", "conda-forge", "etcd",
            "kubernetes-server", "kubernetes-client", "kubernetes-helm", "docker-compose",
        )
        (prefix / "complete").touch()
    return prefix / "bin"


@pytest.fixture
def helm(cloud_tools):
    def template(values):
        command = [cloud_tools / "helm", "template", "test", CHART, "--values=-"]
        return attempt(*command, input=yaml.safe_dump({**IMAGE, **values}))

    return template


@pytest.fixture
def render(helm):
    def render(values):
        result = helm(values)
        assert result.returncode == 0, result.stderr
        return [one for one in yaml.safe_load_all(result.stdout) if one]

    return render
