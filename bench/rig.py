# SPDX-License-Identifier: BSD-3-Clause
"""What an experiment asks of a board and its traffic peer, emulated or real."""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bench import arithmetic
from build import linux
from lab.errors import LabError
from lab.target import Target

World = Literal["linux", "trusted"]
Figures = dict[str, float]

LINUX_PORT = 5001
# Host time. Under icount a virtual second can take minutes on a busy machine.
TIMEOUT = 900.0

_HALT_MODULE = "/root/halt_on_panic.ko"


@dataclass(frozen=True)
class Flow:
    """UDP traffic. The direction is the board's: it sends "tx"."""

    world: World
    direction: Literal["tx", "rx"]
    size: int = arithmetic.FULL_SIZE
    # The part of the link that is offered.
    load: float = 1.0


@dataclass
class Measurement:
    figures: Figures
    # Instructions a frame, by function.
    profile: Figures = field(default_factory=dict)


class Rig(ABC):
    def __init__(self, target: Target, peer_ip: str, peer_mac: str) -> None:
        self.target = target
        self.peer_ip = peer_ip
        self._peer_mac = peer_mac
        self.link_mbps = self.attach()

    @abstractmethod
    def throughput(
        self, flows: Sequence[Flow], seconds: float, detail: bool = False
    ) -> Measurement:
        """Run the flows together. `detail` adds copies and a profile, if it can."""

    @abstractmethod
    def round_trips(self, world: World, count: int, a_second: float) -> Measurement:
        """The peer asks and the board echoes."""

    @abstractmethod
    def round_trips_from_linux(self, count: int, a_second: float) -> Measurement:
        """Linux asks and the peer echoes."""

    @abstractmethod
    def idle(self, seconds: float) -> Measurement:
        """No traffic at all."""

    def attach(self) -> int:
        """Spare the measurements any ARP. Returns the link's speed."""
        self.target.run(f"arp -s {self.peer_ip} {self._peer_mac}")
        return int(self.target.run("cat /sys/class/net/eth0/speed").output)

    def kill_linux(self) -> None:
        self.target.run(f"insmod {_HALT_MODULE}")
        self.target.crash()

    def offered_rate(self, flow: Flow) -> float:
        return flow.load / arithmetic.slot_seconds(flow.size, self.link_mbps)

    def send_options(self, flow: Flow, seconds: float) -> list[str]:
        """pktgen's options for a "tx" flow."""
        options = ["--size", str(flow.size), "--duration", str(seconds)]
        if flow.load < 1:
            options += ["--rate", str(self.offered_rate(flow))]
        return options

    def rate_figures(self, flow: Flow, frames_a_second: float) -> Figures:
        share = arithmetic.link_share(frames_a_second, flow.size, self.link_mbps)
        return {
            f"{flow.world}_pps": frames_a_second,
            f"{flow.world}_mbps": arithmetic.mbps(frames_a_second, flow.size),
            f"{flow.world}_share": share,
        }


def guest_files() -> dict[str, Path]:
    built = linux.module(Path(__file__).with_name("halt"))
    return {_HALT_MODULE: built / Path(_HALT_MODULE).name}


def pktgen_report(output: str) -> Figures:
    """The object on the last line of `pktgen --json`. It has null for 0 / 0."""
    try:
        report = json.loads(output.splitlines()[-1])
    except (IndexError, ValueError):
        raise LabError(f"pktgen printed no report:\n{output}") from None
    return {
        key: float(value or 0)
        for key, value in report.items()
        if not isinstance(value, str)
    }


def pktgen_round_trips(report: Figures) -> Figures:
    """pktgen's percentiles leave lost requests out, and ours must not."""
    lost = report["lost"] / report["requests"]
    return {
        "rtt_p50_ms": report["rtt_p50_us"] / 1000 if lost < 0.5 else math.inf,
        "rtt_p99_ms": report["rtt_p99_us"] / 1000 if lost <= 0.01 else math.inf,
        "lost": report["lost"],
    }
