# SPDX-License-Identifier: BSD-3-Clause
"""Signed firmware that does not work. The device must come back by itself."""

import re

import pytest
from firmware_board import DEVELOPMENT, RECOVERY, FirmwareBoard
from handmade_firmware import hanging_when_confirmed, repacked
from tiny_board import BOOTED, HOLDING, NO_STORE

from build import releases
from build.system import source_root
from cna.config import Config
from lab import firmware_images, provisioning

# Board time then passes with the board's work, however busy the host is. A core that
# spins does 8 ns a step.
COUNTED_TIME = "shift=3"
SHORT_WATCHDOG = {"lockdown.watchdog_seconds": 10}
SHORT_TRIAL = {"update.trial_seconds": 5}
CHOICE = r"CNA: (firmware slot \w(?:, on trial)?|recovery firmware)\n"
TRIAL, OLD = "firmware slot B, on trial", "firmware slot A"

NEVER_UP = "did not come up"
UNCONFIRMED = "ended before it was confirmed"


def conduct(name, settings=None):
    return lambda device: device.image(3, conduct=name, settings=settings)


def without(*keys, settings=None):
    """A firmware whose manifest lacks these keys of the board's."""

    def make(device):
        board = device.board
        kept = {k: v for k, v in board.config.given.items() if k not in keys}
        config = Config.from_settings(board.config.file, kept | (settings or {}))
        bl31 = firmware_images.bl31_for(config, source_root(None))
        return repacked(device.image(3), bl31=bl31)

    return make


def with_the_development_key(device):
    certificate = provisioning.device_certificate(None, device.board.config.trusted.ip)
    return device.image(3, settings={"agent.certificate": certificate, **DEVELOPMENT})


# How each is made, a part of the reason, and how often Linux boots under it.
BROKEN = {
    "bl31-hangs": (conduct("bl31_hangs"), NEVER_UP, 0),
    "bl31-panics": (conduct("bl31_panics"), NEVER_UP, 0),
    "u-boot-hangs": (conduct("u_boot_hangs", SHORT_TRIAL), NEVER_UP, 0),
    "silent": (conduct("silent", SHORT_TRIAL), UNCONFIRMED, 1),
    "no-updates": (without("update.public_key", "update.firmware_key"), NEVER_UP, 0),
    "no-watchdog": (
        without("update.firmware_key", settings={"lockdown.watchdog_seconds": 0}),
        "it lacks the watchdog",
        0,
    ),
    "other-image-key": (
        conduct(
            None,
            {"update.public_key": releases.public_key_file(releases.OTHER), **NO_STORE},
        ),
        "does not have its key",
        0,
    ),
    "development-key": (with_the_development_key, NEVER_UP, 0),
}
VARIANTS = {"bl31-panics", "no-updates", "no-watchdog", "development-key"}


@pytest.fixture(scope="module")
def updated(module_board):
    device = FirmwareBoard(module_board, settings=SHORT_WATCHDOG, icount=COUNTED_TIME)
    device.start()
    device.adopt(device.image(2))
    return device, device.save()


@pytest.fixture
def device(updated):
    device, saved = updated
    device.load(saved)
    device.start()
    yield device
    device.board.power_off()


def falls_back(device, order, linux_boots=0):
    """One turn, and then the old firmware and Linux, with no help."""
    device.order(order)
    assert device.expect(CHOICE)[1] == TRIAL
    turn = device.expect(CHOICE)
    assert turn[1] == OLD
    in_the_trial = turn.string[: turn.start()]
    assert len(re.findall(BOOTED, in_the_trial)) == linux_boots
    assert not re.search(HOLDING, in_the_trial)

    assert device.outcome() == 1
    assert device.summary() == ("a", "confirmed", "failed", 2, "not_confirmed")
    update = device.update()
    assert (update["state"], update["slots"]["a"]["state"]) == ("running", "confirmed")
    assert device.quarantined()


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=pytest.mark.long) if n in VARIANTS else n for n in BROKEN],
)
def test_it_falls_back(device, name):
    make, reason, linux_boots = BROKEN[name]
    device.install(make(device))
    device.release()
    falls_back(device, "boot", linux_boots)
    assert reason in device.reason()

    device.board.reset()
    assert device.expect(CHOICE)[1] == OLD


@pytest.mark.long
def test_a_hang_in_the_confirming_boot_falls_back(device):
    assert device.try_out(hanging_when_confirmed(device.image(3))) == 1
    assert device.summary()[:3] == ("b", "confirmed", "trial")
    falls_back(device, "confirm")
    assert UNCONFIRMED in device.reason()


@pytest.mark.long
def test_a_firmware_without_a_secret_falls_back(new_board):
    device = FirmwareBoard(new_board, settings=DEVELOPMENT)
    device.start()
    device.adopt(device.image(2))
    device.install(without("agent.certificate", *DEVELOPMENT)(device))
    device.release()
    falls_back(device, "boot")
    assert "the monitor has no secret" in device.board.console.text()
    assert NEVER_UP in device.reason()


@pytest.mark.long
def test_a_recovery_firmware_that_only_holds_says_why_a_trial_ended(device):
    device.wipe_firmware()
    assert device.restart() == "hold"
    device.upload(device.image(3, conduct="bl31_hangs"))
    assert device.after("boot") == "hold"
    assert device.summary() == (RECOVERY, "failed", "failed", 2, "not_confirmed")
    assert NEVER_UP in device.reason()
