# SPDX-License-Identifier: BSD-3-Clause
"""Firmware images and records that the lab does not make."""

import struct
import subprocess
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware_board import digest

from build import releases
from build.image.layout import KIB
from cna import boot, firmware_image
from cna.image_keys import load_private_key

HEAD_SIZE = 256
# Offsets in struct firmware_head.
FORMAT, SIZE, SECURITY_VERSION, SIGNATURE_SIZE, NAME, BL31 = 16, 20, 24, 28, 64, 128
# With the development key, in the user area.
RECORD_OFFSETS = (8160 * KIB, 8168 * KIB)


def parts_of(image):
    """pack()'s first arguments."""
    address, bl31_size, u_boot_size = struct.unpack_from("<3I", image, BL31)
    bl31, rest = image[HEAD_SIZE:][:bl31_size], image[HEAD_SIZE + bl31_size :]
    return {"bl31": bl31, "bl31_address": address, "u_boot": rest[:u_boot_size]}


def repacked(image, **changes):
    """Signed afresh, with some of pack()'s arguments changed."""
    old = firmware_image.describe(image)
    arguments = {
        **parts_of(image),
        "key": load_private_key(releases.private_key_file(releases.FIRMWARE)),
        "board": old.board,
        "version": old.version,
        "security_version": old.security_version,
    }
    return firmware_image.pack(**arguments | changes)


def flipped(image, offset):
    changed = bytearray(image)
    changed[offset] ^= 1
    return bytes(changed)


def with_word(image, offset, value):
    return image[:offset] + value.to_bytes(4, "little") + image[offset + 4 :]


def hanging_when_confirmed(image):
    source = Path(__file__).with_name("hang_when_confirmed.S")
    with TemporaryDirectory() as scratch:
        for command in (
            ["aarch64-linux-gnu-gcc", "-c", "-o", "code.o", source],
            ["aarch64-linux-gnu-objcopy", "-Obinary", "code.o", "code"],
        ):
            subprocess.run(command, cwd=scratch, check=True)
        code = Path(scratch, "code").read_bytes()
    parts = parts_of(image)
    address = parts["bl31_address"] - len(code)
    return repacked(image, bl31=code + parts["bl31"], bl31_address=address)


def record_that_confirms(image, code=0):
    """A newer copy of the firmware's record, with `image` in slot A and no minimum."""
    head = struct.pack("<16s4I", b"cna fw record", 1, 100, 0, 0)
    state = boot.SLOT_STATES.index("confirmed")
    slot = struct.pack("<4I", state, 0, 2, len(image)) + bytes.fromhex(digest(image))
    result = struct.pack("<I", code)
    copy = (head + slot + bytes(len(slot)) + result).ljust(252, b"\0")
    return copy + zlib.crc32(copy).to_bytes(4, "little")
