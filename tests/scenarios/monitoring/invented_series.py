"""Series that need hardware, or a virtual machine for each sample.

test_dashboards.py holds their names and labels to the exporter's own list of its metrics.
"""

import time

from harness.fabric import guid

POD = "0f9e8d7c-1111-2222-3333-444455556666"
SHARING_POD = "1a2b3c4d-1111-2222-3333-444455556666"
WEAK, BRIGHT, LOWEST = 0.00005, 0.0012, 0.0001


def module(prefix, at, troubled):
    identity = {"vendor": "Acme", "part": "OSFP-400", "serial": "AC<b>1</b>", "medium": "optical"}
    yield f"{prefix}_module_info", at | identity, 1
    yield f"{prefix}_module_temperature_celsius", at, 52.5
    yield f"{prefix}_module_temperature_limit_celsius", at, 80
    light = at | {"direction": "received"}
    yield f"{prefix}_module_power_watts", light | {"lane": 1}, BRIGHT
    yield f"{prefix}_module_power_watts", light | {"lane": 2}, WEAK if troubled else BRIGHT
    yield f"{prefix}_module_power_watts", light | {"lane": 3}, 0
    yield f"{prefix}_module_power_limit_watts", light | {"bound": "low"}, LOWEST
    if troubled:
        yield f"{prefix}_down_reason_info", at | {"reason": "bad_signal_integrity"}, 1


def ethernet_port(at, up, bad):
    """`up` is the seconds since the start, and `bad` those since the trouble began."""
    for direction, share in ("received", 0.25), ("transmitted", 0):
        lossless = at | {"direction": direction, "priority": 3}
        yield "rdma_port_pause_frames_total", lossless, int(8000 * share * bad)
        yield "rdma_port_pause_seconds_total", lossless, share * bad
        yield "rdma_port_priority_bytes_total", lossless, int(1e10 * up)
    yield "rdma_port_pause_storms_total", at, int(bad > 0)
    yield "rdma_port_pfc_enabled", at | {"priority": 3}, 1
    yield "rdma_port_priority_discards_total", at | {"priority": 3}, int(2 * bad)
    yield "rdma_port_ethernet_errors_total", at | {"type": "crc"}, int(5 * bad)
    yield "rdma_port_ethernet_errors_total", at | {"type": "link_down"}, int(bad > 0)
    yield "rdma_port_fec_info", at | {"mode": "rs"}, 1
    yield "rdma_port_fec_corrected_bit_errors_total", at, int(400 * up)
    yield "rdma_port_fec_uncorrectable_blocks_total", at, int(3 * bad)
    yield from module("rdma_port", at, bad > 0)


def owners():
    """mlx5_2 and mlx5_4 are in a pod. A job and another pod share mlx5_0."""
    names = {"pod_name": "trainer-0", "pod_namespace": "research"}
    for device in "mlx5_2", "mlx5_4":
        yield "rdma_device_pod_info", {"device": device, "pod_uid": POD, **names}, 1
    shared = {"device": "mlx5_0", "workload": SHARING_POD}
    yield "rdma_workload_pod_info", shared | names | {"pod_name": "loader-0"}, 1
    yield "rdma_workload_resources", shared | {"type": "qp", "kind": "pod"}, 4
    job = {"device": "mlx5_0", "type": "qp", "kind": "slurm", "workload": "4711"}
    yield "rdma_workload_resources", job, 128


def switch(up, bad):
    """leaf0001, whose port 3 leads to host0003."""
    node = {"node_guid": guid("leaf0001"), "subnet": "compute"}
    identity = {"firmware_version": "31.2012.1", "board_id": "B1", "part": "SW64", "serial": "S1"}
    yield "rdma_fabric_switch_info", node | identity, 1
    yield "rdma_fabric_switch_uptime_seconds", node, 4_000_000 + int(up)
    yield "rdma_fabric_switch_temperature_celsius", node | {"sensor": 0}, 61
    yield "rdma_fabric_switch_temperature_limit_celsius", node | {"sensor": 0}, 105
    yield "rdma_fabric_switch_fan_rpm", node | {"fan": 1}, 6400
    port = node | {"port": 3}
    yield from module("rdma_fabric_port", port, bad > 0)
    yield "rdma_fabric_port_physical_received_bytes_total", port, int(5e10 * up)
    yield "rdma_fabric_port_bit_errors_total", port | {"stage": "symbol"}, int(4 * bad)


class InventedSeries:
    def __init__(self):
        self._started = time.monotonic()
        self._spoilt = None

    def spoil(self):
        self._spoilt = time.monotonic()

    def samples(self):
        now = time.monotonic()
        up, bad = now - self._started, now - (self._spoilt or now)
        for member in "eth0", "eth1":
            at = {"device": "mlx5_2", "port": 1, "member": member}
            yield from ethernet_port(at, up, bad if member == "eth0" else 0)
        sensor = {"device": "mlx5_0", "sensor": "asic"}
        yield "rdma_device_temperature_celsius", sensor, 58
        yield "rdma_device_temperature_limit_celsius", sensor, 105
        yield from owners()
        yield from switch(up, bad)

    def text(self):
        lines = []
        for name, labels, value in self.samples():
            pairs = ",".join(f'{label}="{text}"' for label, text in labels.items())
            lines.append(f"{name}{{{pairs}}} {value}\n")
        return "".join(lines).encode()
