# SPDX-License-Identifier: BSD-3-Clause
"""The rule file."""

import json
import random
import re
from pathlib import Path

import pytest

from cna.errors import CnaError
from cna.rules import model, wire
from cna.rules.reader import KEYWORDS, read_rules
from cna.rules.writer import rule_lines

CHECKOUT = Path(__file__).parents[2]
SAMPLE = """\
version 1
default in drop  # Grüße
accept in tcp from 10.0.0.0/8 port 1024-65535 to 192.0.2.1 port 22
limit out udp to 2001:db8::/32 port 53 rate 100/s burst 20
drop out ipv4 proto 89
"""
SAMPLE_JSON = {
    "version": 1,
    "default": {"in": "drop", "out": "accept"},
    "rules": [
        {
            "direction": "in",
            "action": "accept",
            "family": "ipv4",
            "protocol": 6,
            "source": "10.0.0.0/8",
            "source_ports": [1024, 65535],
            "destination": "192.0.2.1/32",
            "destination_ports": [22, 22],
        },
        {
            "direction": "out",
            "action": "limit",
            "family": "ipv6",
            "protocol": 17,
            "destination": "2001:db8::/32",
            "destination_ports": [53, 53],
            "packets_per_second": 100,
            "burst": 20,
        },
        {"direction": "out", "action": "drop", "family": "ipv4", "protocol": 89},
    ],
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "rules"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rules(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE,
        *(
            SAMPLE.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")
        ),
        *(SAMPLE.replace("\n", end) for end in ("\r\n", "\r", " \n\n\t", "\n\ufeff")),
        *(SAMPLE.replace(" ", gap) for gap in ("\t", "   ", "\xa0", " \u200b")),
        SAMPLE.upper(),
        SAMPLE.replace("/", " / ").replace("-", " \N{EN DASH} "),
        SAMPLE.replace("/8", "/255.0.0.0").replace("-", ":").replace("/s", ""),
        SAMPLE.replace("accept in tcp", "in accept proto tcp").replace(
            "in drop", "drop in"
        ),
        SAMPLE.replace("ipv4", "from 0.0.0.0/0 to any port any"),
        SAMPLE.removeprefix("version 1").rstrip(),
    ],
    ids=lambda _: "",
)
def test_spellings_give_the_agents_json(read, content):
    assert wire.encode(read(content)) == SAMPLE_JSON


def test_what_is_left_out(read):
    assert read("default drop").default == {"in": "drop", "out": "drop"}
    assert read("limit in rate 7/s").rules[0].burst == 7


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("version 2", "only `version 1`"),
        ("default in limit", "accept or drop"),
        ("default in", "default in drop"),
        ("default out accept", "already set"),
        ("acept in", "Did you mean `accept`?"),
        ("deny in", "Did you mean `drop`?"),
        ("in tcp", "needs an action"),
        ("drop tcp", "needs a direction"),
        ("drop in out", "direction twice"),
        ("drop in tcp udp", "protocol twice"),
        ("drop in tcp port 22", "whose port"),
        ("drop in to port 22", "ports need a protocol"),
        ("drop in icmp to port 22", "ports need a protocol"),
        ("drop in tcp to port", "needs a value"),
        ("drop in tcp to port ssh", "not a port"),
        ("drop in tcp to port 80, 443", "a rule for each"),
        ("drop in tcp to port 80 443", "'443' is not expected"),
        ("drop in tcp to port 65536", "from 0 to 65535"),
        ("drop in tcp to port 9-1", "wrong order"),
        ("drop in from 10.1.2.3/8", "write 10.0.0.0/8 for the network, or 10.1.2.3"),
        ("drop in from 10.0.0.0/33", "not an address"),
        ("drop in from 010.0.0.1", "not an address"),
        ("drop in from fe80::1%eth0", "not an address"),
        ("drop in from example.com", "not an address"),
        ("drop in from 10.0.0.1 to ::1", "mixes IPv4 and IPv6"),
        ("drop in ipv6 from 0.0.0.0/0", "mixes IPv4 and IPv6"),
        ("drop in icmp from ::1", "icmpv6 for IPv6"),
        ("drop in proto 256", "from 0 to 255"),
        ("drop in proto 0", "extension header"),
        ("drop in proto 44", "extension header"),
        ("drop in rate 5/s", "only a limit rule"),
        ("limit in", "needs a rate"),
        ("limit in rate 5/min", "packets a second"),
        ("limit in rate 1,000", "packets a second"),
        ("limit in rate 0/s", "rate must be from 1"),
        (f"limit in rate {model.MAX_RATE + 1}", "rate must be from 1"),
        ("limit in rate 1 burst 0", "burst must be from 1"),
        ("drop in \x1b[2J", r"\x1b[2j"),
        ("drop " * 200, "longer than"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_an_error_names_its_line_and_cause(cna, line, reason):
    Path("rules").write_text(f"default out drop\r\n\r\n{line}\r\naccept in\r\n")
    run = cna("firewall", "check", "rules")
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert run.err.startswith("rules:3: ")
    assert reason in run.err


def test_all_errors_come_at_once(read):
    with pytest.raises(CnaError) as error:
        read("drop\naccept in\nlimit out\n# fine\nnonsense")
    assert re.findall(r"rules:(\d+):", str(error.value)) == ["1", "3", "5"]
    with pytest.raises(CnaError, match="stopped after 100 errors"):
        read("x\n" * 100_000)


@pytest.mark.parametrize("content", ["", "# all gone\nversion 1\n"])
def test_an_empty_file_does_not_open_the_firewall(read, content):
    with pytest.raises(CnaError, match="firewall clear"):
        read(content)


def test_the_limits_are_the_monitors(read):
    files = ("sdk/include/cna/policy.h", "services/include/cna/rules.h")
    header = "".join((CHECKOUT / file).read_text() for file in files)
    limits = dict(re.findall(r"#define CNA_(\w+)_MAX\s+(\d+)U", header))
    assert int(limits["RULES"]) == model.MAX_RULES
    assert int(limits["RATE"]) == model.MAX_RATE
    assert len(read("drop in\n" * model.MAX_RULES).rules) == model.MAX_RULES
    with pytest.raises(CnaError, match=f":{model.MAX_RULES + 1}: is one rule too many"):
        read("drop in\n" * (model.MAX_RULES + 1))


def test_any_line_is_refused_or_survives_being_shown_and_sent(read):
    rng = random.Random(1)
    phrases = [
        *KEYWORDS,
        *(
            "from 10.0.0.0/8",
            "to 192.0.2.1",
            "from ::/0",
            "to ::ffff:1.2.3.4",
            "to any",
        ),
        *("tcp to port 0", "udp from port 1-9", "proto 1", "proto 58", "burst 3"),
    ]
    accepted = 0
    for _ in range(600):
        start = rng.choice(["drop in", "accept out", "limit in rate 9/s"])
        try:
            rules = read(" ".join([start, *rng.sample(phrases, rng.randrange(4))]))
        except CnaError:
            continue
        accepted += 1
        assert read("\n".join(rule_lines(rules))) == rules
        assert wire.decode(json.loads(json.dumps(wire.encode(rules)))) == rules
    assert accepted > 200


def test_the_manuals_example_is_valid(read):
    manual = (CHECKOUT / "docs/reference/firewall.md").read_text()
    [example] = re.findall(r"```pf\n(.*?)```", manual, re.DOTALL)
    assert {rule.action for rule in read(example).rules} == set(model.ACTIONS)
