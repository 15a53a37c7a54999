# SPDX-License-Identifier: BSD-3-Clause
"""`cna config`."""

import argparse
from pathlib import Path

from cna import config, durations
from cna.commands import Commands, add_command, add_group
from cna.output import counted


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "config", "work with cna.toml")
    parser = add_command(actions, "check", "validate a file and show its settings")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.set_defaults(run=check)

    purpose = "print cna_config.h, for a service that includes it"
    parser = add_command(actions, "header", purpose)
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.set_defaults(run=header)


def check(arguments: argparse.Namespace) -> int:
    checked = config.load(arguments.file)
    print(f"{arguments.file} is valid.\n{summary(checked)}")
    return 0


def header(arguments: argparse.Namespace) -> int:
    print(config.c_header(config.load(arguments.file)), end="")
    return 0


def summary(checked: config.Config) -> str:
    trusted, timer, agent = checked.trusted, checked.timer, checked.agent
    lockdown = checked.lockdown
    last_byte = checked.secure_base + checked.secure_size - 1
    ip = "DHCP" if agent.dhcp else trusted.ip
    rows = {
        "trusted address": f"{trusted.mac} {ip} ({trusted.addressing})",
        "echo port": trusted.echo_port,
        "Linux's MAC": checked.linux.mac,
        "link control": "allowed" if checked.linux.allow_link_control else "refused",
        "Linux sends from": _linux_sources(checked),
        "GPU, PCIe, MIPI": "Linux's" if checked.linux.devices else "off",
        "pads": "locked" if lockdown.pads else "open: Linux can cut the service off",
        "agent's peers": "closed to Linux" if lockdown.peers else "open to Linux",
        "CAAM": "the monitor's" if lockdown.caam else "Linux's: no key from the chip",
        "PLLs": "locked at Linux's first frame" if lockdown.plls else "watched",
        "poweroff": "stops only Linux" if lockdown.power else "stops the service too",
        "watchdog": _watchdog(checked),
        "timer": f"{timer.min_hz} to {timer.max_hz} Hz",
        "trusted share": f"{checked.transmit.trusted_share_percent}%",
        "secure memory": f"{checked.secure_base:#x} to {last_byte:#x}",
        "trusted queue": f"{checked.queue_slots} frames",
        "benchmark source": "ON: never ship this" if checked.echo.benchmark else "off",
        "sandbox's CPU": f"{checked.service.cpu_percent}%",
        "if it fails": f"{checked.service.on_failure} Linux's traffic",
        "Linux at boot": (
            "quarantined" if checked.firewall.quarantine_at_boot else "connected"
        ),
        "development key": "ON: never ship this" if agent.development_key else "off",
        "agent's network": _agent_network(checked),
        "agent's store": _store(checked),
        "agent's build": _agent_readiness(checked),
        "updates": _updates(checked),
    }
    return "\n".join(f"  {name:18}{value}" for name, value in rows.items())


def _linux_sources(checked: config.Config) -> str:
    linux = checked.linux
    return f"only {linux.mac} {linux.ip}" if linux.strict_host else "any address"


def _watchdog(checked: config.Config) -> str:
    seconds = checked.lockdown.watchdog_seconds
    return f"the monitor's, {seconds} s" if seconds else "Linux's: a hang can last"


def _agent_network(checked: config.Config) -> str:
    agent = checked.agent
    static = f"/{agent.prefix_length}, gateway {agent.gateway or 'none'}"
    return (
        f"{'DHCP' if agent.dhcp else static}, VLAN {agent.vlan or 'none'}, "
        f"HTTPS on port {agent.https_port}"
    )


def _store(checked: config.Config) -> str:
    agent = checked.agent
    if not agent.has_store:
        return "off: the development key has none" if agent.store else "off"
    return "on" if agent.certificate else "on; each device must be enrolled"


def _agent_readiness(checked: config.Config) -> str:
    try:
        checked.check_agent()
    except config.ConfigError as error:
        keys = (problem.partition(":")[0] for problem in error.problems)
        return f"not until you set {', '.join(keys)}"
    return f"ready; operator CAs: {len(checked.agent.operator_ca)}"


def _updates(checked: config.Config) -> str:
    update = checked.update
    if not update.enabled:
        return "off: Linux is not verified"
    lease = durations.brief(update.lease_seconds) if update.lease_seconds else "off"
    return (
        f"for {update.board}, {counted(len(update.public_key), 'key')}, "
        f"trial {durations.brief(update.trial_seconds)}, lease {lease}"
    )
