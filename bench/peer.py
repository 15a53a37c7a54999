# SPDX-License-Identifier: BSD-3-Clause
"""Drives the traffic peer inside QEMU (tools/qemu/hw/net/enet_peer.c)."""

import base64
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.rig import TIMEOUT
from lab.board import Board
from lab.errors import Timeout

UDP_PAYLOAD_OFFSET = 42
ECHO_PORT = 7
# Whatever the board sends to this port is reported with its time.
RECORD_PORT = 6000

_VERSION = 1
_PATH = "/machine/peripheral/peer"
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Stream:
    """Copies of a frame. Times are seconds from the start of the run."""

    frame: bytes
    start: float = 0.0
    count: int = 1
    interval: float = 0.0
    numbered: bool = False


@dataclass(frozen=True)
class Plan:
    warmup: float
    window: float
    drain: float
    streams: Sequence[Stream] = ()
    # Where a numbered datagram has its number, from the start of its payload.
    sequence_offset: int = 0
    copy_routines: Sequence[int] = ()
    sample_every: float = 0.0

    @property
    def seconds(self) -> float:
        return self.warmup + self.window + self.drain


@dataclass(frozen=True)
class Report:
    # When each stream's first and last frames began.
    sent: list[tuple[float, float]]
    # When each datagram to RECORD_PORT ended, and its payload.
    recorded: list[tuple[float, bytes]]
    # The rest covers the window, but for the meter's longest stays.
    frames_by_port: dict[int, int]
    out_of_sequence: int
    register_accesses: int
    meter: dict[str, int]
    samples: dict[int, int]


def qemu_arguments(mac: str) -> list[str]:
    return ["-device", f"enet-peer,id=peer,mac={mac}"]


def start(board: Board, plan: Plan, wait_for_board: bool) -> None:
    """Begin now, or with the board's next datagram to the peer."""
    offset = UDP_PAYLOAD_OFFSET + plan.sequence_offset
    streams = [
        {
            "frame": base64.b64encode(stream.frame).decode(),
            "start-ns": _nanoseconds(stream.start),
            "interval-ns": _nanoseconds(stream.interval),
            "count": stream.count,
            "sequence-offset": offset if stream.numbered else 0,
        }
        for stream in plan.streams
    ]
    value = {
        "version": _VERSION,
        "wait-for-board": wait_for_board,
        "warmup-ns": _nanoseconds(plan.warmup),
        "window-ns": _nanoseconds(plan.window),
        "drain-ns": _nanoseconds(plan.drain),
        "sample-ns": _nanoseconds(plan.sample_every),
        "echo-port": ECHO_PORT,
        "record-port": RECORD_PORT,
        "sequence-offset": offset,
        "stream-count": len(streams),
        "streams": streams,
        "copy-routines": list(plan.copy_routines),
    }
    board.qmp("qom-set", path=_PATH, property="plan", value=value)


def is_done(board: Board) -> bool:
    return bool(board.get_switch(_PATH, "done"))


def finish(board: Board) -> Report:
    deadline = time.monotonic() + TIMEOUT
    while not is_done(board):
        if time.monotonic() > deadline:
            raise Timeout(f"the peer's run did not end in {TIMEOUT:.0f} s")
        time.sleep(_POLL_SECONDS)
    return _parse(board.get_switch(_PATH, "report"))


def _parse(report: dict[str, Any]) -> Report:
    samples = report["cpu"].pop("samples")
    return Report(
        sent=[(s["first-ns"] / 1e9, s["last-ns"] / 1e9) for s in report["streams"]],
        recorded=[
            (each["at-ns"] / 1e9, base64.b64decode(each["frame"])[UDP_PAYLOAD_OFFSET:])
            for each in report["recorded"]
        ],
        frames_by_port={flow["port"]: flow["frames"] for flow in report["flows"]},
        out_of_sequence=sum(flow["out-of-sequence"] for flow in report["flows"]),
        register_accesses=report["register-accesses"],
        meter=report["cpu"],
        samples={int(pc, 16): count for pc, count in samples.items()},
    )


def _nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)
