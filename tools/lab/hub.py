# SPDX-License-Identifier: BSD-3-Clause
"""Joins several boards' wires into one."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from lab import stream
from lab.errors import BoardDied
from lab.ports import BACKLOG
from lab.pumps import Outbox
from lab.wire import Wire


class Hub:
    """`wire` is for the host's parties, and has every board at its far end.

    A capture on a board's own wire still holds only what that board sends.
    """

    def __init__(self) -> None:
        self.wire = Wire(lambda error: BoardDied(f"the hub broke: {error}"))
        self._boards: tuple[Outbox, ...] = ()
        self._cleanup = ExitStack()
        near, far = map(self._cleanup.enter_context, socket.socketpair())
        self._to_host = Outbox(far.sendall, BACKLOG)
        self._cleanup.callback(self._to_host.close)
        self.wire.plug(_Uplink(near, self))
        self._cleanup.callback(self.wire.unplug)

    def close(self) -> None:
        self._cleanup.close()

    @contextmanager
    def joined(self, wire: Wire) -> Iterator[None]:
        def to_board(frame: bytes) -> None:
            # A board that is off loses frames, and keeps its port.
            with suppress(BoardDied):
                wire.send(frame, sender=hear)

        def hear(frame: bytes) -> None:
            self._to_host.put(stream.encode([frame]))
            self.repeat(frame, but_to=outbox)

        with closing(Outbox(to_board, BACKLOG)) as outbox, wire.listen(hear):
            self._boards += (outbox,)
            try:
                yield
            finally:
                self._boards = tuple(b for b in self._boards if b is not outbox)

    def repeat(self, frame: bytes, but_to: Outbox | None = None) -> None:
        for outbox in self._boards:
            if outbox is not but_to:
                outbox.put(frame)


class _Uplink(stream.StreamLink):
    def __init__(self, connection: socket.socket, hub: Hub) -> None:
        super().__init__(connection)
        self._hub = hub

    def send(self, frames: list[bytes]) -> None:
        for frame in frames:
            self._hub.repeat(frame)
