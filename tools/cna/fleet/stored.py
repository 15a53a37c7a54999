# SPDX-License-Identifier: BSD-3-Clause
"""Whether a change has reached the device's store, and what to say if not."""

from collections.abc import Sequence
from dataclasses import replace

from cna.documents import Document
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome
from cna.output import printable

# What comes of a change that is not stored.
AT_RISK = "a reset or a power cut can lose it"
UNDONE = "a power cut goes back to what was stored"
OUTLASTS_A_RESET = f"a reset keeps it, but {UNDONE}"
WAY_TO_MOVE = (
    "Set the earlier network again with `cna settings set`, "
    "repeat the change with --next-boot, and then run `cna store`"
)


def not_yet(fate: str) -> str:
    return (
        f"the change is in force but not stored, so {fate}. "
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


def demand(answer: Document, fate: str = AT_RISK) -> None:
    """Raises a Failure if the device says that the change is not stored."""
    if said_in(answer) is False:
        raise Failure(Kind.NOT_STORED, warning_in(answer) or not_yet(fate))


def demanded(outcome: Outcome, fate: str = AT_RISK) -> Outcome:
    try:
        demand(outcome.answer, fate)
    except Failure as failure:
        return replace(outcome, failure=outcome.failure or failure)
    return outcome


def insisted_on(outcome: Outcome, fate: str) -> Outcome:
    """For a change that a device without a store takes too."""
    if outcome.failure or said_in(outcome.answer) is not None:
        return demanded(outcome, fate)
    message = "the change is in force, but the device has no store to keep it in"
    return replace(outcome, failure=Failure(Kind.NOT_STORED, message))


def warnings(outcomes: Sequence[Outcome], fate: str = AT_RISK) -> list[str]:
    """After a reset it is too late for one."""
    return [
        f"{each.device.label}: warning: {warning_in(each.answer) or not_yet(fate)}"
        for each in outcomes
        if said_in(each.answer) is False
        and not each.failure
        and not each.answer.get("resetting")
    ]
