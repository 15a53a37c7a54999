# SPDX-License-Identifier: BSD-3-Clause
"""Measures the emulated board in virtual time, with the peer inside QEMU."""

import math
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from bench import arithmetic, peer, protocol, symbols
from bench.peer import Plan, Report, Stream
from bench.rig import (
    LINUX_PORT,
    TIMEOUT,
    Figures,
    Flow,
    Measurement,
    Rig,
    World,
    guest_files,
    pktgen_report,
    pktgen_round_trips,
)
from bench.setups import Setup
from build import linux
from lab.board import Board
from lab.segment import Segment

# One instruction is one nanosecond, and an idle core skips to its next timer.
ICOUNT = "shift=0,sleep=off"
# An upload comes from the host, so an idle core waits for it in real time.
ICOUNT_FOR_THE_HOST = "shift=0,sleep=on"
SEED = 2024

# In gigabit seconds: a slower link stretches them.
_WARMUP = 0.03
_DRAIN = 0.05
# Between samples of the program counter. Prime, so no loop keeps step with it.
_SAMPLE_EVERY = 997e-9
_SINK_READINGS = 50
_RTT_DRAIN = 1.0
# Before each run, since the tick stays fast for a second after a flood.
_REST = 1.1

_START_PORT = 6001
_PEER_PORTS = {"linux": 6002, "trusted": 6003}


