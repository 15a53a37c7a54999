# SPDX-License-Identifier: BSD-3-Clause
"""`cna events`."""

import argparse
from collections.abc import Sequence
from datetime import UTC, datetime

from cna import durations
from cna.commands import Commands, add_command, remote
from cna.documents import Document, check_version, optional, required
from cna.fleet.client import Request
from cna.fleet.outcomes import Outcome
from cna.output import table

VERSION = 1
HEADINGS = ("DEVICE", "NUMBER", "TIME", "BOOT", "UPTIME", "WHO", "WHAT")
# Enough of a key's fingerprint to revoke it by.
KEY_DIGITS = 16


def add_to(commands: Commands) -> None:
    purpose = "show who changed what, and each boot and fault"
    parser = add_command(commands, "events", purpose)
    remote.add_options(parser)
    parser.set_defaults(run=events)


def events(arguments: argparse.Namespace) -> int:
    return remote.run(arguments, Request("GET", "/v1/events"), _check, _table)


def _check(log: Document) -> list[str]:
    """So that a malformed log fails its own device, and not the table."""
    check_version(log, VERSION)
    _rows(log)
    return []


def _table(outcomes: Sequence[Outcome]) -> str:
    rows = [
        [each.device.label, *row]
        for each in outcomes
        for row in ([["FAILED"]] if each.failure else _rows(each.answer))
    ]
    return table(HEADINGS, rows)


def _rows(log: object) -> list[list[str]]:
    return [_row(event) for event in required(log, "events", list)]


def _row(event: object) -> list[str]:
    boot = optional(event, "boot", int)
    uptime = optional(event, "uptime_seconds", int)
    return [
        str(required(event, "number", int)),
        _time(optional(event, "time", int)),
        "-" if boot is None else str(boot),
        "-" if uptime is None else durations.brief(uptime),
        _who(optional(event, "who", dict)),
        _what(event),
    ]


def _time(seconds: int | None) -> str:
    if seconds is None:
        return "-"
    if not 0 <= seconds < 1 << 32:
        raise ValueError("time is out of range")
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def _who(who: Document | None) -> str:
    if who is None:
        return "-"
    name, role, key = (required(who, each, str) for each in ("name", "role", "key"))
    return f"{name} ({role}, {key[:KEY_DIGITS]})"


def _what(event: object) -> str:
    what, count = required(event, "what", str), required(event, "count", int)
    if required(event, "kind", str) == "gap":
        return f"GAP: {what}" + (f" ({count} lost)" if count > 1 else "")
    return what + (f" ({count} times)" if count > 1 else "")
