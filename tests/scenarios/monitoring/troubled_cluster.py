"""Exporters that between them have something for every panel to show."""

import itertools
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness.fabric import guid
from harness.network import LOOPBACK
from harness.virtual_machine import RDMA_VM, TIMEOUT
from shipped import FABRIC_ROLE, address


def real_kernel_dumps(binary, directory):
    """What the exporter reports of Soft-RoCE. The VM has no network to scrape it over.

    "whole" is a dump with nothing in its way, and "hampered" one with a cap and without uverbs.
    """
    fetch = subprocess.run([RDMA_VM, "--fetch"], capture_output=True, text=True)
    if fetch.returncode != 0:
        pytest.skip(f"no VM: {fetch.stderr.strip()}")
    script = Path(__file__).with_name("soft-roce-dump")
    subprocess.run(
        ["env", f"OUT={directory}", "PATH=/usr/sbin:/usr/bin:/sbin:/bin",
         RDMA_VM, "--timeout", str(TIMEOUT), script, binary],
        check=True,
    )
    return {name: (directory / name).read_bytes() for name in ("whole", "hampered")}


@contextmanager
def serving(body):
    """Yields the address of a host of its own that answers every request with the body."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"localhost:{server.server_port}"
        finally:
            server.shutdown()


class TroubledCluster:
    """A node exporter on a sysfs tree that stands for host0003, and a sweeper of its fabric."""

    def __init__(self, exporter, fabric, sysfs):
        self.fabric = fabric
        self._counts = itertools.count(1)
        self.servers = [self._start_node(exporter, sysfs), self._start_fabric(exporter)]
        self.nodes, self.fabrics = ([address(server)] for server in self.servers)

    def _start_node(self, exporter, sysfs):
        device = sysfs.add_device("mlx5_0")
        digits = guid("host0003")[2:]
        device.write("node_guid", ":".join(digits[at:at + 4] for at in range(0, 16, 4)))
        device.pci.write_all({
            f"{which}_link_{name}": value
            for which in ("current", "max")
            for name, value in (("width", 16), ("speed", "16.0 GT/s PCIe"))
        })
        self.port = device.port()
        self.port.write("cap_mask", "0xa651e84a")
        sysfs.add_device("mlx5_1").port().write_all({
            "state": "1: DOWN", "phys_state": "2: Polling", "counters/symbol_error": 65535,
        })
        return exporter.serve(
            "--collector.disable-defaults", "--collector.port", "--subnet=compute=.", sysfs.flag
        )

    def _start_fabric(self, exporter):
        self.fabric.start().start_sm("host0001")
        self.fabric.start_standby("host0002")

        server = exporter.serve(*FABRIC_ROLE, env=self.fabric.env("host0010"))
        server.wait_for("rdma_fabric_nodes", 24, node_type="ca")
        self.fabric.console(
            'Unlink "host0020"[1]',
            'PerformanceSet "leaf0003"[5] PortCounters.VL15Dropped=65535',
        )
        self.fabric.start_sm("host0023", priority=14, key=0xBADC0DE1)
        return server

    def worsen(self):
        """Make every counter rise whose rate a panel shows only while it is above 0."""
        count = next(self._counts)
        self.fabric.console(*(
            f'PerformanceSet "leaf0001"[5] PortCounters.{name}={count}'
            for name in ("SymbolErrorCounter", "LinkDownedCounter", "PortXmitWait")
        ))
        for path in self.port.path.glob("*counters/*"):
            if path.name != "lifespan":
                self.port.write(path, int(path.read_text()) + 1)
