# SPDX-License-Identifier: BSD-3-Clause
"""Firmware that a device must not take, and callers who may not offer any."""

import pytest
from firmware_board import RECOVERY, FirmwareBoard
from handmade_firmware import (
    BL31,
    FORMAT,
    HEAD_SIZE,
    NAME,
    SECURITY_VERSION,
    SIZE,
    flipped,
    repacked,
    with_word,
)
from tiny_board import tiny_image

from build import releases
from cna import pki
from cna.firmware_image import BL31_LOWEST, DRAM_END, MAX_BYTES
from cna.image_keys import key_name, load_private_key
from lab.agent import Agent
from lab.provisioning import Operator

SECOND = "lab-second-firmware-key"
MINIMUM = 2
ALTERED = "altered", "does not match its signature"
UNKNOWN_KEY = "wrong_key", "does not have its key"
OUT_OF_PLACE = "malformed", "BL31 is out of place"


def signed_by(name):
    key = load_private_key(releases.private_key_file(name))
    return lambda image: repacked(image, key=key)


def changed(**changes):
    return lambda image: repacked(image, **changes)


# How each is made of a good image, its code, and a part of its reason.
BAD_IMAGES = {
    "unsigned": (changed(key=None), "unsigned", "not signed"),
    "version": (lambda image: with_word(image, SECURITY_VERSION, 9), *ALTERED),
    "name": (lambda image: flipped(image, NAME), *ALTERED),
    "address": (lambda image: flipped(image, BL31 + 1), *ALTERED),
    "bl31": (lambda image: flipped(image, HEAD_SIZE), *ALTERED),
    "u-boot": (lambda image: flipped(image, -257), *ALTERED),
    "signature": (lambda image: flipped(image, -1), *ALTERED),
    "zero-signature": (lambda image: image[:-256] + bytes(256), *ALTERED),
    "huge-signature": (lambda image: image[:-256] + b"\xff" * 256, *ALTERED),
    "wrong-key": (signed_by(releases.OTHER), *UNKNOWN_KEY),
    "linuxs-key": (signed_by(releases.OURS), *UNKNOWN_KEY),
    "one-byte-short": (lambda image: image[:-1], "truncated", "it has only"),
    "half-a-head": (lambda image: image[:128], "truncated", "within its header"),
    "oversized": (
        lambda image: with_word(image, SIZE, MAX_BYTES + 1),
        "oversized",
        "a slot holds",
    ),
    "older": (changed(security_version=MINIMUM - 1), "older", "the minimum is 2"),
    "other-board": (changed(board="another"), "other_board", "it is for another"),
    "trailing-bytes": (lambda image: image + bytes(7), "malformed", "7 bytes follow"),
    "later-format": (lambda i: with_word(i, FORMAT, 2), "malformed", "is version 2"),
    "parts": (lambda i: with_word(i, BL31 + 4, 2**32 - 1), "malformed", "not add up"),
    "no-u-boot": (changed(u_boot=b""), "malformed", "lacks a part"),
    "bl31-too-low": (changed(bl31_address=BL31_LOWEST - 1), *OUT_OF_PLACE),
    "bl31-too-high": (changed(bl31_address=DRAM_END - 1), *OUT_OF_PLACE),
    "linux": (lambda image: tiny_image(2), "malformed", "not a firmware image"),
}


def assert_refused(device, image, code, reason):
    writes = device.written()
    assert device.offer(image, "firmware") == "holding"
    status = device.board.agent.wait()
    result = status["firmware"]["last_result"]
    assert (status["update"]["state"], result["code"]) == ("hold", code)
    assert reason in result["reason"]
    assert device.written() == writes


def names(*keys):
    return [key_name(releases.public_key(key)) for key in keys]


@pytest.fixture(scope="module")
def updated(module_board):
    device = FirmwareBoard(module_board)
    device.start()
    device.adopt(device.image(MINIMUM))
    return device


@pytest.fixture
def held(updated):
    if updated.update()["state"] != "hold":
        assert updated.after("recover") == "hold"
    return updated


