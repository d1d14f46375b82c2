"""Soft-RoCE devices. Only tests under kernel/ may use them: they change the machine."""

import json
import re
import subprocess
from ipaddress import ip_address
from pathlib import Path

from .virtual_machine import in_guest
from .waiting import DEADLINE, wait_until

ADDRESS = "192.0.2.1"

# Flags for the exporter: emulation is slow, and slower on a busy host.
PATIENT = [
    *(f"--collector.{name}.timeout=25s" for name in ("port", "netdev", "resource")),
    *(f"--collector.{name}.timeout=5m" for name in ("task", "connection", "sm")),
    *(f"--collector.{name}.timeout=5m" for name in ("address", "adapter", "ethernet")),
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


def rdma_statistics(device):
    """The counters of `rdma statistic show`."""
    (row,) = json.loads(shell(f"rdma -j statistic show link {device}/1"))
    return row


def gid_index(device, address):
    """The slot in which `ibv_devinfo` shows an IPv4 address."""
    pattern = rf"GID\[ *(\d+)\]:\s+::ffff:{re.escape(address)}, RoCE v2"
    (index,) = re.findall(pattern, shell(f"ibv_devinfo -v -d {device}"))
    return int(index)


def wait_for_gid(device, address, present=True):
    """The kernel updates a GID table a moment after the address. Tests fill only a few slots."""
    gids = Path(f"/sys/class/infiniband/{device}/ports/1/gids")
    wanted = ip_address(address if ":" in address else f"::ffff:{address}")

    def has_gid():
        return wanted in (ip_address((gids / str(slot)).read_text().strip()) for slot in range(8))

    wait_until(lambda: has_gid() == present, f"the GIDs of {device} to follow {address}")


def add_device(device, interface):
    shell(f"rdma link add {device} type rxe netdev {interface}")
    # There is no udev to open these to everyone, as rdma-core's rules do.
    shell("chmod 666 /dev/infiniband/uverbs* /dev/infiniband/rdma_cm")


def delete_devices():
    shell('for device in $(ls /sys/class/infiniband); do rdma link delete "$device"; done')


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
        add_device("rxe0", "v0")

    def __exit__(self, *_):
        delete_devices()
        shell("ip link delete v0")


class Rails:
    """Devices on one switch: rxeN is on railN, whose cable ends at portN of a bridge.

    The bridge is in the network namespace "switch".
    """

    def __enter__(self):
        self.count = 0
        shell("""
            modprobe bridge
            ip netns add switch
            ip -n switch link add fabric up type bridge
        """)
        return self

    def add(self, *addresses):
        """Add a rail for each address, with a prefix of 24 bits."""
        for address in addresses:
            number = self.count
            shell(f"ip link add rail{number} up type veth peer name port{number} netns switch")
            self.count += 1
            shell(f"""
                ip -n switch link set port{number} master fabric up
                ip address add {address}/24 dev rail{number}
            """)
            add_device(f"rxe{number}", f"rail{number}")

    def __exit__(self, *_):
        delete_devices()
        for number in range(self.count):
            shell(f"ip link delete rail{number}")
        shell("ip netns delete switch")
