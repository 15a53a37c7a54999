# SPDX-License-Identifier: BSD-3-Clause
"""The serial console: everything printed, and a keyboard."""

import os
import re
import select
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from lab.errors import BoardDied, Timeout
from lab.pumps import Reader
from lab.waiting import Events

# Called with the console locked, so it must not block.
Listener = Callable[[bytes], None]

_KEPT_BYTES = 16 << 20
_WRITE_TIMEOUT = 30.0
# A UART delivers single bytes. Pausing between reads gathers them.
_GATHER_SECONDS = 0.001


class Console:
    def __init__(self, explain: Callable[[OSError], BoardDied]) -> None:
        self.events = Events()
        self._explain = explain
        self._port: tuple[int, Reader] | None = None
        self._typing = threading.Lock()
        self._log = bytearray()
        self._forgotten = 0
        self._listeners: list[Listener] = []

    def plug(self, fd: int) -> None:
        """Use the socket or terminal `fd`, which the caller keeps open."""
        os.set_blocking(fd, False)
        self.events.fail(None)
        self._port = fd, Reader(fd, lambda: self._read(fd))

    def unplug(self) -> None:
        if self._port is not None:
            _, reader = self._port
            self._port = None
            reader.stop()

    def mark(self) -> int:
        """The present position in the output, for `since`."""
        with self.events.changed:
            return self._forgotten + len(self._log)

    def text(self, since: int = 0) -> str:
        """The output, without carriage returns."""
        with self.events.changed:
            start = max(0, since - self._forgotten)
            return self._log[start:].decode(errors="replace")

    def tail(self, lines: int = 20) -> str:
        return "\n".join(self.text(self.mark() - 8192).splitlines()[-lines:])

    def expect(
        self, pattern: str, timeout: float = 30, since: int = 0
    ) -> re.Match[str]:
        regex = re.compile(pattern, re.MULTILINE)
        what = f"{pattern!r} on the console"
        try:
            return self.events.wait(
                lambda: regex.search(self.text(since)), timeout, what
            )
        except Timeout as error:
            raise Timeout(f"{error}, which ends:\n{self.tail()}") from None

    def send(self, line: str) -> None:
        self.write(line.encode() + b"\n")

    def write(self, data: bytes) -> None:
        with self._typing:
            while data:
                self.events.check()
                if self._port is None:
                    raise BoardDied("the board is off")
                fd, _ = self._port
                data = data[self._write_some(fd, data) :]

    def listen(self, listener: Listener) -> AbstractContextManager[Listener]:
        """Show `listener` the raw output."""
        return self.events.joining(self._listeners, listener)

    def _write_some(self, fd: int, data: bytes) -> int:
        poller = select.poll()
        poller.register(fd, select.POLLOUT)
        if not poller.poll(1000 * _WRITE_TIMEOUT):
            raise Timeout("the board stopped reading its console")
        try:
            return os.write(fd, data)
        except BlockingIOError:
            return 0
        except OSError as error:
            raise self._explain(error) from None

    def _read(self, fd: int) -> bool:
        try:
            data = os.read(fd, 1 << 16)
            if not data:
                raise ConnectionResetError("the console was closed")
        except BlockingIOError:
            return True
        except OSError as error:
            self.events.fail(self._explain(error))
            return False
        with self.events.changed:
            self._log += data.replace(b"\r", b"")
            if len(self._log) > 2 * _KEPT_BYTES:
                del self._log[:_KEPT_BYTES]
                self._forgotten += _KEPT_BYTES
            for listener in self._listeners:
                listener(data)
            self.events.changed.notify_all()
        time.sleep(_GATHER_SECONDS)
        return True
