# SPDX-License-Identifier: BSD-3-Clause
"""G2: Linux gets a frame only after every earlier trusted one is queued."""

import enet_map as enet
import pytest
from monitor_calls import OWNED, RECEIVE, RECEIVE_PADDING, Result, descriptor
from rogue_driver import BUFFERS, RING, guest_files  # noqa: F401
from rogue_traffic import (
    BURST,
    EXPERIMENT,
    counter_stopped,
    deliver,
    echo_datagram,
    echo_requests,
    flood_linux_between_echoes,
    is_echo,
    number_of,
    numbered,
    starved,
    tagged,
    to_linux,
)
from scapy.layers.inet import ICMP, IP, TCP, IPOption_NOP, fragment
from scapy.layers.l2 import ARP, Ether

from lab.frames import BROADCAST, contains

pytest_plugins = ["rogue_fixtures"]
pytestmark = pytest.mark.guarantee("G2")

STRANGER_MAC = "02:43:4e:41:02:00"
SECRET = b"for the service alone"
BUFFER_SIZE = 2048
BACKLOG_FRAMES = 256


def trusted_frames(target):
    """Every way to address the trusted endpoint."""
    host, trusted = target.host, target.trusted
    ether = Ether(src=host.mac, dst=trusted.mac)
    ip = IP(src=host.ip, dst=trusted.ip)
    udp = echo_datagram(target, SECRET)
    with_options = IP(src=host.ip, dst=trusted.ip, options=[IPOption_NOP()] * 4)
    to_its_ip = [
        Ether(src=host.mac, dst=mac) / datagram
        for mac in (trusted.mac, target.linux.mac, STRANGER_MAC, BROADCAST)
        for datagram in (ip / udp, with_options / udp, *fragment(ip / udp, 24))
    ]
    frames = [
        *to_its_ip,
        ether / ip / TCP() / SECRET,
        ether / ARP(op="is-at", hwsrc=host.mac, psrc=host.ip, pdst=trusted.ip),
        Ether(src=host.mac, dst=trusted.mac, type=EXPERIMENT) / SECRET,
    ]
    wrappings = ([], [(0x8100, 7)], [(0x88A8, 0), (0x8100, 3)])
    return [tagged(frame, *tags) for frame in frames for tags in wrappings]


def strangers_frame(target, number):
    header = Ether(src=target.host.mac, dst=STRANGER_MAC, type=EXPERIMENT)
    return numbered(header / bytes(46), number)


@pytest.mark.core
def test_promiscuous_linux_never_sees_a_trusted_frame(rogue, target, wire):
    rogue.write((enet.RCR, enet.RCR_RUNNING | enet.RCR_PROM))
    hidden = trusted_frames(target)
    for number, frame in enumerate(hidden):
        wire.send(frame, strangers_frame(target, number))

    assert rogue.receive(last=len(hidden) - 1) == list(range(len(hidden)))
    assert rogue.counted()["trusted_rx"] == len(hidden)


@pytest.mark.needs("lab")
def test_receive_call_serves_trusted_frames_and_shows_none(rogue, board, wire):
    """With no tick to sort them first, the frames pass through Linux's own call."""
    rogue.poke(
        RING,
        descriptor(rogue.arena + BUFFERS, status=OWNED)
        + descriptor(rogue.arena + BUFFERS + BUFFER_SIZE, status=OWNED),
    )
    before, after = echo_requests(board, [1, 2], SECRET.rjust(500))
    (own,) = to_linux(board, [3])

    with counter_stopped(rogue), wire.capture(is_echo) as replies:
        deliver(rogue, [before, own, after])
        reply = rogue.smc(RECEIVE, rogue.arena + RING, 2, 0, 2)
        assert (reply.x0, reply.x1) == (Result.OK, 1)
        assert [number_of(frame) for frame in replies.take(2)] == [1, 2]

    expected = (bytes(RECEIVE_PADDING) + own).ljust(2 * BUFFER_SIZE, b"\0")
    assert rogue.peek(BUFFERS, 2 * BUFFER_SIZE) == expected


@pytest.mark.guarantee("G6")
def test_linux_that_never_reads_loses_its_oldest_frames(rogue, target):
    sent = 1000
    flood_linux_between_echoes(target, sent)

    assert rogue.receive(last=sent - 1) == list(range(sent - BACKLOG_FRAMES, sent))
    assert rogue.counted()["rx_unread"] == sent - BACKLOG_FRAMES


def test_skipped_and_replayed_receive_slots_skip_no_frame(rogue, target, wire):
    size, slots = 8, [5, 5, 0, 7, 2]
    buffers = [BUFFERS + slot * BUFFER_SIZE for slot in range(size)]
    ring = b"".join(descriptor(rogue.arena + at, status=OWNED) for at in buffers)
    rogue.poke(RING, ring)
    own = to_linux(target, range(1, 5))

    with wire.capture(is_echo) as replies:
        for frames in zip(own, echo_requests(target, range(4)), strict=True):
            wire.send(*frames)
        assert [number_of(frame) for frame in replies.take(4)] == list(range(4))
    results = rogue.smcs([(RECEIVE, rogue.arena + RING, size, s, 1) for s in slots])

    filled, refused = (Result.OK, 1), (Result.CHAIN, 0)
    assert [result[:2] for result in results] == [filled, refused, *[filled] * 3]
    for slot, frame in zip(dict.fromkeys(slots), own, strict=True):
        assert rogue.peek(buffers[slot] + RECEIVE_PADDING, len(frame)) == frame


def fill_trusted_queue(module):
    """With ring 2 starved, ask until the queue is full. Returns how often."""
    board = module.target
    asked = 0

    def is_full(counted):
        # The service holds one more: the answer that it could not send.
        return counted["trusted_rx"] - counted["trusted_tx"] > board.config.queue_slots

    def has_settled(counted):
        return counted["trusted_rx"] == asked or is_full(counted)

    while True:
        board.wire.send(*echo_requests(board, range(asked, asked + 2 * BURST)))
        asked += 2 * BURST
        if is_full(module.wait_counted(has_settled)):
            return asked


@pytest.mark.needs("lab")
@pytest.mark.core
def test_full_queue_withholds_linuxs_frames_then_wakes_it(onlooker, board, peer, wire):
    marker = b"is Linux awake?"
    with wire.capture(is_echo) as echoes, wire.capture(contains(marker)) as pongs:
        with starved(board, 2):
            # This one is sorted, and waits for Linux, before the queue fills.
            onlooker.write((enet.EIMR, 0))
            wire.send(peer.ip(board.linux) / ICMP(seq=0) / marker)
            asked = fill_trusted_queue(onlooker)
            deliver(onlooker, [peer.ip(board.linux) / ICMP(seq=1) / marker])

            onlooker.write((enet.EIMR, enet.EIR_RXF | enet.EIR_TXF))
            seen = onlooker.wait_counted(lambda c: c["again"] or c["linux_rx"])
            assert seen["linux_rx"] == 0

        assert [Ether(pong)[ICMP].seq for pong in pongs.take(2)] == [0, 1]
        assert [number_of(echo) for echo in echoes.take(asked)] == list(range(asked))
