# SPDX-License-Identifier: BSD-3-Clause
"""Stay in touch with a device that resets, over a link that may drop.

A change goes only over the connection whose status it was decided on. No
connection outlasts a reset, so what was meant for one boot, above all a
release, cannot reach the next.
"""

import contextlib
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Self

from cna import durations
from cna.documents import Document, optional, required
from cna.fleet import stored
from cna.fleet.client import Request, Session, bad_answer
from cna.fleet.connection import Deadline
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.fleet.outcomes import Fleet
from cna.update.claim import Claim
from cna.update.image import AnyImage, Firmware
from cna.update.state import UpdateState

POLL_SECONDS = 0.5
# TCP repeats a lost SYN ever more slowly, so a new connection gets through sooner.
FIRST_TRY_SECONDS = 3.0
PASSING_STATES = ("starting", "installing", "resetting")
SILENCES = (Kind.UNREACHABLE, Kind.TIMEOUT, Kind.CLOSED)
LINK_FAILURES = (*SILENCES, Kind.TLS, Kind.BAD_ANSWER)
# The device has moved on since its status, or asks for the request again.
PASSING_STATUSES = (408, 409, 503)
ADMINS_PARTS = ("trust", "image_keys", "identity", "settings")


class LookAgain(Exception):
    """A request failed in a way that a fresh status may resolve."""

    def __init__(self, failure: Failure) -> None:
        closed = failure.kind == Kind.CLOSED
        super().__init__("the connection was closed" if closed else failure.message)
        self.failure = failure


@dataclass(frozen=True)
class Status:
    document: Document
    update: UpdateState
    mac: str | None
    boot_count: int | None
    uptime: float
    quarantined: bool
    quarantine_reason: str | None
    rules_lost: bool
    # None: the device has no store.
    claim: Claim | None = None

    @classmethod
    def read(cls, status: Document) -> Self:
        claim = optional(status, "claim", dict)
        return cls(
            status,
            UpdateState.of(status),
            optional(status, "address.mac", str),
            optional(status, "boot_count", int),
            required(status, "uptime_seconds", float),
            required(status, "quarantine.enabled", bool),
            optional(status, "quarantine.reason", str),
            bool(optional(status, "firewall.rules_lost", bool)),
            None if claim is None else Claim.read(claim),
        )

    @property
    def stays_quarantined(self) -> bool:
        left = optional(self.document, "quarantine.expires_in_seconds", int)
        return self.quarantined and left is None

    @property
    def is_in_doubt(self) -> bool:
        """The device has quarantined Linux itself, for what its store lacks."""
        return self.quarantine_reason in ("change_lost", "store_damaged")

    @property
    def has_courier(self) -> bool:
        return bool(optional(self.document, "store.courier", bool))

    @property
    def lost_by_a_reset(self) -> list[str]:
        """The unstored parts that no update puts back."""
        return self.unstored_of(ADMINS_PARTS)

    def unstored_of(self, parts: Collection[str]) -> list[str]:
        unstored = optional(self.document, "store.unstored", list) or []
        return [name for name in parts if name in unstored]

    def same_boot_as(self, earlier: Self | None) -> bool:
        """The count alone will not do: Linux can rewind the development key's."""
        return (
            earlier is not None
            and self.boot_count == earlier.boot_count
            and self.uptime >= earlier.uptime
        )


