# SPDX-License-Identifier: BSD-3-Clause
"""Linux cannot speak as the real agent's peers, as seen from the wire."""

from rogue_driver import Rogue, guest_files, wait_until
from rogue_traffic import whole_output
from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Ether
from transport_client import Host

from lab.frames import BROADCAST, MIN_FRAME_BYTES, Endpoint, mac_bytes, sent_by
from lab.peer import Peer

ROUTER = Endpoint("02:00:00:00:00:01", "192.0.2.200")
GUEST = Endpoint("02:00:00:00:00:02", "192.0.2.201")
FAR_OPERATOR = Endpoint(ROUTER.mac, "203.0.113.5")
NEAR_OPERATOR = Endpoint("02:00:00:00:00:03", "192.0.2.203")


def ip_claims(board, ip):
    linux, host = board.linux, board.host
    ethernet = Ether(src=linux.mac, dst=BROADCAST)
    redirect = ICMP(type="redirect", gw=linux.ip) / IP(src=host.ip, dst=ip) / UDP()
    return [
        ethernet / IP(src=ip, dst=host.ip) / UDP(sport=9, dport=9),
        ethernet / ARP(op="is-at", hwsrc=linux.mac, psrc=ip, pdst=ip),
        ethernet / IP(src=linux.ip, dst=host.ip) / redirect,
        dhcp_reply(board, "ack", Endpoint(host.mac, ip)),
    ]


def mac_claims(board, mac):
    return [
        Ether(src=mac, dst=BROADCAST, type=0x88B5) / bytes(8),
        Ether(src=board.linux.mac, dst=BROADCAST)
        / ARP(hwsrc=mac, psrc=board.linux.ip, pdst=board.host.ip),
        dhcp_reply(board, "nak", Endpoint(mac, "0.0.0.0")),
    ]


def claims(board, endpoint):
    return ip_claims(board, endpoint.ip) + mac_claims(board, endpoint.mac)


def dhcp_reply(board, kind, client):
    return (
        Ether(src=board.linux.mac, dst=BROADCAST)
        / IP(src=board.linux.ip, dst="255.255.255.255")
        / UDP(sport=67, dport=68)
        / BOOTP(op=2, chaddr=mac_bytes(client.mac), yiaddr=client.ip)
        / DHCP(options=[("message-type", kind), "end"])
    )


def how_many_leave(rogue, frames):
    """The others must have been counted."""
    frames = [bytes(frame).ljust(MIN_FRAME_BYTES, b"\0") + bytes(4) for frame in frames]
    rogue.recount()
    with whole_output(rogue) as output:
        for frame in frames:
            rogue.send(frame)
    left = sum(frame in output for frame in frames)
    assert rogue.counted()["tx_peer"] == len(frames) - left
    return left


def test_linux_cannot_speak_as_the_gateway_or_an_operator(new_board):
    settings = {"agent.gateway": ROUTER.ip}
    board = new_board(service="agent", settings=settings, files=guest_files(), cores=1)
    rogue, each = Rogue(board), len(claims(board, GUEST))
    router = Peer(board.wire, ROUTER, board.trusted, board.echo_port)
    assert how_many_leave(rogue, ip_claims(board, ROUTER.ip)) == 0
    assert how_many_leave(rogue, claims(board, NEAR_OPERATOR)) == each

    with router.answering_arp():
        # Its request tells the agent where the router is, even in a quarantine.
        board.agent.quarantine()
        router.arp(board.trusted.ip)
        board.agent.release()
        assert how_many_leave(rogue, claims(board, ROUTER)) == 0
        for operator in (NEAR_OPERATOR, FAR_OPERATOR):
            with Host(board.wire, operator.ip, board.trusted, mac=operator.mac) as host:
                host.status()
            assert how_many_leave(rogue, claims(board, operator)) == 0
    assert how_many_leave(rogue, claims(board, GUEST)) == each

    # The same with Linux's own stack and driver.
    def dropped():
        return board.agent.status()["refusals"]["tx_peer"]

    before = dropped()
    with board.wire.capture(sent_by(board.linux.mac)) as capture:
        board.run(
            f"arp -s {board.host.ip} {board.host.mac}"
            f" && ip address add {ROUTER.ip}/32 dev eth0"
            f" && pktgen send --bind {ROUTER.ip}:7 --to {board.host.ip}:9 --count 5"
        )
        wait_until(dropped, (before + 5).__eq__)
        board.peer.ping(board.linux, attempts=1)
    assert [Ether(frame)[IP].src for frame in capture.frames] == [board.linux.ip]
