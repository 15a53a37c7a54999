# SPDX-License-Identifier: BSD-3-Clause
"""The RPMB's frames (JEDEC JESD84-A441), and the file that the model keeps it in."""

import hmac
import struct
from typing import NamedTuple

PROGRAM_KEY, COUNTER, WRITE, READ, RESULT = range(1, 6)
OK, GENERAL, BAD_MAC, BAD_COUNTER, BAD_ADDRESS, WRITE_FAILED, _, NO_KEY = range(8)
EXPIRED = 0x80
BLOCKS = 512
BLOCK_SIZE = 256

_FRAME = struct.Struct(">196x32s256s16sI4H")
_SIGNED_FROM = 228


class Frame(NamedTuple):
    mac: bytes = b""
    data: bytes = b""
    nonce: bytes = b""
    counter: int = 0
    address: int = 0
    blocks: int = 0
    result: int = 0
    type: int = 0


def pack(frames):
    return b"".join(_FRAME.pack(*frame) for frame in frames)


def unpack(data):
    return [Frame(*fields) for fields in _FRAME.iter_unpack(data)]


def mac(key, frames):
    signed = b"".join(_FRAME.pack(*frame)[_SIGNED_FROM:] for frame in frames)
    return hmac.digest(key, signed, "sha256")


class RpmbFile(NamedTuple):
    key: bytes
    counter: int

    def save(self, path):
        header = struct.pack(">16sII32s", b"eMMC RPMB v1", 1, self.counter, self.key)
        path.write_bytes(header + bytes(BLOCKS * BLOCK_SIZE))
