"""The monitoring files that the project ships, and a Prometheus that runs them."""

import json
import re
from urllib.parse import urlencode

import yaml
from harness import network
from harness.paths import ROOT, tool
from harness.processes import Process
from harness.prometheus import Prometheus

PROMETHEUS = ROOT / "deploy/prometheus"
GRAFANA = ROOT / "deploy/grafana"

# In the order in which each needs the one before.
RULE_FILES = [PROMETHEUS / "recording.yml", PROMETHEUS / "alerts.yml"]
GROUPS = [group for path in RULE_FILES for group in yaml.safe_load(path.read_text())["groups"]]
RULES = [rule for group in GROUPS for rule in group["rules"]]
ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(GRAFANA.glob("*.json"))}
CHECKS = re.findall(r"\tX\((\w+)\)", (ROOT / "exporter/checks/registry.c").read_text())

FABRIC_ROLE = [
    "--collector.disable-defaults", "--collector.sm", "--collector.fabric", "--subnet=compute=.",
    "--collector.sm.interval=1s", "--collector.fabric.interval=1s",
]


def runbook(alert):
    """The alert's link, with no base before it."""
    return ALERTS[alert]["annotations"]["runbook_url"].rpartition("}}")[2].strip()


def hurried(text, before, speed):
    """Shortens each duration that follows the pattern `before`."""

    def shorten(match):
        seconds = int(match[2]) * {"s": 1, "m": 60, "h": 3600, "d": 86400}[match[3]]
        return f"{match[1]}{seconds * 1000 // speed}ms"

    return re.sub(rf"({before})(\d+)([smhd])\b", shorten, text)


def hurried_rules(directory, speed):
    """Copies the rules with shorter waits and ranges. A restart is no faster in a test, so
    keep_firing_for stays."""
    for path in RULE_FILES:
        (directory / path.name).write_text(hurried(path.read_text(), r" for: |\[|offset ", speed))
    return directory


def static_configs(targets):
    """From a list of addresses, or from a dictionary that gives each address its host's name."""
    if isinstance(targets, dict):
        return [{"targets": [one], "labels": {"__host": name}} for name, one in targets.items()]
    return [{"targets": targets}]


class ShippedPrometheus(Prometheus):
    """Runs the shipped configuration, with other targets and every interval the same."""

    def __init__(
        self, directory, nodes, fabrics, rules=PROMETHEUS, alertmanager=None, interval="1s"
    ):
        config = yaml.safe_load((PROMETHEUS / "prometheus.yml").read_text())
        config["global"] = dict.fromkeys(config["global"], interval)
        config["rule_files"] = [str(rules / name) for name in config["rule_files"]]
        for job, targets in zip(config["scrape_configs"], (nodes, fabrics), strict=True):
            job["static_configs"] = static_configs(targets)
            job["relabel_configs"].append(
                {"source_labels": ["__host"], "regex": "(.+)", "target_label": "instance"}
            )
            job.pop("scrape_timeout", None)
        config["alerting"]["alertmanagers"][0]["static_configs"] = static_configs(
            [address(alertmanager)] if alertmanager else []
        )
        (directory / "prometheus.yml").write_text(json.dumps(config))
        self.port = network.free_port()
        Process.__init__(self, [
            tool("prometheus"),
            f"--config.file={directory}/prometheus.yml",
            f"--storage.tsdb.path={directory}/prometheus",
            f"--web.listen-address={network.LOOPBACK}:{self.port}",
        ])

    def api(self, path, **parameters):
        self.wait_for_output("Server is ready")
        response = network.request(self.port, f"/api/v1/{path}?{urlencode(parameters)}")
        if response.status != 200:
            raise RuntimeError(f"{parameters}: {response.body}")
        return json.loads(response.body)["data"]

    def firing(self, name):
        alerts = self.api("alerts")["alerts"]
        return [x for x in alerts if x["labels"]["alertname"] == name and x["state"] == "firing"]

    def rule_errors(self):
        rules = (rule for group in self.api("rules")["groups"] for rule in group["rules"])
        return {rule["name"]: rule["lastError"] for rule in rules if rule.get("lastError")}


def address(server):
    return f"{network.LOOPBACK}:{server.port}"
