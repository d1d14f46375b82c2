"""A simulated InfiniBand fabric: ibsim, with real OpenSMs.

ibsim serves ten clients at a time, subnet managers and the exporter's workers included.
"""

import itertools
import os
import re
import signal
import subprocess
import sys
from collections import namedtuple
from contextlib import ExitStack
from pathlib import Path

import pytest

from .paths import RIGS, SIMULATOR, tool
from .processes import Process
from .waiting import DEADLINE

GET, GET_TABLE = 0x01, 0x12

Mad = namedtuple("Mad", "management_class attribute method")


def fat_tree(hosts=24, radix=8):
    command = [sys.executable, SIMULATOR / "fat-tree", str(hosts), f"--radix={radix}"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def guid(node, port=0):
    """The GUID that fat-tree gives a node, such as host0007, or one of a host's ports."""
    kind = ["host", "leaf", "spine", "core"].index(node[:-4]) + 1
    return f"0x{0x0200_0000_0000_0000 + (kind << 32) + 16 * int(node[-4:]) + port:016x}"


def simulator_library():
    for pattern in ("lib/*/umad2sim/libumad2sim.so", "lib64/umad2sim/libumad2sim.so"):
        for path in Path("/usr").glob(pattern):
            return path
    pytest.skip("libumad2sim is not installed")


class SubnetManager(Process):
    def __init__(self, fabric, node, flags):
        self._log = fabric.directory / node / "log"
        self._log.unlink(missing_ok=True)
        super().__init__(
            [SIMULATOR / "subnet-manager", fabric.directory, node, *flags],
            env={"LD_PRELOAD": RIGS / "sm_timeouts.so"},
        )

    @property
    def log(self):
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def sweep(self):
        """Have a master sweep now, which makes it every port's SM again."""
        self.popen.send_signal(signal.SIGHUP)


class Fabric(ExitStack):
    """The directory's name is also that of ibsim's sockets, so it must be unique."""

    def __init__(self, directory):
        super().__init__()
        self.directory = directory
        self._mad_log = directory / "mads"
        self._barriers = itertools.count()
        tool("opensm")

    def start(self, topology=None):
        """Load a topology; by default 24 hosts, 6 leaves and 4 spines."""
        topology = topology or fat_tree()
        first_line = topology.partition("\n")[0]
        sizes = first_line.split()[1:] if first_line.startswith("# -N") else []
        (self.directory / "topology").write_text(topology)
        self.ibsim = self.enter_context(Process(
            [tool("ibsim"), "-s", *sizes, self.directory / "topology"],
            env={"IBSIM_SOCKNAME": self.directory.name},
            stdin=subprocess.PIPE,
        ))
        self.console()
        return self

    def console(self, *commands):
        """Give ibsim commands, such as 'Unlink "host0001"[1]', and wait until it has run them."""
        barrier = f"#barrier-{next(self._barriers)}-"
        self.ibsim.popen.stdin.write("\n".join([*commands, barrier, ""]).encode())
        self.ibsim.popen.stdin.flush()
        self.ibsim.wait_for_output(barrier)

    def start_sm(self, node, priority=5, key=None, until="SUBNET UP"):
        """Start OpenSM and wait for a line in its log. With a key of its own it is a rogue."""
        flags = ["--priority", priority, *(["--smkey", hex(key)] if key else [])]
        manager = self.enter_context(SubnetManager(self, node, flags))
        manager.wait_until(lambda: until in manager.log, f"{until} on {node}")
        return manager

    def start_standby(self, node, priority=1):
        return self.start_sm(node, priority, until="STANDBY")

    def env(self, node, count_mads=False, **more):
        """The environment that puts a program on a node.

        count_mads preloads tests/rigs/mad_latency.c, which also takes MAD_RTT_US and MAD_TIMEOUTS.
        """
        env = {"IBSIM_SOCKNAME": self.directory.name, "SIM_HOST": node, **more}
        env.setdefault("LD_PRELOAD", str(simulator_library()))
        if count_mads:
            env["LD_PRELOAD"] = f"{RIGS}/mad_latency.so:{env['LD_PRELOAD']}"
            env["MAD_COUNT"] = str(self._mad_log)
        return env

    def run(self, node, program, *arguments, **env):
        """Run a tool, such as perfquery, on a node, and return what it prints."""
        return subprocess.run(
            [tool(program), *map(str, arguments)],
            env={**os.environ, **self.env(node, **env)},
            cwd=self.directory,
            check=True,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
        ).stdout

    def sm_lid(self, node):
        """The LID of the subnet manager that a node's port obeys."""
        port_info = self.run(node, "smpquery", "--Direct", "portinfo", 0)
        return int(re.search(r"SMLid:\.*(\d+)", port_info)[1])

    def mads(self):
        """Every packet sent so far by programs that run with count_mads."""
        lines = self._mad_log.read_text().splitlines() if self._mad_log.exists() else []
        return [Mad(*(int(field, 16) for field in line.split()[0].split("/"))) for line in lines]
