# SPDX-License-Identifier: BSD-3-Clause
"""Cut the power in, and after, each write of a firmware's update, under the real SPL.

`--every-write` cuts at every write outside a slot, and at every sector of a short
firmware. A real one has some 1,900 sectors, of which it takes the first, the last and
a seeded sample. The rest are no different: they are one run of writes, and after a cut
in it the record calls the slot empty. Both are asserted.

The store's writes vary from boot to boot, so those are cut by their number alone.
"""

import random
from collections import Counter
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import pytest
from conftest import lab_board
from cut_board import CutBoard
from firmware_board import FIRMWARE_SLOTS, RECOVERY, digest
from tiny_board import SLOTS, PowerCut, tiny_image
from write_log import AFTER, BOOT_COUNT, DURING, is_the_stores

from build import releases
from build.image import layout
from cna import firmware_image
from cna.image_keys import load_private_key

RULE = {"direction": "in", "action": "drop", "protocol": 132}
# Each firmware's name is its version. SPL's watchdog takes no less than 10 s.
FIRMWARES = {"two": 2, "two again": 2, "three": 3, "hangs": 2, "next": 4}
SETTINGS = {"lockdown.watchdog_seconds": 10}
SHORT_SECTORS = 4
SAMPLED_SECTORS = 2
ATTEMPTS = 10
TORN_FROM, TORN = 64, b"\xa5" * 192

FUSED, BATTERY, DEVELOPMENT = "fused", "battery", "development key"
DEVICES = {
    FUSED: {"settings": SETTINGS},
    # The request and SPL's mark of a trial outlast the cut.
    BATTERY: {"settings": SETTINGS, "battery": True},
    # The records are in sectors, which tear.
    DEVELOPMENT: {"settings": {**SETTINGS, "agent.development_key": True}},
}


def firmware(device, name):
    if name != "short":
        conduct = "bl31_hangs" if name == "hangs" else None
        return device.image(FIRMWARES[name], name, conduct)
    # U-Boot does not run what it installs.
    filling = random.Random(name).randbytes((SHORT_SECTORS - 1) * layout.SECTOR)
    return firmware_image.pack(
        filling[: layout.SECTOR],
        device.board.config.secure_base,
        filling[layout.SECTOR :],
        key=load_private_key(releases.private_key_file(releases.FIRMWARE)),
        board=device.board.config.update.board,
        version=name,
        security_version=2,
    )


def upload(name):
    return lambda device, **cut: device.put(firmware(device, name), **cut)


def upload_linux(device, **cut):
    device.put(tiny_image(2), **cut)


def set_rule(device):
    device.board.agent.set_rules([RULE])


boot, hang = CutBoard.boot, CutBoard.hang
# The button saves waiting for the watchdog. After a cut, nobody presses it.
reset = CutBoard.reset
recover, confirm, revert = (
    partial(CutBoard.post, route=route) for route in ("recover", "confirm", "revert")
)


class Runs(NamedTuple):
    version: str | int
    on_trial: bool
    minimum: int

    def __repr__(self):
        return f"{self.version}{' on trial' * self.on_trial} (minimum {self.minimum})"


FLASHED, TRIED, NEW = (
    Runs(RECOVERY, False, 1),
    Runs("two", True, 1),
    Runs("two", False, 2),
)
NEWER, NEWER_TRIED = Runs("two again", False, 2), Runs("three", True, 2)
LINUX, LINUX_TRIED, NEW_LINUX = Runs(1, False, 1), Runs(2, True, 1), Runs(2, False, 2)


class Stage(NamedTuple):
    after: str | None
    # The power is cut in the last.
    steps: list
    # The firmware and Linux that may come back. With none, it only leads to others.
    allowed: set = frozenset()


def with_old_linux(*firmwares):
    return {(each, LINUX) for each in firmwares}


