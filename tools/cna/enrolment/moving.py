# SPDX-License-Identifier: BSD-3-Clause
"""Changes a device's settings, and confirms a new network by reaching it there."""

import contextlib
import time

from cna import documents
from cna.documents import Document, optional, required
from cna.enrolment import values
from cna.fleet.client import Request, Session, ask, bad_answer
from cna.fleet.connection import Deadline
from cna.fleet.devices import Device, device_at
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Fleet, Outcome

PATH = "/v1/settings"
VERSION = 1
POLL_SECONDS = 0.5
# TCP repeats a lost SYN ever more slowly, so a new connection gets through sooner.
CONNECT_SECONDS = 5


def describe(answer: Document) -> list[str]:
    documents.check_version(answer, VERSION)
    left = optional(answer, "trial_expires_in_seconds", int)
    if left is not None:
        state = f"on trial, {left}s left"
    elif required(answer, "in_force", bool):
        state = "in force"
    else:
        state = "from the next boot" if required(answer, "next_boot", bool) else "soon"
    return [
        optional(answer, "name", str) or "-",
        required(answer, "address", str),
        optional(answer, "gateway", str) or "-",
        str(optional(answer, "vlan", int) or "-"),
        str(required(answer, "https_port", int)),
        state,
    ]


def change(fleet: Fleet, device: Device, body: Document, via: Device | None) -> Outcome:
    """`via` is where the device will be, if its settings do not tell."""
    try:
        answer = ask(device, Request("PUT", PATH, body), fleet.tls, fleet.timeout)
        if not any(required(answer, key, bool) for key in ("next_boot", "in_force")):
            host = values.fixed_ip(body) or device.host
            port = body.get("https_port", device.port)
            moved = device_at(
                device.name, *((via.host, via.port) if via else (host, port))
            )
            answer = _confirm(fleet, moved, answer)
            device = moved
        return Outcome(device, None, answer, describe(answer))
    except Failure as failure:
        return Outcome(device, failure)
    except ValueError as error:
        unexpected = bad_answer(error)
        unexpected.may_have_acted = True
        return Outcome(device, unexpected)


def _confirm(fleet: Fleet, device: Device, tried: Document) -> Document:
    left = optional(tried, "trial_expires_in_seconds", int)
    wanted = {key: tried.get(key) for key in ("name", *values.NETWORK_KEYS)}
    end = time.monotonic() + (left or fleet.timeout)
    last = "it has not taken them"
    confirming = False
    while time.monotonic() < end and not fleet.interrupted.wait(POLL_SECONDS):
        try:
            patience = Deadline(min(CONNECT_SECONDS, fleet.timeout))
            with contextlib.closing(Session(device, fleet.tls, patience)) as session:
                now = session.ask(Request("GET", PATH), Deadline(fleet.timeout))
                if any(now.get(key) != value for key, value in wanted.items()):
                    last = "it has other settings by now"
                    break
                if required(now, "in_force", bool):
                    confirming = True
                    request = Request("PUT", PATH, wanted)
                    return session.ask(request, Deadline(fleet.timeout), last=True)
        except Failure as missed:
            last = missed.message
    fate = (
        "It goes back to the old ones" if left else "They were stored before, and stay"
    )
    failure = Failure(
        Kind.FELL_BACK if left else Kind.UNREACHABLE,
        f"not reached under the new settings: {last}. {fate}",
    )
    failure.may_have_acted = confirming
    raise failure
