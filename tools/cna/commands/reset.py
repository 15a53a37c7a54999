# SPDX-License-Identifier: BSD-3-Clause
"""`cna reset`."""

import argparse

from cna.commands import Commands, add_command, remote
from cna.fleet.client import Request
from cna.fleet.report import as_table


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "reset", "reset the board, without asking Linux")
    remote.add_options(parser)
    parser.set_defaults(run=reset)


def reset(arguments: argparse.Namespace) -> int:
    request = Request("POST", "/v1/reset")
    return remote.run(arguments, request, lambda _: ["accepted"], as_table("RESET"))
