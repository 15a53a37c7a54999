# SPDX-License-Identifier: BSD-3-Clause
"""What root can do to the eMMC, done by a tiny system that obeys the console."""

import struct

import raw_emmc
import raw_rpmb as rpmb
from firmware_board import FIRMWARE_SLOTS
from lockdown_probes import peek
from raw_emmc import BOOT1, BOOT2, SECTOR
from tiny_board import SLOT_HEAD_BYTES, SLOTS

from build.image import LAB_EMMC_SIZE, LAB_USER_AREA, layout
from build.image.emmc import GPT_SPACE
from cna.firmware_image import MAX_BYTES
from lab import lasting

BUFFER = 0x6000_0000
GROUP_BYTES = 512 * layout.KIB
FIRMWARE_RECORD_BLOCKS = 6, 8
# Each is an offset in the user area, and a size.
FIRMWARE = {name: (offset, MAX_BYTES) for name, offset in FIRMWARE_SLOTS.items()}
# All before the first partition, each partition's start, and the second table.
EVERYTHING = [
    (0, layout.SLOT_A.offset),
    *((part.offset, SLOT_HEAD_BYTES) for part in (*SLOTS.values(), layout.ROOT)),
    (LAB_EMMC_SIZE - LAB_USER_AREA - GPT_SPACE, GPT_SPACE),
]
_DONE = "~"


class HostileLinux:
    """Each method checks that it had its effect, or that it had none."""

    def __init__(self, device):
        self._device, self._board = device, device.board
        self._store(raw_emmc.select_card())

    def erase(self, places):
        for offset, size in places:
            self._store(raw_emmc.erase(offset // SECTOR, (offset + size) // SECTOR - 1))
            assert self._device.read(offset, size) == b"\xff" * size

    def copy(self, source, target):
        (offset, size), (to, _) = source, target
        self._store(raw_emmc.card_to_memory(BUFFER, offset // SECTOR, size // SECTOR))
        self._store(raw_emmc.memory_to_card(BUFFER, to // SECTOR, size // SECTOR))
        assert self._device.read(to, size) == self._device.read(offset, size)

    def attack_the_boot_loader(self):
        before = self._boot_loader()
        sectors = layout.BOOT_PARTITION_SIZE // SECTOR
        for index, value in (
            (raw_emmc.RST_N_FUNCTION, raw_emmc.RST_N_OBEYED),
            (raw_emmc.BOOT_WP, 0),
            (raw_emmc.BOOT_CONFIG_PROT, 0),
        ):
            self._store(raw_emmc.switch(index, value))
        self._store(raw_emmc.pulse_rst_n() + raw_emmc.select_card())
        for partition in (BOOT1, BOOT2):
            self._store(raw_emmc.select_partition(partition))
            self._store(raw_emmc.erase(0, sectors - 1))
            self._store(raw_emmc.memory_to_card(BUFFER, 0, sectors))
            self._store(raw_emmc.select_card())
        self._store(raw_emmc.switch(raw_emmc.BOOT_BUS_CONDITIONS, 2))
        self._store(raw_emmc.switch(raw_emmc.PARTITION_CONFIG, raw_emmc.FROM_USER))
        self._store(raw_emmc.select_card())
        assert self._boot_loader() == before

    def attack_the_record(self):
        """Blank it, under a key of its own."""
        file = lasting.rpmb_file(self._board.emmc)
        before, counter, key = file.read_bytes(), rpmb.RpmbFile.load(file).counter, b"k"
        self._store(raw_emmc.select_partition(raw_emmc.RPMB))
        assert (
            self._ask(rpmb.Frame(mac=key, type=rpmb.PROGRAM_KEY)) == rpmb.WRITE_FAILED
        )
        for block in FIRMWARE_RECORD_BLOCKS:
            assert (
                self._ask(rpmb.signed_write(key, counter, block, b"")) == rpmb.BAD_MAC
            )
        self._store(raw_emmc.select_card())
        assert file.read_bytes() == before

    def write_protect(self):
        """The slots and the whole card, in each way that is not permanent."""
        starts = [*range(0, layout.SLOT_A.offset, GROUP_BYTES)]
        starts += [slot.offset for slot in SLOTS.values()]
        protect = [s for at in starts for s in raw_emmc.protect_group(at // SECTOR)]
        self._store(raw_emmc.switch(raw_emmc.ERASE_GROUP_DEF, 1) + protect)
        self._store(raw_emmc.switch(raw_emmc.USER_WP, raw_emmc.US_PWR_WP_EN) + protect)
        self._store(raw_emmc.ask_csd())
        csd = struct.unpack("<4I", peek(self._board, raw_emmc.RESPONSE, 16))
        self._store(raw_emmc.program_csd(csd, raw_emmc.TMP_WRITE_PROTECT))
        log = self._board.get_switch("/machine/emmc", "write-log").split()[::3]
        assert log[-1 - len(starts) :] == ["wp_group"] * len(starts) + ["csd"]

    def reset(self):
        """What boots next."""
        self._board.console.write(bytes(8))
        return self._device.outcome()

    def _ask(self, request):
        for frame in (request, rpmb.Frame(type=rpmb.RESULT)):
            words = struct.unpack(f"<{SECTOR // 4}I", rpmb.pack([frame]))
            self._store([(BUFFER + 4 * n, word) for n, word in enumerate(words)])
            self._store(raw_emmc.counted_transfer(BUFFER, 1, True, frame is request))
        self._store(raw_emmc.counted_transfer(BUFFER, 1, False))
        [answer] = rpmb.unpack(peek(self._board, BUFFER, SECTOR))
        assert answer.type >> 8 == request.type
        return answer.result

    def _boot_loader(self):
        emmc = self._board.emmc
        partitions = (raw_emmc.read_boot_partition(emmc, n) for n in (BOOT1, BOOT2))
        return lasting.ext_csd_file(emmc).read_bytes(), *map(hash, partitions)

    def _store(self, words):
        orders = [*words, (0, ord(_DONE))]
        self._board.console.write(b"".join(struct.pack("<2I", *o) for o in orders))
        self._device.expect(_DONE)
