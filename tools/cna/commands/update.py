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
from cna.errors import CnaError
from cna.fleet.client import Request
from cna.fleet.connection import Deadline, resolve
from cna.fleet.failures import Failure
from cna.fleet.report import as_table
from cna.update.flow import Plan, Update
from cna.update.image import (
    kind_in,
    one_of_each_kind,
    read_installable,
    read_release,
)
from cna.update.rollout import MakeJob, roll_out
from cna.update.state import FIRMWARE, UpdateState
from cna.update.steps import Boot, Confirm, Recover, Revert

MAX_FAILURES = 1_000_000


def add_to(commands: Commands) -> None:
    purpose = "install, try and confirm a new Linux, a new firmware, or both"
    parser = add_command(commands, "update", purpose)
    parser.add_argument(
        "image",
        metavar="IMAGE",
        type=Path,
        help="a Linux or a firmware; one of the other kind may follow it",
    )
    _add_update_options(parser)
    add_job_options(parser, jobs=4)
    parser.set_defaults(run=update)

    for name, purpose, job in (
        ("recover", "quarantine Linux, and reset into the hold", Recover),
        ("boot", "leave the hold", Boot),
        ("revert", "drop the Linux and the firmware on trial", Revert),
    ):
        parser = add_command(commands, name, purpose)
        add_job_options(parser)
        parser.set_defaults(run=partial(run_job, make_job=job))

    parser = add_command(
        commands, "confirm", "keep the Linux and the firmware on trial"
    )
    parser.add_argument(
        "--image",
        dest="images",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="only if it is this image; once for each kind that is on trial",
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
    others = [word for word in arguments.devices if _is_an_image(word, arguments.image)]
    arguments.devices = [word for word in arguments.devices if word not in others]
    images = one_of_each_kind([arguments.image, *map(Path, others)], read_installable)
    if any(image.kind == FIRMWARE for image in images):
        _look_up_devices(arguments)
    first, *second = images
    confirms = not arguments.no_confirm
    plan = Plan(first, confirms, arguments.check, arguments.release, *second)
    return run_job(arguments, partial(Update, plan=plan), arguments.max_failures)


def _is_an_image(word: str, first: Path) -> bool:
    """A missing or damaged one must not pass for a host, and leave half an update."""
    # A host can end in .fit too, so that counts only where a Linux may follow.
    endings = (".img", ".itb", ".fit") if kind_in(first) == FIRMWARE else (".img",)
    return word.endswith(endings) or kind_in(Path(word)) is not None


def _look_up_devices(arguments: argparse.Namespace) -> None:
    """A misspelt image passes for a host, and the others would get half an update."""
    for device in remote.named_devices(arguments.devices):
        try:
            resolve(device, Deadline(arguments.timeout))
        except Failure as failure:
            raise CnaError(
                f"{device.label} is neither an image nor a known host, "
                f"so no device was touched: {failure.message}"
            ) from failure


def confirm(arguments: argparse.Namespace) -> int:
    images = one_of_each_kind(arguments.images, read_release)
    return run_job(arguments, partial(Confirm, images=images))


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
        UpdateState.of(status).describe(),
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
