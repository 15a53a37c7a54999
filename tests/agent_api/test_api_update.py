# SPDX-License-Identifier: BSD-3-Clause
"""The update object, its metrics, and the routes that steer an update."""

import re

import pytest
from host_agent import CHECKOUT, message, metrics
from update_state import (
    CODES,
    EMPTY,
    HOLD_REASONS,
    NEW,
    OLD,
    REQUESTS,
    SLOT_STATES,
    STATES,
    UNPROTECTED,
    Effects,
    effects,
    set_everything,
    set_update,
)

NO_SLOT = {"state": "empty", "security_version": None, "size": None, "sha256": None}
SLOTS = [("confirmed", 3, 1000, OLD), ("trial", 4, 2000, NEW)]
RESETS = {
    "recover": ("hold", set(STATES) - {"off", "hold"}),
    "boot": ("none", {"hold", "installed"}),
    "confirm": ("confirm", {"trial"}),
    "revert": ("revert", {"trial", "hold", "installed"}),
}
COMMANDS = [*(("POST", f"/v1/{name}") for name in RESETS), ("PUT", "/v1/lease")]


def update_metrics(agent):
    return {
        name.removeprefix("update_"): value
        for name, value in metrics(agent).items()
        if name.startswith("update_")
    }


def test_with_updates_off_every_command_is_refused(agent):
    assert agent.get("/v1/update") == {"version": 1, "enabled": False}
    assert update_metrics(agent) == {"enabled": 0}
    for command in [*COMMANDS, ("PUT", "/v1/image")]:
        assert "update.public_key" in agent.request(*command, b"{}").refusal(409)
    assert effects(agent) == Effects()


def test_before_the_boot_loader_has_reported(agent):
    set_update(agent, "starting")
    assert agent.get("/v1/update") == {
        "version": 1,
        "enabled": True,
        "state": "starting",
        "hold_reason": None,
        "board": None,
        "minimum_version": 0,
        "running_slot": None,
        "boot_protected": None,
        "slots": {"a": NO_SLOT, "b": NO_SLOT},
        "upload": None,
        "last_result": None,
        "trial_expires_in_seconds": None,
        "lease_expires_in_seconds": None,
    }
    samples = update_metrics(agent)
    assert {name.split()[0] for name in samples} == {
        *("enabled", "state", "hold", "slot_running", "slot_state", "minimum_version")
    }


@pytest.mark.parametrize("flags", [0, UNPROTECTED])
def test_a_trial(agent, flags):
    set_update(
        agent,
        "trial",
        slots=SLOTS,
        running_slot=1,
        minimum_version=3,
        flags=flags,
        board=b"nitrogen8m",
        trial_ends_us=60_000_001,
        lease_ends_us=3_601_000_000,
    )
    update = agent.get("/v1/update")
    assert update == agent.get("/v1/status")["update"]
    assert update == update | {
        "state": "trial",
        "board": "nitrogen8m",
        "minimum_version": 3,
        "running_slot": "b",
        "boot_protected": not flags,
        "slots": {
            name: dict(zip(NO_SLOT, (*slot, sha256.hex()), strict=True))
            for name, (*slot, sha256) in zip("ab", SLOTS, strict=True)
        },
        "trial_expires_in_seconds": 60,
        "lease_expires_in_seconds": 3600,
    }
    samples = update_metrics(agent)
    assert samples.pop("boot_protected") == (not flags)
    assert {name: value for name, value in samples.items() if value} == {
        "enabled": 1,
        "state trial": 1,
        "slot_running b": 1,
        "slot_state a confirmed": 1,
        "slot_state b trial": 1,
        "slot_security_version a": 3,
        "slot_security_version b": 4,
        "minimum_version": 3,
        "trial_expires_in_seconds": 60,
        "lease_expires_in_seconds": 3600,
    }


def test_every_value_has_the_name_that_the_header_gives_it(agent):
    for state in STATES[1:]:
        set_update(agent, state)
        assert agent.get("/v1/update")["state"] == state
        assert update_metrics(agent)[f"state {state}"] == 1
    for reason in HOLD_REASONS[1:]:
        set_update(agent, "hold", hold_reason=reason)
        assert agent.get("/v1/update")["hold_reason"] == reason
        assert update_metrics(agent)[f"hold {reason}"] == 1
    for state in SLOT_STATES:
        set_update(agent, "hold", slots=[EMPTY, (state, 9, 0, OLD)])
        assert agent.get("/v1/update")["slots"]["b"] == NO_SLOT | {"state": state}
        assert update_metrics(agent)[f"slot_state b {state}"] == 1
    for code in CODES[1:]:
        set_update(agent, "hold", code=code, reason=b"why")
        ok = code in ("installed", "confirmed", "reverted")
        result = agent.get("/v1/update")["last_result"]
        assert result == {"ok": ok, "code": code, "reason": "why"}
        assert update_metrics(agent)[f"last_result_ok {code}"] == ok


def test_a_value_without_a_name_is_unknown(agent):
    agent.call("update_state", value=len(STATES))
    assert agent.get("/v1/update")["state"] == "unknown"


