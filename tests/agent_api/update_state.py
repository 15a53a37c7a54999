# SPDX-License-Identifier: BSD-3-Clause
"""The fake monitor's side of an update, in the terms of its headers."""

import re
import struct
from typing import NamedTuple

from host_agent import CHECKOUT, MOST

INTERFACE = CHECKOUT / "services/include/cna"
HEADERS = "".join((INTERFACE / f).read_text() for f in ("boot.h", "update_calls.h"))


def names_in(enum):
    body = re.search(rf"enum {enum} {{(.*?)}};", HEADERS, re.DOTALL)[1]
    names = re.findall(r"^\tCNA_[A-Z]+_(\w+),", body, re.MULTILINE)
    return [name.lower() for name in names]


STATES = names_in("cna_update_state")
REQUESTS = names_in("cna_update_request")
HOLD_REASONS = names_in("cna_hold_reason")
SLOT_STATES = names_in("cna_slot_state")
CODES = names_in("cna_update_code")
OLD, NEW = bytes(range(32)), bytes(range(224, 256))
EMPTY = ("empty", 0, 0, b"")
UNPROTECTED, FIRMWARE_TRIAL = 2, 4
UPDATES, ON_TRIAL, HOLDS_ONLY = 1, 2, 4


def pack_slots(slots):
    return b"".join(
        struct.pack("=3I4x32s", SLOT_STATES.index(state), *rest)
        for state, *rest in slots
    )


def set_firmware(agent, flags=UPDATES, **fields):
    def take(name, default):
        return fields.pop(name, default)

    keys = take("keys", [])
    packed = struct.pack(
        "=4BI32s32s4I32s",
        *(3, 1, take("running", 2), flags, 0, take("name", b"1.0")),
        take("sha256", NEW),
        *take("versions", (1, 1, 1)),  # Its own, the minimum and the recovery's.
        len(keys),
        b"".join(keys),
    )
    packed += pack_slots(take("slots", [EMPTY, EMPTY]))
    packed += struct.pack(
        "=I96s", CODES.index(take("code", "none")), take("reason", b"")
    )
    agent.call("firmware", text=packed.hex())
    assert not fields


def set_update(agent, state, **fields):
    def take(name, default):
        return fields.pop(name, default)

    packed = struct.pack(
        "=2I2Q2I32s6I",
        STATES.index(state),
        HOLD_REASONS.index(take("hold_reason", "none")),
        take("trial_ends_us", MOST),
        take("lease_ends_us", MOST),
        *take("upload", (0, 0, b"")),
        *(1, 0, take("flags", 0), take("running_slot", 2), take("minimum_version", 0)),
        CODES.index(take("code", "none")),
    )
    packed += pack_slots(take("slots", [EMPTY, EMPTY]))
    packed += struct.pack("32s96s", take("board", b""), take("reason", b""))
    agent.call("update", value=take("lease_us", 0), text=packed.hex())
    assert not fields


def set_everything(agent):
    """No field is null, and each is as long as it can be."""
    most = 2**32 - 1
    set_update(
        agent,
        "installing",
        hold_reason="no_valid_slot",
        trial_ends_us=MOST - 1,
        lease_ends_us=MOST - 1,
        upload=(most, most, NEW),
        running_slot=0,
        minimum_version=most,
        code="storage_failed",
        slots=[("confirmed", most, most, OLD)] * 2,
        board=b"\xff" * 32,
        reason=b"\xff" * 96,
    )
    set_firmware(
        agent,
        name=b'"' * 31,
        versions=(most, most, most),
        keys=[OLD[:8]] * 4,
        slots=[("confirmed", most, most, OLD)] * 2,
        code="storage_failed",
        reason=b'"' * 95,
    )


def move_to(agent, state):
    """Changes nothing else."""
    agent.call("update_state", value=STATES.index(state))


class Effects(NamedTuple):
    commands: int = 0
    upload_changes: int = 0
    request: int = 0
    upload_crc32: int = 0


def effects(agent):
    return Effects(*map(int, agent.call("update_effects").split()))
