"""Soft-RoCE devices. Only tests under kernel/ may use them: they change the machine."""

import json
import subprocess

from .virtual_machine import in_guest
from .waiting import DEADLINE

ADDRESS = "192.0.2.1"

# Flags for the exporter: emulation is slow, and slower on a busy host.
PATIENT = [
    *(f"--collector.{name}.timeout=25s" for name in ("port", "netdev", "resource")),
    *(f"--collector.{name}.timeout=5m" for name in ("task", "connection", "sm")),
    *(f"--collector.{name}.timeout=5m" for name in ("address", "adapter")),
]


def shell(script, timeout=DEADLINE):
    """Run commands in the guest, stopping at the first failure, and return what they print."""
    assert in_guest()
    return subprocess.run(
        ["sh", "-ec", script], check=True, stdout=subprocess.PIPE, text=True, timeout=timeout
    ).stdout


def rdma_resources(device):
    """The counts of `rdma res show`."""
    (row,) = json.loads(shell(f"rdma -j res show {device}"))
    return {name: count for name, count in row.items() if name not in ("ifindex", "ifname")}


class SoftRoce:
    """rxe0 on the interface v0, which has an address. v1 is the other end of its cable."""

    def __enter__(self):
        shell(f"""
            ip link add v0 type veth peer name v1
            ip link set v1 up
            ip link set v0 up
            ip address add {ADDRESS}/24 dev v0
        """)
        self.add()
        return self

    def add(self):
        shell("rdma link add rxe0 type rxe netdev v0")
        # There is no udev to open these to everyone, as rdma-core's rules do.
        shell("chmod 666 /dev/infiniband/uverbs* /dev/infiniband/rdma_cm")

    def __exit__(self, *_):
        shell("""
            for device in $(ls /sys/class/infiniband); do rdma link delete "$device"; done
            ip link delete v0
        """)
