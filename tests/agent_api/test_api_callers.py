# SPDX-License-Identifier: BSD-3-Clause
"""Who may use each route, and the answers that wait for the store."""

import pytest
from host_agent import message, parse

NONE, VIEWER, OPERATOR, ADMIN = range(4)
DONE, SOON, LATER = range(3)
WAIT_US = 2_000_000
READS = ["/v1/status", "/v1/quarantine", "/v1/firewall", "/v1/update", "/metrics"]
COMMANDS = [
    ("PUT", "/v1/quarantine", {"enabled": True}),
    ("PUT", "/v1/firewall", {"rules": []}),
    ("PUT", "/v1/lease", None),
    ("PUT", "/v1/image", b"image"),
    *(
        ("POST", f"/v1/{name}", None)
        for name in ("reset", "recover", "boot", "confirm", "revert")
    ),
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[1])
def test_a_viewer_is_refused_and_told_the_role(agent, command):
    agent.set(role=VIEWER)
    connection = agent.connect()
    reason = connection.ask(message(*command)).refusal(403)
    assert "needs the role operator" in reason
    assert (agent.changes, connection.wants_reset) == (0, False)

    agent.set(role=OPERATOR)
    assert agent.request(*command).status != 403


@pytest.mark.parametrize("path", READS)
def test_a_viewer_may_read_until_it_is_revoked(agent, path):
    agent.set(role=VIEWER)
    connection = agent.connect()
    assert connection.ask(message("GET", path)).status == 200

    agent.set(role=NONE)
    connection.call("poll")
    assert "revoked" in connection.ask(message("GET", path)).refusal(403)
    assert connection.state == "finished"


@pytest.fixture
def waiting(agent):
    """A connection whose change is with the courier, and a request behind it."""
    agent.call("store")
    agent.set(keeping=SOON, now_us=0)
    connection = agent.connect()
    change = message("PUT", "/v1/quarantine", {"enabled": True})
    connection.feed(change + message("GET", "/v1/quarantine"))
    connection.call("poll")
    assert (connection.state, connection.drain(), agent.changes) == ("waiting", b"", 1)
    return connection


@pytest.mark.parametrize(
    ("news", "stored"),
    [
        ({"stored_changes": 1}, True),
        ({"keeping": LATER}, False),
        ({"now_us": WAIT_US}, False),
    ],
    ids=["stored", "the courier left", "too long"],
)
def test_an_answer_waits_to_say_whether_it_is_stored(agent, waiting, news, stored):
    agent.set(now_us=WAIT_US - 1)
    waiting.call("poll")
    assert waiting.state == "waiting"

    agent.set(**news)
    waiting.call("poll")
    change, following = (answer.json() for answer in parse(waiting.talk(b"")))
    assert change == {**following, "stored": stored}
