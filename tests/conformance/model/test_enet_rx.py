# SPDX-License-Identifier: BSD-3-Clause
"""The ENET model's receiver."""

import zlib

import pytest
from enet_driver import (
    BC_REJ,
    FTRL,
    GAUR,
    IAUR,
    LAST,
    MAC,
    MRBR,
    MS,
    OWNED,
    PROM,
    RACC,
    RCMR,
    RCR,
    RCR_USUAL,
    RDAR,
    RING_SIZE,
    RX_INT,
    frame,
    wire_time,
)
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

BROADCAST = b"\xff" * 6
STRANGER = bytes.fromhex("020000000099")
GROUP = bytes.fromhex("01005e0000fb")
MISS, TOO_LONG, TRUNCATED = 1 << 8, 1 << 5, 1
ICE, PCR, VLAN = 1 << 5, 1 << 4, 1 << 2
PADREM, IPDIS, PRODIS, SHIFT16 = 1, 1 << 1, 1 << 2, 1 << 7
STRIP_FCS = 1 << 14


def with_fcs(data):
    return data + zlib.crc32(data).to_bytes(4, "little")


def datagram(ip=None, udp=None):
    ether = Ether(src="02:00:00:00:00:02", dst=MAC.hex(":"))
    header = IP(src="192.0.2.9", dst="192.0.2.1", **ip or {})
    return bytes(ether / header / UDP(**udp or {}) / b"odd")


def test_a_frame_is_stored_with_its_fcs(enet):
    [descriptor] = enet.receive(frame(99, tag=3))
    assert enet.data(descriptor) == with_fcs(frame(99, tag=3))
    assert (descriptor.status, descriptor.update) == (LAST, 1 << 31)


def test_frames_arrive_at_line_rate(enet):
    enet.offer(*[frame(1514)] * 10)
    enet.step(7 * wire_time(1514))
    assert len(enet.received()) == 7


def test_a_full_ring_drops_and_does_not_hold_back(enet):
    assert len(enet.receive(*[frame()] * 200)) == RING_SIZE
    assert enet.get("rx-dropped") == 200 - RING_SIZE
    assert enet[RDAR[0]] == 0

    enet.rx[0].fill(OWNED, RX_INT)
    assert enet.receive(frame(tag=1)) == []
    enet[RDAR[0]] = 0
    enet.step(MS)
    assert [enet.data(each)[20] for each in enet.receive(frame(tag=2))] == [2]


@pytest.mark.parametrize(
    ("bits", "to", "accepted"),
    [
        (0, MAC, True),
        (0, BROADCAST, True),
        (0, STRANGER, False),
        (0, GROUP, False),
        (BC_REJ, BROADCAST, False),
    ],
)
def test_address_filters(enet, bits, to, accepted):
    enet[RCR] = RCR_USUAL | bits
    assert len(enet.receive(frame(to=to))) == accepted
    enet[RCR] |= PROM
    [descriptor] = enet.receive(frame(to=to))
    assert bool(descriptor.status & MISS) != accepted


@pytest.mark.parametrize(("upper", "to"), [(IAUR, STRANGER), (GAUR, GROUP)])
def test_hash_filters_use_the_bit_that_linux_computes(enet, upper, to):
    bit = 1 << ((zlib.crc32(to) ^ 0xFFFFFFFF) >> 26)
    for table, accepted in ((bit, 1), (2**64 - 1 - bit, 0)):
        enet[upper], enet[upper + 4] = divmod(table, 2**32)
        assert len(enet.receive(frame(to=to))) == accepted


@pytest.mark.parametrize(("priority", "ring"), [(0, 0), (1, 1), (3, 1), (7, 2)])
def test_vlan_priorities_are_steered(enet, priority, ring):
    enet[RCMR[1]], enet[RCMR[2]] = 0x13211, 0x17654
    tagged = frame(rest=b"\x81\x00" + bytes([priority << 5, 1]))
    [descriptor] = enet.receive(tagged, ring=ring)
    assert descriptor.extended & VLAN


def test_a_frame_spreads_over_small_buffers(enet):
    enet[MRBR[0]] = 128
    parts = enet.receive(frame(300, tag=5))
    lengths = [(each.length, bool(each.status & LAST)) for each in parts]
    assert lengths == [(128, False), (128, False), (304, True)]
    stored = b"".join(enet.machine.read(each.buffer, 128) for each in parts)
    assert stored[:304] == with_fcs(frame(300, tag=5))


def test_shift16_and_fcs_stripping(enet):
    enet[RACC], enet[RCR] = SHIFT16, RCR_USUAL | STRIP_FCS
    [descriptor] = enet.receive(frame(tag=1))
    assert enet.data(descriptor)[2:] == frame(tag=1)


def test_ip_padding_is_removed_on_request(enet):
    [padded] = enet.receive(datagram())
    enet[RACC] = PADREM
    [bare] = enet.receive(datagram())
    assert (padded.length, enet.data(bare)) == (64, datagram())


def test_long_frames_are_flagged_and_truncated(enet):
    enet[FTRL] = 1600
    found = enet.receive(frame(1518), frame(1519), frame(1700))
    assert [(each.length, each.status & ~LAST) for each in found] == [
        (1522, 0),
        (1523, TOO_LONG),
        (1600, TOO_LONG | TRUNCATED),
    ]


@pytest.mark.parametrize(
    ("data", "flags", "discarded"),
    [
        (datagram(), 0, False),
        (datagram(udp={"chksum": 0}), 0, False),
        (datagram(udp={"chksum": 1}), PCR, True),
        (datagram(ip={"chksum": 1}), ICE, True),
        (datagram(ip={"flags": "MF"}), PCR, False),
        (datagram(ip={"len": 999}), ICE | PCR, False),
        (frame(), ICE | PCR, False),
    ],
    ids=["good", "no-sum", "bad-udp", "bad-ip", "fragment", "cut-short", "not-ip"],
)
def test_checksums_are_verified(enet, data, flags, discarded):
    [descriptor] = enet.receive(data)
    assert descriptor.extended & (ICE | PCR) == flags
    enet[RACC] = IPDIS | PRODIS
    assert len(enet.receive(data)) == (not discarded)
