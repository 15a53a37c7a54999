# SPDX-License-Identifier: BSD-3-Clause
"""Rule sets, from JSON to the monitor's structure and back."""

import ipaddress
import json
import random
import re
import struct

import pytest
from host_agent import CHECKOUT, MOST, load_largest_rules, strict_json

PROTOCOLS = {"tcp": 6, "udp": 17, "dccp": 33, "sctp": 132, "udplite": 136}
EXTENSION_HEADERS = (0, 43, 44, 51, 60, 135, 139, 140)
DROP = {"direction": "in", "action": "drop"}
ZERO = {"counters": {"packets": 0, "bytes": 0, "dropped": 0}}


def put(agent, body):
    return agent.request("PUT", "/v1/firewall", body)


def packed_rule(rule):
    """A struct cna_rule, as docs/reference/agent.md describes the keys."""
    family, ends = int(rule.get("family", "0")[-1]), b""
    for end in ("source", "destination"):
        address, length = b"", 0
        if end in rule:
            network = ipaddress.ip_network(rule[end])
            address, length = network.network_address.packed, network.prefixlen
            family = network.version
        ports = rule.get(f"{end}_ports", (0, 65535))
        ends += struct.pack("<16s3H2x", address, length, *ports)
    protocol = rule.get("protocol", 0xFFFF)
    rate = rule.get("packets_per_second", 0)
    return struct.pack(
        "<3B3xH48s2I",
        ["in", "out"].index(rule["direction"]),
        ["accept", "drop", "limit"].index(rule["action"]),
        family,
        (PROTOCOLS | {"icmp": 1, "icmpv6": 58}).get(protocol, protocol),
        ends,
        rate,
        rule.get("burst", rate),
    )


def packed(policy):
    drops = [policy.get("default", {}).get(way) == "drop" for way in ("in", "out")]
    rules = b"".join(map(packed_rule, policy["rules"]))
    return struct.pack("<IH2B4096s", 1, len(policy["rules"]), *drops, rules)


def random_prefix(rng, version):
    if version == 4:
        address = ipaddress.IPv4Address(rng.randbytes(4))
    else:
        groups = [rng.choice([b"\0\0", rng.randbytes(2)]) for _ in range(8)]
        address = ipaddress.IPv6Address(b"".join(groups))
    length = rng.randint(0, address.max_prefixlen)
    network = ipaddress.ip_network((address, length), strict=False)
    return rng.choice([str(address), str(network), network.exploded.upper()])


def random_rule(rng):
    version = rng.choice([4, 6])
    number = rng.choice([n for n in range(256) if n not in EXTENSION_HEADERS])
    ping = "icmp" if version == 4 else "icmpv6"
    protocol = rng.choice([*PROTOCOLS, *PROTOCOLS.values(), ping, number])
    rule = {
        "direction": rng.choice(["in", "out"]),
        "action": rng.choice(["accept", "drop", "limit"]),
    }
    optional = {"family": f"ipv{version}"}
    if rng.random() < 0.8:
        rule["protocol"] = protocol
    for end in ("source", "destination"):
        optional[end] = random_prefix(rng, version)
        if rule.get("protocol") in (*PROTOCOLS, *PROTOCOLS.values()):
            ports = rng.choices([0, 65535, rng.randrange(65536)], k=2)
            optional[f"{end}_ports"] = sorted(ports)
    if rule["action"] == "limit":
        rule["packets_per_second"] = rng.choice([1, 500, 10**6])
        optional["burst"] = rng.choice([1, 20, 10**6])
    rule |= {key: value for key, value in optional.items() if rng.random() < 0.6}
    return dict(rng.sample(list(rule.items()), len(rule)))


