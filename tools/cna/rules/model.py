# SPDX-License-Identifier: BSD-3-Clause
"""A set of rules that the monitor would accept. Problems are ValueErrors."""

from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_interface

VERSION = 1
# As in sdk/include/cna/policy.h.
MAX_RULES = 64
MAX_RATE = 1_000_000

DIRECTIONS = ("in", "out")
DEFAULT_ACTIONS = ("accept", "drop")
ACTIONS = (*DEFAULT_ACTIONS, "limit")
FAMILIES = ("ipv4", "ipv6")
PROTOCOLS = {
    "icmp": 1,
    "igmp": 2,
    "tcp": 6,
    "udp": 17,
    "dccp": 33,
    "gre": 47,
    "esp": 50,
    "icmpv6": 58,
    "sctp": 132,
    "udplite": 136,
}
WITH_PORTS = {PROTOCOLS[name] for name in ("tcp", "udp", "dccp", "sctp", "udplite")}
EXTENSION_HEADERS = {0, 43, 44, 51, 60, 135, 139, 140}
ALL_PORTS = (0, 65535)

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class End:
    """A packet's source or destination. The default matches any."""

    network: Network | None = None
    ports: tuple[int, int] = ALL_PORTS

    def __post_init__(self) -> None:
        first, last = self.ports
        for port in self.ports:
            _check_range("a port", port, *ALL_PORTS)
        if first > last:
            raise ValueError(f"the ports {first}-{last} are in the wrong order")


@dataclass(frozen=True)
class Counters:
    packets: int
    bytes: int
    dropped: int


@dataclass
class Rule:
    """Spellings that mean the same compare equal."""

    action: str
    direction: str
    family: str | None = None
    protocol: int | None = None
    source: End = field(default_factory=End)
    destination: End = field(default_factory=End)
    rate: int | None = None
    burst: int | None = None
    counters: Counters | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        check_choice("the action", self.action, ACTIONS)
        check_choice("the direction", self.direction, DIRECTIONS)
        self._settle_family()
        self._check_protocol()
        self._settle_rate()

    def _settle_family(self) -> None:
        ends = (self.source, self.destination)
        families = {f"ipv{end.network.version}" for end in ends if end.network}
        if self.family is not None:
            check_choice("the family", self.family, FAMILIES)
            families.add(self.family)
        if len(families) > 1:
            raise ValueError("mixes IPv4 and IPv6: write a rule for each")
        self.family = families.pop() if families else None
        # All that a prefix of length 0 says is the family.
        self.source, self.destination = (
            end if end.network and end.network.prefixlen else End(None, end.ports)
            for end in ends
        )

    def _check_protocol(self) -> None:
        if self.protocol is not None:
            _check_range("the protocol", self.protocol, 0, 255)
        if self.protocol in EXTENSION_HEADERS:
            raise ValueError(
                f"protocol {self.protocol} is an extension header, "
                "and rules see only the protocol behind it"
            )
        has_ports = {self.source.ports, self.destination.ports} != {ALL_PORTS}
        if has_ports and self.protocol not in WITH_PORTS:
            raise ValueError("ports need a protocol: tcp, udp, sctp, udplite or dccp")

    def _settle_rate(self) -> None:
        if self.action != "limit":
            if self.rate is not None or self.burst is not None:
                raise ValueError("only a limit rule has a rate or a burst")
            return
        if self.rate is None:
            raise ValueError("a limit rule needs a rate, such as `rate 100/s`")
        _check_range("the rate", self.rate, 1, MAX_RATE)
        if self.burst is None:
            self.burst = self.rate
        _check_range("the burst", self.burst, 1, MAX_RATE)


@dataclass
class RuleSet:
    rules: list[Rule] = field(default_factory=list)
    default: dict[str, str] = field(
        default_factory=lambda: dict.fromkeys(DIRECTIONS, "accept")
    )


def parse_network(text: str) -> Network:
    try:
        if "%" in text:
            raise ValueError
        address = ip_interface(text)
    except ValueError:
        raise ValueError(
            f"{text!r} is not an address or a prefix, such as 10.0.0.0/8 or "
            "2001:db8::/32"
        ) from None
    if address.ip != address.network.network_address:
        raise ValueError(
            f"{text} has bits set beyond its prefix: "
            f"write {address.network} for the network, or {address.ip} for the host"
        )
    return address.network


def is_other_familys_icmp(protocol: int | None, family: str | None) -> bool:
    return (protocol, family) in (
        (PROTOCOLS["icmp"], "ipv6"),
        (PROTOCOLS["icmpv6"], "ipv4"),
    )


def check_choice(what: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{what} must be {' or '.join(choices)}, not {value!r}")


def _check_range(what: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise ValueError(f"{what} must be from {low} to {high}, not {value}")
