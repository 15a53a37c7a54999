# SPDX-License-Identifier: BSD-3-Clause
"""The secrets and the boot loader's calls, as the docs promise them."""

import hashlib
import hmac
import struct
from enum import IntEnum
from typing import NamedTuple

VERSION, RPMB_KEY, COUNT, CLOSE = range(0xC200_0110, 0xC200_0114)
FUSES = 0xC200_011A
BOOT_CALLS = VERSION, RPMB_KEY, COUNT, CLOSE, FUSES
NO_SECRET, DEVELOPMENT, FUSED = range(3)

ROOT = hashlib.sha256(b"a root secret for tests").digest()


class Secrets(NamedTuple):
    """struct cna_secrets."""

    seed: bytes
    key_seed: bytes
    boot_count: int
    development_key: int


SECRETS = struct.Struct("<32s32sQI4x")
NOTHING = Secrets(bytes(32), bytes(32), 0, 0)

Origin = IntEnum("Origin", "NONE DEVELOPMENT FUSES CAAM", start=0)
Cause = IntEnum("Cause", "UNKNOWN POWER_ON WATCHDOG LINUX MONITOR", start=0)
Obstacle = IntEnum(
    "Obstacle", "NONE LOCKDOWN CAAM_FAILED OPEN_PART CAAM_OFF FUSES_DAMAGED", start=0
)


class Device(NamedTuple):
    """struct cna_device."""

    serial: int
    rtc_seconds: int
    origin: int
    boot_cause: int
    note: int
    has_entropy: int
    linux_mac: bytes
    obstacle: int


DEVICE = struct.Struct("<2Q4I6sH")
WRITE, COUNTER_ANSWER, WRITE_ANSWER, READ_ANSWER = 3, 0x200, 0x300, 0x400


def derive(root, message):
    return hmac.digest(root, message, "sha256")


def rpmb_key(root):
    return derive(root, b"cna rpmb key v1")


def rpmb_frame(kind, block, blocks=1, counter=0):
    """With no MAC yet."""
    fields = struct.pack(">16xI4H", counter, block, blocks, 0, kind)
    return bytes(228) + bytes(range(256)) + fields


def with_mac(root, frame):
    return frame[:196] + derive(rpmb_key(root), frame[228:]) + frame[228:]


def secrets_of(root, count, serial, card, development=False, entropy=b""):
    occasion = struct.pack("<4Q", count, serial, *card) + entropy
    seed = derive(root, b"cna seed v1" + occasion)
    return Secrets(seed, derive(root, b"cna device key v1"), count, development)


def canary_of(root, count, serial, card):
    digest = derive(root, b"cna canary v1" + struct.pack("<4Q", count, serial, *card))
    return int.from_bytes(digest[:7], "little")
