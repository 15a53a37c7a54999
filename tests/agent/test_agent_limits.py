# SPDX-License-Identifier: BSD-3-Clause
"""Slow and unauthenticated peers against the agent. On the host: see transport_rig.

The agent's clock stands still, so no time-out helps unless a test lets time pass.
"""

import json
import os
import random
import ssl

import pytest
from scapy.layers.inet import ICMP
from scapy.layers.l2 import ARP
from transport_client import (
    ACK,
    FIN,
    MSS,
    RST,
    STATUS,
    SYN,
    Tcp,
    costly_hello,
    tls_context,
)
from transport_rig import GATEWAY, JUMP_CLOCK, STALL_SENDING, limit

from lab.frames import sent_to

pytest_plugins = ["transport_rig"]

CONNECTIONS = limit("CONNECTIONS_MAX")
HANDSHAKES = limit("HANDSHAKES_MAX")
SEATS = limit("SEATS_MAX")
OPERATOR, ATTACKER = "192.0.2.100", "192.0.2.66"
RESET = b"POST /v1/reset HTTP/1.1\r\nHost: agent\r\n\r\n"

OPENINGS = {"silent": b"", "half a hello": b"\x16\x03\x01\x02\x00\x01"}
JUNK_RECORD = b"\x17\x03\x03\x00\x20" + bytes(32)
ATTACKER_MAC = "02:00:00:00:00:66"
FAMILIAR = 8
DAMAGE_ROUNDS = int(os.environ.get("CNA_DAMAGE_ROUNDS", "60"))


def mss_option(size):
    return b"\x02\x04" + size.to_bytes(2, "big")


def neighbours(rig, count):
    return [rig.host(f"192.0.2.{101 + n}") for n in range(count)]


def catch_up(rig):
    """Returns once all that the agent has to send has been captured."""
    host = rig.host("192.0.2.99")
    rig.settle()
    with rig.wire.capture(sent_to(host.mac)) as answers:
        rig.wire.send(host.packet() / ICMP())
        answers.expect()


