# SPDX-License-Identifier: BSD-3-Clause
"""The status and the metrics tell all that the monitor and the transport know."""

import re

import pytest
from host_agent import CHECKOUT, MOST, flat, load_largest_rules, metrics
from update_state import set_everything

SMC_H = (CHECKOUT / "services/include/cna/smc.h").read_text()
COUNTERS = re.findall(r"^\tCNA_COUNT_(\w+)", SMC_H, re.MULTILINE)
PROTECTIONS = {
    name.lower(): int(bit, 16)
    for name, bit in re.findall(r"#define CNA_PROTECT_(?!ALL)(\w+)\s+0x(\w+)U", SMC_H)
}
# The protections that the self-check skips without their key.
KEYS = {"pads": "pads", "watchdog": "watchdog_seconds"}
ALWAYS = [name for name in PROTECTIONS if name not in KEYS]
LOCKDOWN = dict.fromkeys(
    ("pads", "peers", "plls", "power", "strict_host", "watchdog_seconds"), 0
)
# The counters whose place does not follow from their name.
PLACES = {
    "BAD_POLICIES": "refusals.bad_policy",
    "BAD_UPDATE_CALLS": "refusals.bad_update_call",
    "SERVICE_CPU_US": "service.cpu_seconds",
    "SERVICE_NO_TIMER": "service.turns_without_timer",
    "SERVICE_DROPPED": "service.dropped_frames",
    "RESTARTS": "monitor.mac_restarts",
}


def place_of(counter):
    name = counter.lower()
    group, _, rest = name.partition("_")
    if counter in PLACES:
        return PLACES[counter]
    if COUNTERS.index(counter) <= COUNTERS.index("AGAIN"):
        return f"refusals.call_{name}"
    if group in ("linux", "trusted"):
        return f"traffic.{group}.{rest if '_' in rest else rest + '_frames'}"
    if group in ("tx", "rx"):
        return f"refusals.{name}"
    return f"service.{rest}" if group == "service" else f"monitor.{name}"


def test_a_device_that_has_just_booted(agent):
    status = agent.get("/v1/status")
    for group in ("traffic", "refusals", "service", "monitor"):
        assert set(flat(status.pop(group)).values()) == {0}
    assert status == {
        "version": 1,
        "versions": {"firmware": "9.8.7", "smc": "1.0", "service": 1, "api": 1},
        "uptime_seconds": 1,
        "boot_count": 0,
        "development_key": False,
        "protected": True,
        "protections": dict.fromkeys(ALWAYS, True),
        "lockdown": LOCKDOWN,
        "link": {"up": True, "mbps": 1000, "full_duplex": True},
        "address": {
            "mac": "02:00:0a:bc:de:ff",
            "ip": "192.0.2.7",
            "dhcp": False,
            "vlan": None,
        },
        "quarantine": {"enabled": False, "reason": None, "expires_in_seconds": None},
        "firewall": {"rules": 0, "rules_lost": False},
        "update": {"version": 1, "enabled": False},
        "firmware": None,
        "linux": {"powered_off": False, "last_frame_seconds_ago": None},
        "connections": 0,
    }
    assert {name: value for name, value in metrics(agent).items() if value} == {
        "build_info 9.8.7 1.0 1 1": 1,
        "uptime_seconds": 1,
        "protected": 1,
        **{f"protection {name}": 1 for name in ALWAYS},
        "link_up": 1,
        "link_bytes_per_second": 125_000_000,
        "link_full_duplex": 1,
    }
    assert "linux_last_frame_age_seconds" not in metrics(agent)
    assert "quarantine_expires_in_seconds" not in metrics(agent)


