# SPDX-License-Identifier: BSD-3-Clause
"""The emulated eMMC's writes, each an area and an address, and how to cut one."""

from tiny_board import STORE_BLOCKS

DURING, AFTER = "cut_power_during_write", "cut_power_after_writes"
# Each boot raises the RPMB's counter by a write to this block.
BOOT_COUNT = ("rpmb", 0)


def writes_of(board):
    lines = map(str.split, board.get_switch("/machine/emmc", "write-log").splitlines())
    return [
        (area, int(first) + index)
        for area, first, count in lines
        for index in range(int(count))
    ]


def is_the_stores(write):
    return write[0] == "rpmb" and write[1] in STORE_BLOCKS
