# SPDX-License-Identifier: BSD-3-Clause
"""The machine under qtest with an eMMC, whose commands report their errors."""

import raw_emmc
from raw_emmc import SECTOR
from rogue_driver import wait_until
from soc_machine import SocMachine
from soc_map import DRAM
from test_soc_emmc import drive

from lab import lasting

BUFFER = DRAM + (1 << 20)


class EmmcCard(SocMachine):
    def __init__(self, image):
        files = lasting.machine_properties(image).items()
        options = ",".join(f"{key}={path.replace(',', ',,')}" for key, path in files)
        super().__init__(*drive(image), "-machine", options)
        self.image = image
        self.select()

    def select(self):
        """Reset the controller, and the card with CMD0."""
        self.write_all(raw_emmc.select_card())

    def power_cycle(self):
        self.reset()
        self.select()

    def warm_reset(self):
        self.writel(BUFFER, 0)
        self.qmp("system_reset")
        wait_until(lambda: self.readl(BUFFER), bool)
        self.select()

    def errors_of(self, writes):
        self.write_all(writes + raw_emmc.ask_status())
        return self.readl(raw_emmc.RESPONSE) & raw_emmc.ERRORS

    def switch(self, index, value, how=raw_emmc.WRITE_BYTE):
        return self.errors_of(raw_emmc.switch(index, value, how))

    def ext_csd(self, index):
        self.write_all(raw_emmc.ext_csd_to_memory(BUFFER))
        return self.read(BUFFER, SECTOR)[index]

    def store(self, partition, sector, data):
        assert not self.errors_of(raw_emmc.select_partition(partition))
        self.write(BUFFER, data)
        count = len(data) // SECTOR
        return self.errors_of(
            raw_emmc.counted_transfer(BUFFER, count, True, sector=sector)
        )

    def erase(self, partition, first, last):
        assert not self.errors_of(raw_emmc.select_partition(partition))
        return self.errors_of(raw_emmc.erase(first, last))
