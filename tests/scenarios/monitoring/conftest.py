"""Fixtures for the rules and dashboards."""

import pytest
from harness import paths
from troubled_cluster import real_kernel_dumps


@pytest.fixture(scope="session")
def kernel_dumps(tmp_path_factory):
    """One boot of the VM serves every test."""
    return real_kernel_dumps(paths.EXPORTER, tmp_path_factory.mktemp("kernel"))
