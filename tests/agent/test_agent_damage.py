# SPDX-License-Identifier: BSD-3-Clause
"""Odd and damaged TCP segments against the agent. On the host: see transport_rig."""

import os
import random

import pytest
from transport_client import (
    ACK,
    FIN,
    MSS,
    RST,
    STATUS,
    SYN,
    Tcp,
    costly_hello,
)
from transport_rig import ATTACKER, catch_up

pytest_plugins = ["transport_rig"]

JUNK_RECORD = b"\x17\x03\x03\x00\x20" + bytes(32)
DAMAGE_ROUNDS = int(os.environ.get("CNA_DAMAGE_ROUNDS", "60"))


def mss_option(size):
    return b"\x02\x04" + size.to_bytes(2, "big")


def test_a_tiny_window_does_no_harm(rig):
    tcp = Tcp(rig.host(ATTACKER))
    tcp.window = 0
    tcp.open()
    tcp.send(costly_hello())
    rig.settle()
    tcp.window = 4
    tcp.send(JUNK_RECORD)
    rig.settle()
    assert rig.host().status()["refusals"]["tls_protocol"] == 1


@pytest.mark.parametrize("window", [0, 100])
@pytest.mark.parametrize("flags", [ACK, 0, SYN, SYN | ACK, RST])
def test_a_late_mss_option_does_no_harm(rig, flags, window):
    tcp = rig.host(ATTACKER).connect()
    tcp.window = 0
    tcp.send(costly_hello(), size=100)
    rig.settle()
    # Off by one, a reset leaves the connection open.
    tcp.emit(flags, offset=int(flags == RST), options=mss_option(1))
    tcp.window = window
    tcp.emit(ACK)
    rig.pass_time(5)
    tcp.send(JUNK_RECORD)
    rig.settle()
    assert rig.host().status()["refusals"]["tls_protocol"] == 1


def test_an_mss_option_cannot_come_with_the_cookie(rig):
    tcp = Tcp(rig.host(ATTACKER))
    tcp.synchronize()
    tcp.emit(ACK, options=mss_option(1))
    tcp.send(costly_hello())
    catch_up(rig)
    assert max(len(segment.data) for segment in tcp.segments()) > 1


def test_a_late_acknowledgement_in_a_closed_window_does_no_harm(rig):
    tcp = rig.host(ATTACKER).connect(costly_hello())
    catch_up(rig)
    tcp.window = 0
    tcp.emit(ACK)
    rig.pass_time(4)
    tcp.expected = tcp.sent_to_us()
    tcp.emit(ACK)
    rig.pass_time(1)
    assert rig.host().status()


def stop_reading(rig, session):
    """Leaves the agent stuck in an answer. Returns how much more it would take."""
    session.send(STATUS * 50)
    catch_up(rig)
    last = session.tcp.segments()[-1]
    return last.ack + last.window - session.tcp.next


@pytest.mark.parametrize(("flags", "size"), [(ACK, MSS), (ACK | FIN, 0)])
def test_an_early_segment_at_the_windows_edge_does_no_harm(rig, flags, size):
    session = rig.host().https()
    room, tcp = stop_reading(rig, session), session.tcp
    tcp.emit(flags, bytes(size), room - 10)
    tcp.send(bytes(room - 20))
    tcp.emit(ACK, bytes(10 if size else MSS))
    rig.settle()
    assert rig.host().status()


def damage(rig, chance, tcp):
    """One segment, with numbers near those that the agent last sent."""
    catch_up(rig)
    last, sent = tcp.segments()[-1], tcp.sent_to_us()
    tcp.next = last.ack
    tcp.expected = chance.choice([tcp.expected, tcp.expected, last.seq, sent, sent])
    tcp.expected += chance.choice([0] * 8 + [1, -1, 100, 536, -536, 2**31])
    tcp.window = chance.choice([0, 0, 0, 1, 4, 100, 535, 536, 65535, 65535])
    flags = chance.choice([ACK] * 12 + [ACK | FIN, SYN, chance.randrange(64)])
    data = chance.choice([b"", b"", b"", b"\x17", JUNK_RECORD, chance.randbytes(MSS)])
    edge = last.window - chance.choice([0, 1, 10, MSS])
    offset = chance.choice([0] * 8 + [1, -1, 30, -30, MSS, edge, edge, 2**31])
    mss = mss_option(chance.choice([0, 1, 100, 65535]))
    options = chance.choice([b""] * 10 + [mss, chance.randbytes(40)])
    frame = tcp.frame(flags, data[: MSS - len(options)], offset, options)
    rig.wire.send(*[frame] * chance.choice([1, 1, 1, 5]))
    rig.pass_time(chance.choice([0, 0, 0, 0.3, 0.6, 3.1]))


def test_any_numbers_options_and_delays_do_no_harm(rig):
    chance = random.Random(8)
    host = rig.host(ATTACKER)
    for _ in range(DAMAGE_ROUNDS):
        with host:
            if chance.randrange(4):
                tcp = Tcp(host)
                tcp.window = chance.choice([0, 1, 4, 100, 65535])
                tcp.open()
                tcp.send(costly_hello())
            else:
                session = host.https()
                room, tcp = stop_reading(rig, session), session.tcp
                tcp.send(bytes(room - chance.choice([0, 20, MSS, 2000, room])))
            for _ in range(chance.randrange(20)):
                damage(rig, chance, tcp)
        rig.pass_time(2.1)
    session = rig.host().https()
    rig.pass_time(2.1)
    assert session.status()


def test_damaged_segments_and_handshakes_do_no_harm(rig):
    chance = random.Random(6)
    attacker = rig.host(ATTACKER)
    for _ in range(300):
        hello = bytearray(costly_hello())
        for _ in range(chance.randrange(4)):
            hello[chance.randrange(len(hello))] = chance.randrange(256)
        with attacker:
            tcp = attacker.connect(bytes(hello))
        for _ in range(chance.randrange(6)):
            tcp.window = chance.choice([0, 1, 65535])
            tcp.expected += chance.choice([0, 0, 1, 536, -1])
            flags = chance.choice([ACK, ACK | 1, RST, chance.randrange(64)])
            data = chance.randbytes(chance.choice([0, 1, 1460]))
            tcp.emit(flags, data, chance.choice([0, 0, 0, -1, 1, 4095]))
        rig.pass_time(0.1)
    session = rig.host().https()
    rig.pass_time(1.2)
    assert session.status()["refusals"]["tls_protocol"] > 20
