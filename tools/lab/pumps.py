# SPDX-License-Identifier: BSD-3-Clause
"""Threads that move data, so that one slow party never holds up another."""

import os
import select
import threading
from collections import deque
from collections.abc import Callable

from lab.errors import LabError


class Reader:
    """Calls `read` whenever `fd` is readable, until it returns False."""

    def __init__(self, fd: int, read: Callable[[], bool]) -> None:
        self._stop = os.eventfd(0)
        self._thread = threading.Thread(target=self._run, args=(fd, read), daemon=True)
        self._thread.start()

    def _run(self, fd: int, read: Callable[[], bool]) -> None:
        poller = select.poll()
        poller.register(fd, select.POLLIN)
        poller.register(self._stop, select.POLLIN)
        while self._stop not in dict(poller.poll()) and read():
            pass

    def stop(self) -> None:
        os.eventfd_write(self._stop, 1)
        self._thread.join()
        os.close(self._stop)


class Outbox:
    """Hands items to `deliver` in order, and drops new ones when it is behind.

    Precious items have room of their own, so a flood does not crowd them out.
    """

    def __init__(self, deliver: Callable[[bytes], None], limit: int) -> None:
        self._deliver = deliver
        self._limit = limit
        self._items: deque[bytes] = deque()
        self._changed = threading.Condition()
        self._open = True
        threading.Thread(target=self._run, daemon=True).start()

    def put(self, item: bytes, precious: bool = False) -> None:
        limit = 2 * self._limit if precious else self._limit
        with self._changed:
            if self._open and len(self._items) < limit:
                self._items.append(item)
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._open = False
            self._items.clear()
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or not self._open)
                if not self._open:
                    return
                item = self._items.popleft()
            try:
                self._deliver(item)
            except (OSError, LabError):
                # The receiver is gone. Whoever reads from it reports that.
                self.close()
