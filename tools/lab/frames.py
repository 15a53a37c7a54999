# SPDX-License-Identifier: BSD-3-Clause
"""Tests on raw Ethernet frames that are cheap enough to run on a flood."""

from collections.abc import Callable
from dataclasses import dataclass

Match = Callable[[bytes], bool]

BROADCAST = "ff:ff:ff:ff:ff:ff"
HEADER_BYTES = 14
MIN_FRAME_BYTES = 60

_IPV4 = b"\x08\x00"
_ARP = b"\x08\x06"
_VLAN = b"\x81\x00"
_VLAN_ID_MASK = 0x0FFF
_UDP = 17


@dataclass(frozen=True)
class Endpoint:
    mac: str
    ip: str


def mac_bytes(mac: str) -> bytes:
    return bytes.fromhex(mac.replace(":", ""))


def anything(frame: bytes) -> bool:
    return True


def is_arp(frame: bytes) -> bool:
    return frame[12:14] == _ARP


def with_tag(frame: bytes, vlan: int) -> bytes:
    return frame[:12] + _VLAN + vlan.to_bytes(2, "big") + frame[12:]


def without_tag(frame: bytes, vlan: int) -> bytes | None:
    """None unless the frame is in this VLAN."""
    tagged_as = int.from_bytes(frame[14:16], "big") & _VLAN_ID_MASK
    if frame[12:14] != _VLAN or tagged_as != vlan:
        return None
    return frame[:12] + frame[16:]


def sent_by(mac: str) -> Match:
    source = mac_bytes(mac)
    return lambda frame: frame[6:12] == source


def sent_to(mac: str) -> Match:
    destination = mac_bytes(mac)
    return lambda frame: frame[:6] == destination


def contains(marker: bytes) -> Match:
    return lambda frame: marker in frame


def udp_to(port: int) -> Match:
    """Untagged IPv4 UDP to `port`. Of a fragmented datagram, the first part."""
    return _udp_port(port, offset=2)


def udp_from(port: int) -> Match:
    return _udp_port(port, offset=0)


def _udp_port(port: int, offset: int) -> Match:
    wanted = port.to_bytes(2, "big")

    def match(frame: bytes) -> bool:
        if len(frame) < 42 or frame[12:14] != _IPV4 or frame[23] != _UDP:
            return False
        fragment_offset = int.from_bytes(frame[20:22], "big") & 0x1FFF
        start = HEADER_BYTES + 4 * (frame[14] & 0x0F) + offset
        return fragment_offset == 0 and frame[start : start + 2] == wanted

    return match
