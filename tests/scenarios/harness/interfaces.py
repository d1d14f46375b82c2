"""Real network interfaces, in a namespace that lasts as long as a test."""

import ctypes
import os
import subprocess
from collections import namedtuple
from contextlib import contextmanager

import pytest

from .paths import tool

CLONE_NEWNET = 0x40000000
FAR_END = 1000

Interface = namedtuple("Interface", "name index addresses")


def ip(*commands):
    subprocess.run([tool("ip"), "-batch", "-"], input="\n".join(commands), text=True, check=True)


def add_interface(interface):
    """One end of a veth pair, so that it has a carrier."""
    name, index, addresses = interface
    ip(
        f"link add name {name} index {index} up type veth "
        f"peer name far{index} index {index + FAR_END}",
        f"link set dev far{index} up",
        *(f"address add {address} dev {name}" for address in addresses),
    )


@contextmanager
def own_network(interfaces):
    """This thread, and what it starts, sees only loopback and these interfaces."""
    libc = ctypes.CDLL(None, use_errno=True)
    with open("/proc/thread-self/ns/net") as original:
        if libc.unshare(CLONE_NEWNET) != 0:
            pytest.skip(f"no network namespace: {os.strerror(ctypes.get_errno())}")
        try:
            ip("link set dev lo up")
            for interface in interfaces:
                add_interface(interface)
            yield
        finally:
            if libc.setns(original.fileno(), CLONE_NEWNET) != 0:
                raise OSError(ctypes.get_errno(), "cannot return to the first network namespace")
