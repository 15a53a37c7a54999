# SPDX-License-Identifier: BSD-3-Clause
"""Hosts on the lab's wire, at any address, with just enough TCP to be slow.

Nothing is acknowledged or resent until the test reads, so a connection that is
left alone is a stalled peer.
"""

import http.client
import io
import itertools
import json
import socket
import ssl
import struct
import time
from contextlib import ExitStack, suppress
from functools import cache
from typing import NamedTuple

from scapy.layers.inet import IP
from scapy.layers.l2 import Dot1Q, Ether
from scapy.utils import checksum

from lab import provisioning
from lab.errors import Timeout
from lab.frames import mac_bytes

FIN, SYN, RST, ACK = 0x01, 0x02, 0x04, 0x10
MSS = 1460
TIMEOUT = 60
STATUS = b"GET /v1/status HTTP/1.1\r\nHost: agent\r\n\r\n"

_HEADER = struct.Struct("!HHIIBBHHH")
_RESEND_SECONDS = 2
_ports = itertools.cycle(range(10000, 40000))


class Segment(NamedTuple):
    seq: int
    ack: int
    flags: int
    window: int
    data: bytes


def tls_context(version=None, operator=None):
    """It checks the device's certificate, whatever address the device has."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(provisioning.operator().ca)
    if version:
        context.minimum_version = context.maximum_version = version
    if operator:
        context.load_cert_chain(operator.cert, operator.key)
    return context


@cache
def operator_context(version=None):
    return tls_context(version, provisioning.operator())


@cache
def costly_hello():
    """One that makes the agent compute at once, with no retry request first."""
    context, out = tls_context(), ssl.MemoryBIO()
    context.set_ecdh_curve("prime256v1")
    with suppress(ssl.SSLWantReadError):
        context.wrap_bio(ssl.MemoryBIO(), out, False, "127.0.0.1").do_handshake()
    return out.read()


class Host(ExitStack):
    """Answers no ARP. Closing it ends its captures, and says nothing."""

    def __init__(self, wire, ip, agent, vlan=None, mac=None, https_port=443):
        super().__init__()
        self.wire, self.ip, self.agent, self.vlan = wire, ip, agent, vlan
        self.https_port = https_port
        self.mac = mac or "02:00:" + socket.inet_aton(ip).hex(":")
        tag = struct.pack("!HH", 0x8100, vlan) if vlan else b""
        self._to_agent = mac_bytes(agent.mac) + mac_bytes(self.mac) + tag + b"\x08\x00"
        self._to_us = mac_bytes(self.mac) + mac_bytes(agent.mac) + tag + b"\x08\x00"

    def ethernet(self, **fields):
        header = Ether(**{"src": self.mac, "dst": self.agent.mac, **fields})
        return header / Dot1Q(vlan=self.vlan) if self.vlan else header

    def packet(self, **fields):
        return self.ethernet() / IP(**{"src": self.ip, "dst": self.agent.ip, **fields})

    def segment(self, port, seq, ack, flags, data=b"", window=65535, options=b""):
        addresses = socket.inet_aton(self.ip) + socket.inet_aton(self.agent.ip)
        size, data = (_HEADER.size + len(options)) << 2, options + data
        fields = port, self.https_port, seq % 2**32, ack % 2**32, size, flags, window
        tcp = _HEADER.pack(*fields, 0, 0) + data
        total = checksum(addresses + struct.pack("!HH", 6, len(tcp)) + tcp)
        ip = struct.pack("!BBHIBB", 0x45, 0, 20 + len(tcp), 0, 64, 6)
        ip += struct.pack("!H", checksum(ip + addresses)) + addresses
        return self._to_agent + ip + _HEADER.pack(*fields, total, 0) + data

    def capture(self, port):
        start, wanted = len(self._to_us), port.to_bytes(2, "big")

        def is_ours(frame):
            return frame[start + 22 : start + 24] == wanted and (
                frame.startswith(self._to_us) and frame[start + 9] == 6
            )

        return self.enter_context(self.wire.capture(is_ours))

    def parse(self, frame):
        ip = frame[len(self._to_us) :]
        tcp = ip[20 : int.from_bytes(ip[2:4], "big")]
        _, _, seq, ack, offset, flags, window, _, _ = _HEADER.unpack_from(tcp)
        return Segment(seq, ack, flags, window, tcp[offset >> 2 :])

    def connect(self, data=b""):
        tcp = Tcp(self)
        tcp.open()
        tcp.send(data)
        return tcp

    def https(self, context=None):
        """Connected, with its hello sent."""
        return Https(self.connect(), context or operator_context())

    def status(self, context=None):
        session = self.https(context)
        status = session.status()
        session.tcp.reset()
        return status


class Tcp:
    def __init__(self, host, port=None):
        self.host = host
        self.port = port or next(_ports)
        self.frames = host.capture(self.port)
        self.window = 65535
        self.peer_window = 0
        self.acked = self.next = 1000
        self.expected = 0
        self.ended = False
        self._unacked = b""
        self._received = b""

    def frame(self, flags, data=b"", offset=0, options=b""):
        seq = self.next + offset
        return self.host.segment(
            self.port, seq, self.expected, flags, data, self.window, options
        )

    def emit(self, flags, data=b"", offset=0, options=b""):
        self.host.wire.send(self.frame(flags, data, offset, options))

    def synchronize(self):
        """The first two of the three steps."""
        self.emit(SYN, offset=-1)
        answer = self._next_segment(lambda: self.emit(SYN, offset=-1))
        if answer.flags & RST:
            raise ConnectionRefusedError
        self.expected, self.peer_window = answer.seq + 1, answer.window

    def open(self):
        self.synchronize()
        self.emit(ACK)

    def send(self, data, size=MSS):
        while data:
            room = min(size, self.acked + self.peer_window - self.next)
            if room <= 0:
                self._advance()
                continue
            piece, data = data[:room], data[room:]
            self.emit(ACK, piece)
            self._unacked += piece
            self.next += len(piece)

    def receive(self):
        """Some bytes, or none at the end."""
        while not self._received and not self.ended:
            self._advance()
        data, self._received = self._received, b""
        return data

    def poll(self):
        """The bytes that have come, without waiting for any."""
        with suppress(Timeout):
            while True:
                self._take(self.host.parse(self.frames.expect(timeout=0)))
        data, self._received = self._received, b""
        return data

    def finish(self):
        self.emit(FIN | ACK)
        self.next += 1

    def reset(self):
        self.emit(RST)

    def segments(self):
        """All that have come so far, read or not."""
        return [self.host.parse(frame) for frame in self.frames.frames]

    def was_reset(self):
        return any(segment.flags & RST for segment in self.segments())

    def sent_to_us(self):
        """The number that would acknowledge all of `segments`."""
        first, *others = self.segments()
        ends = (s.seq + len(s.data) + (s.flags & FIN) for s in others)
        return first.seq + max(((end - first.seq) % 2**32 for end in ends), default=1)

    def _resend(self):
        self.emit(ACK, self._unacked[:MSS], self.acked - self.next)

    def _next_segment(self, resend):
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                return self.host.parse(self.frames.expect(timeout=_RESEND_SECONDS))
            except Timeout:
                if time.monotonic() > deadline:
                    raise
                resend()

    def _advance(self):
        self._take(self._next_segment(self._resend))

    def _take(self, segment):
        if segment.flags & RST:
            raise ConnectionResetError
        if segment.ack >= self.acked:
            self._unacked = self._unacked[segment.ack - self.acked :]
            self.acked, self.peer_window = segment.ack, segment.window
        length = len(segment.data) + (segment.flags & FIN)
        if length and segment.seq == self.expected % 2**32:
            self._received += segment.data
            self.ended = bool(segment.flags & FIN)
            self.expected += length
        if length:
            self.emit(ACK)


class Https:
    def __init__(self, tcp, context):
        self.tcp = tcp
        self._in, self._out = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = context.wrap_bio(self._in, self._out, False, "127.0.0.1")
        with suppress(ssl.SSLWantReadError):
            self.tls.do_handshake()
        tcp.send(self._out.read())

    def handshake(self):
        self._drive(self.tls.do_handshake)
        return self

    def encrypt(self, data):
        self.handshake().tls.write(data)
        return self._out.read()

    def send(self, data):
        self.tcp.send(self.encrypt(data))

    def answer(self):
        response = http.client.HTTPResponse(self)
        response.begin()
        return response.status, response.read()

    def status(self):
        self.send(STATUS)
        code, body = self.answer()
        assert code == 200, body
        return json.loads(body)

    def makefile(self, mode):
        return io.BufferedReader(_Reader(self))

    def receive(self, size=1 << 16):
        """Some bytes, or none after the agent's close_notify."""
        return self._drive(lambda: self.tls.read(size))

    def _drive(self, operation):
        while True:
            try:
                result = operation()
            except ssl.SSLWantReadError:
                self.tcp.send(self._out.read())
                if data := self.tcp.receive():
                    self._in.write(data)
                else:
                    self._in.write_eof()
            else:
                self.tcp.send(self._out.read())
                return result


class _Reader(io.RawIOBase):
    def __init__(self, session):
        self._session = session

    def readable(self):
        return True

    def readinto(self, buffer):
        data = self._session.receive(len(buffer))
        buffer[: len(data)] = data
        return len(data)
