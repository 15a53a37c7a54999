# SPDX-License-Identifier: BSD-3-Clause
"""The agent's transport in the real firmware, where the monitor preempts it."""

import itertools
import ssl

import pytest
from everyday import ENET
from scapy.layers.inet import ICMP
from transport_client import SYN, Host, costly_hello, tls_context
from transport_dhcp import Server
from transport_pki import NEW_KEY, authority, issue, load_chain, name_of
from transport_rig import limit

from lab import provisioning
from lab.demo_agent import curl_status
from lab.frames import Endpoint, contains

VLAN = 100
CROWD = limit("CONNECTIONS_MAX") + 16


@pytest.mark.parametrize("version", ["1.2", "1.3"])
def test_curl_is_answered_only_with_an_operators_certificate(agent_board, version):
    options = f"--tlsv{version}", "--tls-max", version
    before = curl_status(agent_board, *options)["refusals"]
    for operator in (None, provisioning.stranger()):
        done = agent_board.agent.curl("/v1/status", *options, operator=operator)
        assert done.returncode != 0 and done.stdout == ""
        assert "alert" in done.stderr
    after = curl_status(agent_board, *options)["refusals"]
    for kind in ("tls_no_certificate", "tls_bad_certificate"):
        assert after[kind] == before[kind] + 1


def test_the_costliest_chain_does_not_get_the_agent_restarted(agent_board):
    board, context = agent_board, tls_context()
    before = board.agent.status()["service"]["restarts"]
    ca_name = name_of(authority())
    top = issue(ca_name, None, NEW_KEY["p384"](), is_ca=True)
    between = issue(ca_name, top, NEW_KEY["p384"](), is_ca=True)
    load_chain(context, issue("stranger", between), between, top)
    context.set_ecdh_curve("secp384r1")
    with (
        Host(board.wire, board.segment.spare_ip(10), board.trusted) as host,
        pytest.raises(ssl.SSLError, match="ALERT"),
    ):
        host.status(context)
    assert board.agent.status()["service"]["restarts"] == before


def test_curl_gets_through_slow_peers_at_its_own_address_and_a_syn_flood(agent_board):
    board = agent_board
    before = board.agent.status()
    # The forward's address, which is curl's as the agent sees it.
    with Host(board.wire, board.segment.spare_ip(3), board.trusted) as crowd:
        openings = itertools.cycle([b"", costly_hello()[:50], costly_hello()])
        peers = [crowd.connect(next(openings)) for _ in range(CROWD)]
        syns = [crowd.segment(port, 1, 0, SYN) for port in range(1, 17)]
        with board.wire.flood(syns, gap=0.05):
            after = curl_status(board)
        for peer in peers:
            peer.reset()
    evicted = [each["refusals"]["connection_evicted"] for each in (before, after)]
    assert evicted[1] > evicted[0]
    assert after["service"]["restarts"] == before["service"]["restarts"]


@pytest.mark.long
def test_a_lease_on_a_vlan_follows_the_board_to_another_subnet(new_board):
    settings = {"agent.dhcp": True, "agent.vlan": VLAN}
    board = new_board(service="agent", settings=settings, answer_dhcp=False, wait=False)
    board.wait_shell()
    for subnet in ("192.0.2", "198.51.100"):
        agent = Endpoint(board.trusted.mac, f"{subnet}.7")
        board.set_switch(ENET, "partner-speed", 0)
        with Host(board.wire, f"{subnet}.50", agent, VLAN) as host:
            server = Server(host)
            board.set_switch(ENET, "partner-speed", 1000)
            server.serve(agent.ip)
            status = host.status()
            assert status["address"] == {
                "mac": agent.mac,
                "ip": agent.ip,
                "dhcp": True,
                "vlan": VLAN,
            }
            untagged = Host(board.wire, host.ip, agent)
            with board.wire.capture(contains(b"ping")) as answers:
                board.wire.send(
                    untagged.packet() / ICMP() / b"untagged ping",
                    host.packet() / ICMP() / b"full ping".ljust(1472),
                )
                assert len(answers.expect()) == 1518
    assert status["service"]["restarts"] == 0
    board.assert_linux_answers()