@pytest.mark.parametrize("count", [0, 1, 2, 17, 40, 63, 64])
def test_the_monitor_gets_the_rules_as_written(agent, count):
    rng = random.Random(count)
    ways = rng.sample(["in", "out"], count % 3)
    policy = {
        "rules": [random_rule(rng) for _ in range(count)],
        "default": {way: rng.choice(["accept", "drop", "drop"]) for way in ways},
    }
    answer = put(agent, policy)
    assert answer.status == 200, answer.body
    assert agent.policy == packed(policy)
    assert answer.json() == agent.get("/v1/firewall")
    assert packed(answer.json()) == packed(policy)
    assert put(agent, answer.body).body == answer.body
    assert agent.get("/v1/status")["firewall"]["rules"] == count


def test_the_answer_is_canonical_and_has_counters(agent):
    limit = {"direction": "out", "action": "limit", "packets_per_second": 9}
    rules = [
        DROP | {"protocol": "tcp", "source": "2001:0DB8:0:0:1:0:0:1"},
        limit | {"destination": "0.0.0.0/0"},
    ]
    put(agent, {"rules": rules})
    agent.set(1, packets=3, bytes=MOST, dropped=2)
    first = {"family": "ipv6", "protocol": 6, "source": "2001:db8::1:0:0:1/128"}
    counters = {"packets": 3, "bytes": MOST, "dropped": 2}
    assert agent.get("/v1/firewall") == {
        "version": 1,
        "default": {"in": "accept", "out": "accept"},
        "rules": [
            DROP | first | ZERO,
            limit | {"family": "ipv4", "burst": 9, "counters": counters},
        ],
    }


def test_the_largest_answer_fits_back_when_pretty_printed(agent):
    load_largest_rules(agent)
    before = agent.policy
    pretty = json.dumps(agent.get("/v1/firewall"), indent=4).replace("\n", "\r\n")
    assert put(agent, pretty.encode("utf-8-sig")).status == 200
    assert agent.policy == before


def test_a_slash_may_be_escaped(agent):
    policy = {"rules": [DROP | {"source": "10.0.0.0/8"}]}
    put(agent, json.dumps(policy).replace("/", "\\/").encode())
    assert agent.policy == packed(policy)


