# SPDX-License-Identifier: BSD-3-Clause
"""Updates of the firmware that succeed, or that the operator takes back."""

import pytest
from firmware_board import DEVELOPMENT, RECOVERY, FirmwareBoard, digest
from tiny_board import TinyBoard, tiny_image

from build.image import LAB_USER_AREA, layout
from cna import __version__, fdt

RULES = [{"direction": "in", "action": "drop", "protocol": "tcp"}]
LONG = pytest.mark.long


@pytest.fixture
def device(new_board):
    device = FirmwareBoard(new_board)
    assert device.start() == 1
    return device


def flashed_fit(board):
    with board.emmc.open("rb") as emmc:
        start = emmc.read(LAB_USER_AREA)[
            layout.FLASH_OFFSET + layout.FLASH_FIT_OFFSET :
        ]
    return start[: fdt.total_size(start)]


def assert_names(board, image, version, security_version, slot):
    """The status and the metrics say that this is what runs."""
    firmware = board.agent.wait()["firmware"]
    keys = "version", "sha256", "security_version", "running_slot"
    expected = [version, digest(image), security_version, slot]
    assert [firmware[key] for key in keys] == expected

    metrics = board.agent.metrics()
    labels = f'version="{version}",sha256="{digest(image)}",slot="{slot}"'
    infos = {name: n for name, n in metrics.items() if "cna_firmware_info" in name}
    assert infos == {f"cna_firmware_info{{{labels}}}": 1}
    assert metrics["cna_firmware_security_version"] == security_version


def trial_and_minimum(device):
    status, metrics = device.board.agent.wait(), device.board.agent.metrics()
    on_trial, minimum = (status["firmware"][k] for k in ("on_trial", "minimum_version"))
    assert status["update"]["state"] == ("trial" if on_trial else "running")
    assert metrics["cna_firmware_on_trial"] == on_trial
    assert metrics["cna_firmware_minimum_version"] == minimum
    return on_trial, minimum


def linux(device):
    update = device.update()
    states = (update["slots"][name]["state"] for name in "ab")
    return *states, update["minimum_version"], (update["last_result"] or {}).get("code")


def test_updates_take_turns_in_the_slots_and_confirming_raises_the_minimum(device):
    flashed = flashed_fit(device.board)
    assert_names(device.board, flashed, __version__, 1, RECOVERY)
    assert device.summary() == (RECOVERY, "empty", "empty", 1, None)

    for version, slot, before, after in (
        (2, "a", (RECOVERY, "trial", "empty"), ("a", "confirmed", "empty")),
        (3, "b", ("a", "confirmed", "trial"), ("b", "spare", "confirmed")),
        (4, "a", ("b", "trial", "confirmed"), ("a", "confirmed", "spare")),
    ):
        name = f"release {version}"
        image = device.image(version, name)
        device.install(image)
        assert device.update()["state"] == "installed"
        assert device.summary() == (*before, version - 1, "installed")
        assert device.firmware()["slots"][slot]["sha256"] == digest(image)
        assert device.firmware_slot(slot).startswith(image)
        device.release()

        assert device.after("boot") == 1
        assert_names(device.board, image, name, version, slot)
        assert trial_and_minimum(device) == (True, version - 1)

        assert device.after("confirm") == 1
        assert device.summary() == (*after, version, "confirmed")
        assert trial_and_minimum(device) == (False, version)
        assert not device.quarantined()

    assert device.start() == 1
    assert_names(device.board, image, name, version, slot)
    assert device.written() == ["rpmb 0 1"]
    assert linux(device) == ("confirmed", "empty", 1, None)
    assert flashed_fit(device.board) == flashed


@pytest.mark.parametrize(
    "arguments",
    [{}, {"updates": False}, pytest.param({"spl": True}, marks=LONG)],
    ids=["quick start", "no updates", "no firmware key"],
)
def test_a_firmware_that_takes_no_update_is_named_too(new_board, arguments):
    defaults = {"service": "agent", "updates": True, "cores": 1, "wait": False}
    board = new_board(slot=tiny_image(1), **defaults | arguments)
    board.console.expect("tiny system 1", board.boot_timeout)

    assert_names(board, flashed_fit(board), __version__, 1, RECOVERY)
    assert not board.agent.status()["firmware"]["updates"]
    assert "cna_firmware_minimum_version" not in board.agent.metrics()


