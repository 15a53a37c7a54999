# SPDX-License-Identifier: BSD-3-Clause
"""Cut the power in, and after, each write of a device's life.

With tiny systems, every sector of an image can have its turn. `--every-write` gives
it that, and the store's writes too. Otherwise there is no store, whose writes vary in
number, and each stage loses power at its record's writes and in one sector.
"""

import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest
from tiny_board import NO_STORE, PowerCut, TinyBoard, tiny_image
from write_log import AFTER, BOOT_COUNT, DURING, is_the_stores, writes_of

from build import releases
from lab.record import read_record


def boot(tiny):
    tiny.outcome()


def install(version):
    def action(tiny):
        tiny.outcome()
        tiny.install(tiny_image(version))

    return action


def judge(verdict):
    def action(tiny):
        tiny.outcome()
        tiny.order(verdict)
        tiny.outcome()

    return action


class Stage(NamedTuple):
    after: str | None
    action: object
    # What may come back: its version, the agent's state, and the minimum version.
    allowed: set


OLD, TRIED, NEW = (1, "running", 1), (2, "trial", 1), (2, "running", 2)
STAGES = {
    "first boot": Stage(None, boot, {OLD}),
    "install": Stage("first boot", install(2), {OLD, TRIED}),
    "start the trial": Stage("install", boot, {OLD, TRIED}),
    "fall back": Stage("start the trial", boot, {OLD}),
    "revert": Stage("install", judge("revert"), {OLD, TRIED}),
    "confirm": Stage("install", judge("confirm"), {OLD, TRIED, NEW}),
    "replace the spare": Stage("confirm", install(3), {NEW, (3, "trial", 2)}),
}


def is_cut_short(stage, tiny):
    try:
        stage.action(tiny)
    except PowerCut:
        return True
    return False


def cuts_of(writes, is_every_write, is_first_boot):
    numbered = list(enumerate(writes, 1))
    if is_every_write:
        # The RPMB's writes are atomic, so one cut is enough for each of the many.
        own = [(DURING, n) for n, write in numbered if not is_the_stores(write)]
        return own + [(AFTER, n) for n, _ in numbered]
    sectors = [n for n, (area, _) in numbered if area == "user"]
    return [(DURING, n) for n in sectors[len(sectors) // 2 :][:1]] + [
        (AFTER, n)
        for n, write in numbered
        if write[0] != "user" and (is_first_boot or write != BOOT_COUNT)
    ]


def what_comes_back(tiny):
    tiny.power_on()
    version = tiny.outcome()
    update = tiny.update()
    assert version != "hold", f"a valid system was lost: {update}"
    image, slot = tiny_image(version), update["running_slot"]
    assert tiny.slot(slot).startswith(image)
    assert update["slots"][slot]["sha256"] == hashlib.sha256(image).hexdigest()
    return version, update["state"], update["minimum_version"]


def test_the_device_comes_back_from_a_cut_at_any_write(request, new_board):
    is_every_write = request.config.getoption("every_write")
    tiny = TinyBoard(new_board, settings={} if is_every_write else NO_STORE)
    ends = {None: tiny.save()}
    seen = Counter()
    for name, stage in STAGES.items():
        tiny.load(ends[stage.after])
        tiny.power_on()
        stage.action(tiny)
        writes = writes_of(tiny.board)
        ends[name] = tiny.save()

        for when, number in cuts_of(writes, is_every_write, stage.after is None):
            tiny.load(ends[stage.after])
            tiny.power_on(**{when: number})
            # The store may need fewer writes this time, or make them later.
            spared = len(writes) - number < sum(map(is_the_stores, writes))
            assert is_cut_short(stage, tiny) or spared
            outcome = what_comes_back(tiny)
            assert outcome in stage.allowed, (name, when, writes[number - 1])
            seen[name, outcome] += 1

    for (name, (version, state, minimum)), cuts in seen.items():
        print(f"{cuts:4} in {name}: version {version}, {state}, minimum {minimum}")
    print(f"{seen.total():4} cuts")
    assert {name for name, _ in seen} == set(STAGES)
    assert {("install", OLD), ("install", TRIED), ("confirm", NEW)} <= set(seen)
    assert not is_every_write or seen.total() >= 100


@pytest.mark.long
def test_cna_update_outlasts_a_cut_in_the_middle_of_a_real_slot(new_board, tmp_path):
    board = new_board(service="agent", updates=True, cores=1)
    image = tmp_path / "linux.itb"
    image.write_bytes(releases.image(board.system, releases.release(2)))
    half = image.stat().st_size // 1024
    board.set_switch("/machine", "cut-power-during-write", half)

    with ThreadPoolExecutor() as background:
        update = background.submit(board.agent.cna, "update", str(image), timeout=10)
        while board.get_switch("/machine", "power"):
            with pytest.raises(TimeoutError):
                pytest.fail(f"it ended early: {update.result(timeout=0.1)}")
        assert read_record(board.emmc).slots["b"].state == "empty"
        start = board.console.mark()
        board.set_switch("/machine", "power", True)
        done = update.result()

    assert done.returncode == 0, done.stdout + done.stderr
    assert "booting slot A, security version 1" in board.console.text(start)
    board.wait_shell(since=board.console.text().rindex("Starting kernel"))
    assert "lab.release=2" in board.run("cat /proc/cmdline").output
    assert read_record(board.emmc).minimum_version == 2
