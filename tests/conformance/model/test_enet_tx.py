# SPDX-License-Identifier: BSD-3-Clause
"""The ENET model's transmitter."""

import struct
import zlib

import pytest
from enet_driver import (
    CLASS_EN,
    DBSWP,
    DMACFG,
    ECR,
    EIR,
    EN1588,
    FCE,
    GRA,
    LAST,
    LINK_TRAINING,
    MAC,
    MS,
    OPD,
    OWNED,
    QOS,
    RCR,
    RCR_USUAL,
    TACC,
    TCR,
    TDAR,
    TX_CRC,
    US,
    frame,
    wire_time,
)
from scapy.layers.inet import ICMP, IP, TCP, UDP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Dot1Q, Ether

ROUND_ROBIN = 1
INSERT_CHECKSUMS = 3 << 27
GAP = 96
PAUSE_ADDRESS = bytes.fromhex("0180c2000001")


def load(enet, counts, size=60):
    for ring, count in counts.items():
        for _ in range(count):
            enet.queue(frame(size, tag=ring), ring)
    for ring in counts:
        enet.kick(ring)


def rings_on_wire(enet, duration=MS):
    enet.step(duration)
    return [each[-1] for each in enet.sent()]


@pytest.mark.parametrize("speed", [10, 100, 1000])
@pytest.mark.parametrize("size", [60, 1514])
def test_frames_leave_at_line_rate(enet, speed, size):
    enet.set("partner-speed", speed)
    enet.step(LINK_TRAINING)
    enet.start(speed)
    load(enet, {0: 5}, size)
    last_bit = 5 * wire_time(size, speed) - GAP * 1000 // speed
    assert len(rings_on_wire(enet, last_bit - 1)) == 4
    assert enet.tx[0][4].status & OWNED
    assert enet[TDAR[0]]
    assert len(rings_on_wire(enet, 1)) == 1
    assert not enet.tx[0][4].status & OWNED
    assert not enet[TDAR[0]]


def test_the_ring_wraps(enet):
    for tag in range(40):
        assert enet.transmit(frame(tag=tag)) == [frame(tag=tag)]


def test_round_robin_takes_turns(enet):
    enet[QOS] = ROUND_ROBIN
    load(enet, {0: 4, 1: 1, 2: 3})
    assert rings_on_wire(enet) == [0, 1, 2, 0, 2, 0, 2, 0]
    assert [enet.get(f"tx-frames{ring}") for ring in range(3)] == [4, 1, 3]


@pytest.mark.parametrize(("slope", "frames"), [(128, 4), (512, 10), (1536, 15)])
@pytest.mark.parametrize("best_effort", [0, 30])
def test_a_class_gets_the_share_that_its_slope_says(enet, slope, frames, best_effort):
    enet[DMACFG[2]] = CLASS_EN | slope
    load(enet, {2: 30, 0: best_effort})
    order = rings_on_wire(enet, 20 * wire_time(60))
    assert order.count(2) == frames
    assert order.count(0) == (20 - frames if best_effort else 0)


def test_a_disabled_class_sends_nothing(enet):
    enet[DMACFG[2]] = 0x200
    load(enet, {2: 1, 0: 1})
    assert rings_on_wire(enet) == [0]


def test_a_starved_ring_waits_until_it_is_released(enet):
    enet.set("starve-ring", 2)
    load(enet, {2: 2, 0: 2})
    assert rings_on_wire(enet) == [0, 0]
    enet.set("starve-ring", -1)
    assert rings_on_wire(enet) == [2, 2]


def test_half_a_frame_holds_up_every_ring(enet):
    whole = frame(100, tag=9)
    assert enet.transmit(whole[:20], status=0) == []
    assert enet.transmit(frame(tag=2), ring=2) == []
    assert enet.transmit(whole[20:]) == [whole, frame(tag=2)]


def test_short_frames_are_padded(enet):
    assert enet.transmit(frame(20, tag=1)) == [frame(20, tag=1).ljust(60, b"\0")]


def test_an_fcs_from_software_must_be_right(enet):
    fcs = zlib.crc32(frame()).to_bytes(4, "little")
    assert enet.transmit(frame() + fcs, status=LAST) == [frame()]
    assert enet.transmit(frame() + bytes(4), status=LAST) == []


def test_shift16_and_source_address_insertion(enet):
    enet[TACC], enet[TCR] = 1, 1 << 8
    assert enet.transmit(b"xx" + frame()) == [MAC + MAC + frame()[12:]]