BAD_ADDRESSES = [
    *("", "any", "10", "10.1", "10.0.0.256", "010.0.0.1", "0x0a.0.0.1", "1.2.3.4.5"),
    *(" 10.0.0.1", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/255.0.0.0", "10.0.0.0/08"),
    *(":", ":::", "1::2::3", "12345::", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7:8:9", "::/129"),
    *("1:2:3:4::5:6:7:8", "::1:", "fe80::1%eth0", "::1.2.3", "[::1]", "::1 x"),
]
TCP = {"protocol": "tcp"}
LIMIT = {"action": "limit", "packets_per_second": 1}
BAD_RULES = [
    ({"sorce": "::1"}, "unknown key 'sorce'; known: direction, action, family"),
    ({"direction": "IN"}, "direction: unknown value 'IN'; known: in, out"),
    ({"action": "reject"}, "action: unknown value 'reject'; known: accept, drop, li"),
    ({"family": 4}, "family: expected a string"),
    ({"protocol": "gre"}, "protocol: unknown value 'gre'; known: tcp, udp"),
    ({"protocol": 256}, "protocol: must be a whole number from 0 to 255"),
    *(({"protocol": n}, f"protocol: {n} is an extension") for n in EXTENSION_HEADERS),
    ({"protocol": "icmp", "source": "::1"}, "protocol: ipv4 has icmp"),
    ({"protocol": "icmpv6", "family": "ipv4"}, "protocol: ipv4 has icmp"),
    ({"source": None}, "source: expected a string"),
    *(({"source": text}, f"source: '{text}' is not an") for text in BAD_ADDRESSES),
    (
        {"source": "10.129.2.3/9"},
        "source: '10.129.2.3/9' has bits set past its length: "
        "the network is 10.128.0.0/9",
    ),
    ({"destination": "::1/127"}, "destination: '::1/127' has bits set"),
    ({"source": "::/0", "destination": "1.2.3.4"}, "destination: is ipv4, but"),
    ({"source": "1.2.3.4", "family": "ipv6"}, "family: is ipv6, but"),
    ({"source_ports": [1, 2]}, "source_ports: needs the protocol"),
    ({"protocol": 1, "destination_ports": [1, 2]}, "destination_ports: needs the"),
    (TCP | {"source_ports": 22}, "source_ports: expected an array"),
    *(
        (TCP | {"source_ports": ports}, "source_ports: must be [lowest, highest]")
        for ports in ([], [0], [2, 1], [1, 2, 3])
    ),
    (TCP | {"source_ports": [1, 65536]}, "source_ports: must be a whole number"),
    ({"action": "limit"}, "missing key 'packets_per_second'"),
    ({"packets_per_second": 1}, "packets_per_second: needs the action limit"),
    ({"burst": 1}, "burst: needs the action limit"),
    *(
        (LIMIT | {key: value}, f"{key}: must be a whole number from 1 to 1000000")
        for key in ("packets_per_second", "burst")
        for value in (0, 10**6 + 1)
    ),
    ({"counters": {"hits": 1}}, "counters: unknown key 'hits'"),
]
BAD_SETS = [
    *(({"rules": [DROP, DROP | bad]}, f"rule 2: {why}") for bad, why in BAD_RULES),
    ({"rules": [{"action": "drop"}]}, "rule 1: missing key 'direction'"),
    ({"rules": [{"direction": "in"}]}, "rule 1: missing key 'action'"),
    (b'{"rules":[{"action":"drop","action":"drop"}]}', "rule 1: repeated key 'action'"),
    ({"rules": [DROP, "drop"]}, "rule 2: expected an object"),
    (b'{"rules":' + b"[" * 60000, "rule 1: expected an object"),
    (b'{"rules":[%s {}]}' % json.dumps(DROP).encode(), "rules: expected ',' or ']'"),
    ({"rules": [DROP] * 65}, "rules: there are more than 64"),
    ({"rules": {}}, "rules: expected an array"),
    ({}, "missing key 'rules'"),
    ([DROP], "expected an object"),
    ({"rules": [DROP], "policy": 1}, "unknown key 'policy'; known: version, default"),
    ({"rules": [], "version": 2}, "version: this agent knows only version 1"),
    ({"rules": [], "default": "drop"}, "default: expected an object"),
    ({"rules": [], "default": {"in": "limit"}}, "default: in: unknown value"),
]


@pytest.mark.parametrize(("body", "reason"), BAD_SETS, ids=[why for _, why in BAD_SETS])
def test_a_bad_set_is_named_and_changes_nothing(agent, body, reason):
    assert put(agent, body).refusal().startswith(reason)
    assert agent.changes == 0


def test_what_is_accepted_means_the_same_to_python(agent):
    rng = random.Random(1)
    seeds = [path.read_bytes() for path in CHECKOUT.glob("tests/agent_api/*/rules/*")]
    accepted = 0
    for _ in range(3000):
        body = bytearray(rng.choice(sorted(seeds)))
        at = rng.randrange(len(body))
        insert = rng.choices(b'{}[]:,"\\ \t\n\f01-.eu', k=rng.randrange(2))
        body[at : at + rng.randrange(2)] = insert
        answer = put(agent, bytes(body))
        if answer.status == 200:
            accepted += body not in seeds
            assert agent.policy == packed(strict_json(body)), body
        else:
            assert answer.refusal()
    assert accepted > 50


def test_the_manual_s_rule_set_loads(agent):
    manual = (CHECKOUT / "docs/reference/agent.md").read_text()
    (example,) = re.findall(r"```json\n(.*?)```", manual, re.DOTALL)
    assert put(agent, example.encode()).status == 200
    assert agent.policy == packed(json.loads(example))
