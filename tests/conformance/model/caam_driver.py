# SPDX-License-Identifier: BSD-3-Clause
"""CAAM's job rings, from OP-TEE's ctrl_regs.h, jr_regs.h and caam_blob.c."""

import struct

from soc_map import CAAM, DRAM

SCFGR, CSTA = CAAM + 0xC, CAAM + 0xFD4
INPUT_BASE, INPUT_SIZE, INPUT_FREE, INPUT_ADDED = 0x04, 0x0C, 0x14, 0x1C
OUTPUT_BASE, OUTPUT_SIZE, OUTPUT_REMOVED, OUTPUT_FULL = 0x24, 0x2C, 0x34, 0x3C
INTERRUPT, CONFIG, COMMAND = 0x4C, 0x54, 0x6C
SECURE_OWNER, NORMAL_OWNER, LOCKED = 0x0009_8011, 0x0008_0001, 1 << 31

INPUT, OUTPUT, JOB, RESULT = (DRAM + 0x100 * n for n in range(1, 5))
HEADER, SEQ_OUT_PTR, MKVB = 0xB080_0000, 0xF800_0000, 0x870D_0002
MKVB_JOB = (HEADER | 4, SEQ_OUT_PTR | 32, RESULT, MKVB)


def owner(ring):
    return CAAM + 0x10 + 8 * ring


class Ring:
    def __init__(self, soc, number=2, size=1):
        self.soc, self.page = soc, CAAM + 0x1000 * (number + 1)
        self._size, self._jobs = size, 0
        self.set(INPUT_BASE, INPUT)
        self.set(INPUT_SIZE, size)
        self.set(OUTPUT_BASE, OUTPUT)
        self.set(OUTPUT_SIZE, size)

    def get(self, register):
        return self.soc.readl(self.page + register)

    def set(self, register, value):
        self.soc.writel(self.page + register, value)

    def add(self, words=MKVB_JOB):
        self.soc.write(JOB, struct.pack(f"<{len(words)}I", *words))
        self.soc.writel(INPUT + 4 * (self._jobs % self._size), JOB)
        self.set(INPUT_ADDED, 1)
        self._jobs += 1

    def run(self, words=MKVB_JOB):
        """The job's status."""
        slot = OUTPUT + 8 * (self._jobs % self._size)
        self.add(words)
        assert self.get(OUTPUT_FULL) == 1
        address, status = struct.unpack("<II", self.soc.read(slot, 8))
        assert address == JOB
        self.set(OUTPUT_REMOVED, 1)
        return status

    def mkvb(self):
        self.soc.write(RESULT, bytes(33))
        assert self.run() == 0
        blob = self.soc.read(RESULT, 33)
        assert any(blob[:32]) and blob[32] == 0
        return blob[:32]
