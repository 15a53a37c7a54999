# SPDX-License-Identifier: BSD-3-Clause
"""An operator sees and quarantines a device, by curl and by the cna command."""

import time

import pytest
from scapy.layers.inet import TCP
from scapy.layers.l2 import Ether

from lab import provisioning
from lab.demo_agent import cna, curl_status
from lab.errors import LabError
from lab.frames import sent_by
from lab.silence import prove_cut_off
from lab.traffic import linux_flood


def test_curl_reads_the_status_while_linux_floods(agent_board):
    board = agent_board
    before = board.agent.status()
    with linux_flood(board) as flood:
        flood.wait_for_more(1000)
        seen = flood.frames
        status = curl_status(board)
        assert flood.frames > seen

    assert status["protected"]
    assert status["protections"]["pads"] and status["protections"]["watchdog"]
    assert status["lockdown"] == {
        "pads": True,
        "peers": True,
        "plls": False,
        "power": True,
        "strict_host": False,
        "watchdog_seconds": 30,
    }
    assert not status["development_key"]
    assert status["link"] == {"up": True, "mbps": 1000, "full_duplex": True}
    assert status["address"]["ip"] == board.trusted.ip
    sent = [each["traffic"]["linux"]["tx_frames"] for each in (before, status)]
    assert seen <= sent[1] - sent[0]
    assert status["service"]["restarts"] == 0


def test_a_flood_costs_the_agent_no_frame_on_its_way_to_the_forward(agent_board):
    board = agent_board

    def counted():
        return board.agent.status()["traffic"]["trusted"]["tx_frames"]

    before = counted()
    with (
        board.wire.capture(sent_by(board.trusted.mac)) as capture,
        linux_flood(board),
    ):
        board.agent.metrics()
        board.peer.echo(attempts=1)
        frames = capture.frames
    assert len(frames) <= counted() - before

    # No segment is missing from the connection's sequence.
    segments = [p[TCP] for p in map(Ether, frames) if TCP in p]
    first = next(each for each in segments if each.flags.S)
    reached = 1
    for each in (s for s in segments if s.dport == first.dport and not s.flags.S):
        start = (each.seq - first.seq) % (1 << 32)
        assert start <= reached
        size = each.underlayer.len - 4 * (each.underlayer.ihl + each.dataofs)
        reached = max(reached, start + size + bool(each.flags.F))
    assert reached > 3000


def test_cna_quarantine_silences_a_flooding_linux_until_its_release(agent_board):
    board = agent_board
    with linux_flood(board) as flood:
        cna(board, "quarantine")
        prove_cut_off(board)
        assert curl_status(board)["quarantine"] == {
            "enabled": True,
            "reason": "requested",
            "expires_in_seconds": None,
        }
        cna(board, "release")
        flood.wait_for_more(1000)
    board.assert_linux_answers()


def test_a_free_linux_is_not_taken_for_a_silenced_one(agent_board):
    with pytest.raises(LabError, match="reached the wire"):
        prove_cut_off(agent_board)
    agent_board.agent.set_rules([{"direction": "out", "action": "drop"}])
    # ARP passes every rule, so Linux must have no need of it.
    agent_board.run(f"arp -s {agent_board.host.ip} {agent_board.host.mac}")
    with pytest.raises(LabError, match="reached Linux"):
        prove_cut_off(agent_board)
    agent_board.run(f"arp -d {agent_board.host.ip}")


def test_a_quarantine_ends_by_itself_and_no_sooner(agent_board):
    board, seconds = agent_board, 3
    began = time.monotonic()
    assert board.agent.quarantine(seconds)["expires_in_seconds"] in range(1, 4)
    board.assert_linux_answers()
    assert time.monotonic() - began >= seconds
    assert not board.agent.status()["quarantine"]["enabled"]


@pytest.mark.parametrize("who", ["nobody", "another CA's operator"])
def test_a_stranger_gets_nothing_and_changes_nothing(agent_board, who):
    board = agent_board
    operator = None if who == "nobody" else provisioning.stranger()
    before = board.agent.status()
    requests = [
        ("/v1/status",),
        ("/v1/quarantine", "-X", "PUT", "-d", '{"enabled": true}'),
        ("/v1/reset", "-X", "POST"),
    ]
    for request in requests:
        done = board.agent.curl(*request, "--include", operator=operator)
        assert done.returncode != 0
        assert done.stdout == ""

    after = board.agent.status()
    refused = [sum(status["refusals"].values()) for status in (before, after)]
    assert refused[1] - refused[0] >= len(requests)
    assert after["connections"] == before["connections"] + 1
    assert after["boot_count"] == before["boot_count"]
    board.assert_linux_answers()


def test_metrics_follow_the_wire_and_the_policy(agent_board):
    board, pings = agent_board, 7
    board.agent.set_rules([{"direction": "in", "action": "accept", "protocol": "icmp"}])
    before = board.agent.metrics()
    for _ in range(pings):
        board.peer.ping(board.linux, attempts=1)
    board.agent.quarantine()
    after = board.agent.metrics()

    rule = 'cna_firewall_rule_packets_total{rule="1",direction="in",action="accept"}'
    assert after[rule] - before[rule] == pings
    for name in ("cna_linux_rx_frames_total", "cna_linux_tx_frames_total"):
        assert after[name] - before[name] >= pings
    assert [m["cna_quarantine_enabled"] for m in (before, after)] == [0, 1]
    assert after["cna_protected"] == after["cna_firewall_rules"] == 1
