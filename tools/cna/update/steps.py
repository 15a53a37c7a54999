# SPDX-License-Identifier: BSD-3-Clause
"""The steps of an update that an operator can order one by one."""

from cna.documents import optional
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.job import Job
from cna.update.link import Link, Status
from cna.update.progress import Progress
from cna.update.state import UpdateState


class Recover(Job):
    # A boot loader that never reports must not keep a device from the hold.
    passing = ("installing", "resetting")

    def step(self, status: Status) -> bool:
        self.policy.forbid_release()
        if status.update.state == "hold":
            self.policy.prepare()
            return True
        if status.lost_by_a_reset:
            unstored = ", ".join(status.lost_by_a_reset)
            self.say(f"warning: the reset loses what is not stored: {unstored}")
        self.recover(status)
        return False


class Boot(Job):
    def step(self, status: Status) -> bool:
        update = status.update
        if optional(status.document, "linux.powered_off", bool):
            raise Failure(Kind.WRONG_STATE, "Linux is powered off: use `cna reset`")
        if update.running:
            if self.tries["boot"]:
                self.settle(status, release=False)
            return True
        # Only after a try: the fault may have passed.
        is_stuck = update.hold_reason == "no_valid_slot" and update.state == "hold"
        if is_stuck and not status.same_boot_as(self.found):
            why = f": {update.problem}" if update.problem else ""
            raise Failure(Kind.WRONG_STATE, f"it has no valid slot to boot{why}")
        self.order("boot", "leaving the hold")
        return False


class Confirm(Job):
    def __init__(
        self, link: Link, device: Device, progress: Progress, sha256: str | None
    ) -> None:
        super().__init__(link, device, progress)
        self._sha256 = sha256

    def step(self, status: Status) -> bool:
        update = status.update
        if self._sha256 is None and update.state == "trial" and update.running:
            self._sha256 = update.running.sha256
        if self.tries["confirm"] and update.left_the_slot_of(self.found.update):
            if update.running:
                self.settle(status, release=False)
            raise fell_back(update)
        if self._sha256 and update.runs(self._sha256, "running"):
            if self.tries["confirm"]:
                self.settle(status, self.policy.was_on_the_network)
            elif self.policy.unfinished:
                self.settle_confirmed(status)
            return True
        if self._sha256 and update.runs(self._sha256, "trial"):
            self.order("confirm", "confirming", {"sha256": self._sha256})
            return False
        what = "another image" if update.state == "trial" else "nothing"
        raise _wrong_state(f"{what} is on trial", update)


class Revert(Job):
    def step(self, status: Status) -> bool:
        if status.update.trial_slot:
            self.policy.forbid_release()
            self.order_under_quarantine(status, "revert", "reverting")
            return False
        if not self.tries["revert"]:
            raise _wrong_state("nothing is on trial", status.update)
        self.settle(status, release=False)
        return True


def fell_back(update: UpdateState, complaint: str | None = None) -> Failure:
    reasons = filter(None, ("the trial ended unconfirmed", complaint, update.problem))
    return Failure(Kind.FELL_BACK, "; ".join(reasons))


def _wrong_state(problem: str, update: UpdateState) -> Failure:
    return Failure(Kind.WRONG_STATE, f"{problem}: {update.describe()}")
