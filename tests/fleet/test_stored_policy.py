# SPDX-License-Identifier: BSD-3-Clause
"""The rules and the quarantine through resets, power cuts and lost writes."""

import ctypes

import courier
import pytest
from store_rig import HOLD, RUNNING, STARTING
from transport_rig import ORIGIN_DEVELOPMENT, START_UPDATES

QUARANTINE, FIREWALL = "/v1/quarantine", "/v1/firewall"
ON, OFF = {"enabled": True}, {"enabled": False}
RULE = {"direction": "in", "action": "drop", "protocol": "tcp"}
LOOSE, STRICT = {"rules": [RULE]}, {"rules": [RULE] * 64, "default": {"out": "drop"}}
CLEAR = {"rules": []}

either_way_down = pytest.mark.parametrize("go_down", ["reset", "cut_power"])


def is_online(device):
    """As the monitor has it. Asking the agent would give it a turn."""
    return device.settle().quarantine is None


def reason(device):
    assert not is_online(device)
    return device.get(QUARANTINE)["reason"]


def events(device):
    return str(device.get("/v1/events"))


@either_way_down
@pytest.mark.parametrize("rules", [LOOSE, STRICT, CLEAR | {"default": {"in": "drop"}}])
def test_stored_rules_come_back_with_no_operator(device, go_down, rules):
    loaded = device.put(FIREWALL, rules)
    assert loaded.pop("stored")
    getattr(device, go_down)()
    assert is_online(device)
    assert device.get(FIREWALL) == loaded


@either_way_down
def test_a_stored_quarantine_stays_until_its_release(device, go_down):
    assert device.put(QUARANTINE, ON)["stored"]
    for _ in range(2):
        getattr(device, go_down)()
        assert reason(device) == "after_reset"
    device.put(FIREWALL, LOOSE)
    assert not is_online(device)
    assert device.put(QUARANTINE, OFF)["stored"]
    getattr(device, go_down)()
    assert is_online(device)


@pytest.mark.parametrize(("go_down", "left"), [("reset", 600), ("cut_power", 1000)])
def test_an_expiry_is_kept_and_never_shortened(device, go_down, left):
    device.skip(5000)
    device.put(QUARANTINE, ON | {"expires_in_seconds": 1000})
    device.skip(400)
    getattr(device, go_down)()
    assert reason(device) == "after_reset"
    device.skip(left - 300)
    device.reset()
    device.skip(298)
    assert not is_online(device)
    device.skip(6)
    device.wait(0.2)
    device.cut_power()
    assert is_online(device)
    assert "the quarantine expired" in events(device)


def test_an_expiry_can_be_moved_later(device):
    for seconds in (10, 1000):
        device.put(QUARANTINE, ON | {"expires_in_seconds": seconds})
    device.cut_power()
    device.skip(100)
    assert reason(device) == "after_reset"


def test_an_answer_can_be_sent_back(device):
    for path, body in ((QUARANTINE, ON), (FIREWALL, LOOSE)):
        answer = device.put(path, body)
        assert device.put(path, answer) == answer


def test_a_restart_applies_nothing_again(device):
    device.put(FIREWALL, LOOSE)
    device.put(QUARANTINE, ON | {"expires_in_seconds": 1000})
    device.reset()
    device.skip(100)
    before = device.get(QUARANTINE)
    # Loading rules, or setting a quarantine, would write these again.
    device.chip.kept_flags = 0
    device.restart()
    device.wait(0.2)
    after = device.get(QUARANTINE)
    assert device.chip.kept_flags == 0
    assert 0 <= before.pop("expires_in_seconds") - after.pop("expires_in_seconds") <= 1
    assert (after, device.settle().rule_count) == (before, 1)


def test_linux_stays_cut_off_until_the_boot_loader_has_reported(new_device):
    device = new_device(updates=STARTING)
    assert reason(device) == "for_store"
    device.command(START_UPDATES, RUNNING)
    assert is_online(device)


def test_a_holds_quarantine_outlasts_a_power_cut_if_a_helper_ever_ran(new_device):
    device = new_device(updates=RUNNING)
    device.helper = False
    device.reset(updates=HOLD)
    assert reason(device) == "requested"
    device.cut_power()
    assert reason(device) == "after_reset"


def test_quarantine_at_boot_is_never_lifted(new_device):
    device = new_device({"firewall.quarantine_at_boot": 1})
    assert reason(device) == "at_boot"
    device.put(FIREWALL, LOOSE)
    device.put(QUARANTINE, ON | {"expires_in_seconds": 10})
    device.reset()
    device.skip(100)
    assert (is_online(device), device.settle().rule_count) == (False, 1)
    device.put(QUARANTINE, OFF)
    device.cut_power()
    assert reason(device) == "at_boot"


