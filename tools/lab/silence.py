# SPDX-License-Identifier: BSD-3-Clause
"""Shows from the wire that Linux is cut off, and not merely quiet."""

from collections.abc import Iterator
from contextlib import contextmanager

from scapy.layers.inet import ICMP

from lab.errors import LabError
from lab.frames import HEADER_BYTES, sent_by
from lab.target import Target
from lab.traffic import FLOOD_PORT, FLOOD_SINK_MAC

_STATISTICS = "/sys/class/net/eth0/statistics"
_FRAMES_OUT = 1000
_FRAMES_IN = 10


@contextmanager
def only_the_service_sends(target: Target) -> Iterator[None]:
    """Raises LabError if any other frame leaves the board during the block."""
    is_trusted = sent_by(target.trusted.mac)
    # The wire keeps order, so an echo comes after all that was sent before it.
    target.peer.echo()
    with target.wire.capture(lambda f: not is_trusted(f), snap=HEADER_BYTES) as others:
        yield
        target.peer.echo()
    if others.frames:
        raise LabError(f"{len(others.frames):,} of Linux's frames reached the wire")


def prove_cut_off(target: Target) -> int:
    """Try both directions. Returns how many frames Linux sent in vain."""
    ping = target.peer.ip(target.linux) / ICMP()
    sink = target.segment.spare_ip(4)
    with only_the_service_sends(target):
        sent, received = _frames(target)
        for _ in range(_FRAMES_IN):
            target.wire.send(ping)
            target.peer.echo(attempts=1)
        target.run(
            f"arp -s {sink} {FLOOD_SINK_MAC} && "
            f"pktgen send --to {sink}:{FLOOD_PORT} --count {_FRAMES_OUT} && "
            f"until [ $(cat {_STATISTICS}/tx_packets) -ge {sent + _FRAMES_OUT} ]; "
            f"do usleep 10000; done && arp -d {sink}"
        )
        now_sent, now_received = _frames(target)
    if now_received != received:
        raise LabError(f"{now_received - received} frames reached Linux")
    return now_sent - sent


def _frames(target: Target) -> tuple[int, int]:
    """What Linux's driver has sent and received."""
    output = target.run(f"cat {_STATISTICS}/tx_packets {_STATISTICS}/rx_packets").output
    sent, received = map(int, output.split())
    return sent, received
