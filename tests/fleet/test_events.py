# SPDX-License-Identifier: BSD-3-Clause
"""The event log, on the host."""

import hashlib
import json

import pytest
import store_rig
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from operators import ask, person, showing

from cna.cli import main
from lab import provisioning

NOW = 1_800_000_000
RULES = {"rules": [{"direction": "in", "action": "drop"}]}


def log_of(device):
    answer = device.get("/v1/events")
    assert answer["version"] == 1
    return answer["events"]


def kinds(events):
    return [event["kind"] for event in events]


def test_a_change_says_who_what_and_when_after_a_power_cut(device):
    alice = person("alice", "operator")
    device.put("/v1/clock", {"time": NOW})
    device.skip(1000)
    assert device.put("/v1/firewall", RULES, context=showing(alice))["stored"]
    device.cut_power()

    *_, change, boot = (e for e in log_of(device) if e["kind"] != "device")
    key = alice.key.public_key().public_bytes(
        Encoding.DER, PublicFormat.SubjectPublicKeyInfo
    )
    assert change["who"] == {
        "name": "alice",
        "role": "operator",
        "key": hashlib.sha256(key).hexdigest(),
    }
    assert "1 firewall rule" in change["what"]
    assert NOW + 1000 <= change["time"] <= boot["time"] < NOW + 1100
    assert (change["boot"], boot["boot"], boot["cause"]) == (1, 2, "power_on")


def test_reads_and_refusals_are_no_events(device):
    before = log_of(device)
    viewer = showing(person("victor", "viewer"))
    assert device.request("PUT", "/v1/firewall", RULES, viewer)[0] == 403
    assert device.request("PUT", "/v1/firewall", {"rules": 1})[0] == 400
    assert device.get("/v1/events", context=viewer)["events"] == before


def test_each_boot_has_its_cause(device):
    for cause in (store_rig.LINUX, store_rig.WATCHDOG, store_rig.MONITOR):
        device.reset(cause)
    events = log_of(device)
    assert [(e["number"], e["boot"], e["cause"]) for e in events] == [
        (1, 1, "power_on"),
        (2, 2, "linux"),
        (3, 3, "watchdog"),
        (4, 4, "monitor"),
    ]


def test_each_fault_is_logged_once(device):
    device.restart(store_rig.FAULT)
    device.restart(store_rig.STALL)
    device.wait(2)
    device.reset()
    device.restart(store_rig.FAULT)
    events = log_of(device)
    assert kinds(events) == ["boot", "fault", "fault", "boot", "fault"]
    assert ["stalled" in e["what"] for e in events[1:3]] == [False, True]


def test_a_loop_of_reboots_pushes_nothing_out(device):
    device.put("/v1/firewall", RULES)
    for _ in range(20):
        device.reset()
    events = log_of(device)
    assert kinds(events) == ["boot", "change", *["boot"] * 8]
    assert (events[-1]["count"], events[-1]["number"]) == (13, 22)


@pytest.mark.parametrize("name", ["a", '"\\<' * 21])
def test_a_full_log_shows_how_much_made_room(device, name):
    changes = 200
    with device.host() as host:
        session = host.https(showing(person(name, "operator")))
        device.helper = False
        device.wait(5)
        for _ in range(changes):
            assert (
                ask(session, "PUT", "/v1/firewall", json.dumps(RULES).encode())[0]
                == 200
            )
        session.tcp.reset()
    device.helper = True
    device.wait(5)
    device.cut_power()

    gap, *events = log_of(device)
    assert gap["kind"] == "gap"
    assert [e["number"] for e in events] == list(range(gap["count"] + 1, changes + 3))
    assert {e["who"]["name"] for e in events[:-1]} == {name}
    # As many as fit in 8 KiB, by the manual's sizes.
    size = 56 + len(name) + len(events[0]["what"])
    assert 8192 - 2 * size - 100 < (len(events) - 1) * size <= 8192


def test_entries_that_a_reset_lost_leave_a_gap(new_device):
    device = new_device(helper=False)
    device.restart(store_rig.FAULT)
    device.reset()
    device.reset()
    assert kinds(log_of(device)) == ["boot", "gap", "boot", "boot"]


