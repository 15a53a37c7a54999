# SPDX-License-Identifier: BSD-3-Clause
"""Quarantine and reset, and what is said when the monitor fails."""

import pytest
from host_agent import MOST, message

OFF = {"enabled": False, "reason": None, "expires_in_seconds": None}
ON = {"enabled": True, "reason": "requested", "expires_in_seconds": None}


def put(agent, body):
    return agent.request("PUT", "/v1/quarantine", body)


def test_quarantine_and_release(agent):
    assert agent.get("/v1/quarantine") == OFF
    assert put(agent, {"enabled": True}).json() == ON
    assert agent.quarantine_ends_us == MOST
    assert agent.get("/v1/status")["quarantine"] == ON
    assert put(agent, {"enabled": False, "expires_in_seconds": None}).json() == OFF


@pytest.mark.parametrize("seconds", [1, 60, 2**32 - 1])
def test_an_expiry_counts_down(agent, seconds):
    agent.set(now_us=5_000_123)
    answer = put(agent, {"expires_in_seconds": seconds, "enabled": True})
    assert answer.json() == ON | {"expires_in_seconds": seconds}
    ends_us = agent.quarantine_ends_us
    assert ends_us == 5_000_123 + seconds * 10**6
    for now_us, left in (ends_us - 1, 1), (ends_us, 0), (ends_us + 500, 0):
        agent.set(now_us=now_us)
        assert agent.get("/v1/quarantine")["expires_in_seconds"] == left


@pytest.mark.parametrize(("number", "reason"), [(2, "after_reset"), (3, "at_boot")])
def test_a_quarantine_from_the_monitor_says_why(agent, number, reason):
    agent.set(quarantine=number)
    assert agent.get("/v1/quarantine") == ON | {"reason": reason}


@pytest.mark.parametrize(
    "body",
    [
        b'\xef\xbb\xbf{\r\n\t"enabled" : true\r\n}\r\n',
        b' {"\\u0065n\\u0061b\\u006Ced":true}',
    ],
)
def test_any_spelling_of_the_json_will_do(agent, body):
    assert put(agent, body).json() == ON


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (None, "expected an object, but the JSON ends"),
        (b"{}", "missing key 'enabled'"),
        (b"enabled=true", "expected an object at line 1, column 1"),
        (b"{enabled:true}", "a string in double quotes at line 1, column 2"),
        (b'{"enabled":true,}', "a string in double quotes at line 1, column 17"),
        (b'{\r\n "enabled": True}', "enabled: expected true or false at line 2, co"),
        (b'{"enabled":"true"}', "enabled: expected true or false"),
        (b'{"enabled":1}', "enabled: expected true or false"),
        (b'{"enabled" true}', "expected ':'"),
        (b'{"enabled":truer}', "expected ',' or '}'"),
        (b'{"enabled":true', "expected ',' or '}', but the JSON ends"),
        (b'{"enabled":true}{}', "expected nothing more"),
        (b'{"enabled', "expected a closing quote"),
        (b'{"ena\nbled":true}', "expected a closing quote"),
        (b'{"\\x65nabled":true}', "expected an escape"),
        (b'{"\\u006', "expected an escape"),
        (b'{"\\u00g5":true}', "expected an escape"),
        (b'{"enabled\\u0000":true}', "unknown key 'enabled?'"),
        (b'{"\\u0165nabled":true}', "unknown key '?nabled'"),
        (b'{"e\\nabled":true}', "unknown key 'e?abled'"),
        (b'{"\\"\\\\\\u001b[2J\xff":1}', "unknown key '\"\\?[2J?'"),
        (b'{"%s%n":1}', "unknown key '%s%n'; known: enabled, expires_in_seconds"),
        (b'{"' + b"k" * 65 + b'":1}', "exceeds 64 characters"),
        (b'{"enabled":true,"enabled":false}', "repeated key 'enabled'"),
        ('{"enabled":true}'.encode("utf-16"), "UTF-8, not UTF-16"),
        (b'{"enabled":false,"expires_in_seconds":5}', "not a release"),
        (b'{"enabled":true,"expires_in_seconds":060}', "cannot start with 0"),
        *(
            (
                b'{"enabled":true,"expires_in_seconds":%s}' % number,
                "expires_in_seconds: must be a whole number from 1 to 4294967295",
            )
            for number in b'0 -1 1.5 1e3 "60" 4294967296 18446744073709551676'.split()
        ),
    ],
)
def test_a_bad_quarantine_changes_nothing(agent, body, reason):
    assert reason in put(agent, body).refusal()
    assert agent.changes == 0


@pytest.mark.parametrize("body", [None, b"", b"{ }\n"])
def test_a_reset_is_the_last_request(agent, body):
    connection = agent.connect()
    data = message("POST", "/v1/reset", body)
    assert (connection.talk(data[:-1]), connection.wants_reset) == (b"", False)
    answer = connection.ask(data[-1:] + message("GET", "/v1/status"))
    assert (answer.status, answer.json()) == (202, {"resetting": True})
    assert answer.headers["Connection"] == "close"
    assert (connection.state, connection.wants_reset) == ("finished", True)


def test_a_reset_takes_no_options(agent):
    connection = agent.connect()
    answer = connection.ask(message("POST", "/v1/reset", {"delay": 60}))
    assert answer.refusal() == "unknown key 'delay'"
    assert not connection.wants_reset


def test_a_release_is_refused_while_rules_are_lost(agent):
    agent.set(rules_lost=1)
    answer = agent.request("PUT", "/v1/quarantine", {"enabled": False})
    assert "first load a set" in answer.refusal(409)


COMMANDS = [("/v1/quarantine", {"enabled": True}), ("/v1/firewall", {"rules": []})]


@pytest.mark.parametrize(("path", "body"), COMMANDS)
def test_a_change_that_would_not_outlast_a_reset_is_no_success(agent, path, body):
    agent.set(forgetful=True)
    assert "in force, but" in agent.request("PUT", path, body).refusal(503)


@pytest.mark.parametrize(
    ("good_calls", "parts"),
    [
        *((calls, ("PUT", *command)) for calls in (0, 1) for command in COMMANDS),
        *((calls, ("GET", "/v1/status")) for calls in (0, 1)),
        *((calls, ("GET", "/metrics")) for calls in (0, 1, 2)),
    ],
)
def test_a_failed_call_is_no_success(agent, good_calls, parts):
    agent.set(good_calls=good_calls)
    assert "error -4" in agent.request(*parts).refusal(500)
