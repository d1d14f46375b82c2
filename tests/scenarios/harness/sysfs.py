"""Invented sysfs trees, in ordinary directories."""

import ipaddress
import os
import shutil

ERROR_COUNTERS = """
    symbol_error link_error_recovery port_rcv_errors port_rcv_remote_physical_errors
    port_rcv_switch_relay_errors port_xmit_discards port_xmit_constraint_errors
    port_rcv_constraint_errors local_link_integrity_errors excessive_buffer_overrun_errors
    VL15_dropped""".split()

# File of counters/ -> the metric, and what the file's value is multiplied by.
OTHER_COUNTERS = {
    "link_downed": ("rdma_port_link_downed_total", 1),
    "port_xmit_wait": ("rdma_port_transmit_wait_ticks_total", 1),
    "port_xmit_data": ("rdma_port_transmitted_bytes_total", 4),
    "port_rcv_data": ("rdma_port_received_bytes_total", 4),
    "port_xmit_packets": ("rdma_port_transmitted_packets_total", 1),
    "port_rcv_packets": ("rdma_port_received_packets_total", 1),
    "unicast_xmit_packets": ("rdma_port_unicast_transmitted_packets_total", 1),
    "unicast_rcv_packets": ("rdma_port_unicast_received_packets_total", 1),
    "multicast_xmit_packets": ("rdma_port_multicast_transmitted_packets_total", 1),
    "multicast_rcv_packets": ("rdma_port_multicast_received_packets_total", 1),
}

MLX5_HW_COUNTERS = """
    rx_write_requests rx_read_requests rx_atomic_requests rx_dct_connect out_of_buffer
    out_of_sequence duplicate_request rnr_nak_retry_err packet_seq_err implied_nak_seq_err
    local_ack_timeout_err resp_local_length_error resp_cqe_error req_cqe_error
    req_remote_invalid_request req_remote_access_errors resp_remote_access_errors
    resp_cqe_flush_error req_cqe_flush_error req_transport_retries_exceeded
    req_rnr_retries_exceeded roce_adp_retrans roce_adp_retrans_to roce_slow_restart
    roce_slow_restart_cnps roce_slow_restart_trans rp_cnp_ignored rp_cnp_handled
    np_ecn_marked_roce_packets np_cnp_sent rx_icrc_encapsulated""".split()

EMPTY_GID = ":".join(["0000"] * 8)


def gid_of(address):
    """An IP address as sysfs shows it in a GID table."""
    parsed = ipaddress.ip_address(address)
    number = int(parsed) | 0xFFFF << 32 if parsed.version == 4 else int(parsed)
    return number.to_bytes(16, "big").hex(":", 2)


class Directory:
    """Paths are relative to it. Parents are made as needed."""

    def __init__(self, path):
        self.path = path

    def _place(self, name):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def at(self, name):
        return Directory(self.path / name)

    def write(self, name, value):
        """Write in place: bytes as they are, anything else as a line."""
        data = value if isinstance(value, bytes) else os.fsencode(f"{value}\n")
        fd = os.open(self._place(name), os.O_WRONLY | os.O_CREAT, 0o644)
        # Truncating first would show a reader an empty file, which sysfs never does.
        os.write(fd, data)
        os.ftruncate(fd, len(data))
        os.close(fd)

    def write_all(self, files):
        for name, value in files.items():
            self.write(name, value)

    def replace(self, name, value):
        """Write by renaming a new file into place."""
        self.write(f"{name}.new", value)
        os.rename(self.path / f"{name}.new", self.path / name)

    def read(self, name):
        return (self.path / name).read_text().strip()

    def mkdir(self, name):
        self._place(name).mkdir(exist_ok=True)

    def link(self, name, target):
        """Link to a Directory by a relative path, as sysfs does; any other target is literal."""
        path = self._place(name)
        if isinstance(target, Directory):
            target = os.path.relpath(target.path.resolve(), path.parent.resolve())
        path.symlink_to(target)


