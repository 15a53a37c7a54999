# SPDX-License-Identifier: BSD-3-Clause
"""A DHCP server that answers only when a test says so."""

from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import UDP
from scapy.layers.l2 import Dot1Q, Ether

from lab.frames import sent_by

DISCOVER, OFFER, REQUEST, ACK, NAK = 1, 2, 3, 5, 6
_PORTS = b"\x00\x44\x00\x43"


def kind_of(message):
    return message[DHCP].options[0][1]


class Server:
    def __init__(self, host, router=None, name_servers=()):
        self.host = host
        self.router, self.name_servers = router or host.ip, name_servers
        start, from_agent = 38 if host.vlan else 34, sent_by(host.agent.mac)
        self.messages = host.enter_context(
            host.wire.capture(
                lambda f: from_agent(f) and f[start : start + 4] == _PORTS
            )
        )

    def expect(self, kind):
        message = Ether(self.messages.expect(lambda f: kind_of(Ether(f)) == kind))
        vlan = message[Dot1Q].vlan if Dot1Q in message else None
        assert vlan == (self.host.vlan or None)
        return message

    def reply(self, message, kind, ip="0.0.0.0", seconds=3600):
        options = [
            ("message-type", kind),
            ("server_id", self.host.ip),
            ("subnet_mask", "255.255.255.0"),
            ("router", self.router),
            *([("name_server", *self.name_servers)] if self.name_servers else []),
            ("lease_time", seconds),
            "end",
        ]
        asked = message[BOOTP]
        self.host.wire.send(
            self.host.packet(dst="255.255.255.255")
            / UDP(sport=67, dport=68)
            / BOOTP(op=2, xid=asked.xid, chaddr=asked.chaddr, yiaddr=ip)
            / DHCP(options=options)
        )

    def lease(self, ip, discover=None, seconds=3600):
        self.reply(discover or self.expect(DISCOVER), OFFER, ip, seconds)
        self.reply(self.expect(REQUEST), ACK, ip, seconds)

    def serve(self, ip):
        """Answers whatever comes, as for a subnet with only `ip` to give."""
        while True:
            message = Ether(self.messages.expect())
            if kind_of(message) == DISCOVER:
                self.reply(message, OFFER, ip)
            elif ("requested_addr", ip) in message[DHCP].options:
                self.reply(message, ACK, ip)
                return
            else:
                self.reply(message, NAK)
