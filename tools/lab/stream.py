# SPDX-License-Identifier: BSD-3-Clause
"""Frames on a stream socket in QEMU's format: a 32-bit big-endian length first."""

import socket
from collections.abc import Iterable

from lab.errors import LabError

_PREFIX_BYTES = 4
# The size of QEMU's packet buffer (NET_BUFSIZE in include/net/net.h).
MAX_FRAME_BYTES = 4096 + 65536


class FramingError(LabError):
    """The stream holds a length that no frame has, so the rest is noise."""


def encode(frames: Iterable[bytes]) -> bytes:
    return b"".join(len(f).to_bytes(_PREFIX_BYTES, "big") + f for f in frames)


class Decoder:
    def __init__(self) -> None:
        self._pending = b""

    def feed(self, data: bytes) -> list[bytes]:
        """Return the frames that `data` completes."""
        data = self._pending + data
        frames = []
        start = 0
        while (body := start + _PREFIX_BYTES) <= len(data):
            length = int.from_bytes(data[start:body], "big")
            if length > MAX_FRAME_BYTES:
                raise FramingError(f"a frame cannot be {length} bytes long")
            if body + length > len(data):
                break
            start = body + length
            frames.append(data[body:start])
        self._pending = data[start:]
        return frames


class StreamLink:
    """One end of such a socket."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._decoder = Decoder()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, frames: list[bytes]) -> None:
        self._socket.sendall(encode(frames))

    def receive(self) -> list[bytes]:
        data = self._socket.recv(1 << 18)
        if not data:
            raise ConnectionResetError("the other end closed the socket")
        return self._decoder.feed(data)

    def close(self) -> None:
        self._socket.close()
