# SPDX-License-Identifier: BSD-3-Clause
"""The steps of an update that an operator can order one by one."""

from collections.abc import Collection, Sequence

from cna.documents import optional
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.image import AnyImage
from cna.update.job import Job
from cna.update.link import Link, Status
from cna.update.progress import Progress
from cna.update.state import LINUX, Slot, UpdateState

ONLY_HOLDS = "its recovery firmware is below the minimum version, and only holds"
LEASE_ENDED = "the lease ran out, and the device held: see its update.lease_seconds"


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
        if status.update.firmware.on_trial:
            self.say("warning: the reset ends the firmware's trial")
        self.recover(status)
        return False


class Boot(Job):
    def step(self, status: Status) -> bool:
        update = status.update
        if optional(status.document, "linux.powered_off", bool):
            raise Failure(Kind.WRONG_STATE, "Linux is powered off: use `cna reset`")
        firmware = self.found.update.firmware.trial
        if update.running:
            if self.tries["boot"]:
                self.settle(status, release=False)
                if firmware and not update.firmware.runs_from(firmware):
                    kinds = self.found.update.trials
                    raise fell_back(update, self.link.trial_error, kinds)
            return True
        # Only after a try: the fault may have passed.
        if update.is_stuck and not status.same_boot_as(self.found):
            raise Failure(Kind.WRONG_STATE, why_it_is_stuck(update))
        if firmware and update.is_out_of_lease and "boot" in self.obeyed:
            raise fell_back(update, LEASE_ENDED, self.found.update.trials)
        if firmware:
            self.allow_for_a_firmware_trial()
        self.order("boot", "leaving the hold")
        return False


class Confirm(Job):
    awaits_the_helper = True

    def __init__(
        self,
        link: Link,
        device: Device,
        progress: Progress,
        sha256: str | None = None,
        images: Sequence[AnyImage] = (),
    ) -> None:
        """Without a Linux's `sha256` or `images`, whatever is on trial."""
        super().__init__(link, device, progress)
        self._named = {LINUX: sha256} if sha256 else {}
        self._named |= {image.kind: image.sha256 for image in images}
        self._tried: dict[str, Slot] = {}

    def step(self, status: Status) -> bool:
        update = status.update
        if self._tried and has_left(self._tried, update):
            if update.running:
                self.settle(status, release=False)
            raise fell_back(update, kinds=self._tried)
        if update.state == "trial":
            self._confirm(update)
            return False
        if self._tried:
            self.settle(status, self.policy.was_on_the_network)
        elif not (self._named and update.running and self._runs_the_named(update)):
            raise _wrong_state("nothing is on trial", update)
        elif self.policy.unfinished:
            self.settle_confirmed(status)
        return True

    def _runs_the_named(self, update: UpdateState) -> bool:
        return all(update.banks[kind].runs(it) for kind, it in self._named.items())

    def _confirm(self, update: UpdateState) -> None:
        self._tried = self._tried or update.trials
        if not self._runs_the_named(update):
            raise _wrong_state("another image is on trial", update)
        for kind in update.trials:
            if kind not in (self._named or self._tried):
                problem = f"a {kind} image that you did not name is on trial"
                raise _wrong_state(problem, update)
        if not (update.firmware.on_trial and self.asks_for_the_role()):
            self.order("confirm", "confirming", update.confirmation())


class Revert(Job):
    def step(self, status: Status) -> bool:
        if status.update.trials:
            self.policy.forbid_release()
            self.order_under_quarantine(status, "revert", "reverting")
            return False
        if not self.tries["revert"]:
            raise _wrong_state("nothing is on trial", status.update)
        self.settle(status, release=False)
        return True


def has_left(slots: dict[str, Slot], update: UpdateState) -> bool:
    """Whether it runs anything but these slots, which are by kind."""
    return update.running is None or not all(
        update.banks[kind].runs_from(slot) for kind, slot in slots.items()
    )


def fell_back(
    update: UpdateState, complaint: str | None = None, kinds: Collection[str] = (LINUX,)
) -> Failure:
    reasons = ("the trial ended unconfirmed", complaint, *update.problems_of(kinds))
    return Failure(Kind.FELL_BACK, "; ".join(filter(None, reasons)))


def why_it_is_stuck(update: UpdateState) -> str:
    if update.firmware.holds_only:
        return f"{ONLY_HOLDS}: install a firmware with `cna update`"
    why = f": {update.problem}" if update.problem else ""
    return f"it has no valid slot to boot{why}"


def _wrong_state(problem: str, update: UpdateState) -> Failure:
    return Failure(Kind.WRONG_STATE, f"{problem}: {update.describe()}")
