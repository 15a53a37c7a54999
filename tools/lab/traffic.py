# SPDX-License-Identifier: BSD-3-Clause
"""Loads that the demo and the tests put on Linux."""

import shlex
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lab.errors import LabError
from lab.frames import sent_to
from lab.shell import Job
from lab.target import Target

FILE_PORT = 5001
# Nobody has this address, so a flood sent to it is told apart at a glance.
FLOOD_SINK_MAC = "02:43:4e:41:01:ff"
FLOOD_PORT = 9

_CHUNK_BYTES = 16 << 10
_TCP_TIMEOUT = 60.0


@contextmanager
def _connection_to(target: Target, command: str) -> Iterator[socket.socket]:
    """A TCP connection to the standard input and output of `command` on Linux."""
    script = shlex.quote(f"echo && {command}")
    server = target.start(f"nc -l -p {FILE_PORT} -e sh -c {script}")
    target.wait_listening("tcp", FILE_PORT)
    with target.tcp_host(FILE_PORT) as host:
        try:
            with socket.create_connection(host.address(FILE_PORT), _TCP_TIMEOUT) as tcp:
                # slirp 4.7 drops the data that it holds if Linux repeats its SYN-ACK,
                # so nothing is sent until Linux has the connection too.
                tcp.recv(1)
                yield tcp
        except OSError as error:
            raise LabError(f"the TCP transfer failed: {error}") from None
        server.wait()


def send_file(target: Target, path: str, content: bytes) -> None:
    """Write a file on Linux over TCP, which is far faster than the console."""
    with _connection_to(target, _store(path, len(content))) as tcp:
        tcp.sendall(content)
        tcp.recv(1)  # Returns when Linux has all of it, and closes.


def round_trip_file(
    target: Target, content: bytes, meanwhile: Callable[[], object] = lambda: None
) -> bytes:
    """Send a file to Linux over TCP and fetch it back.

    `meanwhile` is called after each piece, in both directions.
    """
    returned = bytearray()
    command = f"{_store('/tmp/file', len(content))} && cat /tmp/file"
    with _connection_to(target, command) as tcp:
        for start in range(0, len(content), _CHUNK_BYTES):
            tcp.sendall(content[start : start + _CHUNK_BYTES])
            meanwhile()
        while piece := tcp.recv(_CHUNK_BYTES):
            returned += piece
            meanwhile()
    return bytes(returned)


def _store(path: str, size: int) -> str:
    return f"dd of={shlex.quote(path)} bs={size} count=1 iflag=fullblock status=none"


class Flood:
    """Counts the frames of Linux's flood as they pass on the wire."""

    def __init__(self, target: Target) -> None:
        self.frames = 0
        self._events = target.wire.events
        self._is_flood = sent_to(FLOOD_SINK_MAC)

    def notice(self, frame: bytes) -> None:
        self.frames += self._is_flood(frame)

    def wait_for_more(self, count: int = 1, timeout: float = 30) -> None:
        goal = self.frames + count
        self._events.wait(lambda: self.frames >= goal or None, timeout, "Linux's flood")


def start_flood(target: Target, size: int = 1472) -> Job:
    """Linux sends UDP as fast as it can."""
    sink = target.segment.probe().ip
    target.run(f"arp -s {sink} {FLOOD_SINK_MAC}")
    return target.start(
        f"pktgen send --to {sink}:{FLOOD_PORT} --size {size} --duration 3600"
    )


@contextmanager
def linux_flood(target: Target, size: int = 1472) -> Iterator[Flood]:
    """A flood that lasts until the block ends, or Linux does."""
    flood = Flood(target)
    start = target.console.mark()
    with target.wire.listen(flood.notice):
        job = start_flood(target, size)
        flood.wait_for_more()
        yield flood
    if not target.has_panicked(since=start):
        job.stop()
        target.run(f"arp -d {target.segment.probe().ip}", check=False)
