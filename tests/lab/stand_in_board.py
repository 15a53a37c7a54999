# SPDX-License-Identifier: BSD-3-Clause
"""Runs pytest, with these arguments, against the emulated board as if it were real."""

import os
import signal
import subprocess
import sys

from lab.board import Board
from lab.stand_in import as_hardware


def main():
    with Board(answer_arp=False, wait=False) as board:
        board.wait_shell()
        signal.signal(signal.SIGUSR1, lambda *_: board.reset())
        with as_hardware(board) as (interface, serial_port):
            options = [
                f"--interface={interface}",
                f"--serial={serial_port}",
                f"--reset-command=sh -c 'kill -USR1 {os.getpid()}'",
            ]
            pytest = subprocess.Popen(
                [sys.executable, "-m", "pytest", *options, *sys.argv[1:]]
            )
            # With a timeout it polls, and so notices a signal to any thread.
            return pytest.wait(timeout=600)


if __name__ == "__main__":
    sys.exit(main())
