# SPDX-License-Identifier: BSD-3-Clause
"""Whether a change has reached the device's store, and what to say if not."""

from collections.abc import Sequence
from dataclasses import replace

from cna.documents import Document
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome

NOT_YET = (
    "the change is in force but not stored, so a reset can lose it. "
    "If Linux's helper does not store it, run `cna store`"
)


def said_in(answer: Document) -> bool | None:
    """None from a device that has no store, and for what changes nothing."""
    stored = answer.get("stored")
    return stored if isinstance(stored, bool) else None


def demand(answer: Document) -> None:
    """Raises a Failure if the device says that the change is not stored."""
    if said_in(answer) is False:
        raise Failure(Kind.NOT_STORED, NOT_YET)


def demanded(outcome: Outcome) -> Outcome:
    try:
        demand(outcome.answer)
    except Failure as failure:
        return replace(outcome, failure=outcome.failure or failure)
    return outcome


def warnings(outcomes: Sequence[Outcome]) -> list[str]:
    """After a reset it is too late for one."""
    return [
        f"{each.device.label}: warning: {NOT_YET}"
        for each in outcomes
        if said_in(each.answer) is False
        and not each.failure
        and not each.answer.get("resetting")
    ]
