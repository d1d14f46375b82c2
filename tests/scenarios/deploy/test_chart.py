"""The Helm chart, against a real API server and with its pods run by Podman."""

import json
import re
import secrets
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import yaml
from deployment import (
    CAPABILITIES, CHART, IMAGE, MANUAL, attempt, documented_option, on_loopback, pod_of, run,
    scrape, template_of,
)
from harness import network, processes
from harness.paths import ROOT, tool
from harness.waiting import eventually, wait_until

SITE, TUNED = map(yaml.safe_load, re.findall("```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL))
CLAIM = {"type": "persistentVolumeClaim", "storageClass": "fast", "size": "2Gi"}
OWN_CLAIM = {"existingClaim": "mine"}
SPREADSHEET = '\ufeffK\u00f6ln;"rack ""1"""\t{{ x }}\r\n---\r\n \\n: #\r\n'
PLANS = [{"text": SPREADSHEET}, {"subnet": "storage", "configMap": "cabling", "key": "s.csv"}]
OPTIONAL = {"node": {"modules": True, "pods": True}, "fabric": {"physical": True, "series": "lean"}}

# Values, and the kinds that they give, apart from ConfigMaps.
VARIANTS = {
    "default": ({}, "DaemonSet Deployment"),
    "node": ({"fabric": {"enabled": False}}, "DaemonSet"),
    "fabric": ({"node": {"enabled": False}}, "Deployment"),
    "sharded": ({"node": {"enabled": False}, "fabric": {"replicas": 3}}, "StatefulSet"),
    "claim": ({"fabric": {"state": CLAIM}}, "DaemonSet Deployment PersistentVolumeClaim"),
    "claims": ({"fabric": {"replicas": 3, "state": CLAIM}}, "DaemonSet StatefulSet"),
    "own claim": ({"fabric": {"replicas": 3, "state": OWN_CLAIM}}, "DaemonSet StatefulSet"),
    "manual": (SITE, "DaemonSet Deployment PodMonitor PodMonitor PrometheusRule"),
    "roce": ({**SITE, **TUNED, "infiniband": False}, "DaemonSet PodMonitor PrometheusRule"),
    "optional": (OPTIONAL, "DaemonSet Deployment"),
    "privileged": ({"node": {"smQuery": True, "waitChannels": True}}, "DaemonSet Deployment"),
    "everything": (
        {
            "image": {**IMAGE["image"], "tag": "x", "pullSecrets": ["pull"]},
            "webConfigSecret": "web",
            "expect": {"topologies": PLANS},
            "umad": {"resource": "rdma/hca", "group": 1000000, "mKeySecret": "key"},
            "node": {"smQuery": True, "waitChannels": True, "podLabels": {"a": "b"}},
            "fabric": {
                "nodeNameMapConfigMap": "names",
                "priorityClassName": "high",
                "podAnnotations": {"a": "b"},
                "affinity": {"podAntiAffinity": {}},
            },
        },
        "DaemonSet Deployment",
    ),
}


def definition(kind):
    """A stand-in for one of the Prometheus Operator's, which accepts any spec."""
    spec = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def cluster(cloud_tools, tmp_path_factory):
    """Runs kubectl and helm against a kube-apiserver, which has no controllers and no nodes."""
    home, token = tmp_path_factory.mktemp("kubernetes"), secrets.token_hex()
    store, peer = (f"http://{network.LOOPBACK}:{network.free_port()}" for _ in range(2))
    port = network.free_port()
    url = f"https://{network.LOOPBACK}:{port}"
    (home / "tokens").write_text(f"{token},admin,1,system:masters\n")
    (home / "config").touch()
    run(tool("openssl"), "genrsa", "-out", home / "key", 2048)
    etcd = f"""--data-dir=etcd --listen-client-urls={store} --advertise-client-urls={store}
        --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}
        --initial-cluster=default={peer}"""
    api = f"""--etcd-servers={store} --bind-address={network.LOOPBACK} --secure-port={port}
        --advertise-address={network.LOOPBACK} --endpoint-reconciler-type=none --cert-dir=.
        --token-auth-file=tokens --authorization-mode=RBAC --allow-privileged
        --service-account-key-file=key --service-account-signing-key-file=key
        --service-account-issuer={url} --service-cluster-ip-range=192.0.2.0/24"""

    def kubectl(*arguments, objects=()):
        return attempt(
            cloud_tools / "kubectl", "--kubeconfig=config", "--cache-dir=cache", f"--server={url}",
            f"--token={token}", "--certificate-authority=apiserver.crt", *arguments,
            input=yaml.safe_dump_all(objects), cwd=home,
        )

    def helm(*arguments, values):
        return run(
            cloud_tools / "helm", "--kubeconfig=config", f"--kube-apiserver={url}",
            f"--kube-token={token}", "--kube-ca-file=apiserver.crt", *arguments, "--values=-",
            input=yaml.safe_dump({**IMAGE, **values}), cwd=home,
        )

    with ExitStack() as stack:
        for name, flags in ("etcd", etcd), ("kube-apiserver", api):
            command = [cloud_tools / name, *flags.split()]
            server = stack.enter_context(processes.Process(command, cwd=home))
        server.wait_until(lambda: kubectl("get", "--raw=/readyz").returncode == 0, "the API", 180)
        definitions = [definition("PodMonitor"), definition("PrometheusRule")]
        kubectl("create", "-f-", objects=definitions).check_returncode()
        kubectl("wait", "--for=condition=Established", "crd", "--all").check_returncode()
        yield SimpleNamespace(kubectl=kubectl, helm=helm)


@pytest.fixture
def dry_run(cluster):
    """Submits objects to the server, which validates them strictly and stores nothing."""
    return lambda objects: cluster.kubectl(
        "apply", "--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f-",
        objects=objects,
    )


def of_kind(objects, kind):
    return [one for one in objects if one["kind"] == kind]


def volume_behind(pod, path):
    """The mount that holds a path in the container, and the pod's volume of that name, if any."""
    mounts = pod["containers"][0]["volumeMounts"]
    (mount,) = (one for one in mounts if f"{path}/".startswith(one["mountPath"] + "/"))
    return mount, {one["name"]: one for one in pod["volumes"]}.get(mount["name"])


def values_of(pod, flag):
    words = pod["containers"][0]["args"]
    return [word.partition("=")[2] for word in words if word.startswith(f"{flag}=")]


@pytest.fixture
def play(podman, image, render, sysfs, scratch):
    """Runs a role's pod, doing the kubelet's part, and returns its port and its process."""
    path = scratch / "pod.yaml"
    (scratch / "dev").mkdir()
    (scratch / "state").mkdir()
    (scratch / "logs").mkdir()
    stand_ins = {
        "sys": sysfs.path,
        "devices": scratch / "dev",
        "state": scratch / "state",
        "pod-logs": scratch / "logs",
    }
    sysfs.add_device("mlx5_0")

    def play(role, values, subnet=None):
        spec, port = pod_of(render(values), role), network.free_port()
        (container,) = spec["containers"]
        arguments = container["args"]
        for variable in container.pop("env", []):
            assert "apps.kubernetes.io/pod-index" in variable["valueFrom"]["fieldRef"]["fieldPath"]
            arguments = [word.replace(f"$({variable['name']})", "2") for word in arguments]
        container.update(image=image, imagePullPolicy="Never", args=on_loopback(arguments, port))
        for volume in spec["volumes"]:
            volume["hostPath"]["path"] = str(stand_ins[volume["name"]])
        if subnet:
            directory = container["workingDir"] = str(subnet.directory)
            container["env"] = [{"name": name, "value": text} for name, text in subnet.env.items()]
            container["volumeMounts"].append({"name": "simulator", "mountPath": directory})
            spec["volumes"].append({"name": "simulator", "hostPath": {"path": directory}})
        # Podman would probe by running curl in the image.
        probes = [container.pop(f"{kind}Probe")["httpGet"] for kind in ("liveness", "readiness")]
        del container["ports"]
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "rdma"}, "spec": spec}
        path.write_text(yaml.safe_dump(pod))
        podman.run("kube", "play", path)

        def probe():
            assert network.is_listening(port)
            assert [network.request(port, one["path"]).status for one in probes] == [200, 200]

        eventually(probe)
        return port, processes.status(podman.inspect("rdma-exporter", "State.Pid"))

    yield play
    print(podman.logs("rdma-exporter"))
    podman.run("pod", "rm", "--force", "--ignore", "rdma")


