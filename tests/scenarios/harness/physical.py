"""A physical layer for the simulated fabric. tests/rigs/mad_physical.c describes its lines."""

from collections import namedtuple

from .fabric import simulator_library
from .paths import RIGS

RIG = RIGS / "mad_physical.so"

# `mad` has its transaction id zeroed, and no trailing zeros.
Request = namedtuple("Request", "changes lid management_class attribute method mad")


class PhysicalLayer:
    def __init__(self, fabric, *lines):
        self._fabric = fabric
        self._file = fabric.directory / "physical"
        self._log = fabric.directory / "physical.log"
        self._log.touch()
        self.write(*lines)

    def write(self, *lines):
        """Replace what the nodes hold. Programs see it at their next request."""
        self._lines = lines
        draft = self._file.with_suffix(".new")
        draft.write_text("".join(f"{line}\n" for line in lines))
        draft.rename(self._file)

    def add(self, *lines):
        """Add lines, which override the earlier ones."""
        self.write(*self._lines, *lines)

    def env(self, node, count_mads=False, **more):
        """Like Fabric.env, for a program that sees this layer. Never give it to OpenSM."""
        env = self._fabric.env(node, count_mads, **more)
        simulator = str(simulator_library())
        return {
            **env,
            "LD_PRELOAD": env["LD_PRELOAD"].replace(simulator, f"{RIG}:{simulator}"),
            "MAD_PHYSICAL": str(self._file),
            "MAD_PHYSICAL_LOG": str(self._log),
        }

    def run(self, node, program, *arguments):
        """Like Fabric.run, for a tool that sees this layer."""
        return self._fabric.run(node, program, *arguments, **self.env(node))

    def requests(self):
        """Every request so far, but those to the subnet administrator."""
        found = []
        for line in self._log.read_text().split("\n")[:-1]:
            effect, lid, kind, mad = line.split()
            numbers = (int(field, 16) for field in kind.split("/"))
            found.append(Request(effect == "CHANGES", int(lid), *numbers,
                                 bytes.fromhex(mad).rstrip(b"\0")))
        return found
