# SPDX-License-Identifier: BSD-3-Clause
"""Drive the eMMC with no driver: lists of (address, value) writes to uSDHC1.

The emulated controller finishes each command at once, so nothing polls.
"""

from soc_map import USDHC1

SECTOR = 512
USER_AREA = 8 << 20
STATUS = USDHC1 + 0x30
TRANSFER_COMPLETE = 1 << 1
DMA_ERROR = 1 << 28

_DMA_ADDRESS, _BLOCKS, _ARGUMENT, _COMMAND = (USDHC1 + 4 * n for n in range(4))
_SYSTEM_CONTROL = USDHC1 + 0x2C
_MODE = USDHC1 + 0x48
_RESET_ALL = 1 << 24
_LONG_REPLY, _REPLY, _DATA = 1, 2, 0x20
_DMA, _COUNTED, _FROM_CARD, _MULTIPLE, _AUTO_STOP = 0x1, 0x2, 0x10, 0x20, 0x4
_SECTOR_ADDRESSING_ANY_VOLTAGE = 0x40FF_8080
_CARD = 1 << 16
_WRITE_PARTITION_CONFIG = 3 << 24 | 179 << 16


def select_card():
    return [
        (_SYSTEM_CONTROL, _RESET_ALL),
        (_MODE, 0),
        *_command(0, 0, 0),
        *_command(1, _SECTOR_ADDRESSING_ANY_VOLTAGE, _REPLY),
        *_command(2, 0, _LONG_REPLY),
        *_command(3, _CARD, _REPLY),
        *_command(7, _CARD, _REPLY),
    ]


def memory_to_card(address, sector, count=1):
    return _transfer(25, 0, address, sector, count, SECTOR)


def card_to_memory(address, sector, count=1, size=SECTOR):
    return _transfer(18, _FROM_CARD, address, sector, count, size)


def select_partition(number):
    return _command(6, _WRITE_PARTITION_CONFIG | number << 8, _REPLY)


def counted_transfer(address, count, to_card, reliable=False):
    """A transfer announced by CMD23, as the RPMB wants it."""
    index, direction = (25, 0) if to_card else (18, _FROM_CARD)
    return [
        (_MODE, 0),
        *_command(23, reliable << 31 | count, _REPLY),
        *_transfer(index, direction, address, 0, count, SECTOR, stop=0),
    ]


def read_sector(image, sector):
    with image.open("rb") as file:
        file.seek(USER_AREA + sector * SECTOR)
        return file.read(SECTOR)


def write_sector(image, sector, data):
    with image.open("r+b") as file:
        file.seek(USER_AREA + sector * SECTOR)
        file.write(data)


def _transfer(index, direction, address, sector, count, size, stop=_AUTO_STOP):
    return [
        (STATUS, 0xFFFF_FFFF),
        (_DMA_ADDRESS, address),
        (_BLOCKS, count << 16 | size),
        (_MODE, _DMA | _COUNTED | _MULTIPLE | stop | direction),
        *_command(index, sector, _REPLY | _DATA),
    ]


def _command(index, argument, flags):
    return [(_ARGUMENT, argument), (_COMMAND, index << 24 | flags << 16)]
