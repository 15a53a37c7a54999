# SPDX-License-Identifier: BSD-3-Clause
"""`cna reset`."""

import argparse
import sys

from cna.commands import Commands, add_command, remote
from cna.documents import Document
from cna.fleet import stored
from cna.fleet.client import Request
from cna.fleet.report import as_table
from cna.update.link import ADMINS_PARTS


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "reset", "reset the board, without asking Linux")
    remote.add_options(parser)
    parser.set_defaults(run=reset)


def reset(arguments: argparse.Namespace) -> int:
    request = Request("POST", "/v1/reset")
    outcomes = remote.fleet(arguments).ask_all(request, lambda _: ["accepted"])
    status = remote.conclude(arguments, outcomes, as_table("RESET"))
    for each in outcomes:
        if parts := _at_risk(each.answer):
            print(
                f"{each.device.label}: warning: not stored before the reset: "
                f"{', '.join(parts)}. Make again what it has lost, "
                "and run `cna store` before the next reset",
                file=sys.stderr,
            )
    return status


def _at_risk(answer: Document) -> list[str]:
    unstored = answer.get("unstored")
    if stored.said_in(answer) is not False or not isinstance(unstored, list):
        return []
    return [name for name in (*ADMINS_PARTS, "rules") if name in unstored]
