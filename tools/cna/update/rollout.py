# SPDX-License-Identifier: BSD-3-Clause
"""Give each device of a fleet its job, and stop starting them if too many fail."""

import contextlib
import sys
from collections.abc import Callable

from cna.fleet.client import bad_answer
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Describe, Fleet, Outcome
from cna.output import counted
from cna.update.job import VERDICTS, Job
from cna.update.link import Link
from cna.update.progress import Progress

MakeJob = Callable[[Link, Device, Progress], Job]


def roll_out(
    fleet: Fleet,
    make_job: MakeJob,
    describe: Describe,
    patience: int,
    max_failures: int | None,
    take_over: bool = False,
) -> list[Outcome]:
    progress = Progress(sys.stderr)
    failed: list[Device] = []

    def work_on(device: Device) -> Outcome:
        if max_failures and len(failed) >= max_failures:
            reason = f"not tried: stopped after {counted(max_failures, 'failure')}"
            return Outcome(device, Failure(Kind.NOT_TRIED, reason))
        with contextlib.closing(Link(fleet, device, patience)) as link:
            try:
                status = make_job(link, device, progress).run(take_over).document
                if link.is_stored is not None:
                    status = status | {"stored": link.is_stored}
                return Outcome(device, None, status, describe(status))
            except ValueError as error:
                failure = bad_answer(error)
            except Failure as error:
                failure = error
        failure.may_have_acted = link.has_sent_a_change and failure.kind not in VERDICTS
        # A device that is switched off says nothing about the image.
        if link.has_answered:
            failed.append(device)
        return Outcome(device, failure)

    return fleet.run_all(work_on)