@pytest.mark.parametrize(
    ("swap", "descriptor"),
    [
        (DBSWP, lambda size, status, at: struct.pack("<HHI", size, status, at)),
        (0, lambda size, status, at: struct.pack(">HHI", status, size, at)),
    ],
)
def test_legacy_descriptors_in_either_byte_order(enet, swap, descriptor):
    enet[ECR] = enet[ECR] & ~(EN1588 | DBSWP) | swap
    ring = enet.tx[0]
    enet.machine.write(ring.buffer(0), frame())
    ready = descriptor(60, OWNED | LAST | TX_CRC, ring.buffer(0))
    enet.machine.write(ring.base, 2 * ready + bytes(8))
    enet.kick()
    assert len(rings_on_wire(enet)) == 2
    done = descriptor(60, LAST | TX_CRC, ring.buffer(0))
    assert enet.machine.read(ring.base, 16) == 2 * done


V4 = {"src": "192.0.2.1", "dst": "192.0.2.9"}
ETHER = Ether(src="02:00:00:00:00:01", dst="02:00:00:00:00:02")


@pytest.mark.parametrize(
    "headers",
    [
        lambda **sum: IP(**V4, **sum) / UDP(**sum),
        lambda **sum: IP(**V4, **sum) / ICMP(**sum),
        lambda **sum: Dot1Q() / IP(**V4, options=b"\1" * 4, **sum) / TCP(**sum),
        lambda **sum: IPv6(src="2001:db8::1", dst="2001:db8::2") / TCP(**sum),
    ],
    ids=["udp", "icmp", "vlan-options-tcp", "ipv6-tcp"],
)
def test_checksums_are_inserted(enet, headers):
    blank = bytes(ETHER / headers(chksum=0) / (b"odd" * 11))
    right = bytes(ETHER / headers() / (b"odd" * 11))
    assert enet.transmit(blank, extended=INSERT_CHECKSUMS) == [right]
    assert enet.transmit(blank) == [blank]
    assert enet.transmit(right, extended=INSERT_CHECKSUMS) != [right]


def test_a_graceful_stop_lets_the_frame_finish(enet):
    load(enet, {0: 2}, 1514)
    enet[TCR] = 1
    assert not enet[EIR] & GRA
    assert rings_on_wire(enet) == [0]
    assert enet[EIR] & GRA
    enet[TCR] = 0
    assert rings_on_wire(enet) == [0]


def test_pause_frames_are_sent_and_obeyed(enet):
    enet[OPD], enet[TCR] = 1000, 1 << 3
    enet.step(US)
    [pause] = enet.sent()
    assert pause[:18] == PAUSE_ADDRESS + MAC + b"\x88\x08\0\1" + (1000).to_bytes(2)

    enet[RCR] = RCR_USUAL | FCE
    enet.offer(pause)
    enet.step(US)
    load(enet, {0: 1})
    assert rings_on_wire(enet, 511 * US) == []
    assert rings_on_wire(enet, 2 * US) == [0]


def kick_as_ring_2_runs_dry(enet, delay, other_ring_busy=True, read_first=False):
    enet[QOS] = ROUND_ROBIN
    load(enet, {2: 1})
    enet.set("starve-ring", 0)
    load(enet, {0: 1} if other_ring_busy else {})
    enet.step(wire_time(60) - GAP + delay)
    enet.sent()
    if read_first:
        assert enet[TDAR[2]] == 0
    return enet.transmit(frame(), ring=2)


def test_err007885_hangs_transmission_until_a_restart(enet):
    assert kick_as_ring_2_runs_dry(enet, delay=5) == []
    assert enet.get("tx-hangs") == 1
    enet.start()
    assert enet.transmit(frame(), ring=2) == [frame()]


@pytest.mark.parametrize(
    "how",
    [
        {"delay": 20},
        {"delay": 5, "read_first": True},
        {"delay": 5, "other_ring_busy": False},
    ],
)
def test_err007885_needs_a_blind_write_in_the_window_and_two_rings(enet, how):
    assert kick_as_ring_2_runs_dry(enet, **how) == [frame()]


def test_the_forced_race_spares_only_the_workaround(enet):
    enet.set("force-tdar-race", True)
    for _ in range(2):
        assert enet[TDAR[0]] == 0
        assert enet.transmit(frame()) == [frame()]
    assert enet.transmit(frame()) == []
