# SPDX-License-Identifier: BSD-3-Clause
"""`cna status`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from cna import durations
from cna.commands import Commands, add_command, quarantine, remote
from cna.documents import Document, check_version, optional, required
from cna.fleet.client import Request
from cna.fleet.outcomes import Outcome
from cna.fleet.report import as_table
from cna.output import counted
from cna.update.state import FirmwareState, UpdateState

VERSION = 1
HEADINGS = ("FIRMWARE", "UPTIME", "LINK", "QUARANTINE", "RULES", "LINUX'S LAST FRAME")
SHOWN_DIGITS = 16


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "status", "show the state of devices")
    remote.add_options(parser)
    parser.set_defaults(run=status)


def status(arguments: argparse.Namespace) -> int:
    return remote.run(arguments, Request("GET", "/v1/status"), _describe, _table)


def _table(outcomes: Sequence[Outcome]) -> str:
    """Two columns are there only if a device has something for them."""
    shown = {
        "UPDATE": any(optional(e.answer, "update.enabled", bool) for e in outcomes),
        "FIRMWARE IMAGE": any(optional(e.answer, "firmware", dict) for e in outcomes),
    }
    headings = [*HEADINGS, *shown, "WARNINGS"]
    if any(optional(e.answer, "firmware.updates", bool) for e in outcomes):
        headings[0] = "CNA RELEASE"
    is_shown = [shown.get(heading, True) for heading in headings]
    narrower = [
        replace(each, description=list(compress(each.description, is_shown)))
        for each in outcomes
    ]
    return as_table(*compress(headings, is_shown))(narrower)


def _describe(status: Document) -> list[str]:
    check_version(status, VERSION)
    update = UpdateState.of(status)
    idle = optional(status, "linux.last_frame_seconds_ago", float)
    return [
        required(status, "versions.firmware", str),
        durations.brief(int(required(status, "uptime_seconds", float))),
        _link(status),
        quarantine.describe(required(status, "quarantine", dict)),
        str(required(status, "firewall.rules", int)),
        "never" if idle is None else f"{durations.brief(int(idle))} ago",
        update.describe(),
        _firmware_image(update.firmware),
        "; ".join(_warnings(status, update)) or "none",
    ]


def _firmware_image(firmware: FirmwareState) -> str:
    sha256 = firmware.running.sha256 if firmware.running else None
    known = filter(None, (firmware.version, sha256 and sha256[:SHOWN_DIGITS]))
    return " ".join(known) or "unknown"


def _link(status: Document) -> str:
    if not required(status, "link.up", bool):
        return "down"
    duplex = "full" if required(status, "link.full_duplex", bool) else "half"
    return f"{required(status, 'link.mbps', int)} {duplex}"


def _warnings(status: Document, update: UpdateState) -> list[str]:
    warnings = []
    if not required(status, "protected", bool):
        protections = required(status, "protections", dict)
        missing = [name for name, holds in protections.items() if not holds]
        warnings.append(f"UNPROTECTED: {', '.join(missing)}")
    if required(status, "development_key", bool):
        warnings.append("development key")
    if optional(status, "linux.powered_off", bool):
        warnings.append("Linux is powered off (`cna reset` starts it)")
    if optional(status, "firewall.rules_lost", bool):
        warnings.append("rules lost in a reset")
    if restarts := optional(status, "service.restarts", int):
        warnings.append(counted(restarts, "restart"))
    if optional(status, "update.boot_protected", bool) is False:
        warnings.append("boot loader not write-protected")
    if update.firmware.holds_only:
        warnings.append("its recovery firmware only holds (`cna update` a firmware)")
    if update.firmware.problem:
        warnings.append(f"firmware update: {update.firmware.problem}")
    if update.problem:
        warnings.append(f"update: {update.problem}")
    return warnings + _store_warnings(status)


def _store_warnings(status: Document) -> list[str]:
    warnings = []
    if optional(status, "identity.enrolled", bool) is False:
        warnings.append("not enrolled")
    if (state := optional(status, "store.state", str)) not in (None, "none", "ready"):
        warnings.append(f"the store is {state}")
    if state == "ready" and not optional(status, "store.courier", bool):
        warnings.append("no helper in Linux to store changes")
    if optional(status, "trust.lost", bool):
        warnings.append("operators count as viewers (`cna trust show`)")
    if optional(status, "image_keys.lost", bool):
        warnings.append("no image key counts (`cna image-keys show`)")
    if updater := optional(status, "claim.operator", str):
        warnings.append(f"{updater} is updating it")
    for key, words in (("unstored", "not stored"), ("lost", "lost")):
        parts = optional(status, f"store.{key}", list) or []
        # The log shows its own gaps, and the clock's mark moves on by itself.
        if named := [str(part) for part in parts if part not in ("events", "clock")]:
            warnings.append(f"{words}: {', '.join(named)}")
    return warnings
