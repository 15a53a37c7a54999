# SPDX-License-Identifier: BSD-3-Clause
"""Whom the agent names as its peers. On the host: see transport_rig."""

import random
import ssl

import pytest
from scapy.layers.dhcp import DHCP
from scapy.layers.inet import ICMP
from scapy.layers.l2 import ARP, Ether
from transport_client import costly_hello, tls_context
from transport_dhcp import ACK, DISCOVER, NAK, OFFER, REQUEST, Server
from transport_rig import (
    ATTACKER,
    GATEWAY,
    IP,
    JUMP_CLOCK,
    KEPT_SIZE,
    catch_up,
    limit,
)

from lab import provisioning
from lab.frames import BROADCAST, is_arp

pytest_plugins = ["transport_rig"]

OPERATORS = limit("OPERATORS_MAX")
HOUR = 3600
UNHEARD_GATEWAY = (GATEWAY, None)
LEASING = {"agent.dhcp": True, "agent.gateway": 0, "trusted.ip": 0}
DHCP_SERVER, NEAR_NAMES, FAR_NAMES = "192.0.2.67", "192.0.2.53", "203.0.113.53"
NAME_SERVER_OPTION = 6


def named(*hosts):
    return {(host.ip, host.mac) for host in hosts}


def peers(rig):
    return rig.settle().peers


def announce(host):
    hello = ARP(op="is-at", hwsrc=host.mac, psrc=host.ip, pdst=IP)
    host.wire.send(host.ethernet(dst=BROADCAST) / hello)


def jump(rig, seconds):
    """To that time after the board's reset."""
    rig.command(JUMP_CLOCK, seconds * 10**6)
    return peers(rig)


def questions(rig, seconds):
    """The addresses that it asks for in that time."""
    catch_up(rig)
    with rig.wire.capture(is_arp) as arp:
        rig.pass_time(seconds)
        catch_up(rig)
    return [Ether(frame)[ARP].pdst for frame in arp.frames]


@pytest.fixture
def router(rig):
    router = rig.host(GATEWAY)
    announce(router)
    return router


@pytest.fixture
def leased(new_rig):
    rig = new_rig(LEASING, root_secret=None)
    server = Server(rig.host(DHCP_SERVER), GATEWAY, [NEAR_NAMES, FAR_NAMES])
    rig.give_secrets(provisioning.ROOT_SECRET)
    discover = server.expect(DISCOVER)
    assert NAME_SERVER_OPTION in dict(discover[DHCP].options[:3])["param_req_list"]
    server.lease(IP, discover, seconds=600)
    assert rig.settle().ip == IP
    return rig, server


def test_a_configured_gateway_is_a_peer_before_it_answers_and_for_ever(rig):
    assert peers(rig) == {UNHEARD_GATEWAY}
    assert questions(rig, 8) == [GATEWAY] * 3
    assert jump(rig, 100 * HOUR) == {UNHEARD_GATEWAY}


def test_without_the_key_it_names_no_peer(new_rig):
    rig = new_rig({"lockdown.peers": 0})
    announce(rig.host(GATEWAY))
    assert peers(rig) == set()


def test_without_a_gateway_it_has_no_peer_and_asks_for_none(new_rig):
    rig = new_rig({"agent.gateway": 0})
    announce(rig.host("0.0.0.0"))
    assert peers(rig) == set()
    assert questions(rig, 8) == []


def test_the_gateway_is_asked_for_each_minute_and_when_the_link_returns(rig, router):
    assert peers(rig) == named(router)
    assert questions(rig, 59) == []
    assert questions(rig, 1.5) == [GATEWAY]
    announce(router)
    with rig.wire.capture(is_arp) as arp:
        rig.flap_link()
        arp.expect(lambda frame: Ether(frame)[ARP].pdst == GATEWAY)


def test_a_new_router_takes_the_place_of_one_that_is_silent(rig, router):
    new = rig.host(GATEWAY, mac="02:00:00:00:00:07")
    announce(new)
    assert peers(rig) == named(router)
    assert questions(rig, 4) == [GATEWAY] * 3
    announce(new)
    assert peers(rig) == named(new)


