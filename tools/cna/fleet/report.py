# SPDX-License-Identifier: BSD-3-Clause
"""What became of each device, for people or as JSON."""

import json
import sys
from collections.abc import Callable, Sequence

from cna.documents import Document
from cna.fleet import stored
from cna.fleet.outcomes import Outcome
from cna.output import counted, table

VERSION = 1

Layout = Callable[[Sequence[Outcome]], str]


def as_table(*headings: str) -> Layout:
    """With a last column, STORED, if any device says so."""

    def lay_out(outcomes: Sequence[Outcome]) -> str:
        rows = [
            [each.device.label, *(["FAILED"] if each.failure else each.description)]
            for each in outcomes
        ]
        said = [None if e.failure else stored.said_in(e.answer) for e in outcomes]
        if all(each is None for each in said):
            return table(["DEVICE", *headings], rows)
        for row, is_stored in zip(rows, said, strict=True):
            if is_stored is not None:
                row += [""] * (1 + len(headings) - len(row))
                row.append("yes" if is_stored else "no")
        return table(["DEVICE", *headings, "STORED"], rows)

    return lay_out


def print_text(outcomes: Sequence[Outcome], layout: Layout) -> None:
    failed = [(each.device, each.failure) for each in outcomes if each.failure]
    if len(failed) < len(outcomes):
        print(layout(outcomes), flush=True)
    for device, failure in failed:
        doubt = " (it may still have acted)" if failure.may_have_acted else ""
        print(f"{device.label}: {failure.message}{doubt}", file=sys.stderr)
    if failed and len(outcomes) > 1:
        total = counted(len(outcomes), "device")
        print(f"{len(failed)} of {total} failed.", file=sys.stderr)


def print_json(outcomes: Sequence[Outcome]) -> None:
    report = {
        "version": VERSION,
        "ok": not any(each.failure for each in outcomes),
        "devices": [_entry(each) for each in outcomes],
    }
    print(json.dumps(report, indent=2))


def _entry(outcome: Outcome) -> Document:
    failure = outcome.failure
    entry = {"device": outcome.device.label, "ok": failure is None}
    if failure is None:
        return {**entry, "result": outcome.answer}
    error = {
        "kind": failure.kind,
        "message": failure.message,
        "http_status": failure.http_status,
        "may_have_acted": failure.may_have_acted,
    }
    return {**entry, "error": error}
