# SPDX-License-Identifier: BSD-3-Clause
"""`cna settings`: the devices' names and addresses."""

import argparse
from dataclasses import replace

from cna.commands import Commands, add_command, add_group, remote
from cna.commands.options import duration
from cna.documents import Document
from cna.enrolment import moving, values
from cna.fleet import stored
from cna.fleet.client import Request
from cna.fleet.devices import parse_device
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome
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
    parser.set_defaults(run=change, refuse=parser.error)


def show(arguments: argparse.Namespace) -> int:
    return remote.run(arguments, Request("GET", moving.PATH), moving.describe, LAYOUT)


def change(arguments: argparse.Namespace) -> int:
    try:
        body = _body(arguments)
        via = parse_device(arguments.via) if arguments.via else None
    except ValueError as error:
        arguments.refuse(printable(str(error)))
    if via and arguments.next_boot:
        arguments.refuse("--via is for a trial, and --next-boot has none")
    fleet = remote.fleet(arguments)
    if len(fleet.devices) > 1 and (arguments.name or via or values.fixed_ip(body)):
        arguments.refuse("--name, --via and a fixed --address are for one device")
    outcomes = fleet.run_all(lambda device: moving.change(fleet, device, body, via))
    outcomes = [_with_a_way_on(each) for each in outcomes]
    return remote.conclude(arguments, outcomes, LAYOUT, must_be_stored=True)


def _with_a_way_on(outcome: Outcome) -> Outcome:
    """For where the usual advice, `cna store`, would not do."""
    answer = outcome.answer
    if stored.said_in(answer) is not False:
        return outcome
    if answer.get("next_boot"):
        message = (
            "the settings are not stored, so no boot will bring them. Run `cna store`"
        )
    elif answer.get("outlasts_reset") is False:
        message = (
            "the new network is in force but not stored, so a reset or a power cut "
            "goes back to the earlier one. Does Linux's helper run? "
            f"If not: {stored.WAY_TO_MOVE}"
        )
    else:
        return outcome
    return replace(outcome, failure=Failure(Kind.NOT_STORED, message))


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