OLD = with_old_linux(FLASHED)
BOTH_TRIED, BOTH_NEW = {(TRIED, LINUX_TRIED)}, {(NEW, NEW_LINUX)}
HOLD = [boot, recover]
HOLD_AGAIN = [*HOLD, upload("two"), recover]
STAGES = {
    "first boot": Stage(None, [boot], OLD),
    "in use": Stage(
        "first boot", [*HOLD, set_rule, partial(CutBoard.post, route="boot")]
    ),
    "hold": Stage("in use", HOLD, OLD),
    "install": Stage("in use", [*HOLD, upload("two")], with_old_linux(FLASHED, TRIED)),
    "every sector": Stage("in use", [*HOLD, upload("short")], OLD),
    "trial": Stage("install", [boot], with_old_linux(FLASHED, TRIED)),
    "confirm": Stage("install", [boot, confirm], with_old_linux(FLASHED, NEW)),
    "revert": Stage("install", [boot, revert], OLD),
    "fall back": Stage("trial", [boot], OLD),
    "will hang": Stage("in use", [*HOLD, upload("hangs")]),
    "hang": Stage("will hang", [hang, reset], OLD),
    "second": Stage("confirm", [*HOLD, upload("two again")]),
    "make a spare": Stage("second", [boot, confirm], with_old_linux(NEW, NEWER)),
    "replace the spare": Stage(
        "make a spare", [*HOLD, upload("three")], with_old_linux(NEWER, NEWER_TRIED)
    ),
    "both, hold again": Stage("in use", HOLD_AGAIN, with_old_linux(TRIED)),
    "both, install": Stage(
        "in use", [*HOLD_AGAIN, upload_linux], with_old_linux(TRIED) | BOTH_TRIED
    ),
    "both, trial": Stage("both, install", [boot], OLD | BOTH_TRIED),
    "both, confirm": Stage(
        "both, install", [boot, confirm], with_old_linux(FLASHED, NEW) | BOTH_NEW
    ),
    "both, revert": Stage("both, install", [boot, revert], OLD),
    "both, revert untried": Stage(
        "in use",
        [*HOLD_AGAIN, upload_linux, revert],
        with_old_linux(FLASHED, TRIED) | BOTH_TRIED,
    ),
    "both will hang": Stage("in use", [*HOLD, upload("hangs"), recover, upload_linux]),
    "both, hang": Stage("both will hang", [hang, reset], OLD),
}
QUICK = ["install", "trial", "confirm", "both, confirm"]
# After one of their cuts, a further update must succeed.
REPEATED = ["install", "trial", "confirm", "hang", "replace the spare", "both, confirm"]
EVERY = {
    FUSED: [name for name, stage in STAGES.items() if stage.allowed],
    BATTERY: ["install", "trial", "confirm", "revert", "hang", "both, confirm"],
    DEVELOPMENT: ["first boot", "install", "trial", "confirm", "make a spare"],
}


class Life:
    """A device, and its eMMC as each stage leaves it when the power stays on."""

    def __init__(self, device, kind):
        self.device, self.kind = device, kind
        self.cuts = 0
        self._ends, self._writes = {None: device.save()}, {}
        self.play("first boot")
        self._key = device.board.agent.wait()["identity"]["key_sha256"]

    def writes(self, name):
        if name not in self._writes:
            self.play(name)
            self._writes[name] = self.device.writes()
            self._ends[name] = self.device.save()
        return self._writes[name]

    def play(self, name, **cut):
        """Whether the power was cut."""
        after, (*first_steps, last_step), _ = STAGES[name]
        if after:
            self.writes(after)
        self.device.load(self._ends[after])
        for step in first_steps:
            step(self.device)
        try:
            last_step(self.device, **cut)
        except PowerCut:
            self.cuts += 1
            return True
        return False

    def runs(self, linux, has_rule=True):
        """The firmware and Linux that run, once all else is seen to be in order."""
        device = self.device
        status = device.board.agent.wait()
        update, report = status["update"], status["firmware"]
        assert linux != "hold", f"a valid system was lost: {update} {report}"
        assert status["identity"]["key_sha256"] == self._key
        if self.kind != DEVELOPMENT:
            assert (status["store"]["state"], status["store"]["lost"]) == ("ready", [])
            assert status["firewall"] == {"rules": int(has_rule), "rules_lost": False}

        assert_slots_are_sound(report, device.firmware_slot)
        name = RECOVERY if report["running_slot"] == RECOVERY else report["version"]
        assert name == RECOVERY or report["sha256"] == digest(firmware(device, name))
        assert_slots_are_sound(update, device.slot)
        its = update["slots"][update["running_slot"]]
        assert its["sha256"] == digest(tiny_image(linux))

        is_tried = its["state"] == "trial"
        assert update["upload"] is None
        assert (update["state"] == "trial") == (is_tried or report["on_trial"])
        return (
            Runs(name, report["on_trial"], report["minimum_version"]),
            Runs(linux, is_tried, update["minimum_version"]),
        )


def assert_slots_are_sound(record, read):
    """Each holds what the record says, and no trial waits for a later boot."""
    for name, slot in record["slots"].items():
        if slot["state"] not in ("empty", "failed"):
            assert digest(read(name)[: slot["size"]]) == slot["sha256"]
        assert slot["state"] != "trial" or record["running_slot"] == name


def slot_of(write):
    """The status's object that has the slot in which this write lies, and its name."""
    area, offset = write[0], write[1] * layout.SECTOR
    for name, start in FIRMWARE_SLOTS.items():
        if area == "user" and 0 <= offset - start < firmware_image.MAX_BYTES:
            return "firmware", name
    for name, slot in SLOTS.items():
        if area == "user" and 0 <= offset - slot.offset < slot.size:
            return "update", name
    return None


