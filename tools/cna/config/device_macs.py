# SPDX-License-Identifier: BSD-3-Clause
"""The MAC addresses that a chip takes for "device": mx8_ethernet.c."""

from typing import NamedTuple

from cna.config.model import Config
from cna.config.values import DEVICE

# 2^64 divided by the golden ratio, which spreads neighbouring IDs widely.
SPREAD = 0x9E3779B97F4A7C15
ROUNDS = 3
DERIVED_BITS = 0xF0FF_FFFF_FFFE
LOCAL = 0x0200_0000_0000
MULTICAST = 0x0100_0000_0000


class Macs(NamedTuple):
    trusted: str
    linux: str


def device_macs(config: Config, unique_id: int, fused_mac: int = 0) -> Macs:
    """Both addresses on one chip. An address in `config` stays as it is."""
    mixed = unique_id
    for _ in range(ROUNDS):
        mixed = (mixed ^ mixed >> 32) * SPREAD % 2**64
    derived = (mixed >> 16) & DERIVED_BITS | LOCAL
    trusted, linux = config.trusted.mac, config.linux.mac
    if trusted == DEVICE:
        trusted = _text(derived | 1)
    if linux == DEVICE:
        usable = fused_mac and not fused_mac & MULTICAST and _text(fused_mac) != trusted
        linux = _text(fused_mac if usable else derived)
    return Macs(linux if config.trusted.addressing == "shared" else trusted, linux)


def _text(address: int) -> str:
    return address.to_bytes(6, "big").hex(":")
