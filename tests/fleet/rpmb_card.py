# SPDX-License-Identifier: BSD-3-Clause
"""An eMMC's RPMB with its key programmed, in JEDEC's frames of one block."""

import hmac
import random
import struct
from typing import NamedTuple

BLOCK_SIZE, BLOCKS = 256, 512
COUNTER, WRITE, READ = 2, 3, 4
OK, GENERAL_FAILURE, AUTHENTICATION_FAILURE, COUNTER_FAILURE = range(4)
ADDRESS_FAILURE, WRITE_FAILURE, READ_FAILURE = range(4, 7)
EXPIRED, COUNTER_MAX = 0x80, 2**32 - 1

_FRAME = struct.Struct(">196x32s256s16sI4H")
_SIGNED_FROM = 228


class Frame(NamedTuple):
    mac: bytes = bytes(32)
    data: bytes = bytes(BLOCK_SIZE)
    nonce: bytes = bytes(16)
    counter: int = 0
    address: int = 0
    blocks: int = 0
    result: int = OK
    type: int = 0

    @classmethod
    def parse(cls, raw):
        return cls(*_FRAME.unpack(raw))

    def __bytes__(self):
        return _FRAME.pack(*self)

    def signed(self, key):
        return self._replace(mac=hmac.digest(key, bytes(self)[_SIGNED_FROM:], "sha256"))


class Card:
    """`fill` makes what a block holds before its first write."""

    def __init__(self, key, counter=0, fill=bytes):
        self.key, self.counter = key, counter
        self.blocks = [fill(BLOCK_SIZE) for _ in range(BLOCKS)]
        self.written = []  # The address of each write that it carried out.
        self.fails_writes = False
        self.drops_writes = False  # It counts them, and says that all is well.

    def copy(self):
        other = Card(self.key, self.counter)
        other.blocks = list(self.blocks)
        return other

    def exchange(self, request):
        """The answer to a frame. That to a write is its result."""
        request = Frame.parse(request)
        if request.type == WRITE:
            result = self._write(request)
            answer = Frame(counter=self.counter, address=request.address, result=result)
        elif request.type == COUNTER:
            answer = Frame(nonce=request.nonce, counter=self.counter)
        elif request.type == READ:
            answer = Frame(nonce=request.nonce, address=request.address, blocks=1)
            if request.address < BLOCKS:
                answer = answer._replace(data=self.blocks[request.address])
            else:
                answer = answer._replace(result=ADDRESS_FAILURE)
        else:
            return bytes(Frame(result=GENERAL_FAILURE))
        result = answer.result | (EXPIRED if self.counter == COUNTER_MAX else 0)
        answer = answer._replace(type=request.type << 8, result=result)
        return bytes(answer.signed(self.key))

    def write(self, address, data):
        """As one who has the key."""
        data = data.ljust(BLOCK_SIZE, b"\0")
        frame = Frame(data=data, counter=self.counter, address=address, blocks=1)
        self.exchange(bytes(frame._replace(type=WRITE).signed(self.key)))

    def tear(self, request, counts=False):
        """The power fails in this write, which takes its whole sector with it.

        JEDEC promises the old block or the new one, so this is a card at its worst.
        """
        request = Frame.parse(request)
        if request.type != WRITE or self._check(request) != OK:
            return
        noise = random.Random(self.counter).randbytes
        half = BLOCK_SIZE // 2
        self.blocks[request.address] = request.data[:half] + noise(half)
        self.blocks[request.address ^ 1] = noise(BLOCK_SIZE)
        self.counter += counts

    def damage(self, address, offset=100):
        block = bytearray(self.blocks[address])
        block[offset] ^= 1
        self.blocks[address] = bytes(block)

    def _check(self, request):
        if request.blocks != 1:
            return GENERAL_FAILURE
        if self.counter == COUNTER_MAX:
            return WRITE_FAILURE
        if request.address >= BLOCKS:
            return ADDRESS_FAILURE
        if request.signed(self.key) != request:
            return AUTHENTICATION_FAILURE
        if request.counter != self.counter:
            return COUNTER_FAILURE
        return WRITE_FAILURE if self.fails_writes else OK

    def _write(self, request):
        result = self._check(request)
        if result == OK:
            if not self.drops_writes:
                self.blocks[request.address] = request.data
            self.counter += 1
            self.written.append(request.address)
        return result
