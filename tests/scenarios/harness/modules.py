"""Invented memories of modules, laid out as rigs/modules/fake_nic.c takes them.

Temperatures are in degrees and light in milliwatts. Limits are (low alarm, high alarm).
"""

import struct

PAGE = 128
SECOND_ADDRESS = 256
RECEIVED_LIMITS = 0.1, 2.5
TRANSMITTED_LIMITS = 0.2, 3.0


def upper(page, offset):
    """Where a byte of an upper page is."""
    return page * PAGE + offset


# The flags that a module clears when they are read, by the memory's first byte.
LATCHED = {
    0x03: [*range(SECOND_ADDRESS + 112, SECOND_ADDRESS + 118)],
    0x11: [*range(3, 22)],
    0x18: [*range(8, 12), *range(upper(0x11, 134), upper(0x11, 154))],
}


class Memory(bytearray):
    def put(self, offset, layout, *values):
        struct.pack_into(f">{layout}", self, offset, *values)

    def put_identity(self, offsets, part, serial):
        for offset, text in zip(offsets, ("ACME OPTICS", part, serial)):
            self.put(offset, "16s", text.encode("latin-1").ljust(16))

    def put_temperature(self, offset, degrees):
        self.put(offset, "h", round(degrees * 256))

    def put_light(self, offset, powers):
        self.put(offset, f"{len(powers)}H", *(round(power * 10000) for power in powers))

    def put_limits(self, offset, limits):
        self.put_light(offset, limits[::-1])


def sfp(serial="S1", temperature=-5.25, received=0.5518, transmitted=0.6361):
    memory = Memory(512)
    memory.put(0, "3B", 0x03, 0x04, 0x07)
    memory.put_identity((20, 40, 68), "SFP-25G-LR", serial)
    memory[92:95] = 0x68, 0x80, 0x08
    memory.put_temperature(SECOND_ADDRESS, 90)
    memory.put_limits(SECOND_ADDRESS + 24, TRANSMITTED_LIMITS)
    memory.put_limits(SECOND_ADDRESS + 32, RECEIVED_LIMITS)
    memory.put_temperature(SECOND_ADDRESS + 96, temperature)
    memory.put_light(SECOND_ADDRESS + 102, [transmitted, received])
    return memory


def externally_calibrated_sfp():
    """Received light is linear here, since ethtool 6.1 gets the higher powers wrong."""
    memory = sfp(temperature=20, received=0.5, transmitted=0.6)
    memory[92] = 0x58
    memory.put(SECOND_ADDRESS + 56, "5f", 0, 0, 0, 0.5, 12)
    memory.put(SECOND_ADDRESS + 76, "HhHhHhHh", 256, 0, 384, -25, 288, -512, 256, 0)
    return memory


def qsfp(serial="Q1", temperature=41.5, received=(0.81, 0.82, 0.83, 0.84),
         transmitted=(0.91, 0.92, 0.93, 0.94), disabled=0):
    memory = Memory(upper(3, 256))
    memory[0:2] = 0x11, 0x07
    memory[128], memory[220] = 0x11, 0x0C
    memory.put_identity((148, 168, 196), "QSFP-100G-SR4", serial)
    memory.put_temperature(22, temperature)
    memory.put_light(34, received)
    memory.put_light(50, transmitted)
    memory[86] = disabled
    memory.put_temperature(upper(3, 128), 75)
    memory.put_limits(upper(3, 176), RECEIVED_LIMITS)
    memory.put_limits(upper(3, 192), TRANSMITTED_LIMITS)
    return memory


def copper_qsfp(serial="D1"):
    memory = Memory(256)
    memory[0:3] = 0x11, 0x07, 0x04
    memory[128], memory[147] = 0x11, 0xA0
    memory.put_identity((148, 168, 196), "QSFP-100G-CU1M", serial)
    return memory


def cmis(serial="C1", temperature=55.125, received=(1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8),
         transmitted=(2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.7, 2.8), disabled=0):
    memory = Memory(upper(0x11, 256))
    memory[0:4] = 0x18, 0x50, 0x00, 0x07
    memory[85], memory[128], memory[212] = 0x02, 0x18, 0x06
    memory.put_identity((129, 148, 166), "QDD-800G-DR8", serial)
    memory.put_temperature(14, temperature)
    memory[upper(1, 159)], memory[upper(1, 160)] = 0x03, 0x07
    memory.put_temperature(upper(2, 128), 80)
    memory.put_limits(upper(2, 176), TRANSMITTED_LIMITS)
    memory.put_limits(upper(2, 192), RECEIVED_LIMITS)
    memory[upper(0x10, 130)] = disabled
    memory.put_light(upper(0x11, 154), transmitted)
    memory.put_light(upper(0x11, 186), received)
    return memory
