"""The queries of dashboards, run on a real Prometheus as Grafana would run them."""

import re
import time

from harness.waiting import eventually
from shipped import ShippedPrometheus
from troubled_cluster import serving

RANGE_SECONDS = 60


def variables(dashboard):
    return {variable["name"]: variable for variable in dashboard["templating"]["list"]}


def expand(text, values):
    """Fill in variables as Grafana does. An unknown one is an error."""
    values = {"__rate_interval": "1m", "__range": f"{RANGE_SECONDS}s", **values}
    return re.sub(r"\$(\w+)", lambda match: values[match[1]], text)


def choices(prometheus, dashboard):
    """The variables' values as the dashboard opens: All, or else each value that is offered."""
    settings = [{}]
    for name, variable in variables(dashboard).items():
        if variable["type"] != "query":
            continue
        query = expand(variable["query"], settings[0])
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", query).groups()
        offered = prometheus.api(f"label/{label}/values", **{"match[]": selector})
        assert offered, f"{dashboard['uid']} offers no {name}"
        values = [variable["allValue"]] if variable.get("includeAll") else offered
        settings = [setting | {name: value} for setting in settings for value in values]
    return settings


def labels_returned(prometheus, target, settings):
    """The label names of the series that a query returns; None if there are no series."""
    results = []
    for setting in settings:
        query, now = expand(target["expr"], setting), time.time()
        if target["range"]:
            times = {"start": now - RANGE_SECONDS, "end": now, "step": 5}
            results += prometheus.api("query_range", query=query, **times)["result"]
        else:
            results += prometheus.api("query", query=query)["result"]
    return {name for result in results for name in result["metric"]} if results else None


def lacks(prometheus, panel, settings):
    """Queries with no data, and labels that the panel shows but no query returns."""
    found, missing = set(), []
    for target in panel["targets"]:
        labels = labels_returned(prometheus, target, settings)
        if labels is None:
            return [target["expr"]]
        missing += set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) - labels
        found |= labels
    for step in panel.get("transformations", []):
        columns = step["options"].get("renameByName", {})
        missing += [name for name in columns if name not in found and not name.startswith("Value")]
    return missing


def assert_every_panel_is_filled(dashboards, rules, cluster, dump, directory):
    """rules is the folder of the rule files, and dump is scraped as one more host."""
    waiting = {(uid, one["title"]): one for uid in dashboards for one in dashboards[uid]["panels"]}
    assert len(waiting) == sum(len(dashboard["panels"]) for dashboard in dashboards.values())

    with (
        serving(dump) as soft_roce,
        ShippedPrometheus(
            directory, [*cluster.nodes, soft_roce], cluster.fabrics, rules
        ) as prometheus,
    ):
        prometheus.wait_until(lambda: prometheus.values("up") == [1, 1, 1], "every target")

        def check():
            cluster.worsen()
            settings = {uid: choices(prometheus, one) for uid, one in dashboards.items()}
            problems = {}
            for key, panel in list(waiting.items()):
                if lacking := lacks(prometheus, panel, settings[key[0]]):
                    problems[key] = lacking
                else:
                    del waiting[key]
            assert not problems, "\n".join(map(str, problems.items()))

        eventually(check)
        assert prometheus.rule_errors() == {}
