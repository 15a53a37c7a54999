# SPDX-License-Identifier: BSD-3-Clause
"""Waiting for what a background thread sees, with a way to fail every waiter."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from lab.errors import LabError, Timeout

T = TypeVar("T")


class Events:
    """A condition variable whose waits end at once when the board is gone."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self._failure: LabError | None = None

    def fail(self, failure: LabError | None) -> None:
        """Make every wait raise `failure`. None allows waiting again."""
        with self.changed:
            self._failure = failure
            self.changed.notify_all()

    def check(self) -> None:
        if self._failure is not None:
            raise type(self._failure)(*self._failure.args)

    @contextmanager
    def joining(self, audience: list[T], member: T) -> Iterator[T]:
        """Keep `member` in a list that the background thread reads under the lock."""
        with self.changed:
            audience.append(member)
        try:
            yield member
        finally:
            with self.changed:
                audience.remove(member)

    def wait(self, poll: Callable[[], T | None], timeout: float, what: str) -> T:
        """Call `poll` under the lock after each change, until it gives a value."""
        deadline = time.monotonic() + timeout
        with self.changed:
            while (found := poll()) is None:
                self.check()
                remaining = deadline - time.monotonic()
                if remaining <= 0:
                    raise Timeout(f"waited {timeout:g} s for {what}")
                self.changed.wait(remaining)
        return found
