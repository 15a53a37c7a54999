# SPDX-License-Identifier: BSD-3-Clause
"""The wire that a rack's boards share, and its DHCP server. Sockets play the boards."""

import socket
from contextlib import ExitStack, closing
from ipaddress import IPv4Network

import pytest
from outside import DEADLINE, read_frame
from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

from lab import stream
from lab.dhcp import serving_dhcp
from lab.errors import BoardDied
from lab.frames import BROADCAST, Endpoint, mac_bytes
from lab.hub import Hub
from lab.wire import Wire

KNOWN, UNKNOWN = "02:00:00:00:00:01", "02:00:00:00:00:02"
LEASE = "192.0.2.7"
DISCOVER, OFFER, REQUEST, ACK, NAK = 1, 2, 3, 5, 6


class FakeBoard:
    def __init__(self, hub, stack):
        self.cable, far = map(stack.enter_context, socket.socketpair())
        self.cable.settimeout(DEADLINE)
        self.wire = Wire(lambda error: BoardDied(str(error)))
        self.wire.plug(stream.StreamLink(far))
        stack.callback(self.wire.unplug)
        stack.enter_context(hub.joined(self.wire))

    def send(self, frame):
        self.cable.sendall(stream.encode([bytes(frame)]))


@pytest.fixture
def rack():
    with closing(Hub()) as hub, ExitStack() as stack:
        yield hub, [FakeBoard(hub, stack) for _ in range(2)]


def test_a_frame_reaches_all_others_once_and_a_capture_has_only_its_boards(rack):
    hub, (first, second) = rack
    of_first, of_host, of_second = (bytes([n]) * 60 for n in (2, 4, 6))
    with hub.wire.capture() as at_host, second.wire.capture() as from_second:
        first.send(of_first)
        assert read_frame(second.cable) == at_host.expect() == of_first
        hub.wire.send(of_host)
        assert read_frame(first.cable) == read_frame(second.cable) == of_host
        second.send(of_second)
        assert read_frame(first.cable) == at_host.expect() == of_second
        assert from_second.frames == [of_second]


def test_a_board_that_is_off_holds_up_nobody(rack):
    hub, (first, second) = rack
    first.wire.unplug()
    hub.wire.send(*[bytes(60)] * 3)
    assert [read_frame(second.cable) for _ in range(3)] == [bytes(60)] * 3


def test_dhcp_gives_a_known_host_its_own_address_and_no_other(rack):
    hub, (board, _) = rack

    def send(mac, kind, *options):
        board.send(
            Ether(src=mac, dst=BROADCAST)
            / IP(src="0.0.0.0", dst="255.255.255.255")
            / UDP(sport=68, dport=67)
            / BOOTP(chaddr=mac_bytes(mac), xid=kind)
            / DHCP(options=[("message-type", kind), *options, "end"])
        )

    def ask(kind, *options):
        send(KNOWN, kind, *options)
        reply = Ether(read_frame(board.cable))
        assert (reply[BOOTP].xid, reply[BOOTP].chaddr[:6]) == (kind, mac_bytes(KNOWN))
        return reply[DHCP].options[0][1], reply[BOOTP].yiaddr

    server = Endpoint("02:00:00:00:00:99", "192.0.2.100")
    with serving_dhcp(hub.wire, server, IPv4Network("192.0.2.0/24"), {KNOWN: LEASE}):
        send(UNKNOWN, DISCOVER)
        assert ask(DISCOVER) == (OFFER, LEASE)
        assert ask(REQUEST, ("requested_addr", "192.0.2.8")) == (NAK, "0.0.0.0")
        assert ask(REQUEST, ("requested_addr", LEASE)) == (ACK, LEASE)
