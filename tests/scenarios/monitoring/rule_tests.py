"""Runs `promtool test rules` on the healthy cluster, with some of its series changed."""

import json
import os
import subprocess

from harness.paths import tool
from healthy_cluster import HEALTHY, minutes
from shipped import GROUPS, RULE_FILES

ALL_FIRING = 'count by (alertname) (ALERTS{alertstate="firing"})'

# The value at which lean mode leaves a series of a port out.
LEAN_OMITS = {"errors_total": 0, "state_id": 4}


def promtool(*arguments):
    # Collecting its garbage less often saves a fifth of its time.
    result = subprocess.run(
        [tool("promtool"), *arguments], capture_output=True, text=True,
        env={**os.environ, "GOGC": "800"},
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def each_minute(values):
    """Expands promtool's notation. None stands for a minute without a sample."""
    for word in values.split():
        first, _, times = word.partition("x")
        if first in ("_", "stale"):
            yield from [None] * int(times or 1)
            continue
        start, _, step = first.partition("+")
        yield from (float(start) + float(step or 0) * n for n in range(int(times or 0) + 1))


def lean(cluster):
    """The cluster as --collector.fabric.series=lean exports it."""
    result = dict(cluster)
    for series, values in cluster.items():
        name = series.partition("{")[0].removeprefix("rdma_fabric_port_")
        has_seconds = series.replace("wait_ticks", "wait_seconds") in cluster
        if name == "transmit_wait_ticks_total" and has_seconds:
            result[series] = None
        elif name in LEAN_OMITS and values is not None:
            omitted = (None, LEAN_OMITS[name])
            result[series] = minutes(*(None if x in omitted else x for x in each_minute(values)))
    return result


def scenario(changes, minute, answers, alerts=(), mode="all"):
    """answers maps each expression to the (labels, value) pairs that it should return."""
    cluster = lean(HEALTHY | changes) if mode == "lean" else HEALTHY | changes

    def selector(labels):
        return "{" + ",".join(f'{name}="{text}"' for name, text in labels.items()) + "}"

    return {
        "interval": "1m",
        "input_series": [
            {"series": name, "values": values}
            for name, values in cluster.items()
            if values is not None
        ],
        "promql_expr_test": [
            {
                "expr": expression,
                "eval_time": f"{minute}m",
                "exp_samples": [{"labels": selector(one), "value": value} for one, value in pairs],
            }
            for expression, pairs in answers.items()
        ],
        "alert_rule_test": [{"eval_time": f"{minute}m", **alert} for alert in alerts],
    }


def run_scenarios(directory, *scenarios, rule_files=RULE_FILES):
    # Evaluating every rule every minute is slow, so a long scenario gets every fifth minute. One
    # that needs each minute ends at a minute that is no multiple of 5.
    until = int(scenarios[0]["promql_expr_test"][0]["eval_time"][:-1])
    (directory / "test.yml").write_text(json.dumps({
        "rule_files": [str(path) for path in rule_files],
        "evaluation_interval": "5m" if until >= 30 and until % 5 == 0 else "1m",
        "group_eval_order": [group["name"] for group in GROUPS],
        "tests": scenarios,
    }))
    assert "SUCCESS" in promtool("test", "rules", directory / "test.yml")