def test_a_hold_without_a_firmware_key_takes_no_firmware(new_board):
    tiny = TinyBoard(new_board)
    tiny.start()
    assert tiny.after("recover") == "hold"
    tiny.update()
    assert tiny.board.agent.request("PUT", "/v1/firmware", b"CNA").status == 409
    assert tiny.update()["state"] == "hold"


@pytest.mark.parametrize(
    ("secret", "arguments"),
    [
        pytest.param("fuses", {}, marks=LONG),
        ("caam", {"closed": True}),
        pytest.param("development", {"settings": DEVELOPMENT}, marks=LONG),
    ],
    ids=["fused", "closed", "development"],
)
def test_the_key_the_store_and_linux_outlast_an_update_and_a_fallback(
    new_board, secret, arguments
):
    device = FirmwareBoard(new_board, **arguments)
    agent = device.board.agent

    device.start()
    device.install(device.image(2))
    if device.board.config.agent.has_store:
        agent.set_rules(RULES)
    device.release()
    before = device.belongings()
    assert before[0]["secret"] == secret

    assert device.after("boot") == 1
    assert device.belongings() == before
    assert device.after("confirm") == 1
    assert device.try_out(device.image(3)) == 1
    assert device.summary()[0] == "b"
    assert device.belongings() == before

    assert device.start() == 1
    assert device.summary() == ("a", "confirmed", "failed", 2, "not_confirmed")
    assert device.belongings() == before
    assert device.quarantined()


def test_revert_drops_a_firmware_whether_or_not_it_has_run(device):
    device.try_out(device.image(2))
    assert device.after("revert") == 1
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "reverted")

    device.install(device.image(3))
    assert device.after("recover") == "hold"
    assert device.summary() == (RECOVERY, "trial", "empty", 1, "installed")
    since = device.board.console.mark()
    assert device.after("revert") == 1
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "reverted")
    assert "on trial" not in device.board.console.text(since)


def test_a_hold_ends_a_trial_that_has_started(device):
    device.try_out(device.image(2))
    assert device.after("recover") == "hold"
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "not_confirmed")


@LONG
def test_a_confirmation_names_the_firmware_that_it_is_for(device):
    image = device.image(2)
    device.try_out(image)
    device.update()
    agent = device.board.agent
    other = {"firmware_sha256": digest(b"another")}
    assert agent.request("POST", "/v1/confirm", other).status == 409
    assert trial_and_minimum(device) == (True, 1)

    agent.call("POST", "/v1/confirm", {"firmware_sha256": digest(image)})
    assert device.outcome() == 1
    assert trial_and_minimum(device) == (False, 2)


@pytest.mark.parametrize(
    "order", [1, pytest.param(-1, marks=LONG)], ids=["firmware first", "Linux first"]
)
def test_both_kinds_are_tried_and_confirmed_together(device, order):
    since = device.board.console.mark()
    assert device.try_out(*[device.image(3), tiny_image(2)][::order]) == 2
    assert trial_and_minimum(device) == (True, 1)
    assert linux(device) == ("confirmed", "trial", 1, "installed")

    assert device.after("confirm") == 2
    assert device.summary() == ("a", "confirmed", "empty", 3, "confirmed")
    assert linux(device) == ("spare", "confirmed", 2, "confirmed")
    assert "tiny system 1" not in device.board.console.text(since)


def test_both_kinds_are_dropped_together(device):
    for version, end, code in (
        (2, lambda: device.after("revert"), "reverted"),
        (3, device.restart, "not_confirmed"),
    ):
        assert device.try_out(device.image(version), tiny_image(version)) == version
        assert end() == 1
        assert device.summary() == (RECOVERY, "failed", "empty", 1, code)
        assert linux(device) == ("confirmed", "failed", 1, code)


def test_a_new_firmware_boots_no_old_linux_in_place_of_the_new(device):
    device.install(device.image(2))
    device.install(tiny_image(2))
    device.overwrite(layout.SLOT_B.offset, b"Linux was here")
    assert device.after("boot") == 1
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "not_confirmed")
    assert "slot B: it does not hold the image" in device.reason()
    assert linux(device)[:3] == ("confirmed", "failed", 1)


@LONG
def test_an_old_firmware_boots_no_new_linux_in_place_of_the_new_firmware(device):
    device.install(device.image(2))
    device.install(tiny_image(2))
    device.wipe_firmware("a")
    assert device.after("boot") == 1
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "slot_damaged")
    assert linux(device)[:3] == ("confirmed", "failed", 1)