class LabRig(Rig):
    def __init__(self, board: Board, elf: Path) -> None:
        self.board = board
        self._elf = elf
        self._peer = board.segment.probe()
        self._linux_runs = True
        super().__init__(board, self._peer.ip, self._peer.mac)

    def throughput(
        self, flows: Sequence[Flow], seconds: float, detail: bool = False
    ) -> Measurement:
        warmup, drain = _WARMUP, _DRAIN * 1000 / self.link_mbps
        loaded = warmup + seconds
        streams = {flow: self._streams(flow, loaded, drain) for flow in flows}
        plan = Plan(
            warmup,
            seconds,
            drain,
            [stream for each in streams.values() for stream in each],
            protocol.SEQUENCE_OFFSET,
            self._symbols.copy_routines() if detail else (),
            _SAMPLE_EVERY if detail else 0,
        )
        report, output = self.run(plan, *self._linux_side(flows, plan))

        figures: Figures = {"out_of_sequence": report.out_of_sequence}
        frames = 0.0
        for flow in flows:
            if flow.direction == "tx":
                rate = report.frames_by_port.get(_PEER_PORTS[flow.world], 0) / seconds
            elif flow.world == "linux":
                got = pktgen_report(output)
                rate = arithmetic.delivered_rate(got["packets"], loaded, got["seconds"])
                figures["out_of_sequence"] += got["reordered"] + got["duplicates"]
            else:
                _, last = report.sent[plan.streams.index(streams[flow][0])]
                rate = _sink_rate(report, last + streams[flow][0].interval)
            figures |= self.rate_figures(flow, rate)
            frames += rate * seconds
        figures |= cpu_figures(report, seconds) | _costs(report, frames, detail)
        if not detail:
            return Measurement(figures)
        total = figures["instructions_a_frame"]
        return Measurement(figures, self._symbols.profile(report.samples, total))

    def round_trips(self, world: World, count: int, a_second: float) -> Measurement:
        times = arithmetic.random_times(count, a_second, SEED)
        payloads = [protocol.echo_request(number) for number in range(count)]
        streams = [
            Stream(self.datagram(world, peer.RECORD_PORT, payload), _WARMUP + time)
            for time, payload in zip(times, payloads, strict=True)
        ]
        plan = Plan(_WARMUP, times[-1], _RTT_DRAIN, streams)
        server = self._server("echo", plan.seconds) if world == "linux" else ""
        report, _ = self.run(plan, server)

        answered_at = {payload: time for time, payload in reversed(report.recorded)}
        trips = [
            (answered_at.get(payload, math.inf) - asked_at) * 1000
            for payload, (asked_at, _) in zip(payloads, report.sent, strict=True)
        ]
        figures = {
            "rtt_p50_ms": arithmetic.percentile(trips, 50),
            "rtt_p99_ms": arithmetic.percentile(trips, 99),
            "lost": trips.count(math.inf),
        }
        return Measurement(figures | cpu_figures(report, plan.window))

    def round_trips_from_linux(self, count: int, a_second: float) -> Measurement:
        plan = Plan(0, count / a_second, _RTT_DRAIN)
        address = f"{self.peer_ip}:{peer.ECHO_PORT}"
        client = f"pktgen rtt --to {address} --count {count} --rate {a_second} --json"
        report, output = self.run(plan, client=client)
        figures = pktgen_round_trips(pktgen_report(output))
        return Measurement(figures | cpu_figures(report, plan.window))

    def idle(self, seconds: float) -> Measurement:
        # The warm-up lets an adaptive timer slow down.
        report, _ = self.run(Plan(seconds, seconds, 0))
        return Measurement(cpu_figures(report, seconds))

    def kill_linux(self) -> None:
        if self._linux_runs:
            super().kill_linux()
        self._linux_runs = False

    def set_link(self, mbps: int) -> None:
        set_link_speed(self.board, mbps)
        self.link_mbps = self.attach()

    def run(self, plan: Plan, server: str = "", client: str = "") -> tuple[Report, str]:
        """Linux starts the run itself, so the host's speed plays no part in it."""
        peer.start(self.board, plan, wait_for_board=self._linux_runs)
        if not self._linux_runs:
            return peer.finish(self.board), ""
        script = [
            f"usleep {round(_REST * 1e6)}",
            *([f"{server} &", f"usleep {round(_WARMUP * 1e6)}"] if server else []),
            f"pktgen send --to {self.peer_ip}:{_START_PORT} --count 1 >/dev/null",
            *([f"{client} &"] if client else []),
            f"usleep {round(plan.seconds * 1e6)}",
            "wait",
        ]
        output = self.board.run("\n".join(script), TIMEOUT).output
        return peer.finish(self.board), output

    def _server(self, mode: str, seconds: float) -> str:
        """pktgen, serving until `seconds` into the run."""
        address = f"{self.board.linux.ip}:{LINUX_PORT}"
        return f"pktgen {mode} --bind {address} --duration {_WARMUP + seconds} --json"

    def _linux_side(self, flows: Sequence[Flow], plan: Plan) -> tuple[str, str]:
        server = client = ""
        loaded = plan.warmup + plan.window
        for flow in flows:
            if flow.world == "linux" and flow.direction == "rx":
                count = round(loaded / self._interval(flow))
                server = self._server("receive", loaded + plan.drain / 2)
                server += f" --count {count}"
            elif flow.world == "linux":
                address = f"{self.peer_ip}:{_PEER_PORTS['linux']}"
                options = self.send_options(flow, loaded)
                client = f"pktgen send --to {address} {shlex.join(options)} >/dev/null"
        return server, client

    def _interval(self, flow: Flow) -> float:
        return max(flow.load, 1) / self.offered_rate(flow)

    def _streams(self, flow: Flow, loaded: float, drain: float) -> list[Stream]:
        """What the peer sends for a flow. The data, if any, comes first."""
        port = _PEER_PORTS[flow.world]
        interval = self._interval(flow)
        count = round(loaded / interval)
        if flow.direction == "tx" and flow.world == "linux":
            return []
        if flow.direction == "tx":
            gap = interval if flow.load < 1 else 0
            begin = protocol.start_source(flow.size, 2 * count, gap)
            return [
                Stream(self.datagram("trusted", port, begin)),
                Stream(self.datagram("trusted", port, protocol.stop_source()), loaded),
            ]

        frame = self.datagram(flow.world, port, protocol.data(flow.size))
        if flow.world == "linux":
            # The load outlasts pktgen, which would empty its socket faster in peace.
            count += round(drain / interval)
            return [Stream(frame, count=count, interval=interval, numbered=True)]
        query = self.datagram("trusted", peer.RECORD_PORT, protocol.query_sink())
        return [
            # A moment late, so that the first reading is taken before any data.
            Stream(frame, 1e-9, count, interval, numbered=True),
            Stream(query, count=_SINK_READINGS, interval=loaded / _SINK_READINGS),
            Stream(query, loaded + drain / 2),
        ]

    def datagram(self, world: World, from_port: int, payload: bytes) -> bytes:
        board = self.board
        to, port = board.linux, LINUX_PORT
        if world == "trusted":
            to, port = board.trusted, board.echo_port
        return bytes(
            Ether(src=self._peer.mac, dst=to.mac)
            / IP(src=self._peer.ip, dst=to.ip)
            / UDP(sport=from_port, dport=port)
            / payload
        )

    @cached_property
    def _symbols(self) -> symbols.Symbols:
        board = self.board
        return symbols.Symbols(
            firmware=symbols.listing(self._elf),
            kernel=(linux.kernel_build() / "System.map").read_text(),
            driver=board.run(r"grep -E '\[(fec|cna)]' /proc/kallsyms", TIMEOUT).output,
        )


