# SPDX-License-Identifier: BSD-3-Clause
"""A TLS connection on which everything shares one deadline.

A socket's own timeout starts anew with each byte, so a trickle would outlast it.
"""

import io
import queue
import socket
import ssl
import threading
import time
from typing import Any

from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind

# The head included. The agent's largest body is 64 KiB.
MAX_ANSWER_BYTES = 256 << 10
# What the kernel may queue, and so how far an upload's progress runs ahead.
UNSENT_BYTES = 128 << 10


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def remaining(self) -> float:
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise TimeoutError
        return seconds


class AnswerStream(io.RawIOBase):
    """What http.client reads from, in place of the socket."""

    def __init__(self, connection: ssl.SSLSocket, deadline: Deadline) -> None:
        self._connection = connection
        self._deadline = deadline
        self._received = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._connection.settimeout(self._deadline.remaining())
        count = self._connection.recv_into(buffer)
        self._received += count
        if self._received > MAX_ANSWER_BYTES:
            raise too_large()
        return count

    def makefile(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)


def too_large() -> Failure:
    return Failure(Kind.BAD_ANSWER, f"its answer is over {MAX_ANSWER_BYTES >> 10} KiB")


def connect(device: Device, tls: ssl.SSLContext, deadline: Deadline) -> ssl.SSLSocket:
    with _connect_tcp(device, deadline) as plain:
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if hasattr(socket, "TCP_NOTSENT_LOWAT"):
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT_BYTES)
        plain.settimeout(deadline.remaining())
        return tls.wrap_socket(plain, server_hostname=device.name)


def _connect_tcp(device: Device, deadline: Deadline) -> socket.socket:
    addresses = resolve(device, deadline)
    reason = "it has no address"
    for tried, address in enumerate(addresses):
        try:
            share = deadline.remaining() / (len(addresses) - tried)
            return socket.create_connection((address, device.port), share)
        except OSError as error:
            reason = error.strerror or "no reply within --timeout"
    raise Failure(Kind.UNREACHABLE, f"cannot connect to {device.endpoint}: {reason}")


def resolve(device: Device, deadline: Deadline) -> list[str]:
    """The resolver cannot be given a timeout, so it gets a thread to be left in."""
    answers: queue.SimpleQueue[list[str] | str] = queue.SimpleQueue()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(device.host, None, type=socket.SOCK_STREAM)
            answers.put([str(entry[4][0]) for entry in found])
        except OSError as error:
            answers.put(error.strerror or str(error))

    threading.Thread(target=look_up, daemon=True).start()
    try:
        answer = answers.get(timeout=deadline.remaining())
    except (queue.Empty, TimeoutError):
        answer = "no reply within --timeout"
    if isinstance(answer, str):
        raise Failure(Kind.UNREACHABLE, f"cannot look up {device.host}: {answer}")
    return answer