class Cut(NamedTuple):
    switch: str
    number: int
    # Any other sector of the image will do as well.
    is_sample: bool = False


def cuts_of(name, writes, kind, is_every_write):
    numbered = list(enumerate(writes, 1))
    body = [n for n, write in numbered if slot_of(write)]
    rest = [n for n, write in numbered if not slot_of(write)]
    own = [n for n in rest if not is_the_stores(writes[n - 1])]
    records = [n for n in own if writes[n - 1] != BOOT_COUNT]
    shifts = {writes[n - 1][1] - n for n in body}
    assert len(shifts) <= 1, "an image's sectors are one run of writes"

    if name == "every sector":
        assert len(body) == SHORT_SECTORS
        return [Cut(switch, n) for n in body for switch in (DURING, AFTER)]
    if kind != FUSED:
        torn = own if kind == DEVELOPMENT else []
        return [*(Cut(DURING, n) for n in torn), *(Cut(AFTER, n) for n in own)]
    sectors = random.Random(name).sample(body[1:-1], SAMPLED_SECTORS) if body else []
    sample = [Cut(DURING, n, is_sample=True) for n in sectors]
    if not is_every_write:
        torn = sample[:1] or [Cut(DURING, records[0])]
        return torn + [Cut(AFTER, n) for n in records]
    # The RPMB's writes are atomic: a cut in one is a cut after the one before.
    return [
        *sample,
        *(Cut(DURING, n) for n in records + body[:1] + body[-1:]),
        *(Cut(AFTER, n) for n in rest + body[-1:]),
    ]


def own_writes(writes):
    return sum(not is_the_stores(write) for write in writes)


def cut_at(life, name, cut):
    """Gives each write that loses power, until it is the one that was meant.

    The store's writes vary in number from one boot to the next, and shift the others.
    """
    number, meant = cut.number, life.writes(name)[: cut.number]
    for _ in range(ATTEMPTS):
        was_cut = life.play(name, **{cut.switch: number})
        done = life.device.writes()
        short = own_writes(meant) - own_writes(done)
        if was_cut:
            yield done[-1]
            if (short, done[-1]) == (0, meant[-1]):
                return
            if cut.is_sample and slot_of(done[-1]):
                return
        if is_the_stores(meant[-1]):
            return
        number += short or -1
    pytest.fail(f"no cut has met {meant[-1]}")


def pytest_generate_tests(metafunc):
    chosen = EVERY if metafunc.config.getoption("every_write") else {FUSED: QUICK}
    cases = [(kind, name) for kind, names in chosen.items() for name in names]
    metafunc.parametrize(("kind", "name"), cases)


@pytest.fixture(scope="module")
def life_of(request):
    lives = {}

    def new_board(**arguments):
        return boards.enter_context(lab_board(request.config, **arguments))

    def life_of(kind):
        if kind not in lives:
            lives[kind] = Life(CutBoard(new_board, **DEVICES[kind]), kind)
        return lives[kind]

    with ExitStack() as boards:
        yield life_of
    print(f"\n{sum(life.cuts for life in lives.values())} cuts")


@pytest.fixture
def life(life_of, kind):
    life = life_of(kind)
    yield life
    life.device.board.power_off()


def test_the_device_comes_back_from_a_cut_at_any_write(request, life, kind, name):
    is_every_write = request.config.getoption("every_write")
    device, allowed = life.device, STAGES[name].allowed
    has_rule = name != "first boot"
    cuts = cuts_of(name, life.writes(name), kind, is_every_write)
    is_repeated = kind == FUSED and name in (REPEATED if is_every_write else QUICK[:1])
    updated_again = is_repeated and random.Random(name).choice(cuts)
    seen = Counter()
    for cut in cuts:
        for write in cut_at(life, name, cut):
            if (kind, cut.switch) == (DEVELOPMENT, DURING):
                # The model tears a sector's second half, and a record is the first.
                device.overwrite(write[1] * layout.SECTOR + TORN_FROM, TORN)
            linux = device.come_back()
            outcome = life.runs(linux, has_rule)
            assert outcome in allowed, (cut, write, device.board.console.tail(200))
            if slot_of(write):
                record, slot = slot_of(write)
                slots = device.board.agent.status()[record]["slots"]
                assert slots[slot]["state"] == "empty"
            seen[outcome] += 1
        if cut == updated_again:
            device.start()
            device.adopt(firmware(device, "next"))
            now, _ = life.runs(device.restart(), has_rule)
            assert now == Runs("next", False, FIRMWARES["next"])

    for (now, linux), count in seen.items():
        print(f"\n{count:4} in {name}: firmware {now}, Linux {linux}", end="")
    assert seen
    assert kind == BATTERY or set(seen) == allowed