def rules_of(objects):
    (rule_set,) = of_kind(objects, "PrometheusRule")
    return [rule for group in rule_set["spec"]["groups"] for rule in group["rules"]]


def shipped_rules():
    files = (ROOT / f"deploy/prometheus/{name}.yml" for name in ("recording", "alerts"))
    groups = [group for path in files for group in yaml.safe_load(path.read_text())["groups"]]
    return [rule for group in groups for rule in group["rules"]]


def test_the_chart_has_the_programs_version_rules_and_dashboards():
    version = re.search(r"project\(.* VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    originals = [ROOT / f"deploy/prometheus/{name}.yml" for name in ("alerts", "recording")]
    originals += (ROOT / "deploy/grafana").glob("*.json")

    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
    assert {path.resolve() for path in (CHART / "files").iterdir()} == set(originals)


@pytest.mark.heavy
@pytest.mark.parametrize("variant", VARIANTS)
def test_the_api_server_accepts_it(render, dry_run, variant):
    values, kinds = VARIANTS[variant]
    objects = render(values)
    result = dry_run(objects)

    assert result.returncode == 0, result.stderr
    assert result.stdout.count("created (server dry run)") == len(objects)
    assert sorted(one["kind"] for one in objects if one["kind"] != "ConfigMap") == kinds.split()


@pytest.mark.heavy
def test_the_api_server_would_notice_a_misspelt_field(render, dry_run):
    result = dry_run(render({"node": {"resources": {"limit": {}}}}))

    assert result.returncode != 0 and "unknown field" in result.stderr


@pytest.mark.heavy
@pytest.mark.parametrize(
    "values, named",
    [
        ({"image": {}}, "image.repository"),
        ({"node": {"smquery": True}}, "smquery"),
        ({"fabric": {"replicas": 0}}, "replicas"),
        ({"fabric": {"port": 14791}}, "must differ"),
        ({"expect": {"smGuids": [0x2C90300A1B2C3]}}, "smGuids"),
        ({"expect": {"topologies": [{"text": "a", "configMap": "b"}]}}, "topologies"),
        ({"expect": {"topologies": [{"text": "a", "key": "b"}]}}, "topologies"),
        ({"expect": {"topologies": [{"subnet": "a"}]}}, "topologies"),
        ({"fabric": {"state": {"type": "pvc"}}}, "type"),
        ({"fabric": {"state": {"type": "emptyDir", **OWN_CLAIM}}}, "existingClaim"),
        ({"prometheusRule": {"enabled": True, "disabled": ["Nonesuch"]}}, "Nonesuch"),
        ({"prometheusRule": {"thresholds": {"flap_per_hour": 1}}}, "named flap_per_hour"),
        ({"prometheusRule": {"thresholds": {"flaps_per_hour": "many"}}}, "flaps_per_hour"),
        ({"prometheusRule": {"thresholds": {"flaps_per_hour": -1}}}, "flaps_per_hour"),
        ({"prometheusRule": {"thresholds": {"error_threshold": 1}}}, "error_threshold"),
        ({"prometheusRule": {"thresholds": {"eror_threshold": {"symbol_error": 1}}}}, "eror_"),
        ({"prometheusRule": {"thresholds": {"loss_threshold": {"resend": 1}}}}, "resend"),
        ({"prometheusRule": {"alertLabels": {"severity": "low"}}}, "severity"),
        ({"prometheusRule": {"alertLabels": {"my-team": "a"}}}, "my-team"),
        ({"prometheusRule": {"runbookBase": "wiki/rdma"}}, "runbookBase"),
        ({"fabric": {"series": "few"}}, "series"),
        ({"infiniband": False, "node": {"smQuery": True}}, "infiniband=false"),
    ],
)
def test_a_bad_value_is_named(helm, values, named):
    result = helm(values)

    assert result.returncode != 0 and named in result.stderr


@pytest.mark.heavy
def test_only_a_role_that_needs_umad_gets_it(render):
    def access(role, values):
        (container,) = pod_of(render(values), role)["containers"]
        context, limits = container["securityContext"], container["resources"]["limits"]
        return context.get("privileged", False), context["runAsUser"], "rdma/hca" in limits

    plugin = {"umad": {"resource": "rdma/hca", "group": 990}}
    assert access("node", {}) == access("node", plugin) == (False, 65534, False)
    assert access("fabric", {}) == access("node", {"node": {"smQuery": True}}) == (True, 0, False)
    assert access("fabric", plugin) == (False, 65534, True)


ON_HOST = {"path": "/var/lib/rdma-health-exporter/default/test", "type": "DirectoryOrCreate"}
NEW_CLAIM = {"claimName": "test-rdma-health-exporter-state"}


@pytest.mark.heavy
@pytest.mark.parametrize(
    "values, directory, source",
    [
        ({}, "/state", {"hostPath": ON_HOST}),
        # `helm upgrade --reuse-values` gives the templates no defaults for values that are new.
        ({"fabric": {"state": None}, "expect": {"topologies": None}}, "/state",
         {"hostPath": ON_HOST}),
        ({"umad": {"group": 990}}, "/state", {"emptyDir": {}}),
        ({"fabric": {"state": CLAIM}}, "/state", {"persistentVolumeClaim": NEW_CLAIM}),
        ({"fabric": {"replicas": 2, "state": OWN_CLAIM}}, "/state/shard-$(SHARD)",
         {"persistentVolumeClaim": {"claimName": "mine"}}),
    ],
)
def test_the_fabric_role_has_a_directory_that_it_can_write(render, values, directory, source):
    objects = render(values)
    pod = pod_of(objects, "fabric")
    mount, volume = volume_behind(pod, directory)

    assert values_of(pod, "--state.directory") == [directory]
    assert volume == {"name": "state", **source} and not mount.get("readOnly")
    assert pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"]
    assert ("fsGroup" in pod["securityContext"]) == ("persistentVolumeClaim" in source)
    assert values_of(pod_of(objects, "node"), "--state.directory") == []


@pytest.mark.heavy
def test_an_upgrade_can_change_where_the_state_is(cluster):
    """The first step is a StatefulSet as the chart made it before it had any state."""

    def upgrade(replicas, state):
        values = {"node": {"enabled": False}, "fabric": {"replicas": replicas, "state": state}}
        cluster.helm("upgrade", "--install", "live", CHART, values=values)
        listing = cluster.kubectl("get", "statefulsets,deployments", "--output=yaml").stdout
        (workload,) = yaml.safe_load(listing)["items"]
        return workload["spec"]

    assert values_of(upgrade(3, {"type": "none"})["template"]["spec"], "--state.directory") == []
    assert "volumeClaimTemplates" not in upgrade(3, {})
    for replicas in 3, 4:
        spec = upgrade(replicas, CLAIM)
        (claim,) = spec["volumeClaimTemplates"]
        mount, volume = volume_behind(spec["template"]["spec"], "/state")
        assert (mount["name"], volume) == (claim["metadata"]["name"], None)
        assert claim["spec"]["storageClassName"] == "fast"
    assert "volumeClaimTemplates" not in upgrade(3, OWN_CLAIM)

    upgrade(1, CLAIM)
    listing = cluster.kubectl("get", "pvc", "live-rdma-health-exporter-state", "--output=yaml")
    assert yaml.safe_load(listing.stdout)["spec"]["resources"]["requests"] == {"storage": "2Gi"}


@pytest.mark.heavy
def test_plans_reach_the_fabric_role_unchanged_and_a_new_one_replaces_its_pods(render):
    objects = render({"expect": {"topologies": PLANS}})
    pod = pod_of(objects, "fabric")
    (made,) = of_kind(objects, "ConfigMap")

    def source_of(path):
        mount, volume = volume_behind(pod, path)
        (item,) = volume["configMap"]["items"]
        assert f"{mount['mountPath']}/{item['path']}" == path
        return volume["configMap"]["name"], item["key"]

    inline, existing = values_of(pod, "--expect.topology")
    name, key = source_of(inline)
    assert (name, made["data"][key]) == (made["metadata"]["name"], SPREADSHEET)
    assert existing.startswith("storage=")
    assert source_of(existing.removeprefix("storage=")) == ("cabling", "s.csv")

    changed = render({"expect": {"topologies": [{"text": "another"}, PLANS[1]]}})
    assert template_of(changed, "fabric") != template_of(objects, "fabric")
    assert template_of(changed, "node") == template_of(render({}), "node")


@pytest.mark.heavy
def test_rules_and_dashboards_arrive_unchanged(render):
    objects = render(SITE)

    assert rules_of(objects) == shipped_rules()
    texts = {text for one in of_kind(objects, "ConfigMap") for text in one["data"].values()}
    assert texts == {path.read_text() for path in (ROOT / "deploy/grafana").glob("*.json")}


@pytest.mark.heavy
def test_an_older_prometheus_gets_the_rules_without_keep_firing_for(render):
    objects = render({"prometheusRule": {"enabled": True, "keepFiring": False}})
    expected = shipped_rules()
    removed = [rule.pop("keep_firing_for", None) for rule in expected]

    assert any(removed)
    assert rules_of(objects) == expected


@pytest.mark.heavy
def test_nothing_is_left_of_a_disabled_alert(render):
    objects = render({"prometheusRule": {"enabled": True, "disabled": ["RdmaCableErrors"]}})

    def is_its_own(rule):
        return "RdmaCableErrors" in (rule.get("alert"), rule.get("labels", {}).get("alertname"))

    assert any(map(is_its_own, shipped_rules()))
    assert rules_of(objects) == [rule for rule in shipped_rules() if not is_its_own(rule)]


@pytest.mark.heavy
def test_prometheus_takes_the_manuals_thresholds_runbook_and_labels(render, tmp_path):
    objects = render(TUNED)
    (rule_set,) = of_kind(objects, "PrometheusRule")
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(rule_set["spec"]))
    expected = {
        "rdma:threshold:flaps_per_hour": 5,
        "rdma:threshold:discards_per_second": 1,
        'rdma:error_threshold:rate{type="symbol_error"}': 600 / 3600,
        'rdma:loss_threshold:rate{type="retransmit"}': 100,
        'rdma:loss_threshold:rate{type="out_of_sequence"}': 1000,
        'rdma:loss_threshold:rate{type="discard"}': 10,
        f'rdma:runbook_base:info{{url="{TUNED["prometheusRule"]["runbookBase"]}"}}': 1,
    }
    queries = [
        {"expr": series, "eval_time": "1m", "exp_samples": [{"labels": series, "value": value}]}
        for series, value in expected.items()
    ]
    test = {"rule_files": ["rules.yml"], "tests": [{"interval": "1m", "promql_expr_test": queries}]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump(test))

    run(tool("promtool"), "test", "rules", tmp_path / "test.yml")
    assert {rule["alert"]: rule["labels"] for rule in rules_of(objects) if "alert" in rule} == {
        rule["alert"]: {**rule["labels"], "team": "network"}
        for rule in shipped_rules()
        if rule.get("alert") not in (None, "RdmaFirmwareDrift")
    }


