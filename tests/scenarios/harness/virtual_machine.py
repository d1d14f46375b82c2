"""A pytest plugin that runs the tests under kernel/ on a real kernel, all in one boot.

The first such test boots tests/rigs/rdma-vm, where a second pytest runs every one that was
selected and writes down its reports. Each is then replayed here as that test's own.
VM_KERNEL chooses the kernel: 6.1, which is the default, or 6.12.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pytest
from _pytest.reports import TestReport

from .paths import BUILD, EXPORTER, ROOT, SCENARIOS

RDMA_VM = ROOT / "tests/rigs/rdma-vm"
BUILD_MODULES = ROOT / "tests/rigs/modules/build-modules"
KERNEL = os.environ.get("VM_KERNEL", "6.1")
TIMEOUT = 1800
GUEST_REPORTS = "GUEST_REPORTS"
GUEST_MODULES = "GUEST_MODULES"


def in_guest():
    return GUEST_REPORTS in os.environ


def needs_guest(item):
    return item.nodeid.startswith("kernel/")


def needs_modules(item):
    return "debugfs" in item.fixturenames


class Guest:
    def __init__(self, config):
        self.config = config

    def pytest_runtest_logreport(self, report):
        data = self.config.hook.pytest_report_to_serializable(config=self.config, report=report)
        with open(os.environ[GUEST_REPORTS], "a") as stream:
            print(json.dumps(data), file=stream)


class Host:
    def __init__(self, config):
        self.config = config
        self.reports = None
        self.cannot_run = None
        self.no_modules = None
        self.output = ""

    def build_modules(self):
        """Returns their directory."""
        build = subprocess.run([BUILD_MODULES, KERNEL], capture_output=True, text=True)
        if build.returncode != 0:
            self.no_modules = build.stderr
        return build.stdout.strip()

    def boot(self, items):
        self.reports = defaultdict(list)
        fetch = subprocess.run(
            [RDMA_VM, "--kernel", KERNEL, "--fetch"], capture_output=True, text=True
        )
        if fetch.returncode != 0:
            self.cannot_run = fetch.stderr.strip()
            return
        modules = self.build_modules() if any(map(needs_modules, items)) else ""
        with tempfile.TemporaryDirectory() as out:
            reports = Path(out, "reports")
            reports.touch()
            self.output = subprocess.run(
                [
                    RDMA_VM, "--kernel", KERNEL, "--timeout", str(TIMEOUT),
                    "env", f"{GUEST_REPORTS}=/run/out/reports",
                    f"BUILD_DIR={BUILD}", f"EXPORTER={EXPORTER}", f"{GUEST_MODULES}={modules}",
                    "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
                    sys.executable, "-m", "pytest", "-q", *(item.nodeid for item in items),
                ],
                cwd=SCENARIOS,
                env={**os.environ, "OUT": out, "PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ).stdout.decode(errors="replace")
            for line in reports.read_text().splitlines():
                self.add_report(json.loads(line))

    def add_report(self, data):
        if data["outcome"] == "skipped":
            data["longrepr"] = tuple(data["longrepr"])
        report = self.config.hook.pytest_report_from_serializable(config=self.config, data=data)
        self.reports[report.nodeid].append(report)

    def reports_of(self, item):
        if self.no_modules and needs_modules(item):
            why = f"the kernel modules were not built:\n{self.no_modules[-4000:]}"
            return [TestReport(item.nodeid, item.location, {}, "failed", why, "call")]
        reports = self.reports[item.nodeid]
        if reports and reports[-1].when == "teardown":
            return reports
        if self.cannot_run:
            outcome, why = "skipped", (item.location[0], 0, f"no VM: {self.cannot_run}")
        else:
            outcome, why = "failed", f"the VM did not finish this test:\n{self.output[-4000:]}"
        return [TestReport(item.nodeid, item.location, {}, outcome, why, "call")]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item):
        if not needs_guest(item):
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        if self.reports is None:
            self.boot([one for one in item.session.items if needs_guest(one)])
        for report in self.reports_of(item):
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_collection_modifyitems(self, items):
        # First, since pytest expects to set up whichever test follows one that it has run.
        items.sort(key=lambda item: not needs_guest(item))
