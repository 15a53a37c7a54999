# SPDX-License-Identifier: BSD-3-Clause
"""Reads on the console that a board's first boot has failed, and why."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from lab.board import Board
from lab.console import Console
from lab.errors import BoardDied

KERNEL_STARTS = "^Starting kernel"

_FIRMWARE_STARTS = re.compile(r"NOTICE:  BL31: v")
_SPL_STARTS = re.compile(r"U-Boot SPL 20")
_PANIC = re.compile(r"(?<!end )Kernel panic - not syncing: (.*)\n")
_DELIBERATE = "sysrq triggered crash"
_FAILURES = {
    "U-Boot did not start Linux": r"^=> |CNA: no system to boot.*\n|### ERROR ###.*\n",
    "the firmware crashed": r'(Abort" handler|Unhandled Exception|PANIC at PC).*\n',
    "Linux panicked": _PANIC.pattern,
    "Linux cannot start its services": r"You are in emergency mode.*\n",
    "Linux has no root file system": r"verified-root: stopped.*\n",
}
_RESET = "the board was reset"
_LINES_SHOWN = 25


def _failure(text: str) -> tuple[int, str] | None:
    """The end of the first sign of failure in a console's output, and its meaning."""
    signs = [
        (seen.end(), meaning)
        for meaning, pattern in _FAILURES.items()
        if (seen := re.search(pattern, text, re.MULTILINE))
    ]
    # A boot that SPL gives up never reaches BL31.
    for banner in (_SPL_STARTS, _FIRMWARE_STARTS):
        starts = list(banner.finditer(text))
        signs += [(again.start(), _RESET) for again in starts[1:]]
    return min(signs, default=None)


def _error(text: str, meaning: str) -> BoardDied:
    lines = "\n".join(text.splitlines()[-_LINES_SHOWN:])
    return BoardDied(f"{meaning}. The console says:\n{lines}")


@contextmanager
def failing_early(board: Board) -> Iterator[None]:
    """Make every wait on the board end as soon as its first boot has failed."""

    def look(data: bytes) -> None:
        if b"\n" in data or board.console.text(board.console.mark() - 3) == "=> ":
            text = board.console.text()
            if failure := _failure(text):
                error = _error(text[: failure[0]], failure[1])
                board.console.events.fail(error)
                board.wire.events.fail(error)

    try:
        with board.console.listen(look):
            look(b"\n")
            yield
        board.console.events.check()
    except BoardDied as error:
        if not str(error).startswith(_RESET):
            raise
        cause = board.get_switch("/machine", "last-reset")
        raise BoardDied(f"{error}\nThe board's last-reset is {cause!r}.") from None


class Panics:
    """The panics of a board that is up. The trusted side outlasts them."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._read = 0

    def new(self) -> list[str]:
        """The reasons of those since the last call."""
        with self._console.events.changed:
            text, end = self._console.text(self._read), self._console.mark()
        # A line that is not whole is read again.
        self._read = end - len(text.rpartition("\n")[2].encode())
        return _PANIC.findall(text)

    def check_first_boot(self) -> None:
        """Raise BoardDied if Linux panicked unasked, before any reset."""
        text = "".join(_FIRMWARE_STARTS.split(self._console.text())[:2])
        if (panic := _PANIC.search(text)) and panic[1] != _DELIBERATE:
            raise _error(text[: panic.end()], "Linux panicked")