@pytest.mark.parametrize("name, metric", [
    ("error_threshold", "rdma_port_errors_total"),
    ("loss_threshold", "rdma_port_transport_errors_total"),
])
def test_the_schema_knows_every_type_that_a_threshold_can_have(name, metric):
    schema = json.loads((CHART / "values.schema.json").read_text())
    for key in "prometheusRule", "thresholds", name:
        schema = schema["properties"][key]
    types = re.search(rf"`{metric}`.* Types: (.*)", (ROOT / "docs/metrics.md").read_text())[1]
    defaults = [rule for rule in shipped_rules() if rule.get("record") == f"rdma:{name}:rate"]

    assert set(schema["propertyNames"]["enum"]) == {
        *re.findall(r"`(\w+)`", types), *(rule["labels"]["type"] for rule in defaults)
    }


@pytest.mark.heavy
def test_a_roce_site_gets_nothing_privileged_and_nothing_for_infiniband(render):
    disabled = {"enabled": True, "disabled": ["RdmaCableDown"]}
    plans = {"topologies": PLANS}
    objects = render({**SITE, "infiniband": False, "prometheusRule": disabled, "expect": plans})
    rules = rules_of(objects)
    alerts = {rule.get("alert") for rule in rules}

    assert "privileged" not in pod_of(objects, "node")["containers"][0]["securityContext"]
    assert {"RdmaPortDown", "RdmaPacketLoss", "RdmaExporterDown"} <= alerts
    assert not {"RdmaMultipleMasters", "RdmaCableErrors", "RdmaFabricNotSwept"} & alerts
    assert sorted(name for one in of_kind(objects, "ConfigMap") for name in one["data"]) == [
        "rdma-job.json", "rdma-node.json", "rdma-overview.json", "rdma-roce.json",
    ]


