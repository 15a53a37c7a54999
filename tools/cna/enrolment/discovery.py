# SPDX-License-Identifier: BSD-3-Clause
"""Asks a wire which new devices are on it: docs/reference/enrolment.md."""

import select
import socket
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from ipaddress import IPv4Address

from cna import sheets
from cna.errors import CnaError

PORT = 17230
VERSION = 1
BY_SERIAL = 0x01
QUERY = struct.Struct("!4sBB2x8s48x")
ANSWER = struct.Struct("!4sBBH8s6sBx")
QUERY_MAGIC, ANSWER_MAGIC = b"CNA?", b"CNA!"
MAX_ANSWERS_AT_ONCE = 1024

Target = tuple[str, int]


class State(IntEnum):
    NEW = 1
    ENROLLED = 2
    NO_SECRET = 3
    DEVELOPMENT_KEY = 4
    NOT_READY = 5


# enum cna_obstacle
OBSTACLES = {
    1: "its self-check misses a protection that the secret rests on",
    2: "its CAAM has failed",
    3: "it is an open part. Close it for HAB",
    4: "its firmware was built with lockdown.caam off",
    5: "its fuses hold no whole secret, and lockdown.caam is off",
}
DEVELOPMENT = "it has the public development key: build with agent.development_key off"


@dataclass(frozen=True)
class Sighting:
    """Nothing in it is proved."""

    host: str
    port: int
    serial: str
    mac: str
    state: int
    obstacle: int

    @property
    def problem(self) -> str | None:
        if self.state == State.NO_SECRET:
            cause = OBSTACLES.get(self.obstacle, "its console says why")
            return f"it has no secret of its own: {cause}"
        if self.state == State.DEVELOPMENT_KEY:
            return DEVELOPMENT
        if self.state == State.NOT_READY:
            return "its boot loader has given it no boot count or store: check the eMMC"
        if self.state not in (State.NEW, State.ENROLLED):
            return f"it is in a state that this cna does not know, {self.state}"
        return None


def parse_target(text: str) -> Target:
    address, colon, port = text.strip().partition(":")
    try:
        host = IPv4Address(address)
    except ValueError:
        host = None
    if host is None or host.is_unspecified or host.is_multicast:
        raise ValueError(f"{text!r} is not a subnet's broadcast address, or a host's")
    return str(host), sheets.number("port", port, 65535) if colon else PORT


class Search:
    def __init__(self, targets: Sequence[Target]) -> None:
        self._targets = targets
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)

    def close(self) -> None:
        self._socket.close()

    def ask(self, serials: Iterable[str]) -> None:
        """For every device that is not enrolled, and for these even if they are."""
        queries = [QUERY.pack(QUERY_MAGIC, VERSION, 0, b"")] + [
            QUERY.pack(QUERY_MAGIC, VERSION, BY_SERIAL, bytes.fromhex(serial))
            for serial in serials
        ]
        for target in self._targets:
            try:
                for query in queries:
                    self._socket.sendto(query, target)
            except OSError as error:
                raise CnaError(
                    f"Cannot send to {target[0]}: {error.strerror}."
                ) from error

    def listen(self, seconds: float) -> list[Sighting]:
        """Returns as soon as there are any."""
        sightings = []
        ports = {port for _, port in self._targets}
        for _ in range(MAX_ANSWERS_AT_ONCE):
            if not select.select([self._socket], [], [], seconds)[0]:
                break
            seconds = 0
            data, (host, source_port) = self._socket.recvfrom(ANSWER.size)
            if len(data) == ANSWER.size and source_port in ports:
                magic, version, state, port, serial, mac, obstacle = ANSWER.unpack(data)
                if (magic, version) == (ANSWER_MAGIC, VERSION) and port:
                    sightings.append(
                        Sighting(
                            host, port, serial.hex(), mac.hex(":"), state, obstacle
                        )
                    )
        return sightings
