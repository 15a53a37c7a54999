# SPDX-License-Identifier: BSD-3-Clause
"""A chosen part of what the board sends, in wire order."""

from lab.errors import LabError
from lab.frames import Match, anything
from lab.waiting import Events

DEFAULT_TIMEOUT = 20.0


class Capture:
    """Made by Wire.capture(). Each wait goes on where the last one stopped."""

    def __init__(
        self, events: Events, keep: Match, limit: int, snap: int | None
    ) -> None:
        self._events = events
        self._keep = keep
        self._limit = limit
        self._snap = snap
        self._frames: list[bytes] = []
        self._cursor = 0
        self._failure: Exception | None = None

    def offer(self, frame: bytes) -> None:
        if self._failure is not None:
            return
        try:
            wanted = self._keep(frame)
        except Exception as error:
            self._failure = error
            return
        if wanted and len(self._frames) == self._limit:
            self._failure = LabError(f"the capture is full at {self._limit} frames")
        elif wanted:
            self._frames.append(frame[: self._snap])

    @property
    def frames(self) -> list[bytes]:
        """Everything captured so far."""
        with self._events.changed:
            if self._failure is not None:
                raise self._failure
            return list(self._frames)

    def expect(
        self, match: Match | None = None, timeout: float = DEFAULT_TIMEOUT
    ) -> bytes:
        """Return the next frame that matches."""
        return self._frames[self._find(match or anything, timeout)]

    def until(self, match: Match, timeout: float = DEFAULT_TIMEOUT) -> list[bytes]:
        """Return the frames that come before the next one that matches."""
        start = self._cursor
        return self._frames[start : self._find(match, timeout)]

    def take(self, count: int, timeout: float = DEFAULT_TIMEOUT) -> list[bytes]:
        """Return the next `count` frames."""
        return [self.expect(timeout=timeout) for _ in range(count)]

    def _find(self, match: Match, timeout: float) -> int:
        position = self._cursor

        def poll() -> int | None:
            nonlocal position
            while position < len(self._frames):
                if match(self._frames[position]):
                    return position
                position += 1
            if self._failure is not None:
                raise self._failure
            return None

        found = self._events.wait(poll, timeout, "a frame from the board")
        self._cursor = found + 1
        return found