def test_the_boot_loaders_texts_stay_text(agent):
    text = '"},\\%s\n\x1b\xff'
    board, reason = (text * 20)[:32], (text * 20)[:96]
    texts = {"board": board.encode("latin-1"), "reason": reason.encode("latin-1")}
    set_update(agent, "hold", code="other_board", **texts)
    update = agent.get("/v1/update")
    assert update["board"] == board[:-1]
    assert update["last_result"]["reason"] == reason[:-1]


def test_the_manual_names_every_metric(agent):
    set_everything(agent)
    words = set(re.findall(r"\w+", (CHECKOUT / "docs/reference/agent.md").read_text()))
    assert {f"update_{name.split()[0]}" for name in update_metrics(agent)} <= words


@pytest.mark.parametrize("name", RESETS)
def test_a_request_is_stored_before_its_answer_and_the_reset_follows(agent, name):
    request, states = RESETS[name]
    for count, state in enumerate(sorted(states), 1):
        set_update(agent, state)
        connection = agent.connect()
        connection.feed(message("POST", f"/v1/{name}") + message("GET", "/v1/status"))
        assert effects(agent) == Effects(count, request=REQUESTS.index(request))
        answer = connection.ask(b"")
        assert (answer.status, answer.json()["state"]) == (202, "resetting")
        assert (connection.state, connection.wants_reset) == ("finished", True)


@pytest.mark.parametrize("name", ["boot", "confirm", "revert"])
def test_a_request_in_the_wrong_state_is_told_the_state(agent, name):
    for state in set(STATES[1:]) - RESETS[name][1]:
        set_update(agent, state)
        connection = agent.connect()
        reason = connection.ask(message("POST", f"/v1/{name}")).refusal(409)
        assert reason.startswith(f"the state is '{state}'")
        assert (connection.state, connection.wants_reset) == ("idle", False)
    assert effects(agent) == Effects()


def test_recovering_in_the_hold_keeps_the_upload(agent):
    set_update(agent, "hold", upload=(9, 4, NEW))
    connection = agent.connect()
    answer = connection.ask(message("POST", "/v1/recover", {}))
    assert answer.status == 200
    assert answer.json()["upload"] == {"size": 9, "received": 4, "sha256": NEW.hex()}
    assert (effects(agent).commands, connection.wants_reset) == (0, False)
    samples = update_metrics(agent)
    assert (samples["upload_size_bytes"], samples["upload_received_bytes"]) == (9, 4)


@pytest.mark.parametrize(
    "body", [{}, {"sha256": NEW.hex()}, {"sha256": NEW.hex().upper()}]
)
def test_a_confirmation_may_name_the_running_image(agent, body):
    set_update(agent, "trial", slots=SLOTS, running_slot=1)
    assert agent.request("POST", "/v1/confirm", body).status == 202


@pytest.mark.parametrize(
    ("sha256", "status", "reason"),
    [
        (OLD.hex(), 409, f"the image on trial is not {OLD.hex()}"),
        (NEW.hex()[:-1] + "e", 409, "the image on trial is not"),
        ("0" * 64, 409, "the image on trial is not"),
        (NEW.hex()[:-2], 400, "sha256: must be 64 hexadecimal digits"),
        ("g" * 64, 400, "sha256: must be 64 hexadecimal digits"),
        (NEW.hex() + "0", 400, "exceeds 64 characters"),
        (None, 400, "sha256: expected a string"),
    ],
)
def test_a_confirmation_of_another_image_is_refused(agent, sha256, status, reason):
    set_update(agent, "trial", slots=SLOTS, running_slot=1)
    answer = agent.request("POST", "/v1/confirm", {"sha256": sha256})
    assert reason in answer.refusal(status)
    assert effects(agent) == Effects()


def test_the_lease_is_renewed_if_there_is_one(agent):
    set_update(agent, "running")
    assert "update.lease_seconds" in agent.request("PUT", "/v1/lease").refusal(409)
    set_update(agent, "running", lease_ends_us=2_000_000, lease_us=7200 * 10**6)
    connection = agent.connect()
    answer = connection.ask(message("PUT", "/v1/lease"))
    assert (answer.status, answer.json()["lease_expires_in_seconds"]) == (200, 7200)
    assert not connection.wants_reset
    set_update(agent, "resetting", lease_us=1)
    assert "'resetting'" in agent.request("PUT", "/v1/lease").refusal(409)


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_a_command_takes_no_options_and_no_orders_from_a_web_page(agent, command):
    set_update(agent, "installed", lease_us=1)
    assert "unknown key 'force'" in agent.request(*command, {"force": True}).refusal()
    agent.request(*command, None, "Origin: null").refusal(403)
    assert effects(agent) == Effects()


@pytest.mark.parametrize("good_calls", range(4))
def test_the_reset_follows_exactly_if_the_request_was_stored(agent, good_calls):
    set_update(agent, "running")
    agent.set(good_calls=good_calls)
    connection = agent.connect()
    assert "error -4" in connection.ask(message("POST", "/v1/recover")).refusal(500)
    assert connection.wants_reset == effects(agent).commands == (good_calls >= 2)
