# SPDX-License-Identifier: BSD-3-Clause
"""Parsers for single values. Each raises ValueError with the reason."""

import json
import re
from collections.abc import Callable
from ipaddress import AddressValueError, IPv4Address
from pathlib import Path

from cna.fit import BOARD_NAME

Parser = Callable[[object], object]

MAC_SPELLINGS = re.compile(
    r"xx([:-])(xx\1){4}xx|xxxx\.xxxx\.xxxx|x{12}".replace("x", "[0-9a-f]")
)
DHCP_PORTS = (67, 68)
# In place of a MAC address: each chip has its own.
DEVICE = "device"


def shown(value: object) -> str:
    """A value, much as TOML spells it."""
    return json.dumps(value, default=str, ensure_ascii=False)


def boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"must be true or false, without quotes, not {shown(value)}")
    return value


def integer(low: int, high: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, int):
            raise ValueError(
                f"must be a whole number, without quotes or unit, not {shown(value)}"
            )
        if not low <= value <= high:
            raise ValueError(f"must be from {low} to {high}, not {value}")
        return value

    return parse


def power_of_two(low: int, high: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        number = integer(low, high)(value)
        if number.bit_count() != 1:
            below = 1 << (number.bit_length() - 1)
            raise ValueError(
                f"must be a power of two, such as {below} or {2 * below}, not {number}"
            )
        return number

    return parse


def choice(*choices: str) -> Callable[[object], str]:
    def parse(value: object) -> str:
        word = _text(value)
        if word not in choices:
            allowed = " or ".join(map(shown, choices))
            raise ValueError(f"must be {allowed}, not {shown(value)}")
        return word

    return parse


def udp_port(value: object) -> int:
    port = integer(1, 65535)(value)
    if port in DHCP_PORTS:
        raise ValueError(f"{port} is a DHCP port, which Linux needs")
    return port


def mac_address(value: object) -> str:
    text = _text(value)
    if text == DEVICE:
        return text
    if not MAC_SPELLINGS.fullmatch(text):
        raise ValueError(
            f'{shown(value)} is not a MAC address like "02:43:4e:41:00:02", '
            f'or "{DEVICE}"'
        )
    octets = bytes.fromhex(re.sub(r"[:.-]", "", text))
    if octets[0] & 1:
        raise ValueError(f"{text} is a multicast address: its first byte must be even")
    if not any(octets):
        raise ValueError("must not be all zeros")
    return octets.hex(":")


def ip_address(value: object) -> str:
    text = _text(value)
    if "/" in text:
        raise ValueError(f"{shown(value)} must be an address alone, without a prefix")
    try:
        address = IPv4Address(text)
    except AddressValueError as error:
        raise ValueError(f"is not an IPv4 address: {error}") from error
    in_this_network = address.packed[0] == 0
    special = address.is_multicast or address.is_loopback or address.is_reserved
    if in_this_network or special:
        raise ValueError(f"{address} cannot be a host's address on a network")
    return str(address)


def board_name(value: object) -> str:
    """Case is kept: U-Boot compares it byte for byte."""
    if not _text(value) or not BOARD_NAME.fullmatch(str(value).strip()):
        raise ValueError(
            "must be up to 31 letters, digits and , . _ + -, "
            f"starting with a letter or digit, not {shown(value)}"
        )
    return str(value).strip()


def file_name(value: object) -> Path:
    if isinstance(value, Path):
        return value
    if not _text(value) or not str(value).isprintable():
        raise ValueError(f"must be a file's name, not {shown(value)}")
    return Path(str(value).strip())


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text in quotes, not {shown(value)}")
    return value.strip().lower()