def put_rules(body):
    head = (
        f"PUT /v1/firewall HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    return head.encode() + body


def test_a_flood_of_syns_and_arp_between_any_two_steps_costs_nothing(rig):
    hosts = [*neighbours(rig, 50), rig.host(OPERATOR)]
    flood = [h.segment(port, 1, 0, SYN) for h in hosts for port in range(1, 9)]
    flood += [
        bytes(h.ethernet() / ARP(hwsrc=h.mac, psrc=h.ip, pdst=rig.trusted.ip))
        for h in hosts[:-1]
    ]
    tcp = Tcp(hosts[-1])
    tcp.synchronize()
    rig.wire.send(*flood)
    tcp.emit(ACK)
    session = hosts[-1].https()
    for step in (session.handshake, session.status):
        rig.wire.send(*flood)
        step()
    assert session.status()["refusals"]["connection_evicted"] == 0
    assert not tcp.was_reset()


def test_only_a_fresh_cookie_of_ones_own_opens_a_connection(rig):
    host = rig.host()
    guessed, stolen, late, slow = (Tcp(host) for _ in range(4))
    for tcp in (guessed, stolen, late, slow):
        tcp.synchronize()
    guessed.expected += 1
    stolen.expected = slow.expected
    rig.pass_time(17)
    for tcp in (guessed, stolen, slow):
        tcp.emit(ACK)
    rig.pass_time(17)
    late.emit(ACK)
    catch_up(rig)
    assert [t.was_reset() for t in (guessed, stolen, late, slow)] == [1, 1, 1, 0]


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize("ip", [OPERATOR, ATTACKER])
def test_idle_connections_make_room(rig, ip, opening):
    attacker = rig.host(ip)
    for _ in range(2 * CONNECTIONS):
        attacker.connect(OPENINGS[opening])
    assert rig.host().status()["refusals"]["connection_evicted"] == CONNECTIONS + 1


@pytest.mark.parametrize("crowd", ["same address", "one address", "many addresses"])
def test_stalled_handshakes_make_room(rig, crowd):
    hosts = {
        "same address": [rig.host(OPERATOR)] * CONNECTIONS,
        "one address": [rig.host(ATTACKER)] * CONNECTIONS,
        "many addresses": neighbours(rig, CONNECTIONS),
    }[crowd]
    for host in hosts:
        host.connect(costly_hello())
    session = rig.host(OPERATOR).https()
    rig.pass_time(1.2)
    assert session.status()["refusals"]["connection_timeout"] == 0


def test_a_handshake_that_drips_is_stalled_too(rig):
    attacker = rig.host(ATTACKER)
    drippers = [attacker.connect(costly_hello()) for _ in range(HANDSHAKES)]
    session = rig.host().https()
    for byte in b"\x17\x03\x03\x10\x00" + bytes(7):
        for tcp in drippers:
            tcp.send(bytes([byte]))
        rig.pass_time(0.1)
    assert session.status()["refusals"]["connection_evicted"] == 1


def test_an_attacker_cannot_evict_a_slow_operator_at_another_address(rig):
    host, attacker = rig.host(), rig.host(ATTACKER)
    silent, shaking = host.connect(), host.https()
    for _ in range(3):
        for _ in range(CONNECTIONS):
            attacker.connect(costly_hello())
        rig.pass_time(1.2)
    assert shaking.status()["refusals"]["connection_evicted"] > 2 * CONNECTIONS
    assert not silent.was_reset()


def test_an_attacker_at_the_operators_address_cannot_evict_a_prompt_handshake(rig):
    host = rig.host()
    session = host.https()
    for _ in range(4 * CONNECTIONS):
        host.connect(costly_hello())
    assert session.status()["refusals"]["connection_evicted"] > 3 * CONNECTIONS


def test_an_operators_address_outlasts_a_crowd_of_addresses(rig):
    host = rig.host()
    host.status()
    waiting = host.connect()
    rig.pass_time(1.2)
    for attacker in neighbours(rig, 2 * CONNECTIONS):
        attacker.connect()
    catch_up(rig)
    assert not waiting.was_reset()


@pytest.mark.parametrize("borrowed", [False, True], ids=["many IPs", "operator's IP"])
def test_one_mac_cannot_evict_a_waiting_operator(rig, borrowed):
    host = rig.host()
    ips = [OPERATOR] if borrowed else [f"192.0.2.{101 + n}" for n in range(128)]
    attackers = [rig.host(ip, mac=ATTACKER_MAC) for ip in ips]
    if borrowed:
        host.status()

    def flood(count):
        for n in range(count):
            attackers[n % len(attackers)].connect(costly_hello())

    flood(CONNECTIONS)
    sessions = [host.https() for _ in range(4)]
    flood(3 * CONNECTIONS)
    rig.pass_time(1.2)
    catch_up(rig)
    assert not any(session.tcp.was_reset() for session in sessions)
    # The first free handshakes are theirs, too.
    assert all(any(s.data for s in session.tcp.segments()) for session in sessions)
    assert all(session.status() for session in sessions)


def test_a_borrowed_ip_is_not_familiar(rig):
    rig.host().status()
    borrower = rig.host(OPERATOR, mac=ATTACKER_MAC)
    borrowed = [borrower.connect() for _ in range(3)]
    for host in neighbours(rig, CONNECTIONS):
        host.connect()
    catch_up(rig)
    assert sum(tcp.was_reset() for tcp in borrowed) >= 2


def test_a_cookie_is_good_only_from_the_mac_that_asked(rig):
    tcp = Tcp(rig.host(OPERATOR, mac=ATTACKER_MAC))
    tcp.synchronize()
    forged = Tcp(rig.host(OPERATOR), tcp.port)
    forged.expected = tcp.expected
    forged.emit(ACK)
    catch_up(rig)
    assert forged.was_reset()


@pytest.mark.parametrize("familiar", ["operator", "attacker"])
def test_peers_behind_one_router_are_told_apart(rig, familiar):
    router = rig.host(GATEWAY)
    hello = ARP(hwsrc=router.mac, psrc=GATEWAY, pdst=rig.trusted.ip)
    rig.wire.send(router.ethernet() / hello)
    host, attacker = (rig.host(f"203.0.113.{n}", mac=router.mac) for n in (5, 66))
    (host if familiar == "operator" else attacker).status()
    for _ in range(CONNECTIONS):
        attacker.connect(costly_hello())
    session = host.https()
    for _ in range(3 * CONNECTIONS):
        attacker.connect(costly_hello())
    rig.pass_time(1.2)
    assert session.status()


def test_the_last_addresses_of_operators_are_the_familiar_ones(rig):
    host = rig.host()
    *others, last = (rig.host(f"192.0.2.{10 + n}") for n in range(FAMILIAR))
    for operator in (host, *others, host, last):
        operator.status()
    kept, forgotten = ([h.connect() for _ in range(3)] for h in (host, others[0]))
    for attacker in neighbours(rig, CONNECTIONS):
        attacker.connect()
    catch_up(rig)
    assert not any(tcp.was_reset() for tcp in kept)
    assert any(tcp.was_reset() for tcp in forgotten)


def test_strangers_never_displace_an_operator(rig):
    host = rig.host()
    sessions = [host.https().handshake() for _ in range(SEATS)]
    for _ in range(3):
        for _ in range(CONNECTIONS):
            host.connect(costly_hello())
        rig.pass_time(3)
    for session in sessions:
        assert session.status()["refusals"]["operator_evicted"] == 0


def test_repeated_failures_and_closes_leak_nothing(rig):
    host, anonymous = rig.host(), tls_context()
    for _ in range(CONNECTIONS + 1):
        refused = host.https(anonymous)
        with pytest.raises(ssl.SSLError):
            refused.status()
        served = host.https()
        served.send(STATUS.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        assert served.answer()[0] == 200
        for tcp in (refused.tcp, served.tcp):
            while tcp.receive():
                pass
            tcp.finish()
    counts = host.status()["refusals"]
    assert counts["tls_no_certificate"] == CONNECTIONS + 1
    assert counts["connection_evicted"] == counts["frame_no_room"] == 0


def test_tiny_and_disordered_segments_hold_no_buffers(rig):
    attacker = rig.host(ATTACKER)
    for _ in range(8):
        tcp = attacker.connect(b"\x16\x03\x01\x10\x00")
        tcp.send(bytes(60), size=1)
        rig.wire.send(*(tcp.frame(ACK, b"x", offset) for offset in range(2, 120, 2)))
        rig.settle()
    assert rig.host().status()["refusals"]["frame_no_room"] == 0


def test_a_stranger_cannot_send_past_its_window(rig):
    tcp = rig.host(ATTACKER).connect()
    assert tcp.peer_window == limit("SMALL_WINDOW")
    data = b"\x16\x03\x01\x40\x00".ljust(1400, b"\0")
    rig.command(STALL_SENDING, True)
    rig.wire.send(*(tcp.frame(ACK, data, 1400 * n) for n in range(40)))
    rig.command(STALL_SENDING, False)
    assert rig.host().status()["refusals"]["tls_too_large"] == 1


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
