"""What the rules and dashboards in a folder of releases/ ask of the exporter."""

import json
import re
from pathlib import Path

import yaml
from panels import variables

MATCHER = r"""(\w+)\s*(?:=~|!~|!=|=)\s*(?:["']([^"']*)["']|%q)"""
LABEL_LIST = r"\b(?:by|without|on|ignoring|group_left|group_right)\s*\(([^)]*)\)"
PRINTED = r"""(?:\$labels\.|\.Labels\.|\b(?:label|sortByLabel) "|{{(?=\w+}}))(\w+)"""

# The labels that Prometheus and its configuration add.
NOT_OURS = {"instance", "job", "rdma_role", "alertname", "alertstate"}


def rule_text(rule):
    """The expression, and the code in the templates, which has queries of its own."""
    templates = " ".join(rule.get("annotations", {}).values())
    return " ".join([rule["expr"], *re.findall(r"{{.*?}}", templates, re.DOTALL)])


def words(text):
    return set(re.findall(r"[\w:]+", text))


class Release:
    def __init__(self, folder):
        self.folder = folder
        self.dashboards = {one.stem: json.loads(one.read_text()) for one in folder.glob("*.json")}
        self._labels = self._load("labels.yml")
        self.rules = [
            rule
            for name in ("recording.yml", "alerts.yml")
            for group in self._load(name)["groups"]
            for rule in group["rules"]
        ]
        self._records = [rule for rule in self.rules if "record" in rule]
        self._queries = list(map(rule_text, self.rules))
        for dashboard in self.dashboards.values():
            self._queries += [variable["query"] for variable in variables(dashboard).values()]
            self._queries += [
                f"{target['expr']} {target.get('legendFormat', '')}"
                for panel in dashboard["panels"]
                for target in panel["targets"]
            ]

    def _load(self, name):
        return yaml.safe_load((self.folder / name).read_text())

    def _labels_of(self, metric):
        pattern = re.sub(r"_hw_\w+_total$", "_hw_NAME_total", metric)
        return set(self._labels[pattern])

    def _records_in(self, text):
        return [rule for rule in self._records if rule["record"] in words(text)]

    def _expand(self, text):
        """The text, and after it the expression of every record that it rests on."""
        used = []
        while more := [rule for rule in self._records_in(text) if rule not in used]:
            used += more
            text = " ".join([text, *(rule["expr"] for rule in more)])
        return text

    def _metrics_in(self, text):
        return {word for word in words(self._expand(text)) if word.startswith("rdma_")} - NOT_OURS

    def labels(self):
        """Metric -> its labels at the release, for each metric that is used."""
        return {name: self._labels_of(name) for name in self._metrics_in(" ".join(self._queries))}

    def unexplained_labels(self):
        """(label, query) wherever a query names a label that labels() does not give its metrics."""
        for query in self._queries:
            named = {label for label, _ in re.findall(MATCHER, query)}
            named |= set(re.findall(PRINTED, query))
            named |= words(" ".join(re.findall(LABEL_LIST, query)))

            known = NOT_OURS.union(*map(self._labels_of, self._metrics_in(query)))
            known.update(*(rule.get("labels", {}) for rule in self._records_in(query)))
            # label_replace, label_join and count_values take the label that they make as a string.
            known.update(re.findall(r"""[(,]\s*["'](\w+)["']\s*,""", query))
            if "ALERTS" not in words(query):
                yield from ((label, query) for label in named - known)

    def _matchers(self):
        """(what is filtered, label, value) of each matcher."""
        for query in self._queries:
            for name, matchers in re.findall(r"([\w:]+){([^{}]*)}", query):
                yield from ((name, *pair) for pair in re.findall(MATCHER, matchers))
            # A threshold is a record whose constant labels are joined on.
            for rule in self._records_in(query):
                yield from ((query, *pair) for pair in rule.get("labels", {}).items())

    def values(self):
        """(metric, label, value) for each value that is matched literally."""
        return {
            (metric, label, value)
            for filtered, label, text in self._matchers()
            if re.fullmatch(r"[\w|]+", text)
            for value in text.split("|")
            for metric in self._metrics_in(filtered)
            if label in self._labels_of(metric)
        }


def releases():
    folders = sorted(Path(__file__).with_name("releases").iterdir())
    return [Release(folder) for folder in folders if folder.is_dir()]
