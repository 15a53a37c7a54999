# SPDX-License-Identifier: BSD-3-Clause
"""The machine with boot-rom=on, and `make image`'s flash.bin with a tiny BL31."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from qtest_machine import assemble
from rogue_driver import wait_until
from soc_machine import SocMachine
from test_soc_emmc import drive

from build import lab_hab
from build.image.hardware import Firmware, flash_image
from build.lab_vendor import write_vendor_files
from lab import lasting

ROM, PHY = "/machine/rom", "/machine/ddrphy"
RAILS = {name: f"/machine/regulator-{name}" for name in ("arm", "dram", "soc")}
FLASH_OFFSET = 33 << 10
# Within flash.bin.
IVT_OFFSET, FIT_OFFSET = 104 << 10, 0x57C00
BL31 = 0xBFC0_0000


@cache
def real_flash(hab=False, keys=None):
    """With `hab` and no `keys`, the room for its CSFs is empty."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bl31 = assemble(Path(__file__).with_name("after_spl.S"), folder)
        vendor = write_vendor_files(folder)
        signer = keys and lab_hab.keys(keys)
        return flash_image(Firmware(bl31, BL31, vendor, hab=hab, hab_keys=signer))


def signed_flash():
    return real_flash(hab=True, keys=lab_hab.OURS)


def patched(flash, offset, data):
    return flash[:offset] + data + flash[offset + len(data) :]


def flipped(flash, offset):
    return patched(flash, offset, bytes([flash[offset] ^ 1]))


def write_emmc(folder, flash, partition_offset=0):
    image = folder / "emmc.img"
    with image.open("wb") as file:
        file.seek(partition_offset + FLASH_OFFSET)
        file.write(flash)
        file.truncate(4 << 30)
    return image


class RomMachine(SocMachine):
    """A closed part has the hash of the lab's HAB keys in its fuses."""

    def __init__(self, folder, flash, *arguments, closed=False, accel="qtest"):
        image = write_emmc(folder, flash)
        options = "boot-rom=on"
        if closed:
            fuses = lasting.fuses_file(image)
            lasting.write_fuses(fuses, lasting.srk_hash_words(lab_hab.keys().srk_hash))
            options += f",closed=on,fuses-file={str(fuses).replace(',', ',,')}"
        super().__init__(
            *(*drive(image), "-machine", options, *arguments),
            *("-chardev", "ringbuf,id=console", "-serial", "chardev:console"),
            accel=accel,
        )
        self._printed = ""

    def console(self):
        self._printed += self.qmp("ringbuf-read", device="console", size=1 << 16)
        return self._printed

    def expect(self, text):
        return wait_until(self.console, lambda printed: text in printed)

    def program_counter(self):
        request = {"command-line": "info registers"}
        registers = self.qmp("human-monitor-command", **request)
        return int(re.search(r"PC=(\w+)", registers)[1], 16)

    def verdicts(self):
        return self.get(ROM, "hab-verdicts").splitlines()

    def trainings(self):
        """Of each: the rate, the firmware's digest and the outcome."""
        return [line.split(" ", 2) for line in self.get(PHY, "trainings").splitlines()]
