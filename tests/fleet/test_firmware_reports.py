# SPDX-License-Identifier: BSD-3-Clause
"""Whose report on the firmware the agent takes, and what it answers. On the host."""

import pytest
from firmware_device import FLASHED, report, tell
from operators import person, showing
from store_rig import HOLD, INSTALLED, OFF, RESETTING, RUNNING, STARTING, TRIAL
from transport_rig import ORIGIN_DEVELOPMENT, START_UPDATES
from updatable_device import Slot

FIRMWARE, IMAGE = "/v1/firmware", "/v1/image"
FORGED = report(name=b"forged")
DATA = b"0123456789"
DEVICES = {
    "a store": {},
    "no store": {"changes": {"agent.store": 0}},
    "the development key": {"origin": ORIGIN_DEVELOPMENT},
}


def firmware(device):
    return device.get("/v1/status")["firmware"]


def refusals(device):
    return device.get("/v1/status")["refusals"]["message_topic"]


def spoil(device, what):
    """Restarts the agent, with a bit of these bytes flipped in its lasting memory."""

    def flip():
        device.machine.lasting[bytes(device.machine.lasting).index(what)] ^= 1

    device.restart(meanwhile=flip)


def send(device, path, first=0, end=None, **options):
    end = end or len(DATA)
    part = {"Content-Range": f"bytes {first}-{end - 1}/{len(DATA)}"}
    return device.request("PUT", path, DATA[first:end], headers=part, **options)[0]


@pytest.fixture
def hold(new_device):
    """With no store, and so no claim to keep one caller from another's upload."""
    device = new_device({"agent.store": 0}, updates=HOLD)
    assert tell(device, report()) is False
    return device


@pytest.mark.parametrize("updates", [OFF, STARTING])
@pytest.mark.parametrize("kind", DEVICES)
def test_a_report_outlasts_a_restart_but_not_a_reset(new_device, kind, updates):
    device = new_device(updates=updates, **DEVICES[kind])
    assert firmware(device) is None
    assert tell(device, report()) is False
    device.restart()
    assert firmware(device)["sha256"] == FLASHED.hex()
    assert f'sha256="{FLASHED.hex()}"'.encode() in device.get("/metrics")
    device.reset()
    assert firmware(device) is None


def test_a_spoiled_report_is_forgotten(hold):
    spoil(hold, FLASHED)
    assert firmware(hold) is None


def test_its_texts_become_printable_and_end(hold):
    tell(hold, report(name=b'\n"\xe9'.ljust(32, b"x"), code=4, reason=b"\x7f" * 96))
    told = firmware(hold)
    assert told["version"] == '?"?' + "x" * 28
    assert told["last_result"]["reason"] == "?" * 95


def test_a_malformed_report_is_refused_and_counted(hold):
    before = firmware(hold)
    flaws = [{"version": 2}, {"running": 3}, {"flags": 8}, {"key_count": 5}]
    flaws += [{"code": 17}, {"slots": [Slot(5), Slot()]}, {"slots": [Slot(), Slot(5)]}]
    messages = [report(name=b"bad", **flaw) for flaw in flaws]
    messages += [FORGED[:1], FORGED[:-1], FORGED + b"\0"]
    assert {tell(hold, message) for message in messages} == {None}
    assert (firmware(hold), refusals(hold)) == (before, len(messages))


def test_linux_cannot_forge_a_report(new_device):
    device = new_device(updates=STARTING)
    tell(device, report())
    for state in RUNNING, TRIAL, RESETTING:
        device.command(START_UPDATES, state)
        assert tell(device, FORGED) is None
    assert (firmware(device)["version"], refusals(device)) == ("1.0", 3)


@pytest.mark.parametrize("first", [report(), report(version=2)], ids=["good", "bad"])
def test_with_updates_off_only_the_first_message_counts(device, first):
    tell(device, first)
    before = firmware(device)
    assert tell(device, FORGED) is None
    assert firmware(device) == before


def test_with_updates_off_a_restart_gives_linux_no_first_word(device):
    tell(device, report())
    spoil(device, FLASHED)
    assert tell(device, FORGED) is None
    assert (firmware(device), refusals(device)) == (None, 1)


def test_a_store_that_is_late_gives_linux_no_first_word(new_device):
    device = new_device(boot=False)
    device.loader.carry = lambda: False
    device.helper = False
    device.boot()
    device.loader.send(report())
    device.take_message()
    device.helper = True
    device.carry()
    assert tell(device, FORGED) is None
    assert firmware(device)["version"] == "1.0"


@pytest.mark.parametrize("path", [FIRMWARE, IMAGE])
def test_the_answer_gives_the_route_even_across_restarts(hold, path):
    assert send(hold, path, 0, 4) == 200
    assert tell(hold, report()) is False
    hold.restart()
    assert send(hold, path, 4) == 202
    hold.restart()
    assert tell(hold, report()) is (path == FIRMWARE)
    hold.command(START_UPDATES, INSTALLED)
    assert tell(hold, report()) is False


def test_an_operator_cannot_finish_an_admins_firmware(hold):
    operator = {"context": showing(person("bob", "operator"))}
    send(hold, FIRMWARE, 0, 4)
    hold.restart()
    assert send(hold, FIRMWARE, 4, **operator) == 403
    assert send(hold, IMAGE, 4, **operator) == 409
    assert hold.get("/v1/update")["upload"]["received"] == 4


def test_an_operators_upload_of_the_same_size_is_no_firmware(hold):
    send(hold, FIRMWARE, 0, 4)
    assert send(hold, IMAGE, context=showing(person("bob", "operator"))) == 202
    assert tell(hold, report()) is False


def test_in_doubt_an_upload_is_no_firmware(hold):
    mark = len(DATA).to_bytes(4, "little") + b"mrif"
    send(hold, FIRMWARE, 0, 4)
    spoil(hold, mark)
    assert send(hold, FIRMWARE, 4) == 409
    assert send(hold, FIRMWARE) == 202
    spoil(hold, mark)
    assert tell(hold, report()) is False
