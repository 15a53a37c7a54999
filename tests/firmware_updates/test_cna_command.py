# SPDX-License-Identifier: BSD-3-Clause
"""`cna update` with a firmware, against the real SPL, U-Boot and agent.

Each command runs as on a computer that has never seen the device.
"""

import json

import pytest
from firmware_board import RECOVERY, FirmwareBoard, digest
from tiny_board import NO_STORE, tiny_image

from cna import pki

RULE = {"direction": "in", "action": "drop", "protocol": 132}
# A tiny system moves no frame.
HEALTHY = "--check=true"


@pytest.fixture
def device(new_board, request):
    device = FirmwareBoard(new_board, settings=getattr(request, "param", {}))
    assert device.start() == 1
    device.board.agent.wait()
    device.board.agent.set_rules([RULE])
    return device


@pytest.fixture
def cna(device, tmp_path):
    """The report on the device. Images are given as bytes."""

    def run(command, *words):
        files = {word: tmp_path / digest(word) for word in words if type(word) is bytes}
        for image, file in files.items():
            file.write_bytes(image)
        words = (str(files.get(word, word)) for word in words)
        done = device.board.agent.cna(command, *words, "--json")
        print(done.stderr)
        [report] = json.loads(done.stdout)["devices"]
        assert done.returncode == (0 if report["ok"] else 1)
        return report

    return run


def linux_of(device):
    update = device.update()
    return update["state"], update["running_slot"], update["minimum_version"]


def assert_in_service(device):
    [rule] = device.board.agent.call("GET", "/v1/firewall")["rules"]
    assert rule.items() >= RULE.items()
    assert not device.quarantined()


def test_both_kinds_are_replaced_and_the_old_linux_never_runs(device, cna, tmp_path):
    firmware, agent = device.image(2, "second"), device.board.agent
    start = len(device.board.console.text())
    cert, key = pki.issue_operator(agent.ca.parent, "bob", tmp_path, role="operator")
    error = cna("update", firmware, f"--cert={cert}", f"--key={key}")["error"]
    assert (error["http_status"], device.quarantined()) == (403, False)

    status = cna("update", tiny_image(2), firmware, HEALTHY)["result"]
    assert "tiny system 1" not in device.board.console.text()[start:]
    assert device.summary() == ("a", "confirmed", "empty", 2, "confirmed")
    assert linux_of(device) == ("running", "b", 2)
    assert_in_service(device)
    assert status["claim"]["operator"] is None
    table = agent.cna("status").stdout
    assert f"  second {digest(firmware)[:16]}  " in table

    again = cna("update", firmware, tiny_image(2))["result"]
    assert again["boot_count"] == status["boot_count"]


@pytest.mark.long
def test_a_firmware_alone_is_tried_and_then_confirmed_by_hand(device, cna):
    firmware = device.image(2)
    assert cna("update", firmware, "--no-confirm")["result"]["firmware"]["on_trial"]
    assert cna("confirm", "--image", firmware)["ok"]
    assert device.summary() == ("a", "confirmed", "empty", 2, "confirmed")
    assert linux_of(device) == ("running", "a", 1)
    assert_in_service(device)


@pytest.mark.long
def test_a_linux_is_not_confirmed_with_a_leftover_firmware(device, cna):
    device.install(device.image(2))
    assert cna("update", tiny_image(2), HEALTHY)["ok"]
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "reverted")
    assert linux_of(device) == ("running", "b", 2)


@pytest.mark.long
@pytest.mark.parametrize("conduct", ["bl31_hangs", "silent"])
def test_a_fallback_is_waited_for_and_reported(device, cna, conduct):
    firmware = device.image(2, conduct=conduct, settings={"update.trial_seconds": 20})
    error = cna("update", firmware, tiny_image(2), HEALTHY)["error"]
    assert error["kind"] == "fell_back"
    assert f"firmware: {device.reason()} (not_confirmed)" in error["message"]
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "not_confirmed")
    assert linux_of(device) == ("running", "a", 1)
    assert_in_service(device)


@pytest.mark.long
def test_an_altered_firmware_is_refused_by_the_device(device, cna):
    firmware = bytearray(device.image(2))
    firmware[len(firmware) // 2] ^= 1
    error = cna("update", bytes(firmware))["error"]
    assert (error["kind"], "(altered)" in error["message"]) == ("image_refused", True)
    assert linux_of(device) == ("running", "a", 1)
    assert_in_service(device)


@pytest.mark.long
def test_a_recovery_firmware_that_only_holds_is_given_a_firmware(device, cna):
    firmware = device.image(2)
    assert cna("update", firmware, HEALTHY)["ok"]
    device.wipe_firmware()
    # A tiny system has no helper, so this takes the hold.
    device.board.agent.set_rules([RULE, RULE | {"direction": "out"}])
    message = cna("store")["error"]["message"]
    assert message.startswith("it is stored, but its recovery firmware")
    assert "only holds" in cna("update", tiny_image(2))["error"]["message"]
    assert cna("update", firmware, tiny_image(2), HEALTHY)["ok"]
    assert device.firmware()["sha256"] == digest(firmware)
    assert linux_of(device) == ("running", "b", 2)


@pytest.mark.long
def test_a_trial_that_its_lease_ends_is_reverted(device, cna):
    firmware = device.image(2, settings={"update.lease_seconds": 1})
    error = cna("update", firmware, HEALTHY)["error"]
    assert (error["kind"], "lease" in error["message"]) == ("fell_back", True)
    assert device.summary()[:4] == (RECOVERY, "failed", "empty", 1)
    assert linux_of(device) == ("running", "a", 1)
    assert_in_service(device)


@pytest.mark.long
def test_a_device_keeps_its_store(device, cna):
    boots = device.board.agent.status()["boot_count"]
    error = cna("update", device.image(2, settings=NO_STORE), HEALTHY)["error"]
    assert error["kind"] == "image_refused"
    assert "agent.store = true" in error["message"]
    assert device.board.agent.status()["boot_count"] == boots
    assert_in_service(device)


@pytest.mark.long
def test_a_firmware_that_refuses_the_operator_falls_back(device, cna, tmp_path):
    strangers = str(pki.create_ca(tmp_path / "strangers"))
    settings = {"agent.operator_ca": strangers, "update.trial_seconds": 30}
    error = cna("update", device.image(2, settings=settings), HEALTHY)["error"]
    assert error["kind"] == "fell_back"
    assert "on trial: refused your certificate" in error["message"]
    assert device.summary() == (RECOVERY, "failed", "empty", 1, "not_confirmed")
    assert device.board.agent.status()["claim"]["operator"] is None
    assert_in_service(device)


@pytest.mark.long
@pytest.mark.parametrize("device", [NO_STORE], indirect=True)
def test_a_device_gains_a_store(device, cna):
    assert "claim" not in device.board.agent.status()
    firmware = device.image(2, settings={"agent.store": True})
    status = cna("update", firmware, HEALTHY)["result"]
    assert (status["store"]["state"], status["claim"]["operator"]) == ("ready", None)
    assert device.summary() == ("a", "confirmed", "empty", 2, "confirmed")
    assert_in_service(device)
