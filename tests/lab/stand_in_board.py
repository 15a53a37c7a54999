# SPDX-License-Identifier: BSD-3-Clause
"""Runs pytest against the emulated board as if it were real: by a tap and a pty.

Start it in a network namespace of its own. Its arguments go to pytest.
"""

import fcntl
import os
import signal
import struct
import subprocess
import sys
import tty

from lab.board import Board
from lab.pumps import Outbox, Reader

INTERFACE = "board0"
# linux/if_tun.h
TUNSETIFF = 0x400454CA
IFF_TAP = 0x0002
IFF_NO_PI = 0x1000


def open_tap():
    tap = os.open("/dev/net/tun", os.O_RDWR)
    request = struct.pack("16sH", INTERFACE.encode(), IFF_TAP | IFF_NO_PI)
    fcntl.ioctl(tap, TUNSETIFF, request)
    for setting in ("lo up", f"{INTERFACE} addrgenmode none", f"{INTERFACE} up"):
        subprocess.run(["ip", "link", "set", *setting.split()], check=True)
    return tap


def main():
    tap = open_tap()
    terminal, serial_port = os.openpty()
    tty.setraw(serial_port)
    to_tap = Outbox(lambda frame: os.write(tap, frame), limit=8192).put
    to_terminal = Outbox(lambda data: os.write(terminal, data), limit=8192).put

    with Board(answer_arp=False, wait=False) as board:
        board.wait_shell()

        def from_tap():
            board.wire.send(os.read(tap, 1 << 16), sender=to_tap)
            return True

        def from_terminal():
            board.console.write(os.read(terminal, 1 << 16))
            return True

        Reader(tap, from_tap)
        Reader(terminal, from_terminal)
        signal.signal(signal.SIGUSR1, lambda *_: board.reset())
        options = [
            f"--interface={INTERFACE}",
            f"--serial={os.ttyname(serial_port)}",
            f"--reset-command=sh -c 'kill -USR1 {os.getpid()}'",
        ]
        with board.wire.listen(to_tap), board.console.listen(to_terminal):
            return subprocess.call(
                [sys.executable, "-m", "pytest", *options, *sys.argv[1:]]
            )


if __name__ == "__main__":
    sys.exit(main())
