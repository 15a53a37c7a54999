# SPDX-License-Identifier: BSD-3-Clause
"""What SPL boots when the slots do not hold what was installed, and what it wipes."""

import hmac

import pytest
from firmware_board import DEVELOPMENT, RECOVERY, FirmwareBoard
from handmade_firmware import RECORD_OFFSETS, flipped, record_that_confirms, repacked
from lockdown_probes import peek
from tiny_board import tiny_image

from build import releases
from build.image import layout
from cna import boot
from cna.image_keys import load_private_key
from lab.provisioning import ROOT_SECRET

LONG = pytest.mark.long
LARGE = {"memory.secure_mib": 64}


@pytest.fixture
def device(new_board):
    device = FirmwareBoard(new_board)
    device.start()
    return device


def test_the_spare_and_then_the_recovery_firmware_take_over_for_good(device):
    first, second = device.image(1, "first"), device.image(1, "other")
    assert len(first) == len(second)
    device.adopt(first)
    device.adopt(second)
    assert not device.quarantined()

    # It is signed, and new enough. Only the record tells it from the right one.
    device.put_firmware("b", first)
    assert device.restart() == 1
    assert device.summary() == ("a", "confirmed", "failed", 1, "slot_damaged")
    assert "slot B: it does not hold the firmware" in device.reason()
    assert device.quarantined()
    device.put_firmware("b", second)
    assert device.after("recover") == "hold"
    assert device.summary()[:3] == ("a", "confirmed", "failed")

    device.release()
    device.wipe_firmware("a")
    assert device.after("boot") == 1
    assert device.summary() == (RECOVERY, "failed", "failed", 1, "slot_damaged")
    assert device.quarantined()
    device.put_firmware("a", first)
    assert device.start() == 1
    assert device.summary()[:3] == (RECOVERY, "failed", "failed")


def test_a_recovery_firmware_below_the_minimum_only_holds(device):
    old = device.image(2)
    device.adopt(old)
    device.adopt(device.image(3))
    since = device.board.console.mark()

    # The spare is intact, but as much below the minimum.
    device.wipe_firmware("b")
    assert device.restart() == "hold"
    assert device.update()["hold_reason"] == "no_valid_slot"
    assert device.summary() == (RECOVERY, "spare", "failed", 3, "slot_damaged")
    assert device.firmware()["holds_only"]
    assert [device.after("boot"), device.start()] == ["hold", "hold"]
    assert device.offer(old) == "holding"
    assert device.summary()[-1] == "older"

    device.upload(tiny_image(2))
    assert device.after("recover") == "hold"
    device.upload(device.image(4))
    assert "tiny system" not in device.board.console.text(since)
    assert [device.after("boot"), device.after("confirm")] == [2, 2]
    assert device.summary() == ("a", "confirmed", "failed", 4, "confirmed")
    assert not device.firmware()["holds_only"]


@LONG
def test_a_recovery_firmware_that_only_holds_boots_no_linux_on_trial(device):
    image = device.image(2)
    device.adopt(image)
    device.wipe_firmware()
    assert device.restart() == "hold"
    device.upload(tiny_image(2))
    assert device.after("boot") == "hold"

    device.put_firmware("a", image)
    assert device.after("boot") == 2
    assert device.summary() == ("a", "confirmed", "empty", 2, None)


def test_a_trial_that_changed_is_not_confirmed(device):
    image = device.image(2)
    device.try_out(image)
    device.put_firmware("a", flipped(image, len(image) // 2))
    assert device.after("confirm") == 1
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "slot_damaged")
    assert device.quarantined()


def boot_forged(device, image, **record):
    """With the development key, the record is in sectors that Linux can write."""
    device.board.power_off()
    device.put_firmware("a", image)
    for offset in RECORD_OFFSETS:
        device.overwrite(offset, record_that_confirms(image, **record))
    device.power_on()
    return device.expect(r"CNA: firmware slot A(.*)\n")[1]


def test_a_forged_record_gets_no_bad_firmware_past_spl(new_board):
    device = FirmwareBoard(new_board, settings=DEVELOPMENT)
    good = device.image(2)
    other_key = load_private_key(releases.private_key_file(releases.OTHER))

    for image, reason in (
        (flipped(good, -1), "it does not match its signature"),
        (repacked(good, key=None), "it is not signed"),
        (repacked(good, key=other_key), "the device does not have its key"),
        (repacked(good, board="another"), "it is for another"),
        (repacked(good, security_version=0), "its security version is 0"),
    ):
        assert boot_forged(device, image).startswith(f": {reason}")
        assert device.outcome() == 1
        assert device.summary() == (RECOVERY, "failed", "empty", 1, "slot_damaged")

    # So the forgery was good, and the checks alone stood in the way.
    assert boot_forged(device, good) == ""


@LONG
def test_a_later_firmwares_result_does_not_spoil_the_record(new_board):
    device = FirmwareBoard(new_board, settings=DEVELOPMENT)
    assert boot_forged(device, device.image(2), code=len(boot.CODES)) == ""
    assert device.outcome() == 1
    assert device.summary() == ("a", "confirmed", "empty", 1, None)


@LONG
def test_spl_starts_again_if_it_cannot_read_the_recovery_firmware(device):
    fit_sector = (layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET) // layout.SECTOR
    device.board.set_switch("/machine/emmc", "misread-sector", fit_sector)
    device.board.set_switch("/machine/emmc", "failed-reads", 1)
    device.board.reset()
    assert device.expect("no firmware can be loaded|BL31")[0] != "BL31"
    assert device.outcome() == 1
    assert device.summary() == (RECOVERY, "empty", "empty", 1, None)


def reverts(device, large):
    device.try_out(large)
    return lambda: device.after("revert")


def shrinks(device, large):
    device.adopt(large)
    device.install(device.image(1))
    return lambda: device.after("boot")


def is_wiped(device, large):
    device.adopt(large)
    device.wipe_firmware()
    return device.restart


@pytest.mark.parametrize(
    "prepare", [shrinks, *(pytest.param(f, marks=LONG) for f in (is_wiped, reverts))]
)
def test_a_smaller_carve_out_leaves_linux_no_secret_of_the_larger(device, prepare):
    board = device.board
    start = board.config.derive(LARGE).secure_base
    secrets = ROOT_SECRET, hmac.digest(ROOT_SECRET, b"cna rpmb key v1", "sha256")

    def traces():
        memory = peek(board, start, board.config.secure_base - start)
        return sum(map(memory.count, secrets))

    board.set_switch("/machine", "reset-keeps-dram", True)
    change_firmware = prepare(device, device.image(1, settings=LARGE))
    assert traces()
    assert change_firmware() == 1
    assert not traces()
    assert peek(board, start, 8 * layout.MIB) == bytes(8 * layout.MIB)
