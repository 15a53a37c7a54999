# SPDX-License-Identifier: BSD-3-Clause
"""The keys of cna.toml: their limits, their defaults and how they must agree."""

import difflib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network
from pathlib import Path
from typing import Any

from cna.config import certificates, update_keys, values
from cna.config.errors import ConfigError

VERSION = 1
# Code, stacks, page tables and the NIC's rings and buffers.
FIRMWARE_MIB = 3
DEFAULT_BOARD = "nitrogen8m"
DAY = 86400

Settings = dict[str, Any]


@dataclass(frozen=True)
class Key:
    parse: values.Parser
    default: object = None
    # For a key that names a file: what the setting takes from that file.
    read: Callable[[Path], object] | None = None


KEYS = {
    "trusted.addressing": Key(values.choice("own", "shared"), "own"),
    "trusted.mac": Key(values.mac_address),
    "trusted.ip": Key(values.ip_address),
    "trusted.echo_port": Key(values.udp_port, 7),
    "linux.mac": Key(values.mac_address),
    "linux.ip": Key(values.ip_address),
    "linux.allow_link_control": Key(values.boolean, False),
    "linux.strict_host": Key(values.boolean, False),
    "linux.devices": Key(values.boolean, False),
    # Its default is agent.store.
    "lockdown.caam": Key(values.boolean),
    "lockdown.pads": Key(values.boolean, False),
    "lockdown.peers": Key(values.boolean, False),
    "lockdown.plls": Key(values.boolean, False),
    "lockdown.power": Key(values.boolean, False),
    "lockdown.watchdog_seconds": Key(values.integer(0, 128), 0),
    "timer.min_hz": Key(values.integer(10, 1000), 100),
    "timer.max_hz": Key(values.integer(10, 20000), 10000),
    "transmit.trusted_share_percent": Key(values.integer(5, 95), 50),
    "memory.secure_mib": Key(values.power_of_two(4, 256), 4),
    "memory.queue_kib": Key(values.power_of_two(64, 128 * 1024), 1024),
    "echo.benchmark": Key(values.boolean, False),
    "service.cpu_percent": Key(values.integer(5, 90), 25),
    "service.on_failure": Key(values.choice("hold", "pass"), "hold"),
    "firewall.quarantine_at_boot": Key(values.boolean, False),
    "agent.dhcp": Key(values.boolean, False),
    "agent.prefix_length": Key(values.integer(1, 30), 24),
    "agent.gateway": Key(values.ip_address),
    "agent.vlan": Key(values.integer(1, 4094)),
    "agent.https_port": Key(values.integer(1, 65535), 443),
    "agent.operator_ca": Key(values.file_name, (), certificates.authorities),
    "agent.certificate": Key(values.file_name, b"", certificates.device_certificate),
    "agent.development_key": Key(values.boolean, False),
    "agent.store": Key(values.boolean, False),
    "update.public_key": Key(values.file_name, (), update_keys.public_keys),
    "update.firmware_key": Key(values.file_name, (), update_keys.firmware_keys),
    "update.board": Key(values.board_name, DEFAULT_BOARD),
    "update.trial_seconds": Key(values.integer(1, DAY), 600),
    "update.lease_seconds": Key(values.integer(0, 365 * DAY), 0),
    "lab.host_ip": Key(values.ip_address),
    "lab.prefix_length": Key(values.integer(8, 29), 24),
}

# Addresses have no defaults: two devices must never get the same by accident.
REQUIRED = {
    "own": ("trusted.mac", "trusted.ip", "linux.mac"),
    "shared": ("linux.mac", "linux.ip"),
}


def validate(file: str, given: Mapping[str, object]) -> Settings:
    """Every key's parsed value or default. Reports all bad keys at once."""
    _check_version(file, given.get("version"))
    settings: Settings = {name: key.default for name, key in KEYS.items()}
    problems = []
    for name, value in given.items():
        if name in KEYS:
            try:
                settings[name] = _parse(KEYS[name], value, Path(file).parent)
            except ValueError as reason:
                problems.append(f"{name}: {reason}")
        elif name != "version":
            shown = name if name.isprintable() else values.shown(name)
            problems.append(f"{shown}: unknown key. {_suggestion(name)}")
    problems = problems or list(_missing(settings)) or list(_conflicts(settings))
    if problems:
        raise ConfigError(file, *problems)
    if settings["lockdown.caam"] is None:
        settings["lockdown.caam"] = settings["agent.store"]
    return settings


def _parse(key: Key, value: object, folder: Path) -> object:
    parsed = key.parse(value)
    return key.read(folder / str(parsed)) if key.read else parsed


