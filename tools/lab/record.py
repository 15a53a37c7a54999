# SPDX-License-Identifier: BSD-3-Clause
"""Read U-Boot's record from an emulated board's files: docs/reference/formats.md."""

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path

from build.image import LAB_USER_AREA, layout
from cna import boot
from lab import lasting

FORMAT = b"cna boot record\0"
VERSION = 1
SIZE = 256
RPMB_BLOCKS = (2, 4)
# With the development key, in the user area.
SECTOR_OFFSETS = (8 * layout.MIB - 16 * layout.KIB, 8 * layout.MIB - 8 * layout.KIB)

_HEADER = struct.Struct("<16s4I")
_SLOT = struct.Struct(f"<4I{boot.DIGEST_SIZE}s")
_RESULT = struct.Struct(f"<I{boot.REASON_SIZE}s")
# The emulator's file: its format's name, two words and the key come first.
_RPMB_FILE_HEADER = 16 + 4 + 4 + 32


@dataclass(frozen=True)
class Slot:
    state: str
    security_version: int
    size: int
    sha256: str | None


@dataclass(frozen=True)
class Record:
    sequence: int
    minimum_version: int
    code: str | None
    trial_started: bool
    slots: dict[str, Slot]  # "a" and "b"


def read_record(emmc: Path, *, development_key: bool = False) -> Record | None:
    """The newest whole copy, or None for a blank record."""
    if development_key:
        file, offsets = emmc, [LAB_USER_AREA + offset for offset in SECTOR_OFFSETS]
    else:
        file = lasting.rpmb_file(emmc)
        offsets = [_RPMB_FILE_HEADER + block * SIZE for block in RPMB_BLOCKS]
    if not file.exists():
        return None
    copies = []
    with file.open("rb") as stored:
        for offset in offsets:
            stored.seek(offset)
            copies.append(decode(stored.read(SIZE)))
    return max(filter(None, copies), key=lambda copy: copy.sequence, default=None)


def decode(block: bytes) -> Record | None:
    if block[-4:] != zlib.crc32(block[:-4]).to_bytes(4, "little"):
        return None
    name, version, sequence, minimum, started = _HEADER.unpack_from(block)
    if (name, version) != (FORMAT, VERSION):
        return None
    slots = {}
    for index, slot in enumerate(boot.SLOTS):
        offset = _HEADER.size + index * _SLOT.size
        state, damaged, security_version, size, digest = _SLOT.unpack_from(
            block, offset
        )
        sha256 = digest.hex() if size else None
        shown = "failed" if damaged else boot.SLOT_STATES[state]
        slots[slot] = Slot(shown, security_version, size, sha256)
    code, _ = _RESULT.unpack_from(block, _HEADER.size + len(slots) * _SLOT.size)
    result = boot.CODES[code] if code else None
    return Record(sequence, minimum, result, bool(started), slots)
