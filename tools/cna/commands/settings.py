# SPDX-License-Identifier: BSD-3-Clause
"""`cna settings`: the devices' names and addresses."""

import argparse

from cna.commands import Commands, add_command, add_group, remote
from cna.commands.options import duration
from cna.documents import Document
from cna.enrolment import moving, values
from cna.errors import CnaError
from cna.fleet.client import Request
from cna.fleet.devices import parse_device
from cna.fleet.report import as_table
from cna.output import printable

LONGEST_TRIAL = 86400
LAYOUT = as_table("NAME", "ADDRESS", "GATEWAY", "VLAN", "PORT", "STATE")


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "settings", "work with devices' names and addresses")
    parser = add_command(actions, "show", "print the devices' settings")
    remote.add_options(parser)
    parser.set_defaults(run=show)

    parser = add_command(actions, "set", "change some, and keep the others")
    for option, metavar, meaning in (
        (
            "--name",
            "NAME",
            "for the status and for DHCP; the certificate keeps its own",
        ),
        ("--address", "ADDRESS/PREFIX", "or dhcp"),
        ("--gateway", "ADDRESS", "or none"),
        ("--vlan", "N", "or none"),
        ("--https-port", "N", "the agent's port"),
        ("--via", "HOST[:PORT]", "where to reach it afterwards, if not at --address"),
    ):
        parser.add_argument(option, metavar=metavar, type=_word, help=meaning)
    when = parser.add_mutually_exclusive_group()
    when.add_argument(
        "--trial",
        metavar="DURATION",
        type=duration(LONGEST_TRIAL),
        help="go back unless it is reached within this time (default: 2m)",
    )
    when.add_argument(
        "--next-boot",
        action="store_true",
        help="store them for the next boot, with no trial and no way back",
    )
    remote.add_options(parser, "each request")
    parser.set_defaults(run=change)


def show(arguments: argparse.Namespace) -> int:
    return remote.run(arguments, Request("GET", moving.PATH), moving.describe, LAYOUT)


def change(arguments: argparse.Namespace) -> int:
    try:
        body = _body(arguments)
        via = parse_device(arguments.via) if arguments.via else None
    except ValueError as error:
        raise CnaError(printable(str(error))) from error
    if via and arguments.next_boot:
        raise CnaError("--via is for a trial, and --next-boot has none.")
    fleet = remote.fleet(arguments)
    if len(fleet.devices) > 1 and (arguments.name or via or values.fixed_ip(body)):
        raise CnaError("--name, --via and a fixed --address are for one device.")
    outcomes = fleet.run_all(lambda device: moving.change(fleet, device, body, via))
    return remote.conclude(arguments, outcomes, LAYOUT, must_be_stored=True)


def _body(arguments: argparse.Namespace) -> Document:
    body = values.network({key: getattr(arguments, key) for key in values.NETWORK_KEYS})
    if arguments.name:
        body["name"] = values.name(arguments.name)
    if not body:
        raise ValueError("Say what to change: see `cna settings set --help`.")
    if arguments.next_boot:
        body["next_boot"] = True
    elif arguments.trial:
        body["trial_seconds"] = arguments.trial
    return body


def _word(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("must not be empty")
    return text.strip()
