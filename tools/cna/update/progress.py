# SPDX-License-Identifier: BSD-3-Clause
"""A line for each step of each device. A terminal also gets one bar for all uploads."""

import os
import threading
import time
from typing import TextIO

from cna.output import counted, printable

MIB = 1 << 20
BAR_WIDTH = 24
REDRAW_SECONDS = 0.1
LINES_PER_UPLOAD = 10
CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._has_bar = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._lock = threading.Lock()
        # By device: the bytes sent, and the size.
        self._uploads: dict[str, tuple[int, int]] = {}
        self._drawn_at = 0.0

    def say(self, device: str, text: str) -> None:
        with self._lock:
            self._show(f"{device}: {printable(text)}\n")

    def uploading(self, device: str, sent: int, size: int) -> None:
        with self._lock:
            before, _ = self._uploads.get(device, (sent, size))
            self._uploads[device] = (sent, size)
            if self._has_bar:
                if sent == size or time.monotonic() - self._drawn_at >= REDRAW_SECONDS:
                    self._show("")
            elif LINES_PER_UPLOAD * sent // size > LINES_PER_UPLOAD * before // size:
                self._show(f"{device}: sent {_amount(sent, size)}\n")

    def upload_ended(self, device: str) -> None:
        with self._lock:
            self._uploads.pop(device, None)
            self._show("")

    def _show(self, line: str) -> None:
        self._stream.write(CLEAR_LINE + line + self._bar() if self._has_bar else line)
        self._stream.flush()
        self._drawn_at = time.monotonic()

    def _bar(self) -> str:
        if not self._uploads:
            return ""
        sent, size = map(sum, zip(*self._uploads.values(), strict=True))
        filled = "#" * (BAR_WIDTH * sent // size)
        devices = counted(len(self._uploads), "device")
        bar = f"[{filled:-<{BAR_WIDTH}}] {_amount(sent, size)} to {devices}"
        # A bar that wraps could not be cleared.
        columns = os.get_terminal_size(self._stream.fileno()).columns or 80
        return bar[: columns - 1]


def _amount(sent: int, size: int) -> str:
    return f"{100 * sent // size}% of {size / MIB:.1f} MiB"
