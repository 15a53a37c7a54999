# SPDX-License-Identifier: BSD-3-Clause
"""Experiments on the agent's firmware. They need the emulator."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address

from bench import peer
from bench.lab_rig import LabRig, cpu_figures
from bench.rig import TIMEOUT, Flow, Measurement, Rig
from lab.agent import Agent
from lab.errors import LabError

RULES = 64

_FLOOD_PORT = 9
_HANDSHAKE_SECONDS = (0.5, 2.0, 8.0)


def worst_rules(flow: Flow, linux_ip: str, peer_ip: str) -> list[dict[str, object]]:
    """Only the last matches. The others fail the monitor's last comparison."""
    sends = flow.direction == "tx"
    source, destination = (linux_ip, peer_ip) if sends else (peer_ip, linux_ip)
    wanted = int(IPv4Address(destination))
    return [
        {
            "direction": "out" if sends else "in",
            "action": "drop" if distance else "accept",
            "family": "ipv4",
            "protocol": "udp",
            "source": f"{source}/32",
            "destination": f"{IPv4Address(wanted ^ distance)}/32",
            "source_ports": [1, 65535],
            "destination_ports": [1, 65535],
        }
        for distance in reversed(range(RULES))
    ]


def behind_rules(rig: Rig, flow: Flow, seconds: float) -> Measurement:
    with operating(rig) as agent:
        agent.set_rules(worst_rules(flow, rig.target.linux.ip, rig.peer_ip))
    measurement = rig.throughput([flow], seconds)
    with operating(rig) as agent:
        rules = agent.call("GET", "/v1/firewall")["rules"]
    *missed, last = (rule["counters"]["packets"] for rule in rules)
    if any(missed) or last < measurement.figures["linux_pps"] * seconds:
        raise LabError(f"the flow did not pass every rule: they count {missed}, {last}")
    return measurement


def handshake(rig: Rig, flood: bool) -> Measurement:
    """One new connection that reads the status, while Linux computes or floods."""
    board = lab_of(rig).board
    load = f"pktgen send --to {rig.peer_ip}:{_FLOOD_PORT} --duration 3600"
    with operating(rig) as agent, _running(rig, load if flood else "true"):
        for seconds in _HANDSHAKE_SECONDS:
            peer.start(board, peer.Plan(0, seconds, 0), wait_for_board=False)
            status = agent.request("GET", "/v1/status", timeout=TIMEOUT).status
            if status != 200:
                raise LabError(f"the agent answered {status}")
            was_all_seen = not peer.is_done(board)
            report = peer.finish(board)
            if was_all_seen:
                return Measurement(cpu_figures(report, seconds))
    raise LabError(f"no handshake ended within {seconds} s of the board's time")


@contextmanager
def operating(rig: Rig) -> Iterator[Agent]:
    """An idle board's clock races ahead, and the agent would time the host out."""
    with _running(rig, "while :; do :; done"):
        yield lab_of(rig).board.agent


@contextmanager
def _running(rig: Rig, command: str) -> Iterator[None]:
    job = rig.target.start(command)
    yield
    job.stop()


def lab_of(rig: Rig) -> LabRig:
    if not isinstance(rig, LabRig):
        raise LabError("only the emulated board can measure the agent")
    return rig
