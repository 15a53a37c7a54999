# SPDX-License-Identifier: BSD-3-Clause
"""The subcommands. Each module's add_to() registers its own."""

import argparse
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[Any]
else:
    Commands = argparse._SubParsersAction


def add_command(commands: Commands, name: str, purpose: str) -> argparse.ArgumentParser:
    description = f"{purpose[0].upper()}{purpose[1:]}."
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=purpose, description=description, allow_abbrev=False
    )
    return parser


def add_group(commands: Commands, name: str, purpose: str) -> Commands:
    parser = add_command(commands, name, purpose)
    return parser.add_subparsers(metavar="ACTION", required=True)
