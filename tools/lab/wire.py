# SPDX-License-Identifier: BSD-3-Clause
"""The board's Ethernet segment: a hub between the board and the host's parties."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Protocol, SupportsBytes

from lab.capture import Capture
from lab.errors import BoardDied, LabError, Timeout
from lab.frames import HEADER_BYTES, MIN_FRAME_BYTES, Match, anything
from lab.history import History
from lab.pumps import Reader
from lab.waiting import Events

Frame = bytes | SupportsBytes
# Called with the wire locked, so it must neither block nor send.
Listener = Callable[[bytes], None]

_FLOOD_BATCH = 16


class Link(Protocol):
    """The cable to the board. Its methods raise OSError once it is broken."""

    def fileno(self) -> int: ...
    def send(self, frames: list[bytes]) -> None: ...
    def receive(self) -> list[bytes]: ...
    def close(self) -> None: ...


class Wire:
    """A thread reads all that the board sends, so the board never waits for us."""

    def __init__(self, explain: Callable[[OSError], BoardDied]) -> None:
        self.events = Events()
        self._explain = explain
        self._cable: tuple[Link, Reader] | None = None
        self._sending = threading.Lock()
        self._captures: list[Capture] = []
        self._listeners: list[Listener] = []
        self._history = History()

    def plug(self, link: Link) -> None:
        self.events.fail(None)
        self._cable = link, Reader(link.fileno(), lambda: self._read(link))

    def unplug(self) -> None:
        if self._cable is None:
            return
        link, reader = self._cable
        self._cable = None
        reader.stop()
        with self._sending:
            link.close()

    def send(self, *frames: Frame, sender: Listener | None = None) -> None:
        """Put frames on the wire, padded as a NIC would. `sender` gets no copy."""
        padded = [bytes(frame).ljust(MIN_FRAME_BYTES, b"\0") for frame in frames]
        with self._sending:
            self.events.check()
            if self._cable is None:
                raise BoardDied("no board is on this wire")
            link, _ = self._cable
            with self.events.changed:
                for frame in padded:
                    self._repeat(frame, sender)
            try:
                link.send(padded)
            except TimeoutError:
                raise Timeout("the board stopped taking frames") from None
            except OSError as error:
                raise self._explain(error) from None

    def capture(
        self, keep: Match = anything, limit: int = 100_000, snap: int | None = None
    ) -> AbstractContextManager[Capture]:
        """Collect the board's frames that `keep` accepts, cut to `snap` bytes."""
        capture = Capture(self.events, keep, limit, snap)
        return self.events.joining(self._captures, capture)

    def listen(self, listener: Listener) -> AbstractContextManager[Listener]:
        """Show `listener` every frame, from the board and from other parties."""
        return self.events.joining(self._listeners, listener)

    @contextmanager
    def flood(self, frames: Iterable[Frame], gap: float = 0.0002) -> Iterator[None]:
        """Send `frames` over and over, in batches that are `gap` seconds apart."""
        batch = [bytes(frame) for frame in frames]
        batch *= max(1, _FLOOD_BATCH // len(batch))
        done = threading.Event()
        failures: list[LabError] = []

        def send_until_done() -> None:
            try:
                while not done.wait(gap):
                    self.send(*batch)
            except LabError as error:
                failures.append(error)

        self.send(*batch)
        thread = threading.Thread(target=send_until_done, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
        if failures:
            raise failures[0]

    def save(self, path: Path) -> int:
        """Write the recent traffic as a pcap and return its number of frames."""
        with self.events.changed:
            return self._history.save(path)

    def forget(self) -> None:
        """Start the next pcap here."""
        with self.events.changed:
            self._history.clear()

    def _read(self, link: Link) -> bool:
        try:
            frames = link.receive()
        except OSError as error:
            self.events.fail(self._explain(error))
            return False
        with self.events.changed:
            for frame in frames:
                self._repeat(frame, None)
                for capture in self._captures:
                    capture.offer(frame)
            self.events.changed.notify_all()
        return True

    def _repeat(self, frame: bytes, sender: Listener | None) -> None:
        self._history.add(frame)
        if len(frame) < HEADER_BYTES:
            return
        for listener in self._listeners:
            if listener is not sender:
                listener(frame)
