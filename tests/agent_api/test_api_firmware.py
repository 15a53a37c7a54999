# SPDX-License-Identifier: BSD-3-Clause
"""PUT /v1/firmware, a firmware's confirmation, and its status and metrics."""

from zlib import crc32

import pytest
from host_agent import message, metrics
from update_state import (
    FIRMWARE_TRIAL,
    HOLDS_ONLY,
    NEW,
    OLD,
    ON_TRIAL,
    REQUESTS,
    UPDATES,
    Effects,
    effects,
    set_firmware,
    set_update,
)

FIRMWARE, IMAGE, CONFIRM = "/v1/firmware", "/v1/image", "/v1/confirm"
FIRMWARE_MAX = 3584 << 10
OPERATOR, ADMIN = 2, 3
DATA = b"0123456789"
EMPTY = {"state": "empty", "security_version": None, "size": None, "sha256": None}


@pytest.fixture
def hold(agent):
    set_update(agent, "hold")
    set_firmware(agent)
    return agent


def send(agent, path, first=0, end=None, total=None):
    end, total = end or len(DATA), total or len(DATA)
    part = f"Content-Range: bytes {first}-{end - 1}/{total}"
    return agent.request("PUT", path, DATA[first:end], part)


def is_firmware(agent):
    return agent.call("is_firmware") == "1"


def firmware_metrics(agent):
    return {k: v for k, v in metrics(agent).items() if k.startswith("firmware_")}


@pytest.mark.parametrize("path", [FIRMWARE, IMAGE])
def test_an_upload_in_parts_is_of_its_routes_kind(hold, path):
    assert send(hold, path, 0, 4).status == 200
    assert send(hold, path, 4).json()["state"] == "installing"
    assert effects(hold).upload_crc32 == crc32(DATA)
    assert is_firmware(hold) == (path == FIRMWARE)


def test_an_operator_cannot_upload_a_firmware(hold):
    hold.set(role=OPERATOR)
    assert "needs the role admin" in send(hold, FIRMWARE).refusal(403)
    assert effects(hold) == Effects()


@pytest.mark.parametrize(("first", "then"), [(FIRMWARE, IMAGE), (IMAGE, FIRMWARE)])
def test_the_other_route_can_start_again_but_not_resume(hold, first, then):
    send(hold, first, 0, 4)
    before = effects(hold)
    assert "another route" in send(hold, then, 2).refusal(409)
    assert effects(hold) == before
    assert send(hold, then).status == 202
    assert is_firmware(hold) == (then == FIRMWARE)


@pytest.mark.parametrize(("first", "then"), [(FIRMWARE, IMAGE), (IMAGE, FIRMWARE)])
def test_an_open_request_adds_nothing_to_the_other_routes_upload(hold, first, then):
    older = hold.connect(1)
    assert older.talk(message("PUT", first, DATA)[:-6]) == b""
    send(hold, then, 0, 4)
    before = effects(hold)
    assert "taken over" in older.ask(DATA[4:]).refusal(409)
    assert effects(hold) == before


def test_an_admin_who_is_demoted_writes_no_more(hold):
    connection = hold.connect()
    connection.talk(message("PUT", FIRMWARE, DATA)[:-6])
    hold.set(role=OPERATOR)
    connection.call("poll")
    connection.ask(DATA[4:]).refusal(403)
    assert hold.get("/v1/update")["upload"]["received"] == 4


def test_a_firmware_has_its_own_limit(hold):
    assert send(hold, FIRMWARE, total=FIRMWARE_MAX).status == 200
    reason = send(hold, FIRMWARE, total=FIRMWARE_MAX + 1).refusal(413)
    assert str(FIRMWARE_MAX) in reason
    assert is_firmware(hold)
    assert send(hold, IMAGE, total=FIRMWARE_MAX + 1).status == 200


@pytest.mark.parametrize(
    ("state", "flags", "reason"),
    [
        ("off", 0, "update.public_key"),
        ("hold", 0, "update.firmware_key"),
        ("hold", None, "has not described"),
        ("running", UPDATES, "needs 'hold'"),
        ("installed", UPDATES, "needs 'hold'"),
    ],
)
def test_a_device_that_cannot_take_one_says_why(agent, state, flags, reason):
    set_update(agent, state)
    if flags is not None:
        set_firmware(agent, flags)
    assert reason in send(agent, FIRMWARE).refusal(409)
    assert effects(agent) == Effects()


