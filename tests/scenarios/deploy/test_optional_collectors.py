"""What the node role sees of a real kernel from each sandbox, with the manual's optional lines."""

import re
import shlex

import pytest
from deployment import (
    CAPABILITIES, MANUAL, documented, documented_option, pod_of, run, run_in_guest,
)
from harness.exposition import Metrics
from harness.virtual_machine import BUILD_MODULES

PATIENT = ["--collector.port.timeout=9s", "--collector.resource.timeout=9s"]


def with_systemd(names):
    text = MANUAL.read_text()
    lines = [re.search(rf"^sudo (install .*/{name}.conf)$", text, re.M)[1] for name in names]
    lines += [f"echo 'NODE_ARGS=\"{' '.join(PATIENT)}\"' >/etc/default/rdma-health-exporter"]
    lines += [re.search("^sudo systemctl daemon-reload .*", text, re.M)[0].replace("sudo ", "")]
    return "\n".join(lines)


def with_podman(names, image):
    words = documented("podman run -d --name rdma-node ")
    place = words.index("rdma-health-exporter")
    options = [word for name in names for word in documented_option(name).options]
    flags = [word for name in names for word in documented_option(name).flags]
    return shlex.join([*words[:place], *options, image, *words[place + 1:], *flags, *PATIENT])


def with_the_chart(names, image, render):
    """The pod as a container's options, since `podman kube play` 4.3 cannot start in the guest."""
    pod = pod_of(render({"node": dict.fromkeys(names, True), "extraArgs": PATIENT}), "node")
    (container,) = pod["containers"]
    context = container["securityContext"]
    capabilities = context["capabilities"]
    sources = {volume["name"]: volume["hostPath"]["path"] for volume in pod["volumes"]}
    assert pod["hostNetwork"] and pod["hostPID"] and context["readOnlyRootFilesystem"]
    return shlex.join([
        "podman", "run", "-d", "--network=host", "--pid=host", "--read-only",
        "--security-opt=no-new-privileges", "--user={runAsUser}:{runAsGroup}".format(**context),
        *(f"--cap-{verb}={name}" for verb, some in capabilities.items() for name in some),
        *(f"-v={sources[one['name']]}:{one['mountPath']}:ro" for one in container["volumeMounts"]),
        image, *container["args"],
    ])


def check(metrics, status, way, names):
    capabilities = sum(CAPABILITIES[name] for name in names)
    assert int(status["CapEff"], 16) == int(status["CapBnd"], 16) == capabilities
    assert (status["Uid"].split()[0] == "0") == (bool(names) and way != "systemd")

    # In turn: ethtool's ioctl, its netlink, DCB, devlink and hwmon.
    card, hca = {"device": "rxe1"}, {"device": "fake0"}
    pauses = metrics.value("rdma_port_pause_frames_total", direction="received", priority=3, **card)
    assert pauses == 7
    assert metrics.select("rdma_port_fec_info", **card)
    assert metrics.value("rdma_port_pfc_enabled", priority=3, **card) == 1
    assert metrics.value("rdma_device_health_errors_total", reporter="fw_fatal", **hca) == 1
    assert metrics.value("rdma_device_temperature_celsius", **hca) == 51

    assert bool(metrics.select("rdma_port_module_info", vendor="ACME")) == ("modules" in names)
    sent = metrics.value("rdma_port_transmitted_bytes_total", device="fake1")
    assert sent == (4000 if "pods" in names else None)
    if "pods" in names:
        (pod,) = metrics.select("rdma_device_pod_info", device="fake1")
        assert pod.labels["pod_uid"].startswith("0b5e7a1c-")
        assert pod.labels.get("pod_name", "") == ("" if way == "systemd" else "worker-0")

    # The invented adapter has no uverbs file, and the chart's pod no device files at all.
    unavailable = metrics.select("rdma_exporter_collector_unavailable")
    assert {sample.labels["reason"] for sample in unavailable} <= {"no_verbs"}


@pytest.mark.heavy
def test_each_line_adds_its_series_and_only_its_capability(deb, podman, image, render, tmp_path):
    scripts = {("systemd", ("modules", "pods")): with_systemd(["modules", "pods"])}
    for names in (), ("modules",), ("pods",):
        scripts["systemd", names] = with_systemd(names)
        scripts["podman", names] = with_podman(names, image)
        scripts["chart", names] = with_the_chart(names, image, render)
    (tmp_path / "scripts").mkdir()
    for (way, names), script in scripts.items():
        (tmp_path / "scripts" / "-".join([way, *names])).write_text(f"{script}\n")
    podman.run("save", "-o", tmp_path / "image.tar", image)

    run_in_guest(
        "optional", tmp_path / "out", deb, tmp_path / "image.tar", podman.env["CONTAINERS_CONF"],
        run(BUILD_MODULES).strip(), tmp_path / "scripts", systemd=True,
    )
    for way, names in scripts:
        result = tmp_path / "out" / "-".join([way, *names])
        print("Checking", result)
        status = dict(re.findall(r"(\w+):\s*(.*)", result.with_suffix(".status").read_text()))
        check(Metrics(result.read_bytes()), status, way, names)
