# SPDX-License-Identifier: BSD-3-Clause
"""Trusted requests in a flood of small frames for Linux. It needs the emulator."""

from bench import agent, peer, protocol
from bench.arithmetic import SMALL_SIZE, slot_seconds
from bench.lab_rig import LabRig, cpu_figures
from bench.peer import Plan, Report, Stream
from bench.rig import TIMEOUT, Measurement, Rig
from lab.errors import LabError
from lab.frames import BROADCAST

LOAD_PERCENT = 95
REQUESTS = 5000

# Out of step with the timer's rates and with the flood.
_REQUEST_EVERY = 61.703e-6
# An agent at work on a handshake leaves them in its queue, which must hold them.
_BUSY_REQUEST_EVERY = 499.979e-6
_BUSY_REQUESTS = 2000
# The slowest tick notices the flood within this time. Its losses count apart.
_ONSET = 0.03
# Before the flood, for the tick to slow down. Half a slow tick out of step.
_QUIET = 1.505
_DRAIN = 0.2
_FLOOD_PORT = 6002


def measure(
    rig: Rig, dead: bool = False, broadcast: bool = False, requests: int = REQUESTS
) -> Measurement:
    lab = agent.lab_of(rig)
    if dead:
        lab.kill_linux()
    plan = _plan(lab, requests, _REQUEST_EVERY, _QUIET, broadcast)
    report, _ = lab.run(plan)
    return _judge(plan, report)


def in_handshake(rig: Rig) -> Measurement:
    """The agent uses whole slices, each of which outlasts the NIC's ring."""
    lab = agent.lab_of(rig)
    plan = _plan(lab, _BUSY_REQUESTS, _BUSY_REQUEST_EVERY, quiet=0, broadcast=False)
    with agent.operating(rig) as operator:
        peer.start(lab.board, plan, wait_for_board=False)
        status = operator.request("GET", "/v1/status", timeout=TIMEOUT).status
        was_in_flood = not peer.is_done(lab.board)
        report = peer.finish(lab.board)
    if status != 200 or not was_in_flood:
        raise LabError(f"the agent's answer, {status}, did not come in the flood")
    return _judge(plan, report)


def _plan(
    lab: LabRig, requests: int, every: float, quiet: float, broadcast: bool
) -> Plan:
    frame = lab.datagram("linux", _FLOOD_PORT, protocol.data(SMALL_SIZE))
    if broadcast:
        frame = bytes.fromhex(BROADCAST.replace(":", "")) + frame[6:]
    request = lab.datagram("trusted", peer.RECORD_PORT, protocol.small_echo_request())
    interval = slot_seconds(SMALL_SIZE, lab.link_mbps) * 100 / LOAD_PERCENT
    window = requests * every
    asked = round(_ONSET / every) + requests
    streams = [
        Stream(request, quiet, asked, every, numbered=True),
        # It outlasts the requests, so that none of them meets a quiet wire.
        Stream(frame, quiet, round((2 * _ONSET + window) / interval), interval),
    ]
    return Plan(quiet + _ONSET, window, _DRAIN, streams, protocol.SEQUENCE_OFFSET)


def _judge(plan: Plan, report: Report) -> Measurement:
    asked = plan.streams[0]
    answered = {protocol.sequence_number(reply) for _, reply in report.recorded}
    lost = set(range(asked.count)) - answered
    early = round(_ONSET / asked.interval)
    lost_early = sum(number < early for number in lost)
    figures = {
        "flood_loss": (len(lost) - lost_early) / (asked.count - early),
        "onset_lost_ms": lost_early * asked.interval * 1000,
    }
    return Measurement(figures | cpu_figures(report, plan.window))