@pytest.mark.parametrize("then_cut_power", [False, True])
def test_older_rules_never_stand_in_for_lost_ones(device, then_cut_power):
    device.put(FIREWALL, LOOSE)
    device.courier.conduct = courier.withholds
    assert not device.put(FIREWALL, STRICT)["stored"]
    device.reset()
    if then_cut_power:
        device.cut_power()
    assert reason(device) == "after_reset"
    assert device.get("/v1/status")["firewall"] == {"rules": 0, "rules_lost": True}
    assert "rules are lost" in events(device)
    assert device.request("PUT", QUARANTINE, OFF)[0] == 409
    device.request("PUT", QUARANTINE, ON | {"expires_in_seconds": 1})
    device.skip(5)
    assert not is_online(device)
    device.put(FIREWALL, STRICT)
    assert is_online(device)


def test_a_quarantine_that_linux_would_not_store_outlasts_it(device):
    device.put(QUARANTINE, ON | {"expires_in_seconds": 10})
    device.courier.conduct = courier.withholds
    assert not device.put(QUARANTINE, ON)["stored"]
    device.reset()
    device.cut_power()
    device.skip(100)
    assert reason(device) == "after_reset"
    assert "a quarantine that was not stored" in events(device)


def test_without_a_helper_a_release_and_a_clear_outlast_a_reboot(device):
    device.put(FIREWALL, LOOSE)
    device.put(QUARANTINE, ON)
    device.courier.bye()
    device.helper = False
    assert not device.put(FIREWALL, CLEAR)["stored"]
    assert not device.put(QUARANTINE, OFF)["stored"]
    for go_down in (device.reset, device.cut_power):
        go_down()
        assert (is_online(device), device.settle().rule_count) == (True, 0)


def test_rules_from_firmware_without_a_store_are_not_shed(new_device):
    device = new_device({"agent.store": 0})
    assert "stored" not in device.put(FIREWALL, LOOSE)
    device.reset(changes={"agent.store": 1})
    device.cut_power()
    assert device.get("/v1/status")["firewall"]["rules_lost"]
    assert not is_online(device)


def test_a_development_key_says_nothing_of_a_store(new_device):
    device = new_device(origin=ORIGIN_DEVELOPMENT)
    assert "stored" not in device.put(QUARANTINE, ON)
    device.cut_power()
    assert is_online(device)


def test_a_lost_revocation_quarantines_until_a_release(device):
    trust = device.get("/v1/trust") | {"revoked_names": ["mallory"]}
    device.courier.conduct = courier.withholds
    assert not device.put("/v1/trust", trust)["stored"]
    for go_down in (device.reset, device.cut_power, device.reset):
        go_down()
        assert reason(device) == "change_lost"
    assert "a reset lost a change to the trust list" in events(device)
    device.courier.conduct = courier.honest
    device.put(QUARANTINE, OFF)
    device.cut_power()
    assert is_online(device)


@pytest.mark.parametrize("part", ["quarantine", "rules"])
def test_a_damaged_store_quarantines_for_good(device, part):
    device.put(FIREWALL, LOOSE)
    device.put(QUARANTINE, {"enabled": part == "quarantine"})
    device.damage(part)
    for go_down in (device.cut_power, device.cut_power, device.reset):
        go_down()
        assert reason(device) == "store_damaged"
    assert "the store is damaged" in events(device)
    if part == "rules":
        assert device.request("PUT", QUARANTINE, OFF)[0] == 409
        device.put(FIREWALL, LOOSE)
    device.put(QUARANTINE, OFF)
    device.cut_power()
    assert (is_online(device), device.settle().rule_count) == (True, 1)


@pytest.mark.parametrize(
    ("path", "change"),
    [("/v1/trust", {"revoked_names": ["eve"]}), ("/v1/settings", {"name": "gw-2"})],
    ids=["trust", "settings"],
)
def test_each_loss_of_a_part_quarantines_anew(device, path, change):
    body = device.get(path) | change
    device.helper = False
    for _ in range(3):
        revision = {k: v for k, v in device.get(path).items() if k == "revision"}
        assert not device.put(path, body | revision)["stored"]
        device.put(QUARANTINE, OFF)
        device.reset()
        assert reason(device) == "change_lost"
    # The loss that the card knows of is no new one.
    device.put(QUARANTINE, OFF)
    device.reset()
    assert is_online(device)


