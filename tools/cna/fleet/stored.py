# SPDX-License-Identifier: BSD-3-Clause
"""Whether a change has reached the device's store, and what to say if not."""

from collections.abc import Sequence
from dataclasses import replace

from cna.documents import Document
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome
from cna.output import printable

NOT_YET = (
    "the change is in force but not stored, so a reset can lose it. "
    "If Linux's helper does not store it, run `cna store`"
)


def said_in(answer: Document) -> bool | None:
    """None from a device that has no store, and for what changes nothing."""
    stored = answer.get("stored")
    return stored if isinstance(stored, bool) else None


def warning_in(answer: Document) -> str | None:
    """What the device itself says will come of a change that is not stored."""
    warning = answer.get("warning")
    if not isinstance(warning, str):
        return None
    return f"this is not stored, so {printable(warning)}. Run `cna store`"


def demand(answer: Document) -> None:
    """Raises a Failure if the device says that the change is not stored."""
    if said_in(answer) is False:
        raise Failure(Kind.NOT_STORED, warning_in(answer) or NOT_YET)


def demanded(outcome: Outcome) -> Outcome:
    try:
        demand(outcome.answer)
    except Failure as failure:
        return replace(outcome, failure=outcome.failure or failure)
    return outcome


def warnings(outcomes: Sequence[Outcome]) -> list[str]:
    """After a reset it is too late for one."""
    return [
        f"{each.device.label}: warning: {warning_in(each.answer) or NOT_YET}"
        for each in outcomes
        if said_in(each.answer) is False
        and not each.failure
        and not each.answer.get("resetting")
    ]
