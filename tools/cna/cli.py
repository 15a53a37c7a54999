# SPDX-License-Identifier: BSD-3-Clause
"""The `cna` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from cna import __version__, config


def check_config(arguments: argparse.Namespace) -> None:
    checked = config.load(arguments.file)
    sys.stdout.write(f"{arguments.file} is valid.\n{summary(checked)}\n")


def summary(checked: config.Config) -> str:
    trusted, timer = checked.trusted, checked.timer
    last_byte = checked.secure_base + checked.secure_size - 1
    rows = {
        "trusted address": f"{trusted.mac} {trusted.ip} ({trusted.addressing})",
        "echo port": trusted.echo_port,
        "Linux's MAC": checked.linux.mac,
        "link control": "allowed" if checked.linux.allow_link_control else "refused",
        "timer": f"{timer.min_hz} to {timer.max_hz} Hz",
        "trusted share": f"{checked.transmit.trusted_share_percent}%",
        "secure memory": f"{checked.secure_base:#x} to {last_byte:#x}",
        "trusted queue": f"{checked.queue_slots} frames",
        "benchmark source": "ON: never ship this" if checked.echo.benchmark else "off",
    }
    return "\n".join(f"  {name:18}{value}" for name, value in rows.items())


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cna", description="Tools for CNA firmware.")
    parser.add_argument("--version", action="version", version=f"cna {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    config_command = commands.add_parser("config", help="work with cna.toml")
    actions = config_command.add_subparsers(metavar="ACTION", required=True)
    check = actions.add_parser("check", help="validate a file and show its settings")
    check.add_argument("file", metavar="FILE", type=Path)
    check.set_defaults(run=check_config)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = make_parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except config.ConfigError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
