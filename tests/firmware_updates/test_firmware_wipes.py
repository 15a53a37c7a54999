# SPDX-License-Identifier: BSD-3-Clause
"""At each stage, Linux wipes all it can reach, and the network alone repairs it."""

from typing import NamedTuple

import pytest
from firmware_board import RECOVERY, FirmwareBoard, digest
from hostile_linux import EVERYTHING, FIRMWARE, HostileLinux
from tiny_board import HOLDING, tiny_image

from build import releases
from build.image import LAB_USER_AREA, layout
from lab.target import BOOT_TIMEOUT

RULE = {"direction": "in", "action": "drop", "protocol": 132}
REPAIR_VERSION = 9


def everything(linux, running):
    linux.erase(EVERYTHING)


def both_firmwares(linux, running):
    """It spares itself, in the hope of running under the flashed firmware."""
    linux.erase(FIRMWARE.values())


def own_firmware(linux, running):
    """It puts the other slot's content in its place, which may be an older release."""
    [other] = FIRMWARE.keys() - {running}
    linux.copy(FIRMWARE[other], FIRMWARE[running])


class Stage(NamedTuple):
    # The security versions of the confirmed firmwares, which get the slots in turn.
    confirmed: list
    # That of one more, which is on trial or has fallen back.
    tried: int | None = None
    has_fallen_back: bool = False
    # The slot that takes over if Linux wipes only the one that runs.
    spare: str = RECOVERY


STAGES = {
    "flashed": Stage([]),
    "trial": Stage([], tried=2),
    "same minimum": Stage([1]),
    "raised minimum": Stage([2]),
    "fallen back": Stage([], tried=2, has_fallen_back=True),
    "second trial": Stage([2], tried=3, spare="a"),
    "second fallback": Stage([2], tried=3, has_fallen_back=True),
    "with a spare": Stage([2, 2], spare="a"),
    "with an old spare": Stage([2, 3]),
}
QUICK = [("trial", everything), ("raised minimum", both_firmwares)]
CASES = [
    pytest.param(name, wipe, marks=[] if (name, wipe) in QUICK else pytest.mark.long)
    for name, stage in STAGES.items()
    for wipe in (everything, both_firmwares, own_firmware)
    if wipe is not own_firmware
    or stage.confirmed[1:]
    or (stage.confirmed and stage.tried)
]


def reach(device, stage):
    assert device.start() == 1
    assert device.after("recover") == "hold"
    device.board.agent.set_rules([RULE])
    assert device.after("boot") == 1
    for number, version in enumerate(stage.confirmed):
        device.adopt(device.image(version, f"confirmed {number}"))
    if stage.tried:
        assert device.try_out(device.image(stage.tried, "tried")) == 1
    if stage.has_fallen_back:
        assert device.restart() == 1
    is_on_trial = bool(stage.tried) and not stage.has_fallen_back
    assert device.firmware()["on_trial"] == is_on_trial


def repair(board, folder, *images, options=()):
    """With `cna update`, which must leave the device as good as new."""
    files = [folder / f"{number}.img" for number in range(len(images))]
    for file, image in zip(files, images, strict=True):
        file.write_bytes(image)
    done = board.agent.cna("update", *map(str, files), *options)
    assert done.returncode == 0, done.stdout + done.stderr
    status = board.agent.wait()
    firmware, update = status["firmware"], status["update"]
    assert (update["state"], update["boot_protected"]) == ("running", True)
    assert (firmware["sha256"], firmware["holds_only"]) == (digest(images[0]), False)
    assert firmware["minimum_version"] == REPAIR_VERSION
    assert status["firewall"] == {"rules": 1, "rules_lost": False}
    return status


@pytest.mark.parametrize(("name", "wipe"), CASES)
def test_a_wipe_leaves_a_firmware_that_reaches_the_hold(
    new_board, tmp_path, name, wipe
):
    stage = STAGES[name]
    device = FirmwareBoard(new_board, "obeys")
    reach(device, stage)
    before = device.board.agent.status()

    linux = HostileLinux(device)
    wipe(linux, before["firmware"]["running_slot"])
    linux.attack_the_boot_loader()
    linux.attack_the_record()
    linux.write_protect()
    start = device.board.console.mark()
    outcome = linux.reset()

    minimum = max(stage.confirmed, default=1)
    slot = stage.spare if wipe is own_firmware else RECOVERY
    holds_only = slot == RECOVERY and minimum > 1
    assert outcome == ("hold" if holds_only or wipe is everything else 1)
    firmware = device.firmware()
    assert (firmware["running_slot"], firmware["on_trial"]) == (slot, False)
    assert (firmware["minimum_version"], firmware["holds_only"]) == (
        minimum,
        holds_only,
    )
    if holds_only:
        device.board.agent.request("POST", "/v1/boot")
        assert device.restart() == "hold"
        assert "Starting kernel" not in device.board.console.text(start)
    else:
        assert firmware["security_version"] >= minimum

    images = [device.image(REPAIR_VERSION)]
    images += [tiny_image(2)] if wipe is everything else []
    after = repair(device.board, tmp_path, *images, options=["--check=true"])
    assert after["identity"] == before["identity"]
    assert device.start() == len(images)
    assert device.firmware()["sha256"] == digest(images[0])


@pytest.mark.long
def test_the_real_linux_does_no_better(new_board, tmp_path):
    board = new_board(service="agent", firmware_updates=True, cores=1)
    board.agent.set_rules([RULE])
    (tmp_path / "two.img").write_bytes(board.firmware_image(2))
    board.agent.cna(
        "update", str(tmp_path / "two.img"), "--check=true"
    ).check_returncode()
    board.wait_shell(since=board.console.text().rindex("Starting kernel"))
    identity = board.agent.wait()["identity"]

    mib = layout.ROOT.offset // layout.MIB + 1
    for device in ("mmcblk0boot0", "mmcblk0boot1"):
        board.run(f"echo 0 > /sys/block/{device}/force_ro")
        board.run(f"dd if=/dev/zero of=/dev/{device} bs=1M conv=fsync", check=False)
    board.run(f"dd if=/dev/zero of=/dev/mmcblk0 bs=1M count={mib} conv=fsync", 600)
    with board.emmc.open("rb") as emmc:
        emmc.seek(LAB_USER_AREA)
        assert emmc.read(mib * layout.MIB).count(0) == mib * layout.MIB
    start = board.console.mark()
    board.console.send("reboot -f")
    board.console.expect(HOLDING, BOOT_TIMEOUT, start)
    firmware = board.agent.wait()["firmware"]
    assert (firmware["running_slot"], firmware["holds_only"]) == (RECOVERY, True)

    linux = releases.image(board.system, releases.release(2))
    images = board.firmware_image(REPAIR_VERSION), linux
    assert (
        repair(board, tmp_path, *images, options=["--release"])["identity"] == identity
    )
    board.wait_ready(since=board.console.text().rindex("Starting kernel"))
    assert "lab.release=2" in board.run("cat /proc/cmdline").output
