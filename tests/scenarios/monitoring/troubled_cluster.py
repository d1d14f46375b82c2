"""Exporters that between them have something for every panel to show."""

import itertools
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness.fabric import fat_tree, guid
from harness.network import LOOPBACK
from harness.physical import PhysicalLayer
from harness.sweeps import QUANTUM, STANDARD_FEC, with_model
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
    """Yields the address of a host that answers every request with the body, or with body()."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            self.wfile.write(body() if callable(body) else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"localhost:{server.server_port}"
        finally:
            server.shutdown()


class Cluster:
    """An exporter on a sysfs tree that stands for host0003, and sweepers of its fabric.

    The host's mlx5_0 and mlx5_3 are on leaf0001 port 3 and leaf0002 port 1, and its mlx5_2 and
    mlx5_4 speak RoCE. Only leaf0001 gives its waiting in seconds. There is a sweeper for each list
    of further flags.
    """

    def __init__(self, exporter, fabric, sysfs, sweepers=((),)):
        self.fabric = fabric
        self._counts = itertools.count(1)
        fabric.start(with_model(fat_tree(), QUANTUM, "leaf0001")).start_sm("host0001")
        fabric.start_standby("host0002")
        self.servers = [self._start_node(exporter, sysfs)]
        self._layer = PhysicalLayer(fabric, *STANDARD_FEC)
        for flags in sweepers:
            env = self._layer.env("host0010")
            self.servers.append(exporter.serve(*FABRIC_ROLE, *flags, env=env))
        for server in self.servers[1:]:
            server.wait_for("rdma_fabric_nodes", 24, node_type="ca")
        self.nodes, self.fabrics = [address(self.servers[0])], list(map(address, self.servers[1:]))

    def _start_node(self, exporter, sysfs):
        devices = [sysfs.add_device(f"mlx5_{n}") for n in (0, 1)]
        devices.append(sysfs.add_device("mlx5_2", link_layer="Ethernet"))
        devices.append(sysfs.add_device("mlx5_3"))
        devices.append(sysfs.add_device("mlx5_4", link_layer="Ethernet"))
        for device, node in (devices[0], "host0003"), (devices[3], "host0005"):
            digits = guid(node)[2:]
            device.write("node_guid", ":".join(digits[at:at + 4] for at in range(0, 16, 4)))
        devices[0].pci.write_all({
            f"{which}_link_{name}": value
            for which in ("current", "max")
            for name, value in (("width", 16), ("speed", "16.0 GT/s PCIe"))
        })
        self.ports = [device.port() for device in devices]
        return exporter.serve(
            "--collector.disable-defaults", "--collector.port", "--subnet=compute=mlx5_[013]",
            "--subnet=storage=mlx5_[24]", sysfs.flag,
        )

    def spoil(self):
        """Ports go down, counters fill up, and a rogue manager starts."""
        self.ports[0].write("cap_mask", "0xa651e84a")
        self.ports[1].write_all({
            "state": "1: DOWN", "phys_state": "2: Polling", "counters/symbol_error": 65535,
        })
        self.ports[4].write_all({"state": "1: DOWN", "phys_state": "3: Disabled"})
        self.fabric.console(
            'Unlink "host0008"[1]',
            'PerformanceSet "leaf0003"[5] PortCounters.VL15Dropped=65535',
        )
        self.fabric.start_sm("host0023", priority=14, key=0xBADC0DE1)

    def narrow(self, *ends):
        """Have a link train at one lane. Byte 31 of PortInfo is LinkWidthActive."""
        self._layer.add(*(f"{guid(node)} {port} port-info @31=01" for node, port in ends))

    def worsen(self):
        """Make every counter rise whose rate a panel shows only while it is above 0."""
        count = next(self._counts)
        self.fabric.console(*(
            f'PerformanceSet "{leaf}"[{port}] PortCounters.{name}={count}'
            for name in ("SymbolErrorCounter", "LinkDownedCounter", "PortXmitWait")
            for leaf, port in (("leaf0001", 3), ("leaf0001", 5), ("leaf0002", 1))
        ))
        # Those cables' alerts are for flapping, so one more has errors alone.
        self.fabric.console(
            f'PerformanceSet "leaf0004"[7] PortCounters.LocalLinkIntegrityErrors={min(count, 14)}'
        )
        self._layer.add(f"{guid('leaf0001')} 3 fec-counters uncorrectable_blocks={count}")
        for port in self.ports[0], self.ports[2]:
            for path in port.path.glob("*counters/*"):
                if path.name != "lifespan":
                    port.write(path, int(path.read_text()) + 1)


class TroubledCluster(Cluster):
    def __init__(self, exporter, fabric, sysfs):
        super().__init__(exporter, fabric, sysfs)
        self.spoil()
