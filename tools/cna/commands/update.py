# SPDX-License-Identifier: BSD-3-Clause
"""`cna update`, its steps as commands of their own, and `cna lease`."""

import argparse
import shlex
import shutil
from functools import partial
from pathlib import Path

from cna import durations
from cna.commands import Commands, add_command, quarantine, remote
from cna.commands.options import count, duration
from cna.documents import Document, required
from cna.fleet.client import Request
from cna.fleet.report import as_table
from cna.update.flow import Plan, Update
from cna.update.image import read_installable, read_release
from cna.update.rollout import MakeJob, roll_out
from cna.update.state import UpdateState
from cna.update.steps import Boot, Confirm, Recover, Revert

MAX_FAILURES = 1_000_000


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "update", "install, try and confirm a new Linux")
    parser.add_argument("image", metavar="IMAGE", type=Path)
    _add_update_options(parser)
    add_job_options(parser, jobs=4)
    parser.set_defaults(run=update)

    for name, purpose, job in (
        ("recover", "quarantine Linux, and reset into the hold", Recover),
        ("boot", "leave the hold", Boot),
        ("revert", "drop the system on trial", Revert),
    ):
        parser = add_command(commands, name, purpose)
        add_job_options(parser)
        parser.set_defaults(run=partial(run_job, make_job=job))

    parser = add_command(commands, "confirm", "keep the system on trial")
    parser.add_argument(
        "--image", metavar="FILE", type=Path, help="only if it is this image"
    )
    add_job_options(parser)
    parser.set_defaults(run=confirm)

    parser = add_command(commands, "lease", "renew the lease")
    remote.add_options(parser)
    parser.set_defaults(run=lease)


def _add_update_options(parser: argparse.ArgumentParser) -> None:
    judge = parser.add_mutually_exclusive_group()
    judge.add_argument(
        "--check",
        metavar="COMMAND",
        type=_command,
        default=[],
        help="confirm once this succeeds; it runs here, without a shell "
        "(default: once Linux has moved a frame)",
    )
    judge.add_argument(
        "--no-confirm",
        action="store_true",
        help="stop at the trial, for `cna confirm` or `cna revert`",
    )
    afterwards = parser.add_mutually_exclusive_group()
    afterwards.add_argument(
        "--release",
        action="store_const",
        const=True,
        help="release the new system even if the device was quarantined before",
    )
    afterwards.add_argument(
        "--keep-quarantine",
        dest="release",
        action="store_const",
        const=False,
        help="do not release it",
    )
    parser.add_argument(
        "--max-failures",
        metavar="N",
        type=count(MAX_FAILURES),
        default=1,
        help="start no more devices once N have failed (default: %(default)s)",
    )


def add_job_options(
    parser: argparse.ArgumentParser,
    jobs: int = 32,
    timed: str = "each request, and each stall of an upload",
    awaited: str = "each reset, install, lost link or trial",
) -> None:
    remote.add_options(parser, timed, jobs)
    parser.add_argument(
        "--wait",
        metavar="DURATION",
        type=duration(durations.UNITS["d"]),
        default="5m",
        help=f"for {awaited} (default: %(default)s)",
    )
    parser.add_argument(
        "--take-over",
        action="store_true",
        help="even if another operator is updating the device; for admins",
    )


def update(arguments: argparse.Namespace) -> int:
    image = read_installable(arguments.image)
    plan = Plan(image, not arguments.no_confirm, arguments.check, arguments.release)
    return run_job(arguments, partial(Update, plan=plan), arguments.max_failures)


def confirm(arguments: argparse.Namespace) -> int:
    sha256 = read_release(arguments.image).sha256 if arguments.image else None
    return run_job(arguments, partial(Confirm, sha256=sha256))


def lease(arguments: argparse.Namespace) -> int:
    def describe(answer: Document) -> list[str]:
        if required(answer, "state", str) not in ("running", "trial"):
            return ["starts afresh when Linux boots"]
        left = required(answer, "lease_expires_in_seconds", float)
        return [f"{durations.brief(int(left))} left"]

    return remote.run(
        arguments, Request("PUT", "/v1/lease"), describe, as_table("LEASE")
    )


def run_job(
    arguments: argparse.Namespace, make_job: MakeJob, max_failures: int | None = None
) -> int:
    fleet = remote.fleet(arguments)
    outcomes = roll_out(
        fleet, make_job, _describe, arguments.wait, max_failures, arguments.take_over
    )
    return remote.conclude(arguments, outcomes, as_table("UPDATE", "QUARANTINE"))


def _describe(status: Document) -> list[str]:
    return [
        UpdateState.read(required(status, "update", dict)).describe(),
        quarantine.describe(required(status, "quarantine", dict)),
    ]


def _command(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error).lower()) from error
    if not words or not shutil.which(words[0]):
        raise argparse.ArgumentTypeError(f"{text!r} does not start with a program")
    return words
