# SPDX-License-Identifier: BSD-3-Clause
"""Write rules as a rule file would have them."""

from cna.output import counted
from cna.rules.model import (
    ALL_PORTS,
    PROTOCOLS,
    VERSION,
    End,
    Rule,
    RuleSet,
    is_other_familys_icmp,
)

PROTOCOL_NAMES = {number: name for name, number in PROTOCOLS.items()}


def rule_lines(rule_set: RuleSet) -> list[str]:
    """Counters become comments, so the lines can be loaded again."""
    lines = [f"version {VERSION}"]
    lines += (f"default {way} {action}" for way, action in rule_set.default.items())
    texts = [_text(rule) for rule in rule_set.rules]
    width = max(map(len, texts), default=0)
    for text, rule in zip(texts, rule_set.rules, strict=True):
        if counters := rule.counters:
            text = (
                f"{text:{width}}  # {counted(counters.packets, 'packet')}, "
                f"{counted(counters.bytes, 'byte')}, {counters.dropped} dropped"
            )
        lines.append(text)
    return lines


def _text(rule: Rule) -> str:
    words = [rule.action, rule.direction]
    if rule.family and not (rule.source.network or rule.destination.network):
        words.append(rule.family)
    if rule.protocol is not None:
        name = PROTOCOL_NAMES.get(rule.protocol)
        if not name or is_other_familys_icmp(rule.protocol, rule.family):
            name = f"proto {rule.protocol}"
        words.append(name)
    words += _end("from", rule.source) + _end("to", rule.destination)
    if rule.action == "limit":
        words.append(f"rate {rule.rate}/s burst {rule.burst}")
    return " ".join(words)


def _end(keyword: str, end: End) -> list[str]:
    words = []
    if network := end.network:
        is_host = network.num_addresses == 1
        words.append(str(network.network_address if is_host else network))
    if end.ports != ALL_PORTS:
        first, last = end.ports
        words.append(f"port {first}" if first == last else f"port {first}-{last}")
    return [keyword, *words] if words else []
