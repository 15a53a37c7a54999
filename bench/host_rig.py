# SPDX-License-Identifier: BSD-3-Clause
"""Measures a board from the host, in real time, with pktgen at both ends."""

import json
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bench import arithmetic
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
from build import pktgen
from lab.errors import LabError
from lab.hardware import HardwareBoard
from lab.target import Target

# The usual quarter of a virtual second becomes the paper's ten seconds.
DEFAULT_STRETCH = 40.0

_IDLE_SECONDS = "1"
_ANSWER_SECONDS = "10"
# pktgen asks at even intervals. This keeps them out of step with a round timer.
_DETUNE = 0.987


class HostRig(Rig):
    def __init__(self, target: Target, interface: str, stretch: float) -> None:
        self._pktgen = pktgen.build_host()
        self._stretch = stretch
        self._linux = f"{target.linux.ip}:{LINUX_PORT}"
        self._trusted = f"{target.trusted.ip}:{target.echo_port}"
        address = source_address(interface, target.linux.ip)
        source_address(interface, target.trusted.ip)
        super().__init__(target, address, _ip("link", "show", interface)["address"])

    def throughput(
        self, flows: Sequence[Flow], seconds: float, detail: bool = False
    ) -> Measurement:
        procedures = {
            ("linux", "tx"): self._linux_sends,
            ("linux", "rx"): self._linux_receives,
            ("trusted", "tx"): self._trusted_sends,
            ("trusted", "rx"): self._trusted_receives,
        }
        seconds *= self._stretch
        figures: Figures = {}
        with ThreadPoolExecutor() as pool:
            rates = [
                pool.submit(procedures[flow.world, flow.direction], flow, seconds)
                for flow in flows
            ]
            for flow, rate in zip(flows, rates, strict=True):
                figures |= self.rate_figures(flow, rate.result())
        return Measurement(figures)

    def round_trips(self, world: World, count: int, a_second: float) -> Measurement:
        options = ["--count", str(count), "--rate", str(a_second * _DETUNE)]
        if world == "trusted":
            report = self._run("rtt", "--to", self._trusted, *options)
        else:
            echo = self.target.start(
                f"pktgen echo --bind {self._linux} --duration {TIMEOUT}"
            )
            self.target.wait_listening("udp", LINUX_PORT)
            report = self._run("rtt", "--to", self._linux, *options)
            echo.stop()
        return Measurement(pktgen_round_trips(report))

    def round_trips_from_linux(self, count: int, a_second: float) -> Measurement:
        options = f"--count {count} --rate {a_second * _DETUNE} --json"
        with self._serving("echo") as (_, address):
            result = self.target.run(f"pktgen rtt --to {address} {options}", TIMEOUT)
        return Measurement(pktgen_round_trips(pktgen_report(result.output)))

    def idle(self, seconds: float) -> Measurement:
        raise LabError("only the emulator can tell how busy the core is")

    def _linux_sends(self, flow: Flow, seconds: float) -> float:
        options = shlex.join(self.send_options(flow, seconds))
        with self._serving("receive", "--idle", _IDLE_SECONDS) as (receiver, address):
            self.target.run(f"pktgen send --to {address} {options}", TIMEOUT)
            try:
                output, _ = receiver.communicate(timeout=float(_ANSWER_SECONDS))
            except subprocess.TimeoutExpired:
                raise LabError(
                    f"nothing came to {address}: is there a firewall?"
                ) from None
        return pktgen_report(output)["pps"]

    def _linux_receives(self, flow: Flow, seconds: float) -> float:
        receiver = self.target.start(
            f"pktgen receive --bind {self._linux} --idle {_IDLE_SECONDS} "
            f"--duration {seconds + float(_ANSWER_SECONDS)} --json"
        )
        self.target.wait_listening("udp", LINUX_PORT)
        sent = self._offer(self._linux, flow, seconds)
        got = pktgen_report(receiver.wait(TIMEOUT).output)
        return _delivered_rate(sent, got)

    def _trusted_sends(self, flow: Flow, seconds: float) -> float:
        options = self.send_options(flow, seconds)
        return self._run("source", "--to", self._trusted, *options)["pps"]

    def _trusted_receives(self, flow: Flow, seconds: float) -> float:
        query = ("sink", "--to", self._trusted, "--timeout", _ANSWER_SECONDS)
        # Each query clears the counts.
        self._run(*query)
        sent = self._offer(self._trusted, flow, seconds)
        return _delivered_rate(sent, self._run(*query))

    def _offer(self, address: str, flow: Flow, seconds: float) -> Figures:
        return self._run(
            *("send", "--to", address, "--size", str(flow.size)),
            *("--rate", str(self.offered_rate(flow)), "--duration", str(seconds)),
        )

    def _run(self, *arguments: str) -> Figures:
        command = [str(self._pktgen), *arguments, "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise LabError(f"{shlex.join(command)} failed:\n{done.stderr}")
        return pktgen_report(done.stdout)

    @contextmanager
    def _serving(self, *arguments: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
        """pktgen on a free port of the host, and that address."""
        command = [
            *(str(self._pktgen), *arguments, "--json"),
            *("--bind", f"{self.peer_ip}:0", "--duration", str(TIMEOUT)),
        ]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as server:
            assert server.stderr is not None
            try:
                announcement = server.stderr.readline()
                if not announcement.startswith("listening on "):
                    raise LabError(f"{shlex.join(command)} failed:\n{announcement}")
                yield server, announcement.split()[-1]
            finally:
                server.kill()


def _delivered_rate(sent: Figures, got: Figures) -> float:
    return arithmetic.delivered_rate(got["packets"], sent["seconds"], got["seconds"])


def source_address(interface: str, board_ip: str) -> str:
    """Our address towards the board. No flood may leave by any other way."""
    advice = f"give {interface} a free address in the board's subnet"
    try:
        route = _ip("route", "get", board_ip)
    except LabError as error:
        raise LabError(f"{error}: {advice}") from None
    if route["dev"] != interface or "gateway" in route:
        raise LabError(f"{board_ip} is not on the link of {interface}: {advice}")
    return route["prefsrc"]


def _ip(*arguments: str) -> dict[str, str]:
    done = subprocess.run(["ip", "-json", *arguments], capture_output=True, text=True)
    if done.returncode != 0:
        raise LabError(f"`ip {shlex.join(arguments)}` says {done.stderr.strip()}")
    entry: dict[str, str] = json.loads(done.stdout)[0]
    return entry


@contextmanager
def connect(
    setup: Setup,
    interface: str,
    serial_port: str,
    reset_command: str | None = None,
    stretch: float = DEFAULT_STRETCH,
) -> Iterator[HostRig]:
    config = setup.config()
    source_address(interface, config.linux.ip)
    with HardwareBoard(
        interface,
        serial_port,
        config,
        mode=setup.mode,
        reset_command=reset_command,
        files=guest_files() if reset_command else None,
    ) as board:
        # From here on the traffic is too fast for Python to look at.
        board.wire.unplug()
        yield HostRig(board, interface, stretch)
