# SPDX-License-Identifier: BSD-3-Clause
"""The agent's address, VLAN, ping and echo. On the host: see transport_rig."""

import random

import pytest
from scapy.layers.dhcp import BOOTP
from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Dot1Q, Ether
from transport_client import SYN
from transport_dhcp import ACK, DISCOVER, NAK, OFFER, REQUEST, Server, kind_of
from transport_rig import GATEWAY, LINUX_MAC, MAC, number

from lab import provisioning
from lab.frames import BROADCAST, Endpoint, contains, is_arp, mac_bytes

pytest_plugins = ["transport_rig"]

VLAN = 100
NONE, LEASED, MOVED = "0.0.0.0", "192.0.2.2", "198.51.100.7"
DHCP_ON_A_VLAN = {
    "agent.dhcp": True,
    "agent.vlan": VLAN,
    "agent.gateway": 0,
    "trusted.ip": 0,
}


def answers(host, *frames):
    """What the agent sends for them, up to the answer to a ping that follows."""
    with host.wire.capture() as capture:
        host.wire.send(*frames, host.packet() / ICMP() / b"the end")
        return [Ether(frame) for frame in capture.until(contains(b"the end"))]


@pytest.fixture
def host(rig):
    host = rig.host()
    answers(host)
    return host


@pytest.fixture
def leasing(new_rig):
    """An agent that has just asked for an address on its VLAN, and a server."""
    rig = new_rig(DHCP_ON_A_VLAN, root_secret=None)
    server = Server(rig.host("192.0.2.1"))
    rig.give_secrets(provisioning.ROOT_SECRET)
    return rig, server


@pytest.fixture
def leased(leasing):
    rig, server = leasing
    server.lease(LEASED, seconds=600)
    assert rig.settle().ip == LEASED
    return rig, server


@pytest.mark.parametrize("size", [0, 1, 1472])
def test_ping_and_echo_return_the_data_without_arp(host, size):
    data = random.Random(size).randbytes(size)
    ping, echo = answers(
        host, host.packet() / ICMP() / data, host.packet() / UDP(dport=7) / data
    )
    assert ping.dst == echo.dst == host.mac
    assert (ping[ICMP].type, echo[UDP].sport) == (0, 7)
    for reply in (ping, echo):
        assert bytes(reply[IP])[28 : reply[IP].len] == data


def test_arp_is_answered_for_its_address_alone(host):
    def asking(ip):
        return host.ethernet(dst=BROADCAST) / ARP(hwsrc=host.mac, psrc=host.ip, pdst=ip)

    [reply] = answers(host, asking("192.0.2.3"), asking(host.agent.ip))
    assert (reply[ARP].hwsrc, reply[ARP].psrc) == (MAC, host.agent.ip)


def test_echo_never_answers_what_would_answer_back(host):
    loops = [host.packet() / UDP(sport=port, dport=7) for port in (0, 7, 19)]
    for ip in ("192.0.2.255", "255.255.255.255", "224.0.0.1"):
        loops += [host.packet(dst=ip) / UDP(dport=7), host.packet(dst=ip) / ICMP()]
        loops += [host.packet(src=ip) / UDP(dport=7), host.packet(src=ip) / ICMP()]
    assert answers(host, *loops) == []
    assert host.status()["refusals"]["echo_loop"] >= 3


def test_other_subnets_are_reached_through_the_gateway(rig):
    router = rig.host(GATEWAY)
    far = rig.host("203.0.113.5", mac=router.mac)
    answers(router)
    [question] = answers(router, far.packet() / ICMP())
    assert question[ARP].pdst == GATEWAY
    here = ARP(op=2, hwsrc=router.mac, psrc=GATEWAY, hwdst=MAC, pdst=rig.trusted.ip)
    [reply] = answers(router, router.ethernet() / here)
    assert (reply.dst, reply[IP].dst) == (router.mac, far.ip)
    assert far.status()


def test_the_manifest_sets_the_address_the_subnet_and_the_gateway(new_rig):
    gateway = "198.51.100.1"
    rig = new_rig(
        {
            "trusted.ip": number(MOVED),
            "agent.prefix_length": 28,
            "agent.gateway": number(gateway),
        }
    )
    agent = Endpoint(MAC, MOVED)
    inside, outside = (rig.host(f"198.51.100.{n}", agent=agent) for n in (14, 17))
    assert inside.status()["address"]["ip"] == MOVED
    answers(inside)
    [question] = answers(inside, outside.packet() / ICMP())
    assert question[ARP].pdst == gateway


def test_the_manifest_sets_the_ports(new_rig):
    rig = new_rig({"agent.https_port": 8443, "trusted.echo_port": 7007})
    host = rig.host(https_port=8443)
    assert host.status()
    with pytest.raises(ConnectionRefusedError):
        rig.host().connect()
    answers(host)
    ports = (5000, 7), (5001, 7007), (7007, 7007)
    replies = answers(host, *(host.packet() / UDP(sport=s, dport=d) for s, d in ports))
    assert [reply[UDP].dport for reply in replies if UDP in reply] == [5001]


def test_the_manifest_says_which_mac_is_linuxs(new_rig):
    mac = "02:00:00:00:00:01"
    rig = new_rig({"linux.mac": mac_bytes(mac)})
    host, linux = rig.host(mac=LINUX_MAC), rig.host("192.0.2.1", mac=mac)
    answers(host)
    assert answers(host, linux.packet() / ICMP()) == []


def test_a_static_address_is_announced_when_the_link_returns(rig, host):
    with rig.wire.capture(is_arp) as arp:
        rig.flap_link()
        announcement = Ether(arp.expect())[ARP]
    assert announcement.psrc == announcement.pdst == rig.trusted.ip


