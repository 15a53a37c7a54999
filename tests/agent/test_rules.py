# SPDX-License-Identifier: BSD-3-Clause
"""Rules, from the operator's file to what Linux and the wire see."""

import pytest
from everyday import linux_echo, statistic
from scapy.layers.inet import ICMP, UDP, fragment
from scapy.layers.inet6 import IPv6, IPv6ExtHdrDestOpt, IPv6ExtHdrHopByHop
from scapy.layers.l2 import Ether

from lab.frames import contains, udp_to

OPEN, CLOSED = 5001, 5002


@pytest.fixture
def load(agent_board, tmp_path):
    def by_cna(text):
        (tmp_path / "rules").write_text(text)
        done = agent_board.agent.cna("firewall", "set", str(tmp_path / "rules"))
        assert done.returncode == 0, done.stdout + done.stderr

    return by_cna


def counters(board):
    return [r["counters"] for r in board.agent.call("GET", "/v1/firewall")["rules"]]


def test_rules_apply_in_both_directions_but_not_to_the_agent(agent_board, load):
    board, host = agent_board, agent_board.host
    load(
        f"accept in udp from {host.ip} to port {OPEN}\n"
        f"accept out udp to {host.ip} port 50000-59999\n"
        f"drop out udp to port {CLOSED}\n"
        "default drop\n"
    )
    with linux_echo(board, OPEN), board.wire.capture(udp_to(CLOSED)) as escaped:
        board.peer.echo(board.linux, port=OPEN, attempts=1)
        board.run(f"pktgen send --to {host.ip}:{CLOSED} --count 20")
        with board.wire.capture(contains(b"are you there?")) as pongs:
            board.wire.send(board.peer.ip(board.linux) / ICMP() / b"are you there?")
            board.peer.echo(board.linux, port=OPEN, attempts=1)

    assert escaped.frames == pongs.frames == []
    counted = [(each["packets"], each["dropped"]) for each in counters(board)]
    assert counted == [(2, 0), (2, 0), (20, 20)]
    board.peer.ping(board.trusted, attempts=1)


def test_fragments_and_extension_headers_do_not_hide_a_port(agent_board, load):
    board = agent_board
    load(f"drop in udp to port {CLOSED}\n")

    def disguises(port):
        datagram = UDP(sport=40000, dport=port) / bytes(64)
        ipv4 = board.peer.ip(board.linux) / datagram
        ipv4.id = port
        ipv6 = Ether(src=board.host.mac, dst=board.linux.mac) / IPv6(
            src="2001:db8::1", dst="2001:db8::2"
        )
        extensions = IPv6ExtHdrHopByHop() / IPv6ExtHdrDestOpt()
        return [*fragment(ipv4, 24), ipv6 / extensions / datagram]

    def delivered(frames):
        before = statistic(board, "rx_packets")
        board.wire.send(*frames)
        board.peer.ping(board.linux, attempts=1)
        return statistic(board, "rx_packets") - before - 1

    # No ARP may add to the count.
    board.run(f"arp -s {board.host.ip} {board.host.mac}")
    assert delivered(disguises(CLOSED)[::-1]) == 0
    assert delivered(disguises(CLOSED)) == 0
    assert delivered(disguises(OPEN)) == len(disguises(OPEN))
    board.run(f"arp -d {board.host.ip}")


def test_a_limit_passes_its_burst_and_counts_the_rest(agent_board, load):
    board, sent, burst = agent_board, 100, 5
    load(f"limit in icmp rate 1/s burst {burst}\n")
    ping = bytes(board.peer.ip(board.linux) / ICMP() / b"too many")
    with linux_echo(board, OPEN), board.wire.capture(contains(b"too many")) as pongs:
        board.wire.send(*[ping] * sent)
        board.peer.echo(board.linux, port=OPEN, attempts=1)

    (counted,) = counters(board)
    assert counted["packets"] == sent
    assert burst <= len(pongs.frames) == sent - counted["dropped"] < sent


def test_a_bad_set_leaves_the_old_one_in_force(agent_board):
    board = agent_board
    good = [
        {"direction": "in", "action": "accept", "source": f"198.51.100.{n}/32"}
        for n in range(63)
    ] + [{"direction": "in", "action": "drop", "protocol": "icmp"}]
    board.agent.set_rules(good)
    for bad in ([*good, good[0]], [good[0], {**good[0], "source_ports": [1, 2]}]):
        answer = board.agent.request("PUT", "/v1/firewall", {"rules": bad})
        assert answer.status // 100 == 4
        assert answer.json()["error"]

    board.wire.send(board.peer.ip(board.linux) / ICMP())
    assert [each["dropped"] for each in counters(board)] == [0] * 63 + [1]
