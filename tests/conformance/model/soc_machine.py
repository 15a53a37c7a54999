# SPDX-License-Identifier: BSD-3-Clause
"""The machine under qtest, seen by each of its bus masters in turn."""

from contextlib import contextmanager

from qtest_machine import QtestMachine
from soc_map import CSU, TZASC

MACHINE = "/machine"
MARK = 0x600DF00D
SECURE_ONLY, EVERYONE = 0xC, 0xF


class SocMachine(QtestMachine):
    @contextmanager
    def acting_as(self, master):
        self.set(MACHINE, "qtest-master", master)
        try:
            yield
        finally:
            self.set(MACHINE, "qtest-master", "cpu-secure")

    def access(self, master, address):
        """What a master may do with a word that reads back: "rw", "r", "w" or ""."""
        self.writel(address, MARK)
        with self.acting_as(master):
            seen = self.readl(address)
            self.writel(address, MARK + 1)
        assert seen in (0, MARK)
        return "r" * (seen == MARK) + "w" * (self.readl(address) == MARK + 1)

    def write_all(self, writes):
        for address, value in writes:
            self.writel(address, value)

    def reset(self):
        """Reset at once; QMP's system_reset would only ask for it."""
        self.set(MACHINE, "power", False)
        self.set(MACHINE, "power", True)

    def set_csl(self, slave, level):
        self.command(f"writew {CSU + 2 * slave:#x} {level:#x}")

    def set_region(self, number, base, size, permissions, subregions_off=0):
        size_code = size.bit_length() - 2
        attributes = permissions << 28 | subregions_off << 8 | size_code << 1 | 1
        self.writel(TZASC + 0x100 + 0x10 * number, base)
        self.writel(TZASC + 0x108 + 0x10 * number, attributes)
