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
_FILE_HEADER = struct.Struct(">16sII32s")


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


def signed_write(key, counter, address, data):
    frame = Frame(data=data, counter=counter, address=address, blocks=1, type=WRITE)
    return frame._replace(mac=mac(key, [frame]))


class RpmbFile(NamedTuple):
    key: bytes
    counter: int

    @classmethod
    def load(cls, path):
        _, _, counter, key = _FILE_HEADER.unpack_from(path.read_bytes())
        return cls(key, counter)

    def save(self, path):
        header = _FILE_HEADER.pack(b"eMMC RPMB v1", 1, self.counter, self.key)
        path.write_bytes(header + bytes(BLOCKS * BLOCK_SIZE))
