# SPDX-License-Identifier: BSD-3-Clause
"""A host on the wire that asks questions in single frames, built with scapy."""

import itertools
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

from scapy.layers.inet import ICMP, IP, UDP
from scapy.layers.l2 import ARP, Ether
from scapy.packet import Packet, Raw

from lab.errors import LabError, Timeout
from lab.frames import BROADCAST, Endpoint, Match, contains, is_arp, udp_to
from lab.pumps import Outbox
from lab.wire import Frame, Wire

DEFAULT_TIMEOUT = 20.0
_RESEND_SECONDS = 0.1
_UDP_HEADER_BYTES = 8
_ARP_REQUEST = b"\x00\x01"
_ARP_REPLY = b"\x00\x02"
_ICMP = b"\x01"
_ECHO_REPLY = b"\x00"

# Each question has its own port or identifier, so a late answer fits no other.
_identifiers = itertools.cycle(range(50000, 60000))


class Peer:
    def __init__(
        self, wire: Wire, address: Endpoint, trusted: Endpoint, echo_port: int
    ) -> None:
        self.address = address
        self._wire = wire
        self._trusted = trusted
        self._echo_port = echo_port

    def ip(self, to: Endpoint) -> Packet:
        """Ethernet and IP headers from this host to `to`."""
        me = self.address
        return Ether(src=me.mac, dst=to.mac) / IP(src=me.ip, dst=to.ip)

    def udp(self, to: Endpoint, port: int, payload: bytes, sport: int = 40000) -> bytes:
        return bytes(self.ip(to) / UDP(sport=sport, dport=port) / Raw(payload))

    def ask(
        self,
        request: Frame,
        is_answer: Match,
        what: str = "an answer",
        attempts: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> bytes:
        """Send `request` until it is answered, or at most `attempts` times."""
        frame = bytes(request)
        deadline = time.monotonic() + timeout
        with self._wire.capture(is_answer) as answers:
            sent = 0
            while (remaining := deadline - time.monotonic()) > 0:
                self._wire.send(frame)
                sent += 1
                patience = remaining if sent == attempts else _RESEND_SECONDS
                try:
                    return answers.expect(timeout=patience)
                except Timeout:
                    continue
        raise Timeout(f"waited {timeout:g} s for {what}, asking {sent} times")

    def arp(
        self, ip: str, attempts: int | None = None, timeout: float = DEFAULT_TIMEOUT
    ) -> str:
        """Return the MAC address that answers for `ip`."""
        me = self.address
        request = Ether(src=me.mac, dst=BROADCAST) / ARP(
            hwsrc=me.mac, psrc=me.ip, pdst=ip
        )
        wanted = socket.inet_aton(ip)

        def is_answer(frame: bytes) -> bool:
            return (
                is_arp(frame) and frame[20:22] == _ARP_REPLY and frame[28:32] == wanted
            )

        answer = self.ask(request, is_answer, f"ARP from {ip}", attempts, timeout)
        return str(Ether(answer)[ARP].hwsrc)

    def ping(
        self,
        to: Endpoint,
        size: int = 56,
        attempts: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Packet:
        """Return the reply, which is checked to be from `to` and to hold our data."""
        identifier = next(_identifiers)
        data = secrets.token_bytes(size)
        request = self.ip(to) / ICMP(id=identifier) / Raw(data)
        has_data = contains(identifier.to_bytes(2, "big") + b"\0\0" + data)

        def is_answer(frame: bytes) -> bool:
            is_reply = frame[23:24] == _ICMP and frame[34:35] == _ECHO_REPLY
            return is_reply and has_data(frame)

        answer = self.ask(request, is_answer, f"a ping from {to.ip}", attempts, timeout)
        return self._checked(answer, to)

    def echo(
        self,
        endpoint: Endpoint | None = None,
        payload: bytes | None = None,
        port: int | None = None,
        attempts: int | None = None,
        timeout: float = DEFAULT_TIMEOUT,
    ) -> Packet:
        """Return the UDP echo, by default the trusted service's, after checking it."""
        to = endpoint or self._trusted
        port = port or self._echo_port
        data = secrets.token_bytes(18) if payload is None else payload
        sport = next(_identifiers)
        request = self.udp(to, port, data, sport)
        what = f"a UDP echo from {to.ip}:{port}"
        reply = self._checked(
            self.ask(request, udp_to(sport), what, attempts, timeout), to
        )
        if reply[UDP].sport != port or udp_payload(reply) != data:
            raise LabError(f"{what} differs from the request: {reply!r}")
        return reply

    @contextmanager
    def answering_arp(self) -> Iterator[None]:
        me = self.address
        my_ip = socket.inet_aton(me.ip)

        def answer(frame: bytes) -> None:
            asker = Ether(frame)[ARP]
            reply = ARP(op="is-at", hwsrc=me.mac, psrc=me.ip)
            reply.hwdst, reply.pdst = asker.hwsrc, asker.psrc
            self._wire.send(Ether(src=me.mac, dst=asker.hwsrc) / reply)

        def notice(frame: bytes) -> None:
            if is_arp(frame) and frame[20:22] == _ARP_REQUEST and frame[38:42] == my_ip:
                requests.put(frame)

        requests = Outbox(answer, limit=64)
        try:
            with self._wire.listen(notice):
                yield
        finally:
            requests.close()

    def _checked(self, frame: bytes, sender: Endpoint) -> Packet:
        reply: Packet = Ether(frame)
        source = Endpoint(reply.src, reply[IP].src)
        destination = Endpoint(reply.dst, reply[IP].dst)
        if (source, destination) != (sender, self.address):
            raise LabError(f"expected an answer from {sender}, but got {reply!r}")
        return reply


def udp_payload(packet: Packet) -> bytes:
    """The datagram's data, without Ethernet's padding."""
    return bytes(packet[UDP])[_UDP_HEADER_BYTES : packet[UDP].len]
