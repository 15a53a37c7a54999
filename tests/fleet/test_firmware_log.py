# SPDX-License-Identifier: BSD-3-Clause
"""The claim and the log through a firmware's update, on the host."""

import hashlib

import pytest
from firmware_device import FLASHED, FirmwareDevice
from made_up_keys import site_key
from operators import person, showing
from store_rig import HOLD, MONITOR, TRIAL, WATCHDOG
from updatable_device import Operator

from cna import firmware_image
from cna.update import health, link

FIRMWARE = firmware_image.pack(
    *(b"bl31", 0xBF80_0000, b"u-boot"),
    key=site_key(),
    board="nitrogen8m",
    version="2.0",
    security_version=2,
)
DIGEST = hashlib.sha256(FIRMWARE).hexdigest()
ON_TRIAL = f"firmware 2.0 is on trial: {DIGEST}"
UP_TO_THE_TRIAL = ["ordered a hold", "ended the hold"]


def fallback(code):
    return f"firmware 1.0 runs after a fallback ({code}): {FLASHED.hex()}"


class Admin:
    def __init__(self, device):
        self.device, self._context = device, showing(person("alice", "admin"))

    def put(self, path, body=None):
        is_image = isinstance(body, bytes)
        name = {"CNA-SHA256": hashlib.sha256(body).hexdigest()} if is_image else {}
        self.device.put(f"/v1/{path}", body, context=self._context, headers=name)
        self.device.wait(0.5)

    def order(self, step):
        self.device.post(f"/v1/{step}", context=self._context)
        self.device.follow_reset()

    def install(self, **images):
        self.put("claim")
        for path, image in images.items():
            self.order("recover")
            self.put(path, image)

    def try_out(self, **images):
        self.install(**images)
        self.order("boot")


@pytest.fixture
def linux(images):
    return images[0].read_bytes()


@pytest.fixture
def device(linux):
    device = FirmwareDevice([FIRMWARE, linux])
    yield device
    device.close()


@pytest.fixture
def alice(device):
    return Admin(device)


def log(device):
    return device.get("/v1/events")["events"]


def news(device):
    return [e["what"] for e in log(device) if e["what"].startswith("firmware ")]


def orders(device):
    """Alice's, and the gaps."""
    found = [e for e in log(device) if e["kind"] == "gap" or "this boot" in e["what"]]
    assert all(e["who"]["name"] == "alice" for e in found if e["kind"] != "gap")
    return [e["what"].split(",")[0] if "who" in e else "gap" for e in found]


def test_each_step_is_logged_once_with_who_took_it(device, alice):
    alice.try_out(firmware=FIRMWARE)
    device.restart()
    assert device.get("/v1/claim")["operator"] == "alice"
    alice.order("confirm")
    alice.put("quarantine", {"enabled": False})
    device.restart()
    device.cut_power()
    assert news(device) == [ON_TRIAL, f"firmware 2.0 is confirmed: {DIGEST}"]
    assert orders(device) == [*UP_TO_THE_TRIAL, "confirmed the trial"]
    who = {e["what"]: e.get("who", {}).get("name") for e in log(device)}
    assert who[f"uploaded a firmware of {len(FIRMWARE)} bytes"] == "alice"
    assert "has ended: slot a runs, security version 1, on firmware 2.0" in str(who)
    assert device.get("/v1/claim")["operator"] is None


def test_a_revert_is_the_holders(device, alice):
    alice.try_out(firmware=FIRMWARE)
    alice.order("revert")
    assert news(device) == [ON_TRIAL, fallback("reverted")]
    assert orders(device) == [*UP_TO_THE_TRIAL, "reverted the trial"]


@pytest.mark.parametrize("earlier", ["image", "firmware"])
def test_the_other_kinds_old_result_is_no_confirmation(device, alice, linux, earlier):
    images = {"image": linux, "firmware": FIRMWARE}
    alice.try_out(**{earlier: images.pop(earlier)})
    alice.order("confirm")
    alice.try_out(**images)
    device.reset(MONITOR)
    assert orders(device) == [*UP_TO_THE_TRIAL, "confirmed the trial", *UP_TO_THE_TRIAL]


def test_each_firmware_that_hangs_is_logged_once(device, alice):
    device.hangs = True
    for _ in range(2):
        alice.try_out(firmware=FIRMWARE)
        device.reset()
    assert news(device) == [fallback("not_confirmed")] * 2


@pytest.mark.parametrize("kinds", [("firmware", "image"), ("image", "firmware")])
def test_both_kinds_share_one_claim_and_leave_no_gap(device, alice, linux, kinds):
    images = {"image": linux, "firmware": FIRMWARE}
    alice.try_out(**{kind: images[kind] for kind in kinds})
    assert device.updates == TRIAL
    bob = showing(person("bob", "admin"))
    assert device.request("POST", "/v1/confirm", context=bob)[0] == 409
    alice.order("confirm")
    assert device.runs(linux)
    assert device.get("/v1/status")["firmware"]["sha256"] == DIGEST
    assert orders(device) == ["ordered a hold", *UP_TO_THE_TRIAL, "confirmed the trial"]
    assert device.get("/v1/claim")["release"] is True


@pytest.mark.parametrize("cause", [MONITOR, WATCHDOG])
def test_a_reset_in_the_second_hold_is_not_the_holders_order(device, alice, cause):
    alice.install(firmware=FIRMWARE)
    alice.order("recover")
    if cause == MONITOR:
        device.post("/v1/reset")
    device.reset(cause)
    assert (device.updates, orders(device)) == (HOLD, ["ordered a hold"] * 2)


def test_an_operator_cannot_confirm_an_admins_firmware(device, alice):
    alice.try_out(firmware=FIRMWARE)
    alice.put("claim", {"expires_in_seconds": 0})
    bob = showing(person("bob", "operator"))
    assert device.request("POST", "/v1/confirm", context=bob)[0] == 403
    assert device.settle().update_state == TRIAL


@pytest.mark.parametrize("with_linux", [False, True])
def test_cna_takes_the_same_steps(
    device, images, tmp_path, capsys, monkeypatch, with_linux
):
    monkeypatch.setattr(link, "POLL_SECONDS", 0.02)
    # The rig has no Linux to move one.
    monkeypatch.setattr(health, "complaint_about_frames", lambda status: None)
    alice = Operator(tmp_path / "alice", "alice", "admin", capsys, monkeypatch)
    file = tmp_path / "firmware.img"
    file.write_bytes(FIRMWARE)
    with device.serving() as port:
        assert alice.cna(port, "update", file, *images[:with_linux]).status == 0
    assert news(device) == [ON_TRIAL, f"firmware 2.0 is confirmed: {DIGEST}"]
    holds = ["ordered a hold"] * with_linux
    assert orders(device) == [*holds, *UP_TO_THE_TRIAL, "confirmed the trial"]
    assert device.runs(images[0].read_bytes()) == with_linux
    assert device.settle().quarantine is None