def test_a_damaged_log_leaves_a_gap(device):
    device.damage("events")
    device.reset()
    assert kinds(log_of(device))[:2] == ["gap", "boot"]


def test_without_a_store_the_log_is_this_boots(new_device):
    device = new_device({"agent.store": 0})
    device.put("/v1/firewall", RULES)
    device.restart(store_rig.FAULT)
    assert kinds(log_of(device)) == ["gap", "boot", "change", "fault"]
    device.reset()
    assert kinds(log_of(device)) == ["gap", "boot"]


def cna(device, capsys, command):
    files = vars(provisioning.operator())
    with device.serving() as port:
        options = [f"--{name}={file}" for name, file in files.items()]
        assert main([command, f"127.0.0.1:{port}", *options]) == 0
    return capsys.readouterr().out.splitlines()


def test_cna_shows_the_log_and_what_is_not_stored(device, capsys):
    assert cna(device, capsys, "status")[1].endswith(" none")
    device.put("/v1/clock", {"time": NOW})
    alice = showing(person("alice", "operator"))
    device.put("/v1/firewall", RULES, context=alice)
    device.helper = False
    assert not device.put("/v1/firewall", {"rules": RULES["rules"] * 2})["stored"]
    device.wait(4)
    warnings = cna(device, capsys, "status")[1]
    assert warnings.endswith("no helper in Linux to store changes; not stored: rules")
    device.reset()
    assert "rules lost in a reset" in cna(device, capsys, "status")[1]

    lines = cna(device, capsys, "events")
    (change,) = (line for line in lines if "loaded 1 firewall rule" in line)
    assert "2027-01-15T08:00:" in change
    assert "alice (operator, " in change
    assert any("GAP: entries were lost" in line for line in lines)
    assert any("Linux reset the board" in line for line in lines)


def test_boot_and_number_rise_together_through_losses(new_device):
    device, seen = new_device(helper=False), {}
    for go_down in (device.reset, device.cut_power, device.reset):
        for _ in range(3):
            device.put("/v1/firewall", {"rules": []})
        last = max(seen, default=(0, 0))
        for event in log_of(device):
            place = event["boot"], event["number"]
            assert place > last or seen[place] == event
            seen[place] = event
        go_down()
    assert kinds(seen.values()).count("change") == 9


def test_resets_of_changing_causes_push_no_change_out(device):
    resets = 135
    device.put("/v1/firewall", RULES)
    for number in range(resets):
        device.reset(store_rig.LINUX if number % 2 else store_rig.WATCHDOG)
    events = log_of(device)
    assert kinds(events[:19]) == ["boot", "change", *["boot"] * 16, "gap"]
    assert set(kinds(events[19:])) == {"boot"}
    total = 0
    for event in events:
        total += event["count"]
        assert event["number"] == total
    assert total == resets + 2


def test_the_gap_of_an_order_says_what_it_stands_for(new_device):
    device = new_device(updates=store_rig.RUNNING)
    device.helper = False
    device.post("/v1/recover")
    device.follow_reset()
    (gap,) = (event for event in log_of(device) if event["kind"] == "gap")
    assert "an order to hold" in gap["what"]


@pytest.mark.parametrize(
    ("time", "date"),
    [(1835438706, "2028-02-29 12:05:06"), (4107542400, "2100-03-01 00:00:00")],
)
def test_the_clocks_entry_has_a_date(device, time, date):
    admin = showing(person("carol", "admin", until=time + 1))
    device.put("/v1/clock", {"time": time}, context=admin)
    assert log_of(device)[-1]["what"] == f"set the clock to {date} UTC"


def test_the_settings_entry_has_the_whole_network(device):
    network = {"address": "10.0.0.9/16", "gateway": "10.0.0.1", "next_boot": True}
    device.put("/v1/settings", network)
    assert "10.0.0.9/16, gateway 10.0.0.1, no VLAN," in log_of(device)[-1]["what"]