def test_a_stranger_cannot_take_the_place_of_a_router_that_answers(rig, router):
    forger = rig.host(GATEWAY, mac="02:00:00:00:00:07")
    for _ in range(10):
        announce(forger)
        assert peers(rig) == named(router)
        assert questions(rig, 0.5) == [GATEWAY]
        announce(router)


def test_an_operator_is_a_peer_before_its_first_request(rig, router):
    near, far = rig.host(), rig.host("203.0.113.5", mac=router.mac)
    near.https().handshake()
    assert peers(rig) == named(router, near)
    far.https().handshake()
    assert peers(rig) == named(router, near, far)


def test_strangers_neither_enter_the_table_nor_flush_it(rig, router):
    operator = rig.host()
    operator.status()
    for number in range(2 * OPERATORS):
        stranger = rig.host(f"192.0.2.{10 + number}")
        announce(stranger)
        rig.wire.send(stranger.packet() / ICMP())
        with pytest.raises(ssl.SSLError):
            stranger.status(tls_context())
    rig.host(ATTACKER).connect(costly_hello())
    assert peers(rig) == named(router, operator)
    # Nor when their connections end.
    assert rig.pass_time(21).peers == named(router, operator)


def test_the_most_recent_operators_are_kept(rig, router):
    first, second, *others = (
        rig.host(f"192.0.2.{10 + number}") for number in range(OPERATORS + 1)
    )
    for operator in (first, second, first, *others):
        operator.status()
    assert peers(rig) == named(router, first, *others)


def test_an_operator_is_a_peer_until_an_hour_after_its_last_answer(rig, router):
    operator = rig.host()
    session = operator.https().handshake()
    rig.pass_time(20)
    session.status()
    assert jump(rig, HOUR + 19) == named(router, operator)
    assert jump(rig, HOUR + 22) == named(router)


def test_a_restart_forgets_no_peer(new_rig, rig, router):
    operator = rig.host()
    operator.status()
    assert jump(new_rig(root_secret=None, kept=rig.kept), 2) == named(router, operator)


def test_a_restart_on_rubbish_does_no_harm(new_rig):
    rig = new_rig(kept=random.Random(1).randbytes(KEPT_SIZE))
    operator = rig.host()
    operator.status()
    assert peers(rig) == {UNHEARD_GATEWAY} | named(operator)


def test_a_lease_names_its_server_the_gateway_and_the_name_servers(leased):
    rig, server = leased
    addresses = (DHCP_SERVER, GATEWAY, NEAR_NAMES, FAR_NAMES)
    assert peers(rig) == {(ip, None) for ip in addresses}
    rig.pass_time(0.2)
    assert sorted(questions(rig, 1.5)) == sorted(addresses[:3])
    router, names = rig.host(GATEWAY), rig.host(NEAR_NAMES)
    for host in (server.host, router, names):
        announce(host)
    expected = named(server.host, router, names) | {(FAR_NAMES, router.mac)}
    assert rig.pass_time(20).peers == expected


def test_a_leased_server_that_never_answers_may_be_linux_and_is_freed(leased):
    rig, server = leased
    assert rig.pass_time(11).peers == {(DHCP_SERVER, None)}
    rig.flap_link()
    server.reply(server.expect(REQUEST), ACK, IP)
    assert peers(rig) == {(DHCP_SERVER, None)}
    names = rig.host(NEAR_NAMES)
    announce(names)
    assert peers(rig) == {(DHCP_SERVER, None)} | named(names)


def test_only_a_new_lease_replaces_the_servers(new_rig, leased):
    rig, _ = leased
    before = peers(rig)
    assert jump(new_rig(LEASING, root_secret=None, kept=rig.kept), 2) == before
    other = Server(rig.host("198.51.100.1"))
    rig.flap_link()
    other.reply(other.expect(REQUEST), NAK)
    other.reply(other.expect(DISCOVER), OFFER, "198.51.100.7")
    request = other.expect(REQUEST)
    assert peers(rig) == before
    other.reply(request, ACK, "198.51.100.7")
    assert peers(rig) == {(other.host.ip, None)}
