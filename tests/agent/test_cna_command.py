# SPDX-License-Identifier: BSD-3-Clause
"""The cna command and the real agent understand each other."""

import json
import re

import pytest

from cna import __version__
from cna.rules.model import MAX_RATE, MAX_RULES
from lab import provisioning

RULES = f"""\
version 1
default in accept
default out drop
accept in icmp
accept out icmp
drop in tcp from 10.0.0.0/8 port 1024-65535 to 192.0.2.1 port 22
limit out udp to 2001:db8::/32 port 0 rate 100/s burst 20
limit in ipv6 icmpv6 rate {MAX_RATE}/s burst {MAX_RATE}
drop in sctp from 2001:db8:0:1:: port 65535
drop out ipv6 proto 1
drop in proto 255
"""


@pytest.fixture
def run(agent_board):
    def run(*arguments, status=0):
        done = agent_board.agent.cna(*map(str, arguments), "--timeout=90")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def row(table):
    headings, cells = (re.split(" {2,}", line) for line in table.splitlines())
    return dict(zip(headings, cells, strict=True))


def test_status_follows_quarantine_and_release(run):
    assert row(run("quarantine", "--for", "2d"))["QUARANTINE"] == "on, 2d left"
    status = row(run("status"))
    assert status["QUARANTINE"].startswith("on, ")
    assert (status["FIRMWARE"], status["LINK"]) == (__version__, "1000 full")
    assert (status["RULES"], status["WARNINGS"]) == ("0", "none")
    assert row(run("release"))["QUARANTINE"] == "off"


def test_a_full_set_of_rules_comes_back_as_it_was_written(run, agent_board, tmp_path):
    file = tmp_path / "rules"
    lines = RULES.splitlines()
    spare = MAX_RULES - len(lines[3:])
    lines += (f"drop out tcp to 2001:db8::{n + 1:x} port 25" for n in range(spare))
    file.write_text("\n".join(lines))
    assert row(run("firewall", "set", file))["RULES"] == str(MAX_RULES)

    agent_board.peer.ping(agent_board.linux, attempts=1)
    _, *shown = run("firewall", "show").splitlines()
    texts = [line.partition("#")[0].strip() for line in shown]
    assert texts == lines
    assert re.fullmatch(r"accept in icmp +# 1 packet, \d+ bytes, 0 dropped", shown[3])
    assert row(run("firewall", "clear"))["RULES"] == "0"


def test_each_device_of_a_list_has_its_own_result(run, agent_board):
    host, port = agent_board.agent.address
    names = agent_board.trusted.ip, "another-device"
    devices = [f"{name}={host}:{port}" for name in names]
    report = json.loads(run("status", "--json", *devices, status=1))
    forwarded, other, direct = report["devices"]
    for each in (forwarded, direct):
        assert each["result"]["address"]["mac"] == agent_board.trusted.mac
    assert other["error"]["kind"] == "name_mismatch"


def test_another_cas_credentials_are_explained(run, agent_board):
    stranger = provisioning.stranger()
    attempts = {
        "wrong_ca": ["--ca", stranger.ca],
        "certificate_refused": ["--cert", stranger.cert, "--key", stranger.key],
    }
    for kind, options in attempts.items():
        [device] = json.loads(run("quarantine", "--json", *options, status=1))[
            "devices"
        ]
        assert device["error"]["kind"] == kind, device
    assert not agent_board.agent.status()["quarantine"]["enabled"]