def start_trial(agent, flags=FIRMWARE_TRIAL):
    slots = [("confirmed", 1, 9, OLD)] * 2
    set_update(agent, "trial", flags=flags, running_slot=0, slots=slots)


def assert_confirms(agent, body=None):
    assert agent.request("POST", CONFIRM, body).status == 202
    assert REQUESTS[effects(agent).request] == "confirm"


@pytest.mark.parametrize("known", [None, UPDATES, UPDATES | ON_TRIAL])
def test_only_an_admin_confirms_a_firmware_whatever_the_agent_knows(agent, known):
    start_trial(agent)
    if known:
        set_firmware(agent, known)
    agent.set(role=OPERATOR)
    assert "needs the role admin" in agent.request("POST", CONFIRM).refusal(403)
    assert effects(agent) == Effects()
    agent.set(role=ADMIN)
    assert_confirms(agent)


def test_an_operator_still_confirms_a_linux_and_reverts_a_firmware(agent):
    agent.set(role=OPERATOR)
    set_firmware(agent)
    start_trial(agent, flags=0)
    assert_confirms(agent)
    start_trial(agent)
    assert agent.request("POST", "/v1/revert").status == 202


def test_a_confirmation_holds_only_for_the_images_that_it_names(agent):
    start_trial(agent)
    right = {"sha256": OLD.hex(), "firmware_sha256": NEW.hex()}

    def refusal(status=409, **changes):
        return agent.request("POST", CONFIRM, right | changes).refusal(status)

    assert refusal() == f"the firmware on trial is not {NEW.hex()}"
    set_firmware(agent, UPDATES | ON_TRIAL, sha256=b"")
    assert "firmware on trial" in refusal(firmware_sha256="00" * 32)
    set_firmware(agent, UPDATES | ON_TRIAL)
    assert "firmware on trial" in refusal(firmware_sha256=OLD.hex())
    assert "image on trial" in refusal(sha256=NEW.hex())
    assert "64 hexadecimal" in refusal(400, firmware_sha256="abc")
    assert effects(agent) == Effects()
    assert_confirms(agent, right)


def test_an_unreported_firmware_has_no_metrics(agent):
    assert firmware_metrics(agent) == {}


def test_without_updates_only_the_running_firmware_shows(agent):
    set_firmware(agent, 0, name=b"", sha256=b"", versions=(7, 0, 0))
    assert agent.get("/v1/status")["firmware"] == {
        "version": None,
        "sha256": None,
        "security_version": 7,
        "running_slot": "recovery",
        "on_trial": False,
        "updates": False,
    }
    assert firmware_metrics(agent) == {
        "firmware_info   recovery": 1,
        "firmware_security_version": 7,
    }


@pytest.mark.parametrize("flag", [ON_TRIAL, HOLDS_ONLY])
def test_with_updates_the_record_shows_too(agent, flag):
    name = r'2.0"} 1 \n\{,x="'
    set_firmware(
        agent,
        UPDATES | flag,
        name=name.encode(),
        running=1,
        versions=(5, 4, 3),
        keys=[OLD[:8], NEW[:8]],
        slots=[("empty", 0, 0, b""), ("trial", 5, 99, NEW)],
        code="older",
        reason=b"it is old",
    )
    assert agent.get("/v1/status")["firmware"] == {
        "version": name,
        "sha256": NEW.hex(),
        "security_version": 5,
        "running_slot": "b",
        "on_trial": flag == ON_TRIAL,
        "updates": True,
        "holds_only": flag == HOLDS_ONLY,
        "minimum_version": 4,
        "recovery_version": 3,
        "keys": [OLD[:8].hex(), NEW[:8].hex()],
        "slots": {
            "a": EMPTY,
            "b": {"state": "trial", "security_version": 5, "size": 99}
            | {"sha256": NEW.hex()},
        },
        "last_result": {"ok": False, "code": "older", "reason": "it is old"},
    }
    assert firmware_metrics(agent) == {
        f"firmware_info {name} {NEW.hex()} b": 1,
        "firmware_security_version": 5,
        "firmware_minimum_version": 4,
        "firmware_on_trial": flag == ON_TRIAL,
    }


def test_an_empty_upload_tells_the_role_and_changes_nothing(hold):
    send(hold, FIRMWARE, 0, 4)
    before = effects(hold)
    hold.request("PUT", FIRMWARE, b"").refusal(400)
    hold.set(role=OPERATOR)
    hold.request("PUT", FIRMWARE, b"").refusal(403)
    assert (effects(hold), is_firmware(hold)) == (before, True)
