# SPDX-License-Identifier: BSD-3-Clause
"""Drive the eMMC with no driver: lists of (address, value) writes to uSDHC1.

The emulated controller finishes each command at once, so nothing polls.
"""

import struct

from soc_map import GPIO2, USDHC1

SECTOR = 512
BOOT_PARTITION_SIZE = 4 << 20
USER_AREA = 2 * BOOT_PARTITION_SIZE
RESPONSE = USDHC1 + 0x10
STATUS = USDHC1 + 0x30
TRANSFER_COMPLETE = 1 << 1
DMA_ERROR = 1 << 28

# Values of PARTITION_ACCESS.
USER, BOOT1, BOOT2, RPMB = range(4)
# Bytes of EXT_CSD, and their bits.
RST_N_FUNCTION = 162
RST_N_OBEYED, RST_N_IGNORED = 1, 2
USER_WP, ERASE_GROUP_DEF = 171, 175
US_PWR_WP_EN, US_PERM_WP_EN, US_PWR_WP_DIS, US_PERM_WP_DIS = 0x01, 0x04, 0x08, 0x10
CD_PERM_WP_DIS = 0x40
BOOT_WP, BOOT_WP_STATUS = 173, 174
PWR_WP_EN, PWR_WP_SECOND, PERM_WP_EN, PERM_WP_SECOND = 0x01, 0x02, 0x04, 0x08
PERM_WP_DIS, PWR_WP_DIS, WP_ONLY_ONE = 0x10, 0x40, 0x80
BOOT_BUS_CONDITIONS, BOOT_CONFIG_PROT, PARTITION_CONFIG = 177, 178, 179
PWR_CONFIG_PROT, PERM_CONFIG_PROT = 0x01, 0x10
BOOT_ACK = 0x40
FROM_BOOT1, FROM_BOOT2, FROM_USER = (BOOT_ACK | n << 3 for n in (1, 2, 7))
# Bits of the CSD's byte 14.
TMP_WRITE_PROTECT, PERM_WRITE_PROTECT = 0x10, 0x20
# How CMD6 changes a byte.
SET_BITS, CLEAR_BITS, WRITE_BYTE = 1, 2, 3
# Errors in the card's status.
SWITCH_ERROR, CSD_OVERWRITE, ERROR, WP_VIOLATION = 1 << 7, 1 << 16, 1 << 19, 1 << 26
ADDRESS_ERROR, OUT_OF_RANGE = 1 << 30, 1 << 31
ERRORS = 0xFFFF_0000 | SWITCH_ERROR

_DMA_ADDRESS, _BLOCKS, _ARGUMENT, _COMMAND = (USDHC1 + 4 * n for n in range(4))
_DATA_PORT = USDHC1 + 0x20
_SYSTEM_CONTROL = USDHC1 + 0x2C
_MODE = USDHC1 + 0x48
_RESET_ALL = 1 << 24
_LONG_REPLY, _REPLY, _DATA = 1, 2, 0x20
_DMA, _COUNTED, _FROM_CARD, _MULTIPLE, _AUTO_STOP = 0x1, 0x2, 0x10, 0x20, 0x4
_SECTOR_ADDRESSING_ANY_VOLTAGE = 0x40FF_8080
_CARD = 1 << 16
_PARTITION_ACCESS = 0x7
_GPIO2_DATA, _GPIO2_DIRECTION = GPIO2, GPIO2 + 4
_RST_N = 1 << 10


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


def switch(index, value, how=WRITE_BYTE):
    return [(_MODE, 0), *_command(6, how << 24 | index << 16 | value << 8, _REPLY)]


def select_partition(number):
    return [
        *switch(PARTITION_CONFIG, _PARTITION_ACCESS, CLEAR_BITS),
        *switch(PARTITION_CONFIG, number, SET_BITS),
    ]


def ask_status():
    """RESPONSE then has the errors of the command before."""
    return [(_MODE, 0), *_command(13, _CARD, _REPLY)]


def ext_csd_to_memory(address):
    return [
        (_DMA_ADDRESS, address),
        (_BLOCKS, 1 << 16 | SECTOR),
        (_MODE, _DMA | _FROM_CARD),
        *_command(8, 0, _REPLY | _DATA),
    ]


def erase(first, last):
    return [
        (_MODE, 0),
        *_command(35, first, _REPLY),
        *_command(36, last, _REPLY),
        *_command(38, 0, _REPLY),
    ]


def protect_group(sector, protect=True):
    return [(_MODE, 0), *_command(28 if protect else 29, sector, _REPLY)]


def ask_csd():
    """Deselects the card. RESPONSE's four words then have the CSD, less its CRC."""
    return [(_MODE, 0), *_command(7, 0, 0), *_command(9, _CARD, _LONG_REPLY)]


def program_csd(response_words, flags):
    """Send back what ask_csd() gave, with this for byte 14."""
    value = sum(word << 32 * n for n, word in enumerate(response_words))
    csd = value.to_bytes(15, "big")[:14] + bytes([flags, 1])
    return [
        *select_card(),
        (_BLOCKS, 1 << 16 | len(csd)),
        *_command(27, 0, _REPLY | _DATA),
        *((_DATA_PORT, word) for word in struct.unpack("<4I", csd)),
    ]


def pulse_rst_n():
    return [(_GPIO2_DATA, 0), (_GPIO2_DIRECTION, _RST_N), (_GPIO2_DATA, _RST_N)]


def counted_transfer(address, count, to_card, reliable=False, sector=0):
    """A transfer announced by CMD23, as the RPMB wants it."""
    index, direction = (25, 0) if to_card else (18, _FROM_CARD)
    return [
        (_MODE, 0),
        *_command(23, reliable << 31 | count, _REPLY),
        *_transfer(index, direction, address, sector, count, SECTOR, stop=0),
    ]


def read_boot_partition(image, number):
    with image.open("rb") as file:
        file.seek((number - BOOT1) * BOOT_PARTITION_SIZE)
        return file.read(BOOT_PARTITION_SIZE)


def read_boot_settings(file):
    """PARTITION_CONFIG and BOOT_BUS_CONDITIONS, from the model's `ext-csd-file`."""
    return tuple(file.read_bytes()[16:18]) if file.exists() else (FROM_BOOT1, 0)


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