class Device(Directory):
    """A ConnectX adapter. Each counter has its own value, below every ceiling."""

    def __init__(self, path, number, pci):
        super().__init__(path)
        self.number = number
        self.pci = pci

    def port(self, number=1):
        return self.at(f"ports/{number}")

    def add_port(self, number, link_layer="InfiniBand", counters=True):
        """With counters=False the port has only port_xmit_data."""
        port, infiniband = self.port(number), link_layer == "InfiniBand"
        base = 1_000_000 * (self.number + 1) + 1000 * number
        port.write_all({
            "state": "4: ACTIVE",
            "phys_state": "5: LinkUp",
            "rate": "200 Gb/sec (4X HDR)",
            "link_layer": link_layer,
            "lid": hex(10 + self.number if infiniband else 0),
            "sm_lid": "0x1" if infiniband else "0x0",
            "cap_mask": "0xa651e848",
            "gids/0": f"fe80:0000:0000:0000:0200:00aa:{self.number:04x}:{number:04x}",
            "counters/port_xmit_data": base,
        })
        if counters:
            for value, name in enumerate([*ERROR_COUNTERS, "link_downed"], 1):
                port.write(f"counters/{name}", value)
            for value, name in enumerate(list(OTHER_COUNTERS)[1:], base + 1):
                port.write(f"counters/{name}", value)
            for value, name in enumerate(MLX5_HW_COUNTERS, base + 100):
                port.write(f"hw_counters/{name}", value)
            port.write("hw_counters/lifespan", 10)
        return port

    def set_gids(self, netdev, addresses, first_slot=0, port=1):
        """Give each address a slot for RoCE v1 and one for v2. None leaves two slots empty."""
        directory = self.port(port)
        for number, address in enumerate(addresses):
            for slot, kind in enumerate(["IB/RoCE v1", "RoCE v2"], first_slot + 2 * number):
                directory.write(f"gids/{slot}", gid_of(address) if address else EMPTY_GID)
                if address:
                    directory.write(f"gid_attrs/types/{slot}", kind)
                    directory.write(f"gid_attrs/ndevs/{slot}", netdev)

    def set_pkeys(self, keys, slots=8, port=1):
        for slot in range(slots):
            self.port(port).write(f"pkeys/{slot}", f"0x{keys[slot] if slot < len(keys) else 0:04x}")


class Sysfs(Directory):
    """A stand-in for /sys, laid out like the real one."""

    def __init__(self, path):
        super().__init__(path)
        self.mkdir("class")
        self.flag = f"--path.sysfs={path}"
        self._added = 0

    def add_device(self, name, ports=1, driver="mlx5_core", pci=None, **port_options):
        """Without a directory for `pci`, the card gets a root port of its own."""
        number, self._added = self._added, self._added + 1
        bridge = f"devices/pci0000:00/{number // 32:04x}:00:{number % 32:02x}.0"
        pci = pci or self.at(f"{bridge}/{number // 32:04x}:{number % 32 + 1:02x}:00.0")
        device = Device(pci.path / "infiniband" / name, number, pci)
        device.write_all({
            "node_type": "1: CA",
            "node_guid": f"0200:00aa:{number:04x}:0000",
            "node_desc": f"node01 {name}",
            "fw_ver": "20.39.1002",
            "board_id": "MT_0000000223",
            "hca_type": "MT4123",
        })
        self.mkdir(f"bus/pci/drivers/{driver}")
        pci.link("driver", self.at(f"bus/pci/drivers/{driver}"))
        device.link("device", f"../../../{pci.path.name}")
        for port in range(1, ports + 1):
            device.add_port(port, **port_options)
        self.link(f"class/infiniband/{name}", device)
        return device

    def add_pci_function(self, path, vendor, pci_class, **files):
        """List a function on the bus. Its path is below devices/, and ends with its address."""
        function = self.at(f"devices/{path}")
        function.write_all({"vendor": f"0x{vendor:04x}", "class": f"0x{pci_class:04x}00", **files})
        self.link(f"bus/pci/devices/{function.path.name}", function)
        return function

    def add_interface(self, device, name, index=None, mtu=9000):
        """An Ethernet interface of the device that is up. `index` is that of a real one."""
        interface = device.pci.at(f"net/{name}")
        interface.write_all({"flags": "0x1003", "carrier": 1, "mtu": mtu, "type": 1})
        if index:
            interface.write("ifindex", index)
        self.link(f"class/net/{name}", interface)
        return interface

    def load_umad(self):
        self.write("class/infiniband_mad/abi_version", 5)

    def remove_device(self, name):
        entry = self.path / "class/infiniband" / name
        directory = entry.resolve()
        entry.unlink()
        shutil.rmtree(directory)

    def rename_device(self, old, new):
        entry = self.path / "class/infiniband" / old
        directory = entry.resolve()
        entry.unlink()
        self.link(f"class/infiniband/{new}", Directory(directory.rename(directory.with_name(new))))
