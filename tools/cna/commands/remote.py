# SPDX-License-Identifier: BSD-3-Clause
"""What the commands that talk to devices share: their options, and how they run."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from cna import revocations
from cna.commands.options import count, duration
from cna.errors import CnaError
from cna.fleet import report, stored
from cna.fleet.board import read_board
from cna.fleet.client import Request
from cna.fleet.credentials import tls_context
from cna.fleet.devices import Device, parse_device, read_devices
from cna.fleet.outcomes import Describe, Fleet, Outcome
from cna.output import printable

MAX_JOBS = 200
MAX_TIMEOUT = 3600
CREDENTIALS = {
    "ca": "the CA that the devices' certificates are from",
    "cert": "your operator's certificate",
    "key": "its key",
}


def add_options(
    parser: argparse.ArgumentParser,
    timed: str = "each device, from start to finish",
    jobs: int = 32,
) -> None:
    parser.add_argument(
        "devices",
        metavar="DEVICE",
        nargs="*",
        default=[],
        help="HOST[:PORT], or NAME=HOST[:PORT] to reach HOST and verify it as NAME",
    )
    parser.add_argument(
        "--devices",
        dest="lists",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a file of devices, one a line; repeatable",
    )
    parser.add_argument(
        "--board",
        metavar="FILE",
        type=Path,
        help="the lab's board.json, for its device and credentials",
    )
    for name, meaning in CREDENTIALS.items():
        parser.add_argument(
            f"--{name}",
            metavar="FILE",
            type=Path,
            help=f"{meaning} (default: ${_variable(name)})",
        )
    parser.add_argument(
        "--crl",
        metavar="FILE",
        type=Path,
        help="refuse devices that these CRLs revoke, one from each CA "
        f"(default: ${_variable('crl')})",
    )
    parser.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_timeout,
        default=30,
        help=f"for {timed} (default: %(default)s)",
    )
    parser.add_argument(
        "--jobs",
        metavar="N",
        type=count(MAX_JOBS),
        default=jobs,
        help="how many devices at once (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_stored_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--stored",
        action="store_true",
        help="fail unless the device has stored the change; it is in force either way",
    )


def change_policy(
    arguments: argparse.Namespace,
    request: Request,
    describe: Describe,
    layout: report.Layout,
    fate: str,
) -> int:
    """`fate` is what comes of the change if it is not stored."""
    outcomes = fleet(arguments).ask_all(request, describe)
    if getattr(arguments, "stored", False):
        outcomes = [stored.insisted_on(each, fate) for each in outcomes]
    return conclude(arguments, outcomes, layout, fate=fate)


def run(
    arguments: argparse.Namespace,
    request: Request,
    describe: Describe,
    layout: report.Layout,
    must_be_stored: bool = False,
) -> int:
    outcomes = fleet(arguments).ask_all(request, describe)
    return conclude(arguments, outcomes, layout, must_be_stored)


def conclude(
    arguments: argparse.Namespace,
    outcomes: Sequence[Outcome],
    layout: report.Layout,
    must_be_stored: bool = False,
    fate: str = stored.AT_RISK,
) -> int:
    """A change that is not stored gets a warning, unless it must be: then it fails."""
    if must_be_stored:
        outcomes = [stored.demanded(each) for each in outcomes]
    if arguments.json:
        report.print_json(outcomes)
    else:
        report.print_text(outcomes, layout)
    for warning in stored.warnings(outcomes, fate):
        print(warning, file=sys.stderr)
    return 1 if any(each.failure for each in outcomes) else 0


def fleet(arguments: argparse.Namespace) -> Fleet:
    named = devices(arguments)
    if not named:
        raise CnaError("Name a device, or give --devices FILE or --board FILE.")
    files = credentials(arguments)
    tls = tls_context(files["ca"], files["cert"], files["key"], crls=crls(arguments))
    return Fleet(named, tls, arguments.jobs, arguments.timeout)


def devices(arguments: argparse.Namespace) -> list[Device]:
    """Each once. There may be none."""
    named = named_devices(arguments.devices)
    for path in arguments.lists:
        named += read_devices(path)
    if arguments.board:
        named.append(read_board(arguments.board)[0])
    return list(dict.fromkeys(named))


def credentials(arguments: argparse.Namespace) -> dict[str, Path]:
    from_board = read_board(arguments.board)[1] if arguments.board else {}
    return _credentials(arguments, from_board)


def crls(arguments: argparse.Namespace) -> list[revocations.Crl]:
    file = arguments.crl or os.environ.get(_variable("crl"))
    return revocations.load_crls(Path(file)) if file else []


def named_devices(words: list[str]) -> list[Device]:
    devices, problems = [], []
    for word in words:
        try:
            devices.append(parse_device(word))
        except ValueError as error:
            hint = ". For a list, use --devices" if os.path.lexists(word) else ""
            problems.append(f"{printable(str(error))}{hint}")
    if problems:
        raise CnaError("\n".join(problems))
    return devices


def _credentials(
    arguments: argparse.Namespace, from_board: dict[str, Path]
) -> dict[str, Path]:
    files, missing = {}, []
    for name, meaning in CREDENTIALS.items():
        variable = _variable(name)
        if file := (
            getattr(arguments, name) or from_board.get(name) or os.environ.get(variable)
        ):
            files[name] = Path(file)
        else:
            missing.append(f"Give --{name} or set {variable}: {meaning}.")
    if missing:
        raise CnaError("\n".join(missing))
    return files


def _variable(name: str) -> str:
    return f"CNA_{name.upper()}"


def _timeout(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        return duration(MAX_TIMEOUT)(text)
    if not 0 < seconds <= MAX_TIMEOUT:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most {MAX_TIMEOUT}")
    return seconds
