# SPDX-License-Identifier: BSD-3-Clause
"""Dresses the emulated board as a real one: a tap device and a pseudo-terminal.

This tests what is meant for hardware. Use it in a process started under
NAMESPACE, so that the tap stays clear of the host's network. Build first:
nothing can be downloaded from there.
"""

import fcntl
import os
import struct
import subprocess
import tty
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from lab.board import Board
from lab.errors import LabError
from lab.ports import BACKLOG
from lab.pumps import Outbox, Reader

NAMESPACE = ["unshare", "--user", "--map-root-user", "--net"]
INTERFACE = "board0"

_TUN_DEVICE = "/dev/net/tun"
_READ_BYTES = 1 << 16
# Linux's if_tun.h
_TUNSETIFF = 0x400454CA
_IFF_TAP = 0x0002
_IFF_NO_PI = 0x1000


def unavailable() -> str | None:
    """Why this user cannot have a tap in a namespace, if so."""
    if not os.access(_TUN_DEVICE, os.R_OK | os.W_OK):
        return f"this user cannot open {_TUN_DEVICE}"
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode != 0:
        return "this user cannot make namespaces"
    return None


@contextmanager
def as_hardware(board: Board) -> Iterator[tuple[str, str]]:
    """Yields the interface and the serial port of a Board(answer_arp=False)."""
    with ExitStack() as stack:
        tap = _open_tap()
        terminal, serial_port = os.openpty()
        for fd in (tap, terminal, serial_port):
            stack.callback(os.close, fd)
        tty.setraw(serial_port)
        to_tap = stack.enter_context(closing(_outbox(tap))).put
        to_terminal = stack.enter_context(closing(_outbox(terminal))).put
        stack.enter_context(board.wire.listen(to_tap))
        stack.enter_context(board.console.listen(to_terminal))

        def from_tap() -> bool:
            with suppress(LabError):
                board.wire.send(os.read(tap, _READ_BYTES), sender=to_tap)
            return board.alive

        def from_terminal() -> bool:
            with suppress(LabError):
                board.console.write(os.read(terminal, _READ_BYTES))
            return board.alive

        stack.callback(Reader(tap, from_tap).stop)
        stack.callback(Reader(terminal, from_terminal).stop)
        yield INTERFACE, os.ttyname(serial_port)


def _outbox(fd: int) -> Outbox:
    def write(data: bytes) -> None:
        while data:
            data = data[os.write(fd, data) :]

    return Outbox(write, BACKLOG)


def _open_tap() -> int:
    tap = os.open(_TUN_DEVICE, os.O_RDWR)
    request = struct.pack("16sH", INTERFACE.encode(), _IFF_TAP | _IFF_NO_PI)
    fcntl.ioctl(tap, _TUNSETIFF, request)
    for setting in ("lo up", f"{INTERFACE} addrgenmode none", f"{INTERFACE} up"):
        subprocess.run(["ip", "link", "set", *setting.split()], check=True)
    return tap
