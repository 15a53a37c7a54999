# SPDX-License-Identifier: BSD-3-Clause
"""The policy of a device that has a store, which carries it across resets itself.

The device's claim takes the place of the note. One is written only for as long as
the claim is not stored, which without Linux's helper is until the hold.
"""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from http import HTTPStatus

from cna.documents import Document
from cna.fleet import stored
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update import claim
from cna.update.claim import Claim
from cna.update.link import Link, LookAgain, Status
from cna.update.policy import Policy

RENEW_BELOW_SECONDS = 600
# Linux sees each write to the store, and could answer every one with a reset.
TRIES_UNDER_LINUX = 2


class StoredPolicy(Policy):
    # A quarantine for a lost change, or a damaged store, cancels the release.
    heeds_doubt = True

    def __init__(
        self,
        link: Link,
        device: Device,
        found: Status,
        say: Callable[[str], None],
        digests: Sequence[str],
        terms: Document,
    ) -> None:
        """`terms` go into the claim."""
        super().__init__(link, device, found, say, digests)
        assert found.claim
        self._digests = digests
        self._terms = dict(terms)
        self._mine: Claim | None = None
        self._is_stored = False
        self._tries = 0
        update, earlier = found.update, found.claim
        self.carries_on |= earlier.sha256 in digests
        # An earlier run has confirmed this system, and got no further.
        self._owes_release = (
            earlier.release
            and update.running is not None
            and any(bank.runs(earlier.sha256 or "") for bank in update.banks.values())
        )
        self.unfinished |= self._owes_release
        if found.quarantined and earlier.operator is not None:
            self._believe(earlier.release)

    @property
    def releases_a_confirmed_system(self) -> bool:
        return self._owes_release and self.was_on_the_network

    def see(self, status: Status) -> None:
        self._status, now, mine = status, status.claim, self._mine
        if status.is_in_doubt and self.heeds_doubt:
            self._believe(False)
        if now is None or mine is None:
            return
        if now.operator is None:
            # With a release still to come, it would have lasted.
            if self._is_stored and status.quarantined:
                self._believe(False)
        elif now.operator != mine.operator:
            raise Failure(Kind.CLAIMED, f"{now.operator} has taken the update over")
        # Each upload puts its own digest into the claim.
        elif now.sha256 not in (mine.sha256, *self._digests):
            raise Failure(
                Kind.CLAIMED, "another run of yours has taken the update over"
            )
        else:
            self._believe(now.release)

    def prepare(self, quarantine: bool = False) -> None:
        status = self._status
        quarantine = quarantine and not status.stays_quarantined
        if self._needs_claim(quarantine):
            self._claim(quarantine)
        else:
            if not self._is_stored and status.update.state != "trial":
                self.remember()
            if quarantine:
                self._link.ask("PUT", "/v1/quarantine", {"enabled": True})
        # While the boot loader is there to store them.
        if status.update.state == "hold" and self._lacks_its_rules(status):
            self._put_rules_back()
        if self._is_stored and not (status.rules_lost and status.update.running):
            self.forget()

    def keep_alive(self) -> None:
        now = self._status.claim
        if now and now.operator is not None and now.seconds_left < RENEW_BELOW_SECONDS:
            self._claim(quarantine=False)

    def forbid_release(self) -> None:
        super().forbid_release()
        self._terms["release"] = False

    def conclude(self, succeeded: bool) -> None:
        """After a failure the device keeps `release`, for the next run."""
        if self._mine is None:
            return
        if not self._link.is_open:
            self._link.look(passing=())
        body = {"expires_in_seconds": 0} | ({"release": False} if succeeded else {})
        # It may have ended by itself, and passed to another.
        is_stored = self._link.is_stored
        with contextlib.suppress(LookAgain):
            self._link.ask("PUT", claim.PATH, body)
        # Nothing is lost with the end of a claim.
        self._link.is_stored = is_stored or self._link.is_stored

    def _lacks_its_rules(self, status: Status) -> bool:
        return (
            status.rules_lost
            and self._note.rules is not None
            and self._rules_in_force() is None
        )

    def _needs_claim(self, quarantine: bool) -> bool:
        status = self._status
        # Another firmware has come up, without a store.
        if status.claim is None:
            return False
        if status.update.running and self._tries >= TRIES_UNDER_LINUX:
            return False
        if self._mine is None or quarantine:
            return True
        if status.update.state == "running":
            return False
        is_gone = status.claim.operator is None
        return is_gone or status.claim.seconds_left < RENEW_BELOW_SECONDS

    def _claim(self, quarantine: bool) -> None:
        status = self._status
        assert status.claim
        body = self._terms | {"quarantine": quarantine}
        if status.claim.operator is None:
            # A reset may have lost it.
            body.setdefault("release", self.was_on_the_network)
        self._tries += 1
        try:
            answer = self._link.ask("PUT", claim.PATH, body)
        except LookAgain as trouble:
            if trouble.failure.http_status != HTTPStatus.CONFLICT:
                raise
            message = f"{trouble.failure.message}, with --take-over"
            raise Failure(Kind.CLAIMED, message, HTTPStatus.CONFLICT) from None
        self._mine = Claim.read(answer)
        self._status = replace(status, claim=self._mine)
        self._believe(self._mine.release)
        # From here on the device knows better.
        self._terms.pop("take_over", None)
        self._is_stored = bool(stored.said_in(answer))
        if not self._is_stored:
            self.remember()

    def _believe(self, on_the_network: bool) -> None:
        self._note = replace(self._note, on_the_network=on_the_network)
