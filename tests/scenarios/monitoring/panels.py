"""The queries of dashboards, run on a real Prometheus as Grafana would run them."""

import re
import time

from harness.waiting import eventually
from shipped import ShippedPrometheus
from troubled_cluster import serving

RANGE_SECONDS = 60
BUILT_IN = {"__rate_interval": "1m", "__interval": "5s", "__range": f"{RANGE_SECONDS}s"}


def variables(dashboard):
    return {variable["name"]: variable for variable in dashboard["templating"]["list"]}


def panels(dashboard):
    """By title, with those of collapsed sections and without the sections' headings."""
    every = [one for top in dashboard["panels"] for one in [top, *top.get("panels", [])]]
    every = [one for one in every if one.get("type") != "row"]
    by_title = {one["title"]: one for one in every}
    assert len(by_title) == len(every)
    return by_title


def annotations(dashboard):
    """As panels, whose legend has the labels that an annotation's title and tags show."""
    found = {}
    for one in dashboard.get("annotations", {}).get("list", []):
        shown = one["titleFormat"] + "".join(f"{{{{{tag}}}}}" for tag in one["tagKeys"].split(","))
        target = {"expr": one["expr"], "legendFormat": shown, "range": True}
        found[one["name"]] = {"targets": [target]}
    return found


def expand(text, values):
    """Fill in variables as Grafana does. An unknown one is an error; $1 is PromQL's own."""
    values = BUILT_IN | values
    return re.sub(r"\$([a-z_]+)", lambda match: values[match[1]], text)


def offered(prometheus, variable, setting):
    """A variable's choices: the text of each by its value."""
    query = expand(variable["query"], setting)
    if match := re.fullmatch(r"label_values\((.+), (\w+)\)", query):
        values = prometheus.api(f"label/{match[2]}/values", **{"match[]": match[1]})
        return {value: value for value in values}
    pattern = variable["regex"].strip("/").replace("(?<", "(?P<")
    found = {}
    for labels, value in prometheus.query(re.fullmatch(r"query_result\((.+)\)", query)[1]):
        pairs = ", ".join(f'{name}="{text}"' for name, text in labels.items())
        match = re.search(pattern, f"{{{pairs}}} {value} 0")
        found[match["value"]] = match["text"]
    return found


def choices(prometheus, dashboard, **chosen):
    """The variables' values: as chosen, or else All, or else each value that is offered."""
    settings = [{}]
    for name, variable in variables(dashboard).items():
        if variable["type"] != "query":
            continue

        def values(setting):
            if name in chosen:
                return chosen[name]
            found = list(offered(prometheus, variable, setting))
            if variable.get("includeAll"):
                return [variable.get("allValue") or f"({'|'.join(found)})"]
            return found or [""]

        settings = [setting | {name: value} for setting in settings for value in values(setting)]
    return settings


def run(prometheus, target, setting):
    """The series that a query returns."""
    query, now = expand(target["expr"], setting), time.time()
    if target["range"]:
        times = {"start": now - RANGE_SECONDS, "end": now, "step": 5}
        return prometheus.api("query_range", query=query, **times)["result"]
    return prometheus.api("query", query=query)["result"]


def is_line_at_zero(target):
    """Whether the query is a graph's all-clear."""
    return target["expr"].startswith("0 * group(")


def has_all_clear(panel):
    return any(is_line_at_zero(one) or '"all_clear"' in one["expr"] for one in panel["targets"])


def says_all_clear(prometheus, panel, setting):
    """Whether the panel claims health at this moment."""
    last = panel["targets"][-1]
    results = run(prometheus, last | {"range": False}, setting)
    return any(is_line_at_zero(last) or "all_clear" in one["metric"] for one in results)


def lacks(prometheus, panel, settings):
    """Queries with no data, and labels that the panel shows but no query returns."""
    found, missing = {"all_clear"}, []
    for target in panel["targets"]:
        if is_line_at_zero(target):
            continue
        series = [one["metric"] for setting in settings for one in run(prometheus, target, setting)]
        series = [labels for labels in series if "all_clear" not in labels]
        if not series:
            return [target["expr"]]
        labels = set().union(*series)
        missing += set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) - labels
        found |= labels
    for step in panel.get("transformations", []):
        columns = step["options"].get("renameByName", {})
        missing += [name for name in columns if name not in found and not name.startswith("Value")]
    return missing


def wait_for_each(prometheus, dashboards, problem, before=lambda: None, only=bool, **chosen):
    """Wait until problem(prometheus, panel, settings) has been false once for each panel."""
    waiting = {
        (uid, title): panel
        for uid, dashboard in dashboards.items()
        for title, panel in (panels(dashboard) | annotations(dashboard)).items()
        if only(panel)
    }
    assert waiting

    def check():
        before()
        settings = {uid: choices(prometheus, dashboards[uid], **chosen.get(uid, {}))
                    for uid in {uid for uid, _ in waiting}}
        problems = {}
        for key, panel in list(waiting.items()):
            if found := problem(prometheus, panel, settings[key[0]]):
                problems[key] = found
            else:
                del waiting[key]
        assert not problems, "\n".join(map(str, problems.items()))

    eventually(check)


def assert_every_variable_has_choices(prometheus, dashboards):
    for uid, dashboard in dashboards.items():
        settings = choices(prometheus, dashboard)
        for name, variable in variables(dashboard).items():
            if variable["type"] == "query":
                assert any(offered(prometheus, variable, one) for one in settings), (uid, name)


def assert_every_panel_is_filled(dashboards, rules, cluster, dump, directory):
    """rules is the folder of the rule files, and dump is scraped as one more host."""
    with (
        serving(dump) as soft_roce,
        ShippedPrometheus(
            directory, [*cluster.nodes, soft_roce], cluster.fabrics, rules
        ) as prometheus,
    ):
        prometheus.wait_until(lambda: prometheus.values("up") == [1, 1, 1], "every target")
        wait_for_each(prometheus, dashboards, lacks, cluster.worsen)
        assert_every_variable_has_choices(prometheus, dashboards)
        assert prometheus.rule_errors() == {}
