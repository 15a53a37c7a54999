# SPDX-License-Identifier: BSD-3-Clause
"""Bring one device to a goal: look, take one step, and look again.

No step counts on the last one having worked. So a lost answer, a reset by
Linux, a power cut and a second run are all the same case.
"""

import contextlib
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection
from typing import cast

from cna import durations
from cna.config.schema import KEYS
from cna.documents import Document
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.link import PASSING_STATES, Link, LookAgain, Status
from cna.update.policy import Policy
from cna.update.progress import Progress
from cna.update.stored_policy import StoredPolicy

MAX_TRIES = 10
COURIER_POLLS = 4
# For Linux to boot as far as its helper.
HELPER_SECONDS = 30
POLICY_PARTS = ("quarantine", "rules")
USUAL_TRIAL_SECONDS = cast(int, KEYS["update.trial_seconds"].default)
# After these, the message says what state the device is in.
VERDICTS = (
    Kind.IMAGE_REFUSED,
    Kind.UNHEALTHY,
    Kind.FELL_BACK,
    Kind.WRONG_STATE,
    Kind.NOT_STORED,
    Kind.CLAIMED,
)


class Job(ABC):
    # The states that its first look waits out.
    passing: Collection[str] = PASSING_STATES
    needs_updates = True
    undoes_losses = False
    awaits_the_helper = False
    found: Status
    policy: Policy

    def __init__(self, link: Link, device: Device, progress: Progress) -> None:
        self.link = link
        self.device = device
        self.progress = progress
        self.tries: Counter[str] = Counter()
        # For the claim, on a device that keeps one.
        self.terms: Document = {}
        # Of the images that it brings.
        self.digests: list[str] = []
        # Set by a last step after which the device is somewhere else.
        self.last_status: Status | None = None
        # The orders that the device has accepted.
        self.obeyed: set[str] = set()
        self._last_trouble: str | None = None
        self._is_admin = False

    def run(self, take_over: bool = False) -> Status:
        """The status at the goal, or a Failure."""
        if take_over:
            self.terms["take_over"] = True
        status = self._begin()
        try:
            status = self._reach_goal(status)
            return self._once_it_is_stored() or status
        except Failure as failure:
            if failure.kind in VERDICTS and failure.kind != Kind.CLAIMED:
                with contextlib.suppress(Failure):
                    self.policy.conclude(succeeded=False)
                self._once_it_is_stored()
            raise
        finally:
            if self.policy.warning and not self.link.is_stored:
                self.say(f"warning: {self.policy.warning}")

    def _once_it_is_stored(self) -> Status | None:
        """The policy goes back as Linux boots, before its helper can store it."""
        link = self.link
        may_come = self.awaits_the_helper and self.found.has_courier
        if not (may_come and link.is_stored is False and link.is_open):
            return None
        self.say("waiting for Linux's helper to store its policy")
        end = time.monotonic() + min(HELPER_SECONDS, link.patience)
        self.tries["see it stored"] = 0
        with contextlib.suppress(Failure, LookAgain):
            while time.monotonic() < end:
                # Over this connection, so of this boot.
                status = Status.read(link.ask("GET", "/v1/status"))
                if not status.unstored_of(POLICY_PARTS):
                    link.is_stored = True
                    return status
                if not status.has_courier:
                    link.pause()
                elif not self.gives_the_helper_time(status):
                    break
        return None

    def _reach_goal(self, status: Status) -> Status:
        while True:
            at_goal = False
            try:
                self.policy.see(status)
                at_goal = self.step(status)
                if at_goal and status.update.state == "running":
                    self.policy.conclude(succeeded=True)
            except LookAgain as trouble:
                self._bear(trouble)
            if self.last_status:
                return self.last_status
            before, status = status, self.link.look()
            if at_goal:
                if status.same_boot_as(before):
                    return status
                self.count_try("finish between two resets")

    @abstractmethod
    def step(self, status: Status) -> bool:
        """True at the goal."""

    def say(self, text: str) -> None:
        self.progress.say(self.device.label, text)

    def attempt(self, action: str, quarantine: bool = False) -> None:
        """Before each change."""
        self.count_try(action)
        self.policy.prepare(quarantine)

    def count_try(self, action: str) -> None:
        if self.tries[action] == MAX_TRIES:
            why = f": {self._last_trouble}" if self._last_trouble else ""
            raise Failure(Kind.GAVE_UP, f"tried {MAX_TRIES} times to {action}{why}")
        self.tries[action] += 1

    def gives_the_helper_time(self, status: Status) -> bool:
        """True after a pause, while Linux's helper may be storing a change."""
        if not status.has_courier or self.tries["see it stored"] >= COURIER_POLLS:
            return False
        self.count_try("see it stored")
        self.link.pause()
        return True

    def asks_for_the_role(self) -> bool:
        """True if it had to ask, which takes a fresh look. Only an admin goes on."""
        if self._is_admin:
            return False
        self.count_try("ask for your role")
        self.link.check_right_to_firmware()
        self._is_admin = True
        return True

    def allow_for_a_firmware_trial(self, seconds: int | None = None) -> None:
        """One that hangs or never answers keeps the device away until it ends."""
        if not self.link.grace:
            self.link.grace = seconds or USUAL_TRIAL_SECONDS
            longer = durations.brief(self.link.grace)
            self.say(f"allowing {longer} more, for a silent firmware to fall back")

    def order(self, action: str, saying: str, body: Document | None = None) -> None:
        """One of the requests that end in a reset."""
        self.attempt(action)
        self.say(saying)
        self.link.order_reset(f"/v1/{action}", body)
        self.obeyed.add(action)

    def order_under_quarantine(self, status: Status, action: str, saying: str) -> None:
        """Linux stays cut off even if its own reset swallows the request."""
        self.attempt(action, quarantine=True)
        self.say(saying)
        self.link.order_reset(f"/v1/{action}")

    def recover(self, status: Status) -> None:
        self.order_under_quarantine(status, "recover", "resetting into the hold")

    def settle(self, status: Status, release: bool) -> None:
        """Put the policy back. The note stays while another reset is to come."""
        self.attempt("put its policy back")
        self.policy.put_back(status, release)
        if status.update.state == "running":
            self.policy.forget()

    def settle_confirmed(self, status: Status) -> bool:
        """For a system that was confirmed before this run. True if it is released."""
        release = not status.quarantined or self.policy.releases_a_confirmed_system
        self.settle(status, release)
        return release

    def _begin(self) -> Status:
        while True:
            self.found = self.link.look(self.passing)
            if self.needs_updates and self.found.update.state == "off":
                raise Failure(
                    Kind.WRONG_STATE,
                    "it takes no updates: its firmware has no update.public_key",
                )
            try:
                self.policy = self._policy_for(self.found)
                return self.found
            except LookAgain as trouble:
                self.tries["begin"] += 1
                if self.tries["begin"] == MAX_TRIES:
                    raise trouble.failure from None
                self._bear(trouble)

    def _policy_for(self, found: Status) -> Policy:
        if found.claim is None:
            return Policy(self.link, self.device, found, self.say, self.digests)
        policy = StoredPolicy(
            self.link, self.device, found, self.say, self.digests, self.terms
        )
        policy.heeds_doubt = not self.undoes_losses
        return policy

    def _bear(self, trouble: LookAgain) -> None:
        self._last_trouble = str(trouble)
        self.say(f"{trouble}; looking again")
        self.link.pause()
