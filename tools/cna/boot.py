# SPDX-License-Identifier: BSD-3-Clause
"""The boot loader's interface, read from the header that EL3 and U-Boot include."""

import re
from string import ascii_lowercase

from cna.checkout import read_source

HEADER = "services/include/cna/boot.h"

_CODE = re.sub(r"/\*.*?\*/", "", read_source(HEADER), flags=re.DOTALL)


def _number(name: str) -> int:
    (value,) = re.findall(rf"^#define {name}\s+(\w+)U\s*$", _CODE, re.MULTILINE)
    return int(value, 0)


def _names(enum: str, prefix: str) -> tuple[str, ...]:
    """By number, and spelt as in the HTTP interface. No member may set its value."""
    (members,) = re.findall(rf"enum {enum} {{([\w\s,]+)}}", _CODE)
    return tuple(name.lower() for name in re.findall(rf"\b{prefix}(\w+)", members))


CLOSE = _number("CNA_BOOT_CLOSE")
IMAGE_MAX = _number("CNA_IMAGE_MAX")
DIGEST_SIZE = _number("CNA_DIGEST_SIZE")
BOARD_NAME_SIZE = _number("CNA_BOARD_NAME_SIZE")
REASON_SIZE = _number("CNA_REASON_SIZE")
SLOTS = tuple(ascii_lowercase[: _number("CNA_SLOTS")])
SLOT_STATES = _names("cna_slot_state", "CNA_SLOT_")
CODES = _names("cna_update_code", "CNA_CODE_")
