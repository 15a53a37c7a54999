# SPDX-License-Identifier: BSD-3-Clause
"""`cna firewall`."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from cna.commands import Commands, add_command, add_group, remote
from cna.documents import Document
from cna.fleet import stored
from cna.fleet.client import Request
from cna.fleet.outcomes import Outcome
from cna.fleet.report import as_table
from cna.output import counted
from cna.rules import wire
from cna.rules.model import RuleSet
from cna.rules.reader import read_rules
from cna.rules.writer import rule_lines

PATH = "/v1/firewall"


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "firewall", "work with the rules for Linux's traffic")

    parser = add_command(actions, "check", "validate a rule file and show its rules")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument(
        "--json", action="store_true", help=f"print the body for PUT {PATH}"
    )
    parser.set_defaults(run=check)

    parser = add_command(actions, "set", "replace the devices' rules with a file's")
    parser.add_argument("file", metavar="FILE", type=Path)
    remote.add_stored_option(parser)
    remote.add_options(parser)
    parser.set_defaults(run=set_rules)

    parser = add_command(actions, "show", "print the devices' rules and counters")
    remote.add_options(parser)
    parser.set_defaults(run=show)

    parser = add_command(actions, "clear", "remove every rule, and accept everything")
    remote.add_stored_option(parser)
    remote.add_options(parser)
    parser.set_defaults(run=clear)


def check(arguments: argparse.Namespace) -> int:
    rule_set = read_rules(arguments.file)
    if arguments.json:
        print(json.dumps(wire.encode(rule_set), indent=2))
    else:
        print(f"# Valid, with {counted(len(rule_set.rules), 'rule')}.")
        print(*rule_lines(rule_set), sep="\n")
    return 0


def set_rules(arguments: argparse.Namespace) -> int:
    return _put(arguments, read_rules(arguments.file))


def clear(arguments: argparse.Namespace) -> int:
    return _put(arguments, RuleSet())


def show(arguments: argparse.Namespace) -> int:
    def describe(answer: Document) -> list[str]:
        return rule_lines(wire.decode(answer))

    return remote.run(arguments, Request("GET", PATH), describe, _as_rule_files)


def _put(arguments: argparse.Namespace, wanted: RuleSet) -> int:
    def confirm(answer: Document) -> list[str]:
        loaded = wire.decode(answer)
        if loaded != wanted:
            raise ValueError("it lists other rules than were sent")
        return [str(len(loaded.rules)), loaded.default["in"], loaded.default["out"]]

    request = Request("PUT", PATH, wire.encode(wanted))
    layout = as_table("RULES", "DEFAULT IN", "DEFAULT OUT")
    fate = f"a reset loses it and quarantines Linux, and {stored.UNDONE}"
    if wanted == RuleSet():
        fate = stored.OUTLASTS_A_RESET
    return remote.change_policy(arguments, request, confirm, layout, fate)


def _as_rule_files(outcomes: Sequence[Outcome]) -> str:
    return "\n\n".join(
        "\n".join([f"# {each.device.label}", *(each.description or ["# FAILED"])])
        for each in outcomes
    )