class Link:
    def __init__(self, fleet: Fleet, device: Device, patience: int) -> None:
        self.patience = patience
        # How much longer it may stay away, because a firmware is being tried.
        self.grace = 0
        # Why that firmware did not serve us, unless it was only silent.
        self.trial_error: str | None = None
        self.interrupted = fleet.interrupted
        self.has_answered = False
        # One that the device has not refused.
        self.has_sent_a_change = False
        # What the last answer to a PUT said.
        self.is_stored: bool | None = None
        self._fleet = fleet
        self._device = device
        self._session: Session | None = None
        # The last status that look() gave, and that of a trial which refused a change.
        self._seen: Status | None = None
        self._refused_in: Status | None = None

    @property
    def is_open(self) -> bool:
        return self._session is not None

    def close(self) -> None:
        if self._session:
            self._session.close()
        self._session = None

    def look(self, passing: Collection[str] = PASSING_STATES) -> Status:
        """The first status that is in none of the `passing` states."""
        start = time.monotonic()
        seconds = FIRST_TRY_SECONDS if self.has_answered else self._fleet.timeout
        while True:
            self._stop_if_interrupted()
            asked = time.monotonic()
            try:
                with self._bearing_with_a_trial():
                    status = self._status(min(seconds, self._fleet.timeout))
            except LookAgain as lost:
                last, now = str(lost), time.monotonic()
                # Long enough for a reset, but a wrong address must not cost --wait.
                if not self.has_answered and now - start >= self._fleet.timeout:
                    raise lost.failure from None
                if now - asked >= seconds:
                    seconds *= 2
            else:
                last = f"it is still {status.update.state}"
                if status.same_boot_as(self._refused_in):
                    last = self.trial_error or last
                elif status.update.state not in passing:
                    if status.update.firmware.on_trial:
                        self.trial_error = None
                    self._seen = status
                    return status
            if time.monotonic() - start >= self.patience + self.grace:
                waited = durations.brief(self.patience)
                if self.grace:
                    waited += f", and a trial's {durations.brief(self.grace)}"
                raise Failure(Kind.GAVE_UP, f"gave up after --wait, {waited}: {last}")
            self.pause()

    def ask(self, method: str, path: str, body: Document | None = None) -> Document:
        request, seen = Request(method, path, body), self._seen
        try:
            with self._open_session() as session:
                answer = session.ask(request, Deadline(self._fleet.timeout))
        except Failure as failure:
            is_trials = self.grace and seen and seen.update.firmware.on_trial
            if not (is_trials and request.changes_the_device):
                raise
            self._refused_in = seen
            raise self._unserved(failure) from failure
        self.has_sent_a_change |= request.changes_the_device
        if method == "PUT":
            self.is_stored = stored.said_in(answer)
        return answer

    def check_right_to_firmware(self) -> None:
        """Only the device knows what a certificate counts as. It ends the connection.

        It refuses an empty upload in any state, but looks at the role first.
        """
        has_sent_a_change = self.has_sent_a_change
        try:
            self.ask("PUT", Firmware.route)
        except LookAgain as trouble:
            if trouble.failure.http_status != HTTPStatus.CONFLICT:
                raise
        except Failure as failure:
            if failure.http_status != HTTPStatus.BAD_REQUEST:
                message = f"you may not change its firmware: {failure.message}"
                raise Failure(failure.kind, message, failure.http_status) from None
        finally:
            self.has_sent_a_change = has_sent_a_change

    def order_reset(self, path: str, body: Document | None = None) -> None:
        self.ask("POST", path, body)
        self.close()
        self.pause()

    def upload(
        self, image: AnyImage, first: int, on_progress: Callable[[int], None]
    ) -> None:
        def sent(position: int) -> None:
            self._stop_if_interrupted()
            on_progress(position)

        with self._open_session() as session:
            seconds = self._fleet.timeout
            session.upload(image.route, image.data, image.sha256, first, seconds, sent)
        self.has_sent_a_change = True

    def pause(self) -> None:
        self.interrupted.wait(POLL_SECONDS)
        self._stop_if_interrupted()

    def _status(self, seconds_to_connect: float) -> Status:
        if self._session is None:
            with self._sorting_failures():
                deadline = Deadline(seconds_to_connect)
                self._session = Session(self._device, self._fleet.tls, deadline)
        answer = self.ask("GET", "/v1/status")
        self.has_answered = True
        try:
            return Status.read(answer)
        except ValueError as error:
            raise bad_answer(error) from error

    @contextlib.contextmanager
    def _bearing_with_a_trial(self) -> Iterator[None]:
        """A firmware that will not serve us falls back, as a silent one does."""
        try:
            yield
        except (Failure, LookAgain) as error:
            failure = error if isinstance(error, Failure) else error.failure
            is_trials = self.grace and self._seen and self._seen.update.firmware.trial
            if not is_trials or failure.kind in SILENCES:
                raise
            raise self._unserved(failure) from error

    def _unserved(self, failure: Failure) -> LookAgain:
        # The advice after the first sentence is for a device that stays as it is.
        self.trial_error = f"on trial: {failure.message.partition('. ')[0]}"
        return LookAgain(Failure(failure.kind, self.trial_error))

    @contextlib.contextmanager
    def _open_session(self) -> Iterator[Session]:
        assert self._session, "look() opens it"
        with self._sorting_failures():
            yield self._session

    @contextlib.contextmanager
    def _sorting_failures(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self.has_sent_a_change |= failure.may_have_acted
            self.close()
            if failure.kind in LINK_FAILURES or failure.http_status in PASSING_STATUSES:
                raise LookAgain(failure) from failure
            raise

    def _stop_if_interrupted(self) -> None:
        if self.interrupted.is_set():
            raise Failure(Kind.INTERRUPTED, "interrupted: run it again to carry on")
