# SPDX-License-Identifier: BSD-3-Clause
"""Rules as the agent's /v1/firewall has them."""

from cna.documents import Document, check_version, optional, required
from cna.rules.model import (
    ALL_PORTS,
    DEFAULT_ACTIONS,
    DIRECTIONS,
    PROTOCOLS,
    VERSION,
    Counters,
    End,
    Rule,
    RuleSet,
    check_choice,
    parse_network,
)

RULE_KEYS = {
    *("direction", "action", "family", "protocol", "packets_per_second", "burst"),
    *("source", "source_ports", "destination", "destination_ports", "counters"),
}


def encode(rule_set: RuleSet) -> Document:
    rules = [_encode_rule(rule) for rule in rule_set.rules]
    return {"version": VERSION, "default": rule_set.default, "rules": rules}


def decode(document: Document) -> RuleSet:
    """Raises ValueError, also for a rule that would be shown only in part."""
    check_version(document, VERSION)
    default = {way: required(document, f"default.{way}", str) for way in DIRECTIONS}
    for action in default.values():
        check_choice("a default", action, DEFAULT_ACTIONS)
    rules = []
    for number, rule in enumerate(required(document, "rules", list), 1):
        try:
            rules.append(_decode_rule(rule))
        except ValueError as error:
            raise ValueError(f"rule {number}: {error}") from error
    return RuleSet(rules, default)


def _encode_rule(rule: Rule) -> Document:
    fields = {
        "direction": rule.direction,
        "action": rule.action,
        "family": rule.family,
        "protocol": rule.protocol,
        **_encode_end("source", rule.source),
        **_encode_end("destination", rule.destination),
        "packets_per_second": rule.rate,
        "burst": rule.burst,
    }
    return {key: value for key, value in fields.items() if value is not None}


def _encode_end(key: str, end: End) -> Document:
    return {
        key: str(end.network) if end.network else None,
        f"{key}_ports": list(end.ports) if end.ports != ALL_PORTS else None,
    }


def _decode_rule(rule: object) -> Rule:
    if not isinstance(rule, dict):
        raise ValueError("is not an object")
    if unknown := rule.keys() - RULE_KEYS:
        raise ValueError(f"this cna does not know {min(unknown)!r}")
    return Rule(
        action=required(rule, "action", str),
        direction=required(rule, "direction", str),
        family=optional(rule, "family", str),
        protocol=_decode_protocol(rule),
        source=_decode_end(rule, "source"),
        destination=_decode_end(rule, "destination"),
        rate=optional(rule, "packets_per_second", int),
        burst=optional(rule, "burst", int),
        counters=_decode_counters(rule),
    )


def _decode_protocol(rule: Document) -> int | None:
    name = rule.get("protocol")
    if isinstance(name, str) and name in PROTOCOLS:
        return PROTOCOLS[name]
    return optional(rule, "protocol", int)


def _decode_end(rule: Document, key: str) -> End:
    address = optional(rule, key, str)
    network = None if address is None else parse_network(address)
    ports = optional(rule, f"{key}_ports", list)
    if ports is None:
        return End(network)
    if [type(port) for port in ports] != [int, int]:
        raise ValueError(f"{key}_ports is not two numbers")
    return End(network, (ports[0], ports[1]))


def _decode_counters(rule: Document) -> Counters | None:
    if "counters" not in rule:
        return None
    names = ("packets", "bytes", "dropped")
    return Counters(*(required(rule, f"counters.{name}", int) for name in names))
