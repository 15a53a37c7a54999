# SPDX-License-Identifier: BSD-3-Clause
"""A device whose service is the store alone: transport_host/store_probe.c."""

import hashlib
import random
import struct
from contextlib import ExitStack
from typing import NamedTuple

import pytest
from store_format import PARTS, names
from store_rig import Device
from transport_rig import PROBE

LOOK, STAGE, PUT, CHANGE = range(4)
STATES = "none", "loading", "ready", "damaged"
PROGRESS = "done", "soon", "later"
TALLIES = (
    *("malformed", "unasked", "untrue", "unanswered", "failed", "refused"),
    *("misread", "commits", "writes"),
)
EMPTY = dict.fromkeys(PARTS, b"")
LONGEST_PAUSE_SECONDS = 65

_VIEW = struct.Struct(f"=Q5I{len(PARTS)}I{len(TALLIES)}Q" + "32s" * len(PARTS))
_STAGE_SIZE = 1000
# All that any test has put, by its digest.
_versions = {hashlib.sha256().digest(): b""}


class View(NamedTuple):
    boots: int
    state: str
    is_fresh_boot: bool
    progress: str  # of the last change
    lost: set
    lost_earlier: set
    capacities: dict
    tallies: dict
    parts: dict


def noise(size, seed=0):
    return random.Random(f"{size} {seed}").randbytes(size)


class BareStore(Device):
    program = "store"

    def put_parts(self, **parts):
        """In one run, as the device does by itself. No courier works meanwhile."""
        self._stage(parts)
        self._order(PUT)

    def change(self, **parts):
        """Likewise, for an operator who waits to hear that it is stored."""
        self._stage(parts)
        self._order(CHANGE)

    def store(self, **parts):
        self.change(**parts)
        assert self.carry()
        assert self.look().progress == "done"

    def look(self):
        boots, state, fresh, progress, lost, earlier, *rest = _VIEW.unpack(
            self._order(LOOK)
        )
        rest = iter(rest)
        return View(
            *(boots, STATES[state], bool(fresh), PROGRESS[progress]),
            *(names(lost), names(earlier)),
            capacities={part: next(rest) for part in PARTS},
            tallies={tally: next(rest) for tally in TALLIES},
            parts={part: _versions.get(next(rest)) for part in PARTS},
        )

    def _stage(self, parts):
        for part, data in parts.items():
            _versions[hashlib.sha256(data).digest()] = data
            for offset in range(0, len(data) or 1, _STAGE_SIZE):
                piece = data[offset : offset + _STAGE_SIZE]
                self._order(STAGE, PARTS.index(part), offset, piece)

    def _order(self, kind, part=0, offset=0, data=b""):
        order = struct.pack("=3I", kind, part, offset) + data
        return self.command(PROBE, message=order).message


@pytest.fixture
def new_store():
    with ExitStack() as stack:

        def start(changes=None, **options):
            store = BareStore(changes, **options)
            stack.callback(store.close)
            return store

        yield start


@pytest.fixture
def store(new_store):
    return new_store()