@pytest.mark.heavy
def test_values_from_an_older_release_render_as_the_defaults_do(render):
    """`helm upgrade --reuse-values` leaves new values unset, as null does here."""
    rules = {"enabled": True, "thresholds": None, "runbookBase": None, "alertLabels": None}
    rules["keepFiring"] = None
    unset = {role: dict.fromkeys(values) for role, values in OPTIONAL.items()}

    assert render({**unset, "infiniband": None, "prometheusRule": rules}) == render(
        {"prometheusRule": {"enabled": True}}
    )


@pytest.mark.heavy
def test_each_pod_monitor_finds_its_pods_and_names_them_by_host(render):
    extra = {"scheme": "https", "relabelings": [{"targetLabel": "cluster", "replacement": "a"}]}
    objects = render({"podMonitor": {"enabled": True, "endpoint": extra}})
    workloads = of_kind(objects, "DaemonSet") + of_kind(objects, "Deployment")

    for monitor, workload in zip(of_kind(objects, "PodMonitor"), workloads, strict=True):
        (endpoint,) = monitor["spec"]["podMetricsEndpoints"]
        (container,) = workload["spec"]["template"]["spec"]["containers"]
        assert monitor["spec"]["selector"] == workload["spec"]["selector"]
        assert (endpoint["port"], endpoint["scheme"]) == (container["ports"][0]["name"], "https")
        labels = [one["targetLabel"] for one in endpoint["relabelings"]]
        assert labels == ["instance", "rdma_role", "cluster"]


