# SPDX-License-Identifier: BSD-3-Clause
"""What a plan or an option says about a device. Problems are ValueErrors."""

import re
from collections.abc import Mapping
from ipaddress import IPv4Address, IPv4Interface

from cna import sheets
from cna.documents import Document
from cna.names import is_host_name

MAX_NAME = 64
MAX_PREFIX_LENGTH = 30
MAX_VLAN = 4094
MAX_PORT = 65535
DHCP, NONE = "dhcp", "none"
NETWORK_KEYS = ("address", "gateway", "vlan", "https_port")


def name(text: str) -> str:
    if len(text) > MAX_NAME or not is_host_name(text):
        raise ValueError(
            f"{text!r} cannot be a device's name: use a host name of up to "
            f"{MAX_NAME} letters, digits, hyphens and dots"
        )
    return text.lower()


def serial(text: str) -> str:
    digits = re.sub("^0x|[ :-]", "", text.lower())
    if not re.fullmatch("[0-9a-f]{16}", digits):
        raise ValueError(
            f"serial: {text!r} is not 16 hexadecimal digits. If a spreadsheet took "
            "it for a number, format the column as text, or write 0x in front"
        )
    return digits


def mac(text: str) -> str:
    digits = re.sub("[ :.-]", "", text.lower())
    if not re.fullmatch("[0-9a-f]{12}", digits):
        raise ValueError(f"mac: {text!r} is not an address like 02:43:4e:41:00:02")
    return bytes.fromhex(digits).hex(":")


def network(words: Mapping[str, str]) -> Document:
    """Members for PUT /v1/settings. What is empty or absent is left out."""
    given = {key: words[key].lower() for key in NETWORK_KEYS if words.get(key)}
    members: Document = {
        key: None for key in ("gateway", "vlan") if given.get(key) == NONE
    }
    address = None
    if given.get("address") == DHCP:
        members["address"] = DHCP
    elif "address" in given:
        address = _address(given["address"])
        members["address"] = str(address)
    if given.get("gateway", NONE) != NONE:
        if members.get("address") == DHCP:
            raise ValueError("gateway: DHCP gives that")
        members["gateway"] = _gateway(given["gateway"], address)
    if given.get("vlan", NONE) != NONE:
        members["vlan"] = sheets.number("vlan", given["vlan"], MAX_VLAN)
    if "https_port" in given:
        members["https_port"] = sheets.number("port", given["https_port"], MAX_PORT)
    return members


def spelled(members: Document) -> dict[str, str]:
    """What network() reads as these members."""
    return {key: str(members.get(key, "")).lower() for key in NETWORK_KEYS}


def fixed_ip(members: Document) -> str | None:
    address = members.get("address", DHCP)
    return None if address == DHCP else str(address).partition("/")[0]


def _address(text: str) -> IPv4Interface:
    try:
        address = IPv4Interface(text)
    except ValueError:
        address = None
    if address is None or not 1 <= address.network.prefixlen <= MAX_PREFIX_LENGTH:
        raise ValueError(
            f"address: {text!r} is neither dhcp nor an IPv4 address with a prefix "
            f"of 1 to {MAX_PREFIX_LENGTH} bits, like 192.0.2.2/24"
        )
    if not _is_host(address.ip, address):
        raise ValueError(f"address: no host can have {address}")
    return address


def _gateway(text: str, address: IPv4Interface | None) -> str:
    try:
        gateway = IPv4Address(text)
    except ValueError:
        raise ValueError(f"gateway: {text!r} is not an IPv4 address") from None
    if address and (gateway == address.ip or not _is_host(gateway, address)):
        raise ValueError(f"gateway: {gateway} is not another host of {address.network}")
    return str(gateway)


def _is_host(ip: IPv4Address, address: IPv4Interface) -> bool:
    subnet = address.network
    return subnet.network_address < ip < subnet.broadcast_address and not (
        ip.is_loopback or ip.is_multicast or ip.is_reserved or ip.packed[0] == 0
    )
