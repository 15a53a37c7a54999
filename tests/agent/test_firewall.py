# SPDX-License-Identifier: BSD-3-Clause
"""The firewall against a Linux that tries to get round it, seen from the wire."""

import random

import soc_map as soc
from rogue_driver import Rogue, guest_files  # noqa: F401
from scapy.layers.inet import IP, UDP, IPOption_LSRR, IPOption_NOP, fragment
from scapy.layers.inet6 import (
    ICMPv6EchoReply,
    ICMPv6EchoRequest,
    ICMPv6ND_NA,
    ICMPv6ND_NS,
    ICMPv6NDOptSrcLLAddr,
    IPv6,
    IPv6ExtHdrDestOpt,
    IPv6ExtHdrFragment,
    IPv6ExtHdrHopByHop,
    IPv6ExtHdrRouting,
    defragment6,
    fragment6,
)
from scapy.layers.l2 import LLC, SNAP, Dot1AD, Dot1Q, Dot3, Ether

from lab.frames import sent_by, sent_to
from lab.silence import prove_cut_off

OPEN, CLOSED = 5001, 5002
CLOSE_ONE_PORT = {
    "direction": "out",
    "action": "drop",
    "protocol": "udp",
    "destination_ports": [CLOSED, CLOSED],
}
LINUX_6, HOST_6 = "fe80::1", "fe80::2"
CLEAR, GATE_BITS = 8, 3


def disguises(board, port):
    """Unusual but honest ways to send a datagram."""
    addresses = {"src": board.linux.mac, "dst": board.host.mac}
    ethernet = Ether(**addresses)
    ipv4 = {"src": board.linux.ip, "dst": board.host.ip, "id": port}
    ipv6 = IPv6(src=LINUX_6, dst=HOST_6)
    datagram = UDP(sport=40000, dport=port) / bytes(24)
    headers = IPv6ExtHdrHopByHop() / IPv6ExtHdrRouting() / IPv6ExtHdrDestOpt()
    return [
        ethernet / Dot1AD(vlan=5) / Dot1Q(vlan=6) / IP(**ipv4) / datagram,
        Dot3(**addresses) / LLC() / SNAP() / IP(**ipv4) / datagram,
        ethernet / IP(**ipv4, options=[IPOption_NOP()] * 8) / datagram,
        *fragment(ethernet / IP(**ipv4) / datagram, 16),
        ethernet / ipv6 / headers / datagram,
        ethernet / ipv6 / IPv6ExtHdrFragment(id=port, m=1) / datagram,
        ethernet / ipv6 / IPv6ExtHdrFragment(id=port, nh=17, offset=4) / bytes(16),
    ]


def evasions(board):
    """Each shows the open port, and could still end up somewhere else."""
    ethernet = Ether(src=board.linux.mac, dst=board.host.mac)
    route = IPOption_LSRR(routers=["198.51.100.1"])
    ipv6 = ethernet / IPv6(src=LINUX_6, dst=HOST_6)
    datagram = UDP(sport=40000, dport=OPEN) / bytes(24)
    return [
        ethernet / IP(src=board.linux.ip, dst=board.host.ip, options=route) / datagram,
        ipv6 / IPv6ExtHdrRouting(addresses=["2001:db8::1"]) / datagram,
        ipv6 / IPv6ExtHdrFragment(m=1) / IPv6ExtHdrDestOpt() / datagram,
    ]


def test_a_hostile_driver_cannot_disguise_a_closed_port(agent_board):
    board = agent_board
    board.agent.set_rules([CLOSE_ONE_PORT])
    rogue = Rogue(board)

    def sizes_on_the_wire(frames):
        with board.wire.capture(sent_by(board.linux.mac)) as capture:
            for frame in frames:
                assert rogue.send(bytes(frame)) == 1
            # Linux's ring keeps order, so the answer is the last to leave.
            board.peer.ping(board.linux, attempts=1)
        return [len(frame) for frame in capture.frames[:-1]]

    # No ARP may join the capture.
    board.run(f"arp -s {board.host.ip} {board.host.mac}")
    honest = disguises(board, OPEN)
    assert sizes_on_the_wire(honest) == [max(len(frame), 60) for frame in honest]
    assert sizes_on_the_wire(disguises(board, CLOSED) + evasions(board)) == []
    counted = rogue.counted()
    assert (counted["tx_firewalled"], counted["tx_unjudged"]) == (len(honest), 3)
    rogue.unload()
    board.run(f"arp -d {board.host.ip}")


def test_ipv6_and_its_fragments_work_under_a_default_of_drop(agent_board):
    board = agent_board
    settings = "/proc/sys/net/ipv6/conf/eth0"
    board.run(
        f"echo 0 > {settings}/accept_dad && echo 0 > {settings}/disable_ipv6"
        f" && ip address add {LINUX_6}/64 dev eth0"
    )
    policy = {"default": {"in": "drop", "out": "drop"}, "rules": []}
    board.agent.call("PUT", "/v1/firewall", policy)
    solicitation = (
        Ether(src=board.host.mac, dst="33:33:ff:00:00:01")
        / IPv6(src=HOST_6, dst="ff02::1:ff00:1")
        / ICMPv6ND_NS(tgt=LINUX_6)
        / ICMPv6NDOptSrcLLAddr(lladdr=board.host.mac)
    )
    answer = board.peer.ask(solicitation, sent_to(board.host.mac), attempts=1)
    assert Ether(answer)[ICMPv6ND_NA].tgt == LINUX_6

    def ping(data):
        request = IPv6(src=HOST_6, dst=LINUX_6) / IPv6ExtHdrFragment(id=data[0])
        ethernet = Ether(src=board.host.mac, dst=board.linux.mac)
        pieces = fragment6(request / ICMPv6EchoRequest(data=data), 1500)
        board.wire.send(*(ethernet / piece for piece in pieces))

    denied, allowed = (random.Random(seed).randbytes(4000) for seed in (1, 2))
    with board.wire.capture(lambda f: IPv6ExtHdrFragment in Ether(f)) as capture:
        ping(denied)
        assert board.peer.arp(board.linux.ip, attempts=1) == board.linux.mac
        policy["rules"] = [
            {"direction": way, "action": "accept", "protocol": "icmpv6"}
            for way in ("in", "out")
        ]
        board.agent.call("PUT", "/v1/firewall", policy)
        ping(allowed)
        reply = defragment6([Ether(frame)[IPv6] for frame in capture.take(3)])
    assert IPv6(bytes(reply))[ICMPv6EchoReply].data == allowed


def test_linux_cannot_keep_a_policy_from_snvs_by_gating_its_clock(agent_board):
    board = agent_board
    board.run("lab-courier stop")
    board.run(f"devmem {soc.SNVS_GATE + CLEAR:#x} 32 {GATE_BITS}")
    board.agent.set_rules([CLOSE_ONE_PORT])
    board.run(f"devmem {soc.SNVS_GATE + CLEAR:#x} 32 {GATE_BITS}")
    board.reboot_from_linux()
    status = board.agent.status()
    assert status["quarantine"]["reason"] == "after_reset"
    assert status["firewall"]["rules_lost"]


def test_a_board_can_be_configured_to_power_up_in_quarantine(new_board):
    settings = {"firewall.quarantine_at_boot": True}
    board = new_board(service="agent", settings=settings, cores=1)
    assert board.agent.status()["quarantine"]["reason"] == "at_boot"
    prove_cut_off(board)
    assert board.agent.status()["traffic"]["linux"]["tx_frames"] == 0
    board.agent.release()
    board.assert_linux_answers()
