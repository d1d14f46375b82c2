"""Fixtures for the rules and dashboards."""

from functools import partial

import pytest
from harness import paths
from rule_tests import run_scenarios
from troubled_cluster import real_kernel_dumps


@pytest.fixture(scope="session")
def kernel_dumps(tmp_path_factory):
    """One boot of the VM serves every test."""
    return real_kernel_dumps(paths.EXPORTER, tmp_path_factory.mktemp("kernel"))


@pytest.fixture
def check(tmp_path):
    """Runs scenarios under promtool, and fails if an answer differs."""
    return partial(run_scenarios, tmp_path)