def spoil(device):
    memory = device.machine.lasting
    device.restart(meanwhile=lambda: ctypes.memset(memory, 0x55, ctypes.sizeof(memory)))


def test_memory_spoiled_before_the_first_load_sheds_no_rules(device):
    device.put(FIREWALL, LOOSE)
    stored = device.stored()["rules"]
    device.loader.conduct, device.helper = courier.withholds, False
    device.cut_power()
    spoil(device)
    device.helper = True
    assert (device.wait(2).rule_count, device.stored()["rules"]) == (1, stored)


def test_memory_spoiled_with_a_revocation_in_it_quarantines(device):
    device.put(FIREWALL, LOOSE)
    device.helper = False
    device.put("/v1/trust", device.get("/v1/trust") | {"revoked_names": ["eve"]})
    spoil(device)
    device.helper = True
    assert (device.wait(2).rule_count, reason(device)) == (1, "change_lost")
    log = device.get("/v1/events")["events"]
    assert [event["kind"] for event in log].count("boot") == 1
    assert "spoiled the agent's memory" in str(log)


def test_spoiled_memory_makes_up_no_courier(new_device):
    device = new_device({"agent.store": 0})
    spoil(device)
    assert not device.get("/v1/status")["store"]["courier"]


@pytest.mark.parametrize("is_released", [False, True])
def test_with_no_helper_a_power_cut_ends_a_holds_quarantine(new_device, is_released):
    device = new_device(updates=RUNNING, helper=False)
    for state in (HOLD, RUNNING, RUNNING):
        device.reset(updates=state)
        assert not is_online(device)
        assert device.get("/v1/store")["unstored"] == ["quarantine"]
    if is_released:
        assert "warning" not in device.put(QUARANTINE, OFF)
    device.cut_power()
    assert (is_online(device), device.get("/v1/store")["unstored"]) == (True, [])


def test_with_no_helper_a_power_cut_ends_a_loss_of_rules(new_device):
    device = new_device(helper=False)
    device.put(FIREWALL, LOOSE)
    for _ in range(2):
        device.reset()
        assert device.request("PUT", QUARANTINE, OFF)[0] == 409
    device.cut_power()
    assert is_online(device)
    assert device.get("/v1/status")["firewall"] == {"rules": 0, "rules_lost": False}


@pytest.mark.parametrize(
    ("path", "body"), [(QUARANTINE, ON), (FIREWALL, LOOSE)], ids=["quarantine", "rules"]
)
def test_a_helper_that_comes_late_makes_the_device_strict(new_device, path, body):
    device = new_device(helper=False)
    device.put(path, body)
    device.reset()
    device.helper = True
    device.wait(2)
    device.helper = False
    device.cut_power()
    assert reason(device) == "after_reset"


@pytest.mark.parametrize("part", ["quarantine", "rules"])
def test_with_no_helper_what_an_operator_stored_is_never_shed(new_device, part):
    device = new_device(updates=HOLD, helper=False)
    assert device.put(FIREWALL, LOOSE)["stored"]
    assert device.put(QUARANTINE, {"enabled": part == "quarantine"})["stored"]
    device.reset(updates=RUNNING)
    device.skip(10)
    path, body = (QUARANTINE, ON) if part == "quarantine" else (FIREWALL, STRICT)
    assert not device.put(path, body)["stored"]
    device.reset()
    device.cut_power()
    assert reason(device) == "after_reset"


def test_a_release_says_if_a_power_cut_would_undo_it(device):
    device.put(QUARANTINE, ON)
    assert "warning" not in device.put(QUARANTINE, OFF)
    device.put(QUARANTINE, ON)
    device.helper = False
    answer = device.put(QUARANTINE, OFF)
    assert "a power cut brings back" in answer["warning"]
    assert device.put(QUARANTINE, answer) == answer
    device.cut_power()
    assert reason(device) == "after_reset"


def test_boots_are_told_apart_while_the_store_is_damaged(device):
    counts = [device.get("/v1/status")["boot_count"]]
    device.damage("events")
    for is_mended in (False, False, False, True, True):
        if is_mended:
            device.put(QUARANTINE, OFF)
        device.reset()
        counts.append(device.get("/v1/status")["boot_count"])
    assert counts == sorted(set(counts))
    assert counts[-1] == counts[-2] + 1


def test_a_change_to_a_damaged_store_is_tried_again_after_a_restart(device):
    device.damage("events")
    device.reset()
    device.helper = False
    assert not device.put(QUARANTINE, OFF)["stored"]
    device.restart()
    device.helper = True
    device.wait(2)
    device.cut_power()
    assert is_online(device)