@contextmanager
def boot(setup: Setup) -> Iterator[LabRig]:
    peer_mac = Segment.of(setup.config()).probe().mac
    built = setup.firmware()
    with Board(
        setup.mode,
        settings=setup.settings,
        service=setup.service,
        updates=setup.updates,
        module=setup.module,
        bl31=built.bin,
        cores=1,
        icount=ICOUNT_FOR_THE_HOST if setup.updates else ICOUNT,
        qemu_args=peer.qemu_arguments(peer_mac),
        files=guest_files(),
        # The figures are the firmware's, without the polling of Linux's helper.
        courier=False,
        wait=False,
    ) as board:
        board.wait_shell()
        board.run("lab-network wait", TIMEOUT)
        yield LabRig(board, built.elf)


def set_link_speed(board: Board, mbps: int) -> None:
    board.set_switch("/machine/enet", "partner-speed", mbps)
    has_speed = f"grep -qx {mbps} /sys/class/net/eth0/speed"
    board.run(f"until {has_speed}; do usleep 10000; done; lab-network wait", TIMEOUT)


def _sink_rate(report: Report, offered_for: float) -> float:
    times = [time for time, _ in report.recorded]
    counts = accumulate(protocol.sink_frames(reply) for _, reply in report.recorded)
    readings = list(zip(times, counts, strict=True))
    return arithmetic.counter_rate(readings, offered_for) if readings else 0.0


def cpu_figures(report: Report, seconds: float) -> Figures:
    return {
        "cpu_percent": report.meter["instructions"] / 1e7 / seconds,
        "el3_percent": report.meter["el3-instructions"] / 1e7 / seconds,
        "el3_longest_us": report.meter["el3-longest"] / 1000,
        "secure_percent": report.meter["secure-instructions"] / 1e7 / seconds,
        "secure_ms": report.meter["secure-instructions"] / 1e6,
        "secure_longest_us": report.meter["secure-longest"] / 1000,
    }


def _costs(report: Report, frames: float, detail: bool) -> Figures:
    totals = {
        "instructions": report.meter["instructions"],
        "el3_instructions": report.meter["el3-instructions"],
        "el3_entries": report.meter["el3-entries"],
        "mmio": report.register_accesses,
        "cache_operations": report.meter["cache-operations"],
    }
    if detail:
        totals["copied_bytes"] = report.meter["copied-bytes"]
        totals["el3_copied_bytes"] = report.meter["el3-copied-bytes"]
    return {
        f"{name}_a_frame": total / frames if frames else math.inf
        for name, total in totals.items()
    }
