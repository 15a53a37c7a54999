# SPDX-License-Identifier: BSD-3-Clause
"""Enrols one device, from wherever an earlier run left it."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cna.documents import Document, optional, required
from cna.enrolment import discovery, values
from cna.enrolment.contact import Admin, Contact, Identity
from cna.enrolment.inventory import Entry, Inventory
from cna.enrolment.issuers import Issuer, Order, RequestFolder
from cna.fleet import stored
from cna.fleet.devices import Device, Stage, device_at
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Outcome

HELD = (Stage.HELD, Stage.HELD_QUARANTINED)
# How a device looks while it resets.
ABSENT = (Kind.UNREACHABLE, Kind.TIMEOUT, Kind.CLOSED, Kind.TLS)
RESET_SECONDS = 120
NO_SECRET = (
    "An open part has no secret of its own, and so serves no HTTPS: "
    "--find and its console say if that is the cause"
)


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    serial: str | None = None
    is_progress: bool = False


class Job:
    _entry: Entry

    def __init__(
        self, admin: Admin, inventory: Inventory, issuer: Issuer, found_at: Device
    ) -> None:
        self._admin, self._inventory, self._issuer = admin, inventory, issuer
        self._at = found_at
        self._serial: str | None = None

    def run(self) -> Result:
        try:
            return self._run()
        except Failure as failure:
            if self._serial is None and failure.kind in (Kind.CLOSED, Kind.UNREACHABLE):
                failure = Failure(failure.kind, f"{failure.message}. {NO_SECRET}")
            return Result(Outcome(self._at, failure), self._serial)

    def _run(self) -> Result:
        with self._admin.contact(self._at, verify=False) as contact:
            identity = contact.identity()
            self._serial = identity.serial
            self._look_up(identity)
            if isinstance(self._issuer, RequestFolder):
                if identity.enrolled:
                    return self._result("was enrolled", False)
                file, is_new = self._issuer.add(self._order(contact))
                return self._result(f"request in {file}", is_new)
            if not identity.enrolled:
                self._offer(contact)
        if self._entry.stage == Stage.ENROLLED:
            with self._verified():
                return self._result("was enrolled", False)
        if not self._set_clock_and_store():
            self._offer_in_the_hold()
            if not self._set_clock_and_store():
                raise Failure(Kind.NOT_STORED, "even the hold did not store it")
        return self._result(self._finish(), True)

    def _look_up(self, identity: Identity) -> None:
        try:
            if identity.enrolled:
                entry = self._inventory.find(identity)
            elif identity.secret == "development":
                raise ValueError(discovery.DEVELOPMENT)
            else:
                entry = self._inventory.admit(identity, self._at)
        except ValueError as reason:
            raise Failure(Kind.WRONG_STATE, str(reason)) from reason
        if entry is None or (identity.enrolled and entry.stage == Stage.NAMED):
            known_as = f" as {identity.name}" if identity.name else ""
            raise Failure(
                Kind.WRONG_STATE,
                f"it is already enrolled{known_as}, and not by {self._inventory.path}",
            )
        self._entry = entry
        self._at = device_at(entry.name, self._at.host, self._at.port)

    def _order(self, contact: Contact) -> Order:
        name = self._entry.name
        addresses = [name, *filter(None, [values.fixed_ip(self._entry.network)])]
        return Order(name, addresses, contact.request(name, addresses))

    def _offer(self, contact: Contact) -> None:
        assert not isinstance(self._issuer, RequestFolder)
        entry = self._entry
        chain = self._issuer.chain_for(self._order(contact), entry.name)
        if entry.stage not in HELD:
            self._record(Stage.SENT)
        body = {"name": entry.name, "certificate": chain, **entry.network}
        contact.ask("POST", "/v1/enrolment", body)

    def _set_clock_and_store(self) -> bool:
        """Linux may still be booting, so its helper gets until the timeout."""
        end = time.monotonic() + self._admin.timeout
        with self._verified() as contact:
            answer = contact.ask("PUT", "/v1/clock", {"time": int(time.time())})
            while not required(answer, "stored", bool):
                if time.monotonic() >= end:
                    return False
                self._admin.pause()
                # This changes nothing, and answers for all changes so far.
                answer = contact.ask("PUT", "/v1/settings", {"next_boot": True})
        return True

    def _offer_in_the_hold(self) -> None:
        """The reset loses the enrolment, and the boot loader stores the next."""
        with self._verified() as contact:
            status = contact.ask("GET", "/v1/status")
            state = optional(status, "update.state", str)
            if state not in ("running", "starting"):
                why = (
                    f"its update is in the state {state}" if state else "it has no hold"
                )
                raise Failure(
                    Kind.NOT_STORED,
                    f"Linux's helper has not stored the enrolment, and {why}. "
                    "Start cna-store there, and run this again",
                )
            if self._entry.stage not in HELD:
                stays = required(status, "quarantine.enabled", bool)
                self._record(Stage.HELD_QUARANTINED if stays else Stage.HELD)
            contact.ask("POST", "/v1/recover")

        end = time.monotonic() + max(RESET_SECONDS, self._admin.timeout)
        while time.monotonic() < end:
            self._admin.pause()
            key = self._entry.device.key_sha256
            with _unless_absent(), self._admin.contact(self._at, key, False) as contact:
                if _is_in_the_hold(contact):
                    if not contact.identity().enrolled:
                        self._offer(contact)
                    return
        raise Failure(Kind.GAVE_UP, "did not come back in the hold: run this again")

    def _finish(self) -> str:
        """Recorded before it moves, since it may move out of reach."""
        with self._verified() as contact:
            if self._entry.stage == Stage.HELD:
                stored.demand(contact.ask("PUT", "/v1/quarantine", {"enabled": False}))
            # As after a reset that lost an earlier enrolment.
            quarantined = required(
                contact.ask("GET", "/v1/quarantine"), "enabled", bool
            )
            note = "; Linux is quarantined until `cna release`" if quarantined else ""
            if self._entry.stage in HELD and _is_in_the_hold(contact):
                contact.ask("POST", "/v1/boot")
                self._record_as_enrolled()
                return f"enrolled, through the hold{note}"
            self._record_as_enrolled()
            try:
                contact.ask("PUT", "/v1/settings", {"next_boot": False})
            except Failure:
                note += "; its settings hold from its next boot"
        return f"enrolled{note}"

    def _record_as_enrolled(self) -> None:
        """Its lease may have changed since an earlier run."""
        old = self._entry.device
        if not values.fixed_ip(self._entry.network):
            new = device_at(old.name, self._at.host, old.port)
            device = replace(new, key_sha256=old.key_sha256)
            self._entry = replace(self._entry, device=device)
        self._record(Stage.ENROLLED)

    def _record(self, stage: Stage) -> None:
        self._entry = self._inventory.record(replace(self._entry, stage=stage))

    def _verified(self) -> contextlib.AbstractContextManager[Contact]:
        return self._admin.contact(self._at, self._entry.device.key_sha256)

    def _result(self, words: str, is_progress: bool) -> Result:
        entry = self._entry
        answer: Document = {**entry.row, "port": entry.device.port, "version": 1}
        outcome = Outcome(entry.device, None, answer, [entry.serial, words])
        return Result(outcome, entry.serial, is_progress)


def _is_in_the_hold(contact: Contact) -> bool:
    return optional(contact.ask("GET", "/v1/update"), "state", str) == "hold"


@contextlib.contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        if failure.kind not in ABSENT:
            raise