def tagged_ping(host, *tags):
    frame = Ether(src=host.mac, dst=MAC)
    for tag in tags:
        frame /= tag
    return frame / IP(src=host.ip, dst=host.agent.ip) / ICMP() / bytes(1472)


def test_without_a_vlan_only_a_priority_may_be_tagged(host):
    assert answers(host, tagged_ping(host, Dot1Q(vlan=VLAN))) == []
    [reply] = answers(host, tagged_ping(host, Dot1Q(vlan=0, prio=5)))
    assert Dot1Q not in reply


def test_with_a_vlan_no_other_frame_is_answered(leased):
    host = leased[0].host()
    assert host.status()["address"]["vlan"] == VLAN
    others = [[], [Dot1Q(vlan=0)], [Dot1Q(vlan=VLAN + 1)], [Dot1Q(vlan=VLAN)] * 2]
    assert answers(host, *(tagged_ping(host, *tags) for tags in others)) == []
    pings = [tagged_ping(host, Dot1Q(vlan=VLAN, prio=n)) for n in range(8)]
    assert [reply[Dot1Q].vlan for reply in answers(host, *pings)] == [VLAN] * 8
    assert host.status()["refusals"]["frame_vlan"] == 3


@pytest.mark.parametrize("manner", ["refuses", "is silent"])
def test_it_moves_at_once_to_a_subnet_whose_server(leased, manner):
    rig, _ = leased
    rig.host().status()
    server = Server(rig.host("198.51.100.1"))
    rig.flap_link()
    request = server.expect(REQUEST)
    if manner == "refuses":
        server.reply(request, NAK)
        assert rig.settle().ip == NONE
    else:
        rig.pass_time(1.1)
    server.lease(MOVED)
    assert rig.settle().ip == MOVED
    operator = rig.host("198.51.100.100", agent=Endpoint(MAC, MOVED))
    assert operator.status()["address"]["ip"] == MOVED
    assert answers(operator, operator.packet(dst=LEASED) / ICMP()) == []


def test_a_flap_on_the_same_subnet_keeps_connections(leased):
    rig, server = leased
    session = rig.host().https().handshake()
    rig.flap_link()
    server.reply(server.expect(REQUEST), ACK, LEASED)
    assert session.status()["address"]["dhcp"]


def test_a_lease_is_renewed_and_given_up_when_it_ends(leased):
    rig, server = leased
    rig.pass_time(299)
    here = ARP(hwsrc=server.host.mac, psrc=server.host.ip, pdst=LEASED)
    rig.wire.send(server.host.ethernet() / here)
    rig.pass_time(2)
    request = server.expect(REQUEST)
    assert (request[IP].dst, request[BOOTP].ciaddr) == (server.host.ip, LEASED)
    server.reply(request, ACK, LEASED, seconds=60)
    assert rig.pass_time(58).ip == LEASED
    assert rig.pass_time(3).ip == NONE


def test_no_address_is_taken_from_linux_or_for_another_transaction(leasing):
    rig, server = leasing
    discover = server.expect(DISCOVER)
    other = discover.copy()
    other[BOOTP].xid ^= 1
    linux = Server(rig.host("192.0.2.9", mac=LINUX_MAC))
    for kind in (OFFER, ACK):
        linux.reply(discover, kind, "192.0.2.66")
        server.reply(other, kind, "192.0.2.66")
    assert rig.settle().ip == NONE
    server.lease(LEASED, discover)
    assert rig.settle().ip == LEASED


@pytest.mark.parametrize("ip", [NONE, "127.0.0.1", "224.0.0.1", "255.255.255.255"])
def test_an_unusable_address_is_refused(leasing, ip):
    rig, server = leasing
    server.lease(ip)
    assert rig.settle().ip == NONE
    rig.pass_time(1.1)
    server.lease(LEASED)
    assert rig.host().status()["refusals"]["dhcp_address"] == 1


def test_it_keeps_asking_for_an_address(leasing):
    rig, server = leasing
    rig.pass_time(80)
    assert {kind_of(Ether(frame)) for frame in server.messages.take(12)} == {DISCOVER}


def test_dhcp_works_without_a_seed_and_starts_anew_with_one(new_rig):
    def transactions(boot_count):
        rig = new_rig(DHCP_ON_A_VLAN, root_secret=None)
        server = Server(rig.host("192.0.2.1"))
        rig.settle()
        unseeded = server.expect(DISCOVER)[BOOTP].xid
        rig.give_secrets(provisioning.ROOT_SECRET, boot_count)
        rig.pass_time(0.2)
        return unseeded, server.expect(DISCOVER)[BOOTP].xid

    first, second = transactions(1), transactions(2)
    assert first[0] == second[0] != first[1] != second[1]


def test_damaged_frames_do_no_harm(leased):
    rig, _ = leased
    host, chance = rig.host("192.0.2.66"), random.Random(7)
    good = [
        bytes(host.packet() / ICMP() / bytes(20)),
        bytes(host.packet() / UDP(dport=7, chksum=0) / bytes(20)),
        bytes(host.packet() / UDP(dport=68, chksum=0) / BOOTP(op=2)),
        bytes(host.ethernet() / ARP(hwsrc=host.mac, psrc=host.ip, pdst=LEASED)),
        host.segment(1, 1, 0, SYN),
    ]
    for _ in range(5000):
        frame = bytearray(chance.choice(good))
        for _ in range(chance.randrange(4)):
            frame[chance.randrange(12, 46)] = chance.choice([0, 1, 6, 17, 0x4F, 255])
        rig.wire.send(frame.ljust(chance.choice([0, 0, 1518, 2000]), b"\0"))
    assert rig.host().status()["refusals"]["frame_invalid"] > 0
