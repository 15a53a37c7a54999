# SPDX-License-Identifier: BSD-3-Clause
"""The manifest: a configuration as the firmware reads it, in a device tree blob."""

from collections.abc import Mapping
from ipaddress import IPv4Address

from cna import fdt
from cna.config import slot
from cna.config.errors import ConfigError
from cna.config.model import Config
from cna.config.values import DEVICE
from cna.device_key import DEVELOPMENT_SECRET

VERSION = 1
MACS = ("trusted.mac", "linux.mac")

# The root's properties. A number becomes one cell.
Properties = Mapping[str, int | bytes]


def compile_config(config: Config, service: str | None = None) -> bytes:
    return pack(properties(config, service))


def properties(config: Config, service: str | None = None) -> dict[str, int | bytes]:
    """`service` is one of slot.SERVICES, if the firmware is known."""
    agent = config.agent
    return {
        "version": VERSION,
        "memory.secure_mib": config.memory.secure_mib,
        "memory.queue_kib": config.memory.queue_kib,
        "trusted.shared": config.trusted.addressing == "shared",
        "trusted.mac": _mac(config.trusted.mac),
        "trusted.ip": _ip(None if agent.dhcp else config.trusted.ip),
        "trusted.echo_port": config.trusted.echo_port,
        "linux.mac": _mac(config.linux.mac),
        "linux.allow_link_control": config.linux.allow_link_control,
        "timer.min_hz": config.timer.min_hz,
        "timer.max_hz": config.timer.max_hz,
        "transmit.trusted_share_percent": config.transmit.trusted_share_percent,
        "echo.benchmark": config.echo.benchmark,
        "service.cpu_percent": config.service.cpu_percent,
        "service.pass_on_failure": config.service.on_failure == "pass",
        "firewall.quarantine_at_boot": config.firewall.quarantine_at_boot,
        "agent.dhcp": agent.dhcp,
        "agent.prefix_length": agent.prefix_length,
        "agent.gateway": _ip(agent.gateway),
        "agent.vlan": agent.vlan or 0,
        "agent.https_port": agent.https_port,
        "agent.operator_ca": b"".join(agent.operator_ca),
        "agent.certificate": agent.certificate,
        "agent.development_secret": DEVELOPMENT_SECRET
        if agent.development_key
        else b"",
        "update.enabled": config.update.enabled,
        "update.trial_seconds": config.update.trial_seconds,
        "update.lease_seconds": config.update.lease_seconds,
        "linux.strict_ip": _ip(config.linux.ip if config.linux.strict_host else None),
        "linux.devices": config.linux.devices,
        "lockdown.pads": config.lockdown.pads,
        "lockdown.peers": config.lockdown.peers,
        "lockdown.plls": config.lockdown.plls,
        "lockdown.power": config.lockdown.power,
        "lockdown.watchdog_seconds": config.lockdown.watchdog_seconds,
        "lockdown.caam": config.lockdown.caam,
        "agent.store": agent.store and service in (None, "agent"),
    }


def pack(values: Properties) -> bytes:
    """Checks nothing, so it can also make a manifest that the firmware refuses."""
    writer = fdt.library("a manifest").FdtSw()
    writer.finish_reservemap()
    with writer.add_node(""):
        for name, value in values.items():
            cell = value.to_bytes(4, "big") if isinstance(value, int) else value
            writer.property(name, cell)
    tree = writer.as_fdt()
    tree.pack()
    return bytes(tree.as_bytearray())


def embedded(image: bytes, config: Config) -> bytes:
    """A BL31 with this configuration, in place of any that it had."""
    return slot.embed(image, pack(_known_to(image, config)))


def _known_to(image: bytes, config: Config) -> Properties:
    """A firmware halts at a property that is newer than itself. Absent means 0."""
    code = slot.embed(image, b"")
    known = {}
    for name, value in properties(config, slot.find(image).service).items():
        is_from_chip = name in MACS and not value
        # A MAC address from the chip is as old as the store.
        if ("agent.store" if is_from_chip else name).encode() + b"\0" in code:
            known[name] = value
        elif value or is_from_chip:
            problem = f"{name}: this firmware is too old for it. Build a new one."
            raise ConfigError(config.file, problem)
    return known


def _ip(address: str | None) -> int:
    return int(IPv4Address(address or 0))


def _mac(address: str) -> bytes:
    return b"" if address == DEVICE else bytes.fromhex(address.replace(":", ""))
