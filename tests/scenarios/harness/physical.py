"""A physical layer for the simulated fabric. tests/rigs/mad_physical/ describes its lines."""

import re
from collections import namedtuple

from .fabric import guid, simulator_library
from .paths import RIGS
from .sweeps import cables

RIG = RIGS / "mad_physical.so"
ONLY_PHYSICAL = ["--collector.disable-defaults", "--collector.physical", "--no-collector.fabric"]
VENDOR = 0x0A

# The physical collector's series.
SERIES = (
    r"rdma_fabric_(node_physical_missing|switch_(info|uptime|temperature|fan).*"
    r"|port_(bit_errors|physical_received|fec_corrected_bit|module|down_reason).*)"
)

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


# Every node is NVIDIA's, with clean links over copper. Every switch is cool, and its fans turn.
HEALTHY = (
    '* * general-info uptime=1000 firmware=31,2012,96 psid="MT_0000000579" has_register_get=1',
    '* * system serial="MT2100SW00001" part="MQM9790-NS2F"',
    "* * sensors count=1 map=1",
    '* * sensor temperature=400 high_limit=840 name="asic"',
    "* * fans active=0x6",
    "* * fan rpm=6000",
    "* * fan-alarms",
    "* * link manager_state=3",
    "* * phy-statistics since_clear_ms=60000 received_bits=12000000000000 raw_errors=5,6,7,8",
    '* * module type=3 technology=0xa0 vendor="Mellanox" part="MCP1650" serial="MT2100CU00001"',
    "* * link-down",
)


def optical(node="*", port="*"):
    """Lines for a healthy optical cable, on firmware that can give microwatts."""
    return (
        f'{node} {port} module type=1 technology=0 vendor="Example Optics" part="MFS1S00-H030V"'
        ' serial="MT2100FT00001" monitors=0x1f temperature=12800 temperature_limits=20480,-2560'
        " rx_power=0,0,0,0 tx_power=0,0,0,0 rx_limits=5,-10 tx_limits=6,-8",
        f"{node} {port} module-uw rx_power=1000,1000,1000,1000 tx_power=1000,1000,1000,1000"
        " rx_limits=3162,100 tx_limits=3981,158",
    )


def polling(node, port):
    """The line for a port whose link is down, since the rig does not follow the simulator."""
    return f"{guid(node)} {port} link manager_state=2"


def healthy(topology, *more):
    """HEALTHY and more lines, for a fat tree. The free ports of its switches are empty."""
    used = cables(topology)
    switches = re.findall(r'^Switch (\d+) "(\w+)"', topology, re.M)
    free = [
        (node, port) for size, node in switches for port in range(1, int(size) + 1)
        if (node, port) not in used
    ]
    return (
        *HEALTHY,
        *more,
        *(polling(node, port) for node, port in free),
        *(f"{guid(node)} {port} module type=4" for node, port in free),
    )
