# SPDX-License-Identifier: BSD-3-Clause
"""`cna clock`: the time by which the devices let certificates expire."""

import argparse
import contextlib
import time
from collections.abc import Callable
from datetime import UTC, datetime

from cna import documents, durations
from cna.commands import Commands, add_command, add_group, remote
from cna.documents import Document
from cna.fleet.client import Request, Session, bad_answer
from cna.fleet.connection import Deadline
from cna.fleet.devices import Device
from cna.fleet.failures import Failure
from cna.fleet.outcomes import Outcome
from cna.fleet.report import as_table

PATH = "/v1/clock"
VERSION = 1
YEAR_10000 = 253402300800
# An answer may wait this long for the store, and both clocks drop fractions.
SLACK_SECONDS = 4
LAYOUT = as_table("TIME (UTC)", "AGAINST THIS COMPUTER")


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "clock", "work with the clock that ends certificates")
    for name, purpose, run in (
        ("show", "print the devices' time", show),
        ("set", "set the devices' clocks to this computer's", set_time),
        ("unset", "unset the devices' clocks, so that nothing expires", unset),
    ):
        parser = add_command(actions, name, purpose)
        remote.add_options(parser)
        parser.set_defaults(run=run)


def show(arguments: argparse.Namespace) -> int:
    return remote.run(arguments, Request("GET", PATH), describe, LAYOUT)


def set_time(arguments: argparse.Namespace) -> int:
    return _put(arguments, lambda: int(time.time()))


def unset(arguments: argparse.Namespace) -> int:
    return _put(arguments, lambda: None)


def describe(answer: Document) -> list[str]:
    documents.check_version(answer, VERSION)
    seconds = documents.optional(answer, "time", int)
    if seconds is None:
        return ["not set"]
    if not 0 <= seconds < YEAR_10000:
        raise ValueError("its time is out of range")
    ahead = seconds - int(time.time())
    difference = f"{durations.brief(abs(ahead))} {'ahead' if ahead > 0 else 'behind'}"
    return [
        f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M:%S}",
        difference if abs(ahead) > SLACK_SECONDS else "in step",
    ]


def _put(arguments: argparse.Namespace, now: Callable[[], int | None]) -> int:
    fleet = remote.fleet(arguments)

    def job(device: Device) -> Outcome:
        deadline = Deadline(fleet.timeout)
        try:
            with contextlib.closing(Session(device, fleet.tls, deadline)) as session:
                # Only now: the last of a fleet comes long after the first.
                wanted = now()
                request = Request("PUT", PATH, {"time": wanted})
                answer = session.ask(request, deadline, last=True)
            words = describe(answer)
            if abs((answer.get("time") or 0) - (wanted or 0)) > SLACK_SECONDS:
                raise ValueError("it has another time than was sent")
        except Failure as failure:
            return Outcome(device, failure)
        except ValueError as error:
            unexpected = bad_answer(error)
            unexpected.may_have_acted = True
            return Outcome(device, unexpected)
        return Outcome(device, None, answer, words)

    return remote.conclude(arguments, fleet.run_all(job), LAYOUT, must_be_stored=True)
