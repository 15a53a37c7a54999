# SPDX-License-Identifier: BSD-3-Clause
"""The payloads of apps/echo/echo_bench.h, version 1."""

import struct

from bench.arithmetic import FULL_SIZE, SMALL_SIZE

DATA, PING, START, QUERY, REPORT = b"CNd1", b"CNp1", b"CNs1", b"CNq1", b"CNr1"
SEQUENCE_OFFSET = 4
REPORT_SIZE = 44


def data(size: int) -> bytes:
    return DATA.ljust(size, b"\0")


def echo_request(number: int) -> bytes:
    return struct.pack(">4sI", PING, number).ljust(FULL_SIZE, b"\0")


def small_echo_request() -> bytes:
    """For the peer to number."""
    return PING.ljust(SMALL_SIZE, b"\0")


def sequence_number(payload: bytes) -> int:
    return int.from_bytes(payload[SEQUENCE_OFFSET : SEQUENCE_OFFSET + 4], "big")


def start_source(size: int, count: int, gap: float) -> bytes:
    """`gap` is in seconds, and 0 for flat out."""
    return struct.pack(">4sIII", START, count, size, round(gap * 1e9))


def stop_source() -> bytes:
    return start_source(FULL_SIZE, count=0, gap=0)


def query_sink() -> bytes:
    return QUERY.ljust(REPORT_SIZE, b"\0")


def sink_frames(report: bytes) -> int:
    """How many the sink has counted since the query before."""
    kind, frames = struct.unpack_from(">4sQ", report)
    return frames if kind == REPORT else 0
