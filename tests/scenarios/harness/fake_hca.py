"""The InfiniBand adapters of rigs/modules/fake_hca.c. Only tests under kernel/ may use them."""

import re
import shlex
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .kernel_modules import DEBUGFS, loaded
from .processes import Process
from .soft_roce import shell


class Adapter:
    def __init__(self, name):
        self.name = name
        self.path = Path("/sys/class/infiniband", name)
        self.guid = "0x" + (self.path / "node_guid").read_text().strip().replace(":", "")

    def read(self, file):
        """A file of its port in sysfs."""
        return (self.path / "ports/1" / file).read_text().strip()

    def get(self, control):
        return int((DEBUGFS / "fake_hca" / self.name / control).read_text())

    def set(self, control, value):
        (DEBUGFS / "fake_hca" / self.name / control).write_text(str(value))

    @contextmanager
    def fault(self, control, value=1):
        self.set(control, value)
        try:
            yield
        finally:
            self.set(control, 0)

    def run(self, tool, *arguments):
        """What a tool of infiniband-diags prints on this adapter."""
        return shell(shlex.join([tool, "-C", self.name, "-t", "10000", *map(str, arguments)]))

    def perfquery(self, *arguments):
        output = self.run("perfquery", *arguments)
        return {name: int(value, 0) for name, value in re.findall(r"(?m)^(\w+):\.+(\w+)$", output)}


@contextmanager
def cabled_adapters():
    with ExitStack() as stack:
        stack.enter_context(loaded("fake_hca"))
        adapters = [Adapter("fake0"), Adapter("fake1")]

        # With no timed sweeps, OpenSM adds nothing to the calls that a test counts.
        directory = stack.enter_context(tempfile.TemporaryDirectory())
        opensm = stack.enter_context(Process(
            ["opensm", "--guid", adapters[0].guid, "--priority", 7, "--sweep", 0,
             "--timeout", 5000, "--log_file", "stdout"],
            env={"OSM_CACHE_DIR": directory, "OSM_TMP_DIR": directory},
        ))
        opensm.wait_until(
            lambda: all(adapter.read("state") == "4: ACTIVE" for adapter in adapters),
            "both ports to be active",
        )
        yield adapters
