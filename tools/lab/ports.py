# SPDX-License-Identifier: BSD-3-Clause
"""Connects a socket to the wire or the console, so that it cannot stall the board."""

import contextlib
import select
import socket
import threading
from abc import ABC, abstractmethod

from lab import stream
from lab.console import Console
from lab.errors import BoardDied, LabError
from lab.frames import HEADER_BYTES, Match, anything, with_tag, without_tag
from lab.pumps import Outbox
from lab.wire import Wire

# How far a client may fall behind, in frames or in reads of the console.
BACKLOG = 8192
_READ_BYTES = 1 << 16


class Port(ABC):
    """Owns `connection`, and ends when the client leaves or misbehaves."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._outbox = Outbox(connection.sendall, BACKLOG)
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(connection.close)
        self._cleanup.callback(self._outbox.close)
        self._cleanup.callback(self.close)
        self._cleanup.enter_context(self._listen())
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    @abstractmethod
    def _listen(self) -> contextlib.AbstractContextManager[object]:
        """Start to fill the outbox."""

    @abstractmethod
    def _forward(self, data: bytes) -> None:
        """Pass on what the client wrote."""

    def _serve(self) -> None:
        with self._cleanup, contextlib.suppress(OSError, LabError):
            while data := self._socket.recv(_READ_BYTES):
                self._forward(data)
            # A client that has finished writing may still be reading. Asking
            # poll for no event makes it wait for the hang-up.
            poller = select.poll()
            poller.register(self._socket, 0)
            poller.poll()


class WirePort(Port):
    """A port of the hub. A client that lags loses `precious` frames last.

    With a `vlan` it is an access port: the client's frames are untagged.
    """

    def __init__(
        self,
        wire: Wire,
        connection: socket.socket,
        wanted: Match = anything,
        precious: Match = anything,
        vlan: int | None = None,
    ) -> None:
        def hear(heard: bytes) -> None:
            frame = without_tag(heard, vlan) if vlan else heard
            if frame and wanted(frame):
                self._outbox.put(stream.encode([frame]), precious(frame))

        self._wire = wire
        self._vlan = vlan
        self._hear = hear
        self._decoder = stream.Decoder()
        super().__init__(connection)

    def _listen(self) -> contextlib.AbstractContextManager[object]:
        return self._wire.listen(self._hear)

    def _forward(self, data: bytes) -> None:
        frames = [f for f in self._decoder.feed(data) if len(f) >= HEADER_BYTES]
        if self._vlan:
            frames = [with_tag(frame, self._vlan) for frame in frames]
        # While the board is off, frames are lost but the port stays.
        with contextlib.suppress(BoardDied):
            self._wire.send(*frames, sender=self._hear)


class ConsolePort(Port):
    def __init__(self, console: Console, connection: socket.socket) -> None:
        self._console = console
        super().__init__(connection)

    def _listen(self) -> contextlib.AbstractContextManager[object]:
        return self._console.listen(self._outbox.put)

    def _forward(self, data: bytes) -> None:
        self._console.write(data)
