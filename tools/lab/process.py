# SPDX-License-Identifier: BSD-3-Clause
"""A child process that cannot outlive us, and whose last words are kept."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import Future

from lab.errors import Timeout

_STDERR_TAIL_BYTES = 8192


class Process:
    def __init__(
        self, command: Sequence[str], sockets: Sequence[socket.socket]
    ) -> None:
        """Start `command`. The `sockets` become its own, and are closed here."""
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - see close()
        self._ended = threading.Event()
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(
            target=self._parent, args=(command, sockets, started), daemon=True
        ).start()
        try:
            self._child = started.result()
        finally:
            for each in sockets:
                each.close()

    def _parent(
        self,
        command: Sequence[str],
        sockets: Sequence[socket.socket],
        started: Future[subprocess.Popen[bytes]],
    ) -> None:
        # The parent-death signal comes when the thread that forked ends, so the
        # child gets a thread that lasts as long as it does. Its own session keeps
        # a terminal's Ctrl-C for us to handle.
        try:
            child = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.DEVNULL,
                stdout=self._stderr,
                stderr=self._stderr,
                pass_fds=[each.fileno() for each in sockets],
                start_new_session=True,
            )
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(child)
        child.wait()
        self._ended.set()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def stderr(self) -> str:
        size = os.fstat(self._stderr.fileno()).st_size
        start = max(0, size - _STDERR_TAIL_BYTES)
        tail = os.pread(self._stderr.fileno(), _STDERR_TAIL_BYTES, start)
        return tail.decode(errors="replace")

    def wait(self, timeout: float | None) -> int:
        if not self._ended.wait(timeout):
            raise Timeout(f"waited {timeout} s for process {self.pid} to end")
        return self._child.returncode

    def obituary(self) -> str:
        """How the process ended, for one that is ending."""
        try:
            status = self.wait(timeout=5)
        except Timeout:
            return f"closed its sockets\n{self.stderr()}"
        if status < 0:
            return f"was ended by {signal.Signals(-status).name}\n{self.stderr()}"
        return f"exited with status {status}\n{self.stderr()}"

    def kill(self) -> None:
        self._child.kill()
        self._ended.wait()

    def close(self) -> None:
        self.kill()
        self._stderr.close()
