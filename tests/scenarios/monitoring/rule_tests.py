"""Runs `promtool test rules` on the healthy cluster, with some of its series changed."""

import json
import subprocess

from harness.paths import tool
from healthy_cluster import HEALTHY
from shipped import GROUPS, RULE_FILES

ALL_FIRING = 'count by (alertname) (ALERTS{alertstate="firing"})'


def promtool(*arguments):
    result = subprocess.run([tool("promtool"), *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def scenario(changes, minute, answers, alerts=()):
    """answers maps each expression to the (labels, value) pairs that it should return."""

    def selector(labels):
        return "{" + ",".join(f'{name}="{text}"' for name, text in labels.items()) + "}"

    return {
        "interval": "1m",
        "input_series": [
            {"series": name, "values": values}
            for name, values in (HEALTHY | changes).items()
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
    # Evaluating every rule every minute for hours is slow.
    until = scenarios[0]["promql_expr_test"][0]["eval_time"]
    (directory / "test.yml").write_text(json.dumps({
        "rule_files": [str(path) for path in rule_files],
        "evaluation_interval": "1m" if int(until[:-1]) < 30 else "5m",
        "group_eval_order": [group["name"] for group in GROUPS],
        "tests": scenarios,
    }))
    assert "SUCCESS" in promtool("test", "rules", directory / "test.yml")
