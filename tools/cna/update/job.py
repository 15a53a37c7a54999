# SPDX-License-Identifier: BSD-3-Clause
"""Bring one device to a goal: look, take one step, and look again.

No step counts on the last one having worked. So a lost answer, a reset by
Linux, a power cut and a second run are all the same case.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection

from cna.documents import Document
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.link import PASSING_STATES, Link, LookAgain, Status
from cna.update.policy import Policy
from cna.update.progress import Progress

MAX_TRIES = 10


class Job(ABC):
    # The states that its first look waits out.
    passing: Collection[str] = PASSING_STATES
    found: Status
    policy: Policy

    def __init__(self, link: Link, device: Device, progress: Progress) -> None:
        self.link = link
        self.device = device
        self.progress = progress
        self.tries: Counter[str] = Counter()
        self._last_trouble: str | None = None

    def run(self) -> Status:
        """The status at the goal, or a Failure."""
        status = self._begin()
        while True:
            at_goal = False
            try:
                at_goal = self.step(status)
            except LookAgain as trouble:
                self._bear(trouble)
            before, status = status, self.link.look()
            if at_goal:
                if status.same_boot_as(before):
                    return status
                self.attempt("finish between two resets")

    @abstractmethod
    def step(self, status: Status) -> bool:
        """True at the goal."""

    def say(self, text: str) -> None:
        self.progress.say(self.device.label, text)

    def attempt(self, action: str) -> None:
        if self.tries[action] == MAX_TRIES:
            why = f": {self._last_trouble}" if self._last_trouble else ""
            raise Failure(Kind.GAVE_UP, f"tried {MAX_TRIES} times to {action}{why}")
        if not self.link.has_sent_a_change:
            self.policy.remember()
        self.tries[action] += 1

    def order(self, action: str, saying: str, body: Document | None = None) -> None:
        """One of the requests that end in a reset."""
        self.attempt(action)
        self.say(saying)
        self.link.order_reset(f"/v1/{action}", body)

    def order_under_quarantine(self, status: Status, action: str, saying: str) -> None:
        """Linux stays cut off even if its own reset swallows the request."""
        self.attempt(action)
        self.policy.quarantine(status)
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

    def _begin(self) -> Status:
        while True:
            self.found = self.link.look(self.passing)
            if self.found.update.state == "off":
                raise Failure(
                    Kind.WRONG_STATE,
                    "it takes no updates: its firmware has no update.public_key",
                )
            try:
                self.policy = Policy(self.link, self.device, self.found, self.say)
                return self.found
            except LookAgain as trouble:
                self.tries["begin"] += 1
                if self.tries["begin"] == MAX_TRIES:
                    raise trouble.failure from None
                self._bear(trouble)

    def _bear(self, trouble: LookAgain) -> None:
        self._last_trouble = str(trouble)
        self.say(f"{trouble}; looking again")
        self.link.pause()
