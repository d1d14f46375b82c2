"""The Ethernet cards of rigs/modules/fake_nic.c, whose first lines list the controls.

Only tests under kernel/ may use them.
"""

import subprocess
from contextlib import contextmanager

from .kernel_modules import DEBUGFS
from .soft_roce import add_device, shell
from .waiting import eventually

OPERATIONS = "link", "reason", "names", "stats", "standard", "eeprom", "dcb"


class Card:
    def __init__(self, name, device):
        self.name = name
        self.device = device
        self.controls = DEBUGFS / "fake_nic" / name

    def get(self, control):
        return int((self.controls / control).read_text())

    def set(self, control, value):
        """The value is a number, text or bytes."""
        data = value if isinstance(value, bytes) else str(value).encode()
        (self.controls / control).write_bytes(data)

    def set_statistics(self, values):
        """What `ethtool -S` shows, from a dictionary."""
        self.set("stats", "".join(f"{name}: {value}\n" for name, value in values.items()))

    def set_carrier(self, up):
        shell(f"ip link set {self.name} carrier {'on' if up else 'off'}")

    def dcb(self, command, settings):
        """Such as dcb("pfc set", "prio-pfc 3:on"). On a slow machine dcb can fail with EPROTO."""

        def attempt():
            result = subprocess.run(
                ["dcb", *command.split(), "dev", self.name, *settings.split()],
                stderr=subprocess.PIPE, text=True,
            )
            assert "Protocol error" not in result.stderr
            return result

        result = eventually(attempt)
        assert result.returncode == 0, result.stderr

    def calls(self, operation):
        return self.get(f"ops/{operation}/calls")

    def all_calls(self):
        return {operation: self.calls(operation) for operation in OPERATIONS}

    @contextmanager
    def blocked(self, operation):
        """Whoever calls it meanwhile waits in state D, and holds the kernel's network lock."""
        self.set(f"ops/{operation}/block", 1)
        try:
            yield
        finally:
            self.set(f"ops/{operation}/block", 0)


class Cards:
    def __enter__(self):
        self.made = []
        return self

    def add(self, driver=None, rdma=True):
        """Add ethN, which is up. With `rdma` it has the device rxeN, and an address."""
        number = len(self.made)
        card = Card(f"eth{number}", f"rxe{number}" if rdma else None)
        shell(f"ip link add {card.name} up type fake_nic")
        self.made.append(card)
        # Until its carrier has changed once, the kernel calls an interface's state unknown.
        card.set_carrier(False)
        card.set_carrier(True)
        if driver:
            card.set("driver", driver)
        if rdma:
            shell(f"ip address add 198.18.{number}.1/24 dev {card.name}")
            add_device(card.device, card.name)
        return card

    def __exit__(self, *_):
        for card in self.made:
            for operation in OPERATIONS:
                card.set(f"ops/{operation}/block", 0)
        for card in self.made:
            if card.device:
                shell(f"rdma link delete {card.device} || true")
            shell(f"ip link delete {card.name}")
