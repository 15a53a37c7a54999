# SPDX-License-Identifier: BSD-3-Clause
"""Read a rule file. docs/reference/firewall.md has its syntax."""

import difflib
import re
from collections import deque
from pathlib import Path
from typing import Any

from cna.errors import FileError
from cna.lines import read_statements
from cna.rules.model import (
    ACTIONS,
    ALL_PORTS,
    DEFAULT_ACTIONS,
    DIRECTIONS,
    FAMILIES,
    MAX_RULES,
    PROTOCOLS,
    VERSION,
    End,
    Rule,
    RuleSet,
    check_choice,
    is_other_familys_icmp,
    parse_network,
)

KEYWORDS = (
    *ACTIONS,
    *DIRECTIONS,
    *FAMILIES,
    *PROTOCOLS,
    *("default", "version", "proto", "from", "to", "port", "rate", "burst"),
)
# What other firewalls call the same thing.
HINTS = {
    **dict.fromkeys(("allow", "pass", "permit"), "accept"),
    **dict.fromkeys(("deny", "block", "reject"), "drop"),
    **dict.fromkeys(("input", "inbound", "incoming"), "in"),
    **dict.fromkeys(("output", "outbound", "outgoing"), "out"),
    "sport": "from port",
    "dport": "to port",
}

Words = deque[str]


def read_rules(path: Path) -> RuleSet:
    reader = _Reader()
    read_statements(path, reader.take)
    if not (reader.rules or reader.default):
        raise FileError(
            path, "has no rules and no default. `cna firewall clear` removes rules."
        )
    return RuleSet(reader.rules, RuleSet().default | reader.default)


class _Reader:
    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.default: dict[str, str] = {}

    def take(self, statement: str) -> None:
        spelled = statement.lower().replace("\N{EN DASH}", "-")
        words = re.sub(r" ?([-/,]) ?", r"\1", spelled).split()
        if words[0] == "version":
            if words[1:] != [str(VERSION)]:
                raise ValueError(f"this release reads only `version {VERSION}`")
        elif words[0] == "default":
            self._take_default(words[1:])
        else:
            self.rules.append(_rule(deque(words)))
            if len(self.rules) == MAX_RULES + 1:
                raise ValueError(f"is one rule too many: the limit is {MAX_RULES}")

    def _take_default(self, words: list[str]) -> None:
        directions = [word for word in words if word in DIRECTIONS]
        actions = [word for word in words if word not in DIRECTIONS]
        if len(actions) != 1:
            raise ValueError("write a default as `default in drop`")
        check_choice("a default", actions[0], DEFAULT_ACTIONS)
        for direction in directions or DIRECTIONS:
            if direction in self.default:
                raise ValueError(f"the default for `{direction}` is already set")
            self.default[direction] = actions[0]


def _rule(words: Words) -> Rule:
    named = set(words)
    fields: dict[str, Any] = {}
    while words:
        name, value = _field(words)
        if name in fields:
            raise ValueError(f"gives the {name} twice: write a rule for each")
        fields[name] = value
    if "action" not in fields:
        raise ValueError("needs an action: accept, drop or limit")
    if "direction" not in fields:
        raise ValueError("needs a direction: in (to Linux) or out (from Linux)")
    rule = Rule(**fields)
    if named & {"icmp", "icmpv6"} and is_other_familys_icmp(rule.protocol, rule.family):
        raise ValueError("icmp is for IPv4, and icmpv6 for IPv6")
    return rule


def _field(words: Words) -> tuple[str, object]:
    word = words.popleft()
    if word in ACTIONS:
        return "action", word
    if word in DIRECTIONS:
        return "direction", word
    if word in FAMILIES:
        return "family", word
    if word in PROTOCOLS:
        return "protocol", PROTOCOLS[word]
    match word:
        case "proto" | "protocol":
            value = _after(word, words)
            return "protocol", PROTOCOLS.get(value) or _number(word, value)
        case "from":
            return "source", _end(word, words)
        case "to":
            return "destination", _end(word, words)
        case "rate":
            return "rate", _rate(_after(word, words))
        case "burst":
            return "burst", _number(word, _after(word, words))
        case "port" | "ports":
            raise ValueError("say whose port it is: `to port 22` or `from port 22`")
    raise ValueError(f"{word!r} is not expected here{_suggestion(word)}")


def _end(keyword: str, words: Words) -> End:
    network = None
    if not _has_ports_next(words):
        address = _after(keyword, words)
        if "," in address:
            raise ValueError(f"{address!r} is a list: write a rule for each")
        network = None if address == "any" else parse_network(address)
    if not _has_ports_next(words):
        return End(network)
    return End(network, _ports(_after(words.popleft(), words)))


def _has_ports_next(words: Words) -> bool:
    return bool(words) and words[0] in ("port", "ports")


def _ports(text: str) -> tuple[int, int]:
    if text == "any":
        return ALL_PORTS
    if "," in text:
        raise ValueError(f"{text!r} is a list: write a rule for each")
    ports = re.fullmatch(r"([0-9]+)(?:[-:]([0-9]+))?", text)
    if not ports:
        raise ValueError(f"{text!r} is not a port like 22, or a range like 1-1023")
    return int(ports[1]), int(ports[2] or ports[1])


def _rate(text: str) -> int:
    rate = re.fullmatch(r"([0-9]+)(/s|/sec|/second)?", text)
    if not rate:
        raise ValueError(f"a rate is whole packets a second, like 100/s, not {text!r}")
    return int(rate[1])


def _number(keyword: str, text: str) -> int:
    if not re.fullmatch("[0-9]+", text):
        raise ValueError(f"`{keyword}` needs a whole number, not {text!r}")
    return int(text)


def _after(keyword: str, words: Words) -> str:
    if not words:
        raise ValueError(f"`{keyword}` needs a value after it")
    return words.popleft()


def _suggestion(word: str) -> str:
    close = difflib.get_close_matches(word, KEYWORDS, n=1, cutoff=0.65)
    guess = HINTS.get(word) or (close[0] if close else word)
    return f". Did you mean `{guess}`?" if guess != word else ""
