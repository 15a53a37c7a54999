# SPDX-License-Identifier: BSD-3-Clause
"""`cna quarantine` and `cna release`."""

import argparse

from cna import durations
from cna.commands import Commands, add_command, remote
from cna.commands.options import duration
from cna.documents import Document, optional, required
from cna.fleet import stored
from cna.fleet.client import Request
from cna.fleet.report import as_table

LONGEST = 365 * durations.UNITS["d"]


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "quarantine", "cut Linux off from the network")
    parser.add_argument(
        "--for",
        dest="seconds",
        metavar="DURATION",
        type=duration(LONGEST),
        help="such as 90s, 10m or 1h30m (default: until released)",
    )
    remote.add_stored_option(parser)
    remote.add_options(parser)
    parser.set_defaults(run=quarantine)

    parser = add_command(commands, "release", "end a quarantine")
    remote.add_options(parser)
    parser.set_defaults(run=release)


def quarantine(arguments: argparse.Namespace) -> int:
    expiry = {"expires_in_seconds": arguments.seconds} if arguments.seconds else {}
    return _put(arguments, {"enabled": True, **expiry})


def release(arguments: argparse.Namespace) -> int:
    return _put(arguments, {"enabled": False})


def describe(state: Document) -> str:
    if not required(state, "enabled", bool):
        return "off"
    words = ["on"]
    reason = optional(state, "reason", str)
    if reason not in (None, "requested"):
        words.append(str(reason).replace("_", " "))
    left = optional(state, "expires_in_seconds", float)
    if left is not None:
        words.append(f"{durations.brief(int(left))} left")
    return ", ".join(words)


def _put(arguments: argparse.Namespace, wanted: Document) -> int:
    def confirm(state: Document) -> list[str]:
        if required(state, "enabled", bool) != wanted["enabled"]:
            raise ValueError(f"it says that the quarantine is {describe(state)}")
        return [describe(state)]

    request = Request("PUT", "/v1/quarantine", wanted)
    fate = stored.OUTLASTS_A_RESET
    if "expires_in_seconds" in wanted:
        fate = f"a reset keeps it with no expiry, and {stored.UNDONE}"
    layout = as_table("QUARANTINE")
    return remote.change_policy(arguments, request, confirm, layout, fate)
