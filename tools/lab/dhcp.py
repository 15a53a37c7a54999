# SPDX-License-Identifier: BSD-3-Clause
"""A DHCP server on a wire. Unlike slirp's, it gives each host a known address."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from ipaddress import IPv4Network

from scapy.layers.dhcp import BOOTP, DHCP
from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether
from scapy.packet import Packet

from lab.frames import BROADCAST, Endpoint, udp_to
from lab.pumps import Outbox
from lab.wire import Wire

_SERVER_PORT, _CLIENT_PORT = 67, 68
_DISCOVER, _OFFER, _REQUEST, _ACK, _NAK = 1, 2, 3, 5, 6
_LEASE_SECONDS = 86400
_BACKLOG = 256
_is_for_server = udp_to(_SERVER_PORT)


@contextmanager
def serving_dhcp(
    wire: Wire, server: Endpoint, network: IPv4Network, leases: Mapping[str, str]
) -> Iterator[None]:
    """`leases` has the address of each MAC address. Others get no answer."""

    def answer(frame: bytes) -> None:
        if reply := _reply(Ether(frame), server, network, leases):
            wire.send(reply)

    def notice(frame: bytes) -> None:
        if _is_for_server(frame):
            questions.put(frame)

    with closing(Outbox(answer, _BACKLOG)) as questions, wire.listen(notice):
        yield


def _reply(
    question: Packet, server: Endpoint, network: IPv4Network, leases: Mapping[str, str]
) -> Packet | None:
    if DHCP not in question:
        return None
    asked = question[BOOTP]
    options = {o[0]: o[1] for o in question[DHCP].options if isinstance(o, tuple)}
    ip = leases.get(asked.chaddr[:6].hex(":"))
    if ip is None or options.get("message-type") not in (_DISCOVER, _REQUEST):
        return None
    lease = [("subnet_mask", str(network.netmask)), ("lease_time", _LEASE_SECONDS)]
    if options["message-type"] == _DISCOVER:
        kind = _OFFER
    elif options.get("requested_addr", asked.ciaddr) == ip:
        kind = _ACK
    else:
        kind, ip, lease = _NAK, "0.0.0.0", []
    reply: Packet = (
        Ether(src=server.mac, dst=BROADCAST)
        / IP(src=server.ip, dst="255.255.255.255")
        / UDP(sport=_SERVER_PORT, dport=_CLIENT_PORT)
        / BOOTP(op=2, xid=asked.xid, flags=asked.flags, chaddr=asked.chaddr, yiaddr=ip)
        / DHCP(
            options=[("message-type", kind), ("server_id", server.ip), *lease, "end"]
        )
    )
    return reply