@pytest.mark.heavy
def test_the_node_pod_runs_without_privilege(play):
    port, status = play("node", SITE)
    metrics = scrape(port)

    assert metrics.value("rdma_port_info", device="mlx5_0", subnet="compute") == 1
    assert not metrics.select("rdma_exporter_collector_unavailable", collector="sm")
    assert (status["Uid"].split()[0], int(status["CapBnd"], 16)) == ("65534", 0)


@pytest.mark.heavy
@pytest.mark.parametrize("name", CAPABILITIES)
def test_an_optional_collector_gets_its_capability_and_no_other(play, render, name):
    option, values = documented_option(name), {"node": {name: True}}
    _, status = play("node", values)
    (container,) = pod_of(render(values), "node")["containers"]

    assert option.value == f"node.{name}=true"
    assert set(option.flags) <= set(container["args"])
    assert int(status["CapEff"], 16) == int(status["CapBnd"], 16) == CAPABILITIES[name]


@pytest.mark.heavy
def test_the_fabric_pod_can_be_lean_and_read_the_physical_layer(subnet, play):
    port, _ = play("fabric", {"fabric": OPTIONAL["fabric"], "extraArgs": subnet.flags}, subnet)

    def check():
        metrics = scrape(port)
        subnet.check(metrics, shard=0, shards=1)
        assert metrics.select("rdma_exporter_collector_success", collector="physical")
        assert not metrics.select("rdma_fabric_port_errors_total", type="symbol_error")

    eventually(check)


@pytest.mark.heavy
@pytest.mark.parametrize("replicas, shard", [(1, 0), (3, 2)])
def test_the_fabric_pod_sweeps_its_shard(subnet, play, scratch, replicas, shard):
    port, _ = play("fabric", {"fabric": {"replicas": replicas}, "extraArgs": subnet.flags}, subnet)

    eventually(lambda: subnet.check(scrape(port), shard=shard, shards=replicas))
    wait_until((scratch / "state/fabric.json").exists, "the state to be saved")