def _check_version(file: str, version: object) -> None:
    if version is None:
        raise ConfigError(
            file, f"version: is missing. Start the file with `version = {VERSION}`."
        )
    if version == str(VERSION):
        raise ConfigError(file, f"version: write `version = {VERSION}`, without quotes")
    if type(version) is not int or version != VERSION:
        raise ConfigError(
            file,
            f"version: this release reads version {VERSION}, "
            f"not {values.shown(version)}",
        )


def _suggestion(name: str) -> str:
    section, _, leaf = name.lower().rpartition(".")
    same_leaf = [key for key in KEYS if key.endswith(f".{leaf}")]
    if section:
        same_leaf = difflib.get_close_matches(name.lower(), same_leaf, n=1, cutoff=0)
    guesses = same_leaf or difflib.get_close_matches(name.lower(), KEYS, 1, 0.75)
    if guesses:
        return f"Did you mean {' or '.join(guesses)}?"
    return "docs/reference/configuration.md lists the keys."


def _missing(settings: Settings) -> Iterator[str]:
    addressing = settings["trusted.addressing"]
    for name in REQUIRED[addressing]:
        leased = name == "trusted.ip" and settings["agent.dhcp"]
        if settings[name] is None and not leased:
            yield f'{name}: is missing, and "{addressing}" addressing needs it'
    if settings["linux.strict_host"] and settings["linux.ip"] is None:
        yield "linux.ip: is missing, and linux.strict_host needs it"


def _conflicts(settings: Settings) -> Iterator[str]:
    if settings["trusted.addressing"] == "own":
        for kind in ("mac", "ip"):
            address = settings[f"trusted.{kind}"]
            is_fixed = address not in (None, values.DEVICE)
            if is_fixed and address == settings[f"linux.{kind}"]:
                yield (
                    f"trusted.{kind}: must differ from linux.{kind}, "
                    'unless trusted.addressing is "shared"'
                )

    min_hz, max_hz = settings["timer.min_hz"], settings["timer.max_hz"]
    if max_hz < min_hz:
        yield f"timer.max_hz: {max_hz} is below timer.min_hz, {min_hz}"

    queue_kib, secure_mib = settings["memory.queue_kib"], settings["memory.secure_mib"]
    if queue_kib > (secure_mib - FIRMWARE_MIB) * 1024:
        yield (
            f"memory.queue_kib: {queue_kib} KiB does not fit in {secure_mib} MiB, of "
            f"which the firmware takes {FIRMWARE_MIB}. Raise memory.secure_mib."
        )
    if settings["update.lease_seconds"] and not settings["update.public_key"]:
        yield "update.lease_seconds: needs update.public_key, for the hold to be of use"
    if settings["update.firmware_key"]:
        yield from _firmware_key_conflicts(settings)
    yield from _agent_conflicts(settings)


def _firmware_key_conflicts(settings: Settings) -> Iterator[str]:
    if not settings["update.public_key"]:
        yield "update.firmware_key: needs update.public_key, which turns updates on"
    if not settings["lockdown.watchdog_seconds"]:
        yield (
            "update.firmware_key: needs lockdown.watchdog_seconds, "
            "for a firmware that hangs to fall back"
        )
    if set(settings["update.firmware_key"]) & set(settings["update.public_key"]):
        yield (
            "update.firmware_key: shares a key with update.public_key, so whoever "
            "signs Linux could replace the firmware. `cna image key` makes another."
        )


def _agent_conflicts(settings: Settings) -> Iterator[str]:
    own, gateway = settings["trusted.addressing"] == "own", settings["agent.gateway"]
    if settings["agent.dhcp"]:
        if not own:
            yield 'agent.dhcp: needs trusted.addressing = "own"'
        if gateway:
            yield "agent.gateway: comes from the DHCP server when agent.dhcp is true"
    elif gateway and own:
        ip = settings["trusted.ip"]
        subnet = IPv4Network((ip, settings["agent.prefix_length"]), strict=False)
        if gateway == ip or not subnet[0] < IPv4Address(gateway) < subnet[-1]:
            yield (
                f"agent.gateway: {gateway} is not another host in {subnet}, which "
                "follows from trusted.ip and agent.prefix_length"
            )
        if settings["lockdown.peers"] and gateway == settings["linux.ip"]:
            yield "agent.gateway: is linux.ip, which lockdown.peers denies to Linux"

    certificate = settings["agent.certificate"]
    development = settings["agent.development_key"]
    if certificate and certificates.has_development_key(certificate) != development:
        yield (
            f"agent.certificate: is {'not ' if development else ''}for the development "
            f"key, but agent.development_key is {values.shown(development)}"
        )
