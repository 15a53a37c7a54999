# SPDX-License-Identifier: BSD-3-Clause
"""The host's half of sandbox_service/ and sandbox_witness/."""

import itertools
import struct
from collections import Counter
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from monitor_calls import COUNTERS
from rogue_driver import Rogue, wait_until
from rogue_driver import guest_files as rogue_files

from build import linux
from build.firmware import firmware
from build.paths import CHECKOUT
from lab.board import Board
from lab.frames import Endpoint, udp_to

SERVICE = Path(__file__).with_name("sandbox_service")
WITNESS = "/root/witness.ko"

ORDER = struct.Struct("<8s3Q")
REPORT = struct.Struct("<64Q32s2Q34Q")
HEADERS = 42
STOP_LENGTH = 777
PATTERN = 0x5EC2E700
# What keep_registers() must still have, by its place in the report.
KEPT = {
    **{n: (PATTERN << 32) + n for n in range(2, 31)},
    1: 2000,
    8: 0x10001,
    31: 0xA000_0000,
    32: PATTERN,
    33: 0,
}

_ports = itertools.cycle(range(20000, 30000))


class Report(NamedTuple):
    counters: Counter
    seed: bytes
    marks: tuple[int, int]
    kept: dict[int, int]


@contextmanager
def unruly_board(pytestconfig, **arguments):
    source = Path(__file__).with_name("sandbox_witness")
    witness = linux.module(source, [CHECKOUT / "services/include"]) / "witness.ko"
    with Board(
        config=pytestconfig.getoption("cna_config"),
        firmware_root=pytestconfig.getoption("firmware_root"),
        service=SERVICE,
        root_secret=bytes(range(32)),
        files={**rogue_files(), WITNESS: witness},
        **arguments,
    ) as board:
        yield Unruly(board, Rogue(board))
        assert board.kernel_warnings() == []


class Unruly:
    def __init__(self, board, linux=None):
        self.board = board
        self.linux = linux
        self._address = board.trusted
        with firmware(board.config, service=SERVICE).service_elf.open("rb") as file:
            table = ELFFile(file).get_section_by_name(".symtab")
            self.symbols = {s.name: s["st_value"] for s in table.iter_symbols()}

    def _request(self, port, verb, *x):
        order = ORDER.pack(verb.encode(), *(*x, 0, 0, 0)[:3])
        return self.board.peer.udp(self._address, self.board.echo_port, order, port)

    def tell(self, verb, *x):
        """Give an order once, and expect no answer."""
        self.board.wire.send(self._request(next(_ports), verb, *x))

    def _ask(self, verb, *x, attempts):
        port = next(_ports)
        request = self._request(port, verb, *x)
        return self.board.peer.ask(request, udp_to(port), verb, attempts)[HEADERS:]

    def ask(self, verb, *x):
        """Give an order once, and return its result."""
        return ORDER.unpack(self._ask(verb, *x, attempts=1))[1]

    def report(self):
        fields = REPORT.unpack(self._ask("report", attempts=None))
        counters = Counter(dict(zip(COUNTERS, fields, strict=False)))
        kept = {place: fields[67 + place] for place in KEPT}
        return Report(counters, fields[64], fields[65:67], kept)

    def faults_on(self, verb, *x):
        before = self.report().counters
        self.tell(verb, *x)
        return (self.report().counters - before)["service_faults"] == 1

    def stop_keeping(self):
        board = self.board
        board.wire.send(board.peer.udp(board.trusted, 9, bytes(STOP_LENGTH - HEADERS)))
        return self.report().kept

    def wait_for_more(self, counter, count=1):
        """As Linux reads it, so the service need not be able to answer."""
        goal = self.linux.counted()[counter] + count
        wait_until(self.linux.counted, lambda counted: counted[counter] >= goal)

    @contextmanager
    def failing(self):
        """In the block, the service faults at the end of each life's first run."""
        own = self.board.trusted
        other = IPv4Address(own.ip) + 1
        self.linux.recount()
        self.tell("address", int(other))
        self.linux.wait_counted(lambda counted: counted["service_faults"] >= 3)
        try:
            yield
        finally:
            self._address = Endpoint(own.mac, str(other))
            self._ask("address", int(IPv4Address(own.ip)), attempts=None)
            self._address = own

    @contextmanager
    def witnessed(self, options=""):
        """Linux watches from before the block until it has seen enough slices."""
        console = self.board.console
        start = console.mark()
        job = self.board.start(f"insmod {WITNESS} {options} && rmmod witness")
        console.expect("witness: watching", since=start)
        seen = SimpleNamespace()
        yield seen
        line = r"witness: changed=(\w+) longest_us=(\d+) percent=(\d+)\."
        found = console.expect(line, 120, since=start)
        seen.changed, seen.longest_us = found[1], int(found[2])
        seen.percent = int(found[3])
        job.wait()