def test_a_device_in_trouble(agent):
    agent.set(now_us=90_250_000, linux_moved_us=88_243_000, link_mbps=0, full_duplex=0)
    agent.set(boot_count=7, development_key=1, dhcp=1, vlan=4094, connections=12)
    agent.set(quarantine=1, quarantine_ends_us=100_000_000, rules_lost=1, linux_off=1)
    agent.call("refusal", value=5, text="tls_handshake")
    agent.request("GET", "/none")
    status, samples = flat(agent.get("/v1/status")), metrics(agent)
    for field, metric, value in (
        ("boot_count", "boots_total", 7),
        ("development_key", "development_key", True),
        ("link.up", "link_up", False),
        ("link.full_duplex", "link_full_duplex", False),
        ("quarantine.enabled", "quarantine_enabled", True),
        ("quarantine.expires_in_seconds", "quarantine_expires_in_seconds", 10),
        ("firewall.rules_lost", "firewall_rules_lost", True),
        ("linux.last_frame_seconds_ago", "linux_last_frame_age_seconds", 2.007),
        ("linux.powered_off", "linux_powered_off", True),
        ("connections", "connections_total", 12),
        ("refusals.tls_handshake", "refusals_total tls_handshake", 5),
        ("refusals.http_request", "refusals_total http_request", 1),
    ):
        assert (status[field], samples[metric]) == (value, value), field
    assert (status["address.dhcp"], status["address.vlan"]) == (True, 4094)
    assert (status["uptime_seconds"], samples["uptime_seconds"]) == (90, 90.25)


def test_every_counter_is_in_its_place(agent):
    values = {name: (index + 1) * 10**10 for index, name in enumerate(COUNTERS)}
    for index, value in enumerate(values.values()):
        agent.set(index, counter=value)
    values["SERVICE_CPU_US"] /= 10**6
    status, samples = flat(agent.get("/v1/status")), metrics(agent)
    for counter, value in values.items():
        *_, group, name = place_of(counter).split(".")
        is_refusal = group == "refusals"
        metric = f"refusals_total {name}" if is_refusal else f"{group}_{name}_total"
        assert (status[place_of(counter)], samples[metric]) == (value, value), counter


@pytest.mark.parametrize("missing", PROTECTIONS)
def test_a_missing_protection_shows(agent, missing):
    agent.set(missing_protections=PROTECTIONS[missing], pads=1, watchdog_seconds=30)
    status, samples = agent.get("/v1/status"), metrics(agent)
    assert (status["protected"], samples["protected"]) == (False, 0)
    for name in PROTECTIONS:
        holds = name != missing
        assert status["protections"][name] == samples[f"protection {name}"] == holds


@pytest.mark.parametrize("key", LOCKDOWN)
def test_a_lockdown_key_shows_and_only_then_its_protection(agent, key):
    value = 30 if key == "watchdog_seconds" else 1
    agent.set(**{key: value})
    status, samples = agent.get("/v1/status"), metrics(agent)
    gauges = {name: samples[f"lockdown {name}"] for name in LOCKDOWN}
    assert status["lockdown"] == gauges == LOCKDOWN | {key: value}
    for name, its_key in KEYS.items():
        assert (name in status["protections"]) == (its_key == key)
        assert (f"protection {name}" in samples) == (its_key == key)


def test_each_rule_has_its_metrics(agent):
    rules = [
        {"direction": "in", "action": "accept"},
        {"direction": "out", "action": "drop"},
    ]
    agent.request("PUT", "/v1/firewall", {"rules": rules})
    agent.set(0, packets=1, bytes=2)
    agent.set(1, packets=3, bytes=4, dropped=5)
    samples = metrics(agent)
    assert samples["firewall_rules"] == 2
    assert {key: samples[key] for key in samples if "_rule_" in key} == {
        "firewall_rule_packets_total 1 in accept": 1,
        "firewall_rule_bytes_total 1 in accept": 2,
        "firewall_rule_dropped_total 1 in accept": 0,
        "firewall_rule_packets_total 2 out drop": 3,
        "firewall_rule_bytes_total 2 out drop": 4,
        "firewall_rule_dropped_total 2 out drop": 5,
    }


def test_the_largest_answers_fit(agent):
    set_everything(agent)
    load_largest_rules(agent)
    agent.set(now_us=MOST - 1, linux_moved_us=0, boot_count=MOST, connections=MOST)
    for index in range(len(COUNTERS)):
        agent.set(index, counter=MOST)
    for index in range(32):
        agent.call("refusal", value=MOST, text=f"{index:k>40}")
    assert agent.get("/v1/status")["refusals"][f"{31:k>40}"] == MOST
    last = metrics(agent)["firewall_rule_dropped_total 64 out limit"]
    assert last == pytest.approx(MOST)


def test_the_manual_names_every_field(agent):
    set_everything(agent)
    manual = (CHECKOUT / "docs/reference/agent.md").read_text()
    words = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    fields = {
        part for name in flat(agent.get("/v1/status")) for part in name.split(".")
    }
    assert fields <= words