@pytest.fixture(scope="module")
def small(updated):
    """It would pass every check, and takes no time to send."""
    return repacked(updated.image(MINIMUM), bl31=bytes(4096), u_boot=bytes(4096))


@pytest.mark.parametrize("name", BAD_IMAGES)
def test_refused(held, small, name):
    make, code, reason = BAD_IMAGES[name]
    assert_refused(held, make(small), code, reason)


def test_more_than_a_slot_holds_is_refused_at_once(held):
    held.update()
    head = "PUT /v1/firmware HTTP/1.1\r\nHost: a\r\n"
    with held.board.agent.connect() as connection:
        connection.sendall(f"{head}Content-Length: {MAX_BYTES + 1}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_linuxs_route_takes_no_firmware(held, small):
    writes, before = held.written(), held.firmware()
    assert held.offer(small, "image") == "holding"
    assert held.update()["last_result"]["code"] == "malformed"
    assert (held.written(), held.firmware()) == (writes, before)


def test_the_device_runs_what_it_had(held, small):
    assert held.after("boot") == 1
    assert held.summary() == ("a", "confirmed", "empty", MINIMUM, "confirmed")

    # So each of the bad images was refused for its flaw alone.
    saved = held.save()
    held.start()
    held.install(small)
    held.load(saved)
    held.start()


def test_an_operator_can_neither_install_nor_confirm_a_firmware(new_board, tmp_path):
    device = FirmwareBoard(new_board)
    admin = device.board.agent
    files = pki.issue_operator(admin.ca.parent, "bob", tmp_path, role="operator")
    bob = Agent(admin.address, Operator(admin.ca, *files), device.board.wire.events)
    image = device.image(2)
    device.start()
    assert device.after("recover") == "hold"
    bob.wait()
    answer = bob.request("PUT", "/v1/firmware", image[:HEAD_SIZE])
    assert (answer.status, b"admin" in answer.body) == (403, True)
    assert device.summary() == (RECOVERY, "empty", "empty", 1, None)

    device.upload(image)
    assert device.after("boot") == 1
    # Or the admin's claim would be all that stands in the way.
    admin.wait()
    admin.call("PUT", "/v1/claim", {"expires_in_seconds": 0})
    assert bob.request("POST", "/v1/confirm").status == 403
    assert device.summary() == ("a", "trial", "empty", 1, "installed")
    assert device.update()["state"] == "trial"


@pytest.fixture
def two_keys(new_board, tmp_path):
    file = tmp_path / "firmware.pub"
    files = map(releases.public_key_file, (releases.FIRMWARE, SECOND))
    file.write_text("".join(key.read_text() for key in files))
    device = FirmwareBoard(new_board, settings={"update.firmware_key": file})
    device.start()
    return device


def test_a_confirmed_firmware_revokes_a_key_even_for_the_recovery_firmware(two_keys):
    device = two_keys
    revoking = device.image(1, key=SECOND, revokes=[releases.FIRMWARE])
    by_the_first = device.image(2)
    device.try_out(revoking)
    assert device.firmware()["keys"] == names(releases.FIRMWARE, SECOND)
    device.after("confirm")
    assert device.firmware()["keys"] == names(SECOND)
    device.after("recover")
    assert_refused(device, by_the_first, "wrong_key", "revoked")

    device.wipe_firmware()
    assert device.start() == 1
    assert device.after("recover") == "hold"
    assert device.summary()[0] == RECOVERY
    assert device.firmware()["keys"] == names(SECOND)
    assert_refused(device, by_the_first, "wrong_key", "revoked")
    device.upload(device.image(2, key=SECOND))


@pytest.mark.long
def test_neither_a_dropped_trial_nor_a_keys_own_image_revokes_it(two_keys):
    device = two_keys
    device.try_out(device.image(2, key=SECOND, revokes=[releases.FIRMWARE]))
    device.after("revert")
    assert device.firmware()["keys"] == names(releases.FIRMWARE, SECOND)

    device.adopt(device.image(2, revokes=[releases.FIRMWARE, releases.OTHER, SECOND]))
    assert device.firmware()["keys"] == names(releases.FIRMWARE)
