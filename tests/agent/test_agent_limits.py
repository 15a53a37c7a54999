# SPDX-License-Identifier: BSD-3-Clause
"""Slow and unauthenticated peers against the agent. On the host: see transport_rig.

The agent's clock stands still, so no time-out helps unless a test lets time pass.
"""

import ssl

import pytest
from scapy.layers.l2 import ARP
from transport_client import (
    ACK,
    STATUS,
    SYN,
    Tcp,
    costly_hello,
    tls_context,
)
from transport_rig import ATTACKER, GATEWAY, STALL_SENDING, catch_up, limit

pytest_plugins = ["transport_rig"]

CONNECTIONS = limit("CONNECTIONS_MAX")
HANDSHAKES = limit("HANDSHAKES_MAX")
SEATS = limit("SEATS_MAX")
OPERATOR = "192.0.2.100"

OPENINGS = {"silent": b"", "half a hello": b"\x16\x03\x01\x02\x00\x01"}
ATTACKER_MAC = "02:00:00:00:00:66"
FAMILIAR = limit("OPERATORS_MAX")


def neighbours(rig, count):
    return [rig.host(f"192.0.2.{101 + n}") for n in range(count)]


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
