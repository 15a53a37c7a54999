# SPDX-License-Identifier: BSD-3-Clause
"""A session's deadlines, seats and delivery. On the host: see transport_rig."""

import json
import random

from scapy.layers.inet import ICMP
from transport_client import (
    ACK,
    STATUS,
    costly_hello,
)
from transport_rig import JUMP_CLOCK, STALL_SENDING, catch_up, limit

pytest_plugins = ["transport_rig"]

SEATS = limit("SEATS_MAX")
RESET = b"POST /v1/reset HTTP/1.1\r\nHost: agent\r\n\r\n"


def put_rules(body):
    head = (
        f"PUT /v1/firewall HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


def test_a_stranger_has_twenty_seconds(rig):
    host = rig.host()
    strangers = [host.connect(), host.connect(costly_hello())]
    rig.pass_time(19.5)
    catch_up(rig)
    assert not any(tcp.was_reset() for tcp in strangers)
    rig.pass_time(1)
    catch_up(rig)
    assert all(tcp.was_reset() for tcp in strangers)
    assert host.status()["refusals"]["connection_timeout"] == 2


def test_the_twenty_seconds_end_at_authentication(rig):
    host = rig.host()
    late = host.https()
    rig.pass_time(19)
    for _ in range(SEATS):
        host.https().handshake()
    late.handshake()
    rig.pass_time(2.1)
    assert late.status()["refusals"]["connection_timeout"] == 0


def test_an_operator_has_thirty_seconds_for_a_request_even_as_the_clock_wraps(rig):
    rig.command(JUMP_CLOCK, (2**32 - 40_000) * 1000)
    host = rig.host()
    idle, dripping = host.https().handshake(), host.https().handshake()
    rig.pass_time(29)
    idle.status()
    dripping.status()
    for byte in STATUS[:3]:
        dripping.send(bytes([byte]))
        rig.pass_time(10.2)
    assert dripping.answer()[0] == 408
    assert dripping.receive() == idle.receive() == b""


def test_an_operator_takes_the_seat_of_the_idlest(rig):
    host = rig.host()
    first, idlest, *others = [host.https().handshake() for _ in range(SEATS)]
    first.status()
    newcomer = host.https().handshake()
    rig.pass_time(2.1)
    assert newcomer.status()["refusals"]["operator_evicted"] == 1
    assert idlest.receive() == b""
    assert all(session.status() for session in (first, *others))


def test_operators_that_never_read_lose_their_seats(rig):
    host = rig.host()
    for _ in range(SEATS):
        host.https().send(STATUS * 50)
    newcomer = host.https().handshake()
    rig.pass_time(2.1)
    assert newcomer.status()["refusals"]["operator_evicted"] == 1


def test_large_requests_and_answers_pass_whole(rig):
    rules = [
        {"direction": "in", "action": "drop", "source": f"10.{n}.0.0/16"}
        for n in range(64)
    ]
    session = rig.host().https()
    for _ in range(3):
        session.send(put_rules(json.dumps({"rules": rules}).encode().ljust(65000)))
        code, body = session.answer()
        assert code == 200
        assert [r["source"] for r in json.loads(body)["rules"]] == [
            r["source"] for r in rules
        ]
    assert (
        max(session.tcp.host.parse(f).window for f in session.tcp.frames.frames) > 6e4
    )


def test_an_operators_segments_may_come_in_any_order(rig):
    session = rig.host().https()
    session.status()
    data, tcp = session.encrypt(put_rules(b'{"rules": []}'.ljust(30000))), session.tcp
    offsets = list(range(0, len(data), 1000))
    random.Random(1).shuffle(offsets)
    rig.wire.send(*(tcp.frame(ACK, data[at : at + 1000], at) for at in offsets))
    tcp.next += len(data)
    assert session.answer()[0] == 200


def test_an_early_refusal_reaches_a_client_that_is_still_sending(rig):
    session = rig.host().https()
    session.send(put_rules(bytes(300_000)))
    assert session.answer()[0] == 413


def test_a_lost_answer_is_sent_again(rig):
    session = rig.host().https()
    session.status()
    session.send(STATUS)
    catch_up(rig)
    last = session.tcp.frames.frames[-1]
    session.tcp.frames.expect(lambda frame: frame == last)
    rig.pass_time(4)
    session.tcp.frames.expect(lambda frame: session.tcp.host.parse(frame).data)


def test_connections_keep_their_place_while_the_monitor_takes_no_frames(rig):
    host = rig.host()
    session = host.https()
    session.status()
    rig.command(STALL_SENDING, True)
    rig.wire.send(*[bytes(host.packet() / ICMP())] * 200)
    session.send(STATUS)
    rig.settle()
    rig.command(STALL_SENDING, False)
    assert json.loads(session.answer()[1])["refusals"]["frame_no_room"] > 100


def test_the_reset_waits_until_its_answer_is_delivered(rig):
    session = rig.host().https()
    session.send(RESET)
    assert rig.pass_time(0.2).resets == 0
    assert session.answer()[0] == 202
    while session.tcp.receive():
        pass
    assert rig.settle().resets


def test_the_reset_does_not_wait_for_ever(rig):
    rig.host().https().send(RESET)
    assert rig.pass_time(2.2).resets
