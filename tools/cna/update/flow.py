# SPDX-License-Identifier: BSD-3-Clause
"""The whole update of one device, from whatever state it is in."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from cna import image_keys
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update import health
from cna.update.image import Image
from cna.update.job import Job
from cna.update.link import Link, Status
from cna.update.progress import Progress
from cna.update.steps import fell_back


@dataclass(frozen=True)
class Plan:
    image: Image
    confirm: bool
    check: Sequence[str]
    # None: release a device that was on the network before.
    release: bool | None


class Update(Job):
    def __init__(
        self, link: Link, device: Device, progress: Progress, plan: Plan
    ) -> None:
        super().__init__(link, device, progress)
        self._plan = plan
        self._sha256 = plan.image.sha256
        self.terms = {"sha256": self._sha256}
        if plan.release:
            self.terms["release"] = True
        self._furthest = 0
        # The status before an upload that was sent to its end, and if it was answered.
        self._sent: Status | None = None
        self._submitted = False
        # Where the image went. Its digest cannot tell: both slots may hold it.
        self._slot: str | None = None
        self._trial: Status | None = None
        self._trial_deadline = 0.0
        self._healthy = False
        self._complaint: str | None = None
        # Raised once the device is back on what it had.
        self._failure: Failure | None = None

    def step(self, status: Status) -> bool:
        update = status.update
        if update.has_installed(self._sha256):
            self._slot = update.trial_slot
        if self._failure:
            self._back_out(status, self._failure)
        elif self._slot and update.running and update.running.name != self._slot:
            self._failure = fell_back(update, self._complaint)
        elif update.runs(self._sha256, "running"):
            self._finish(status)
            return True
        elif update.runs(self._sha256, "trial"):
            return self._try(status)
        elif update.has_installed(self._sha256):
            self.order("boot", "installed; booting it on trial")
        elif self.tries["boot"] or self._trial:
            self._failure = fell_back(update, self._complaint)
        elif objection := self._objection_of(status):
            self._refused(f"the image is refused: {objection}")
        elif update.state != "hold":
            self._enter_hold(status)
        elif refusal := self._refusal_in(status):
            self._refused(f"the device refused the image: {refusal}")
        else:
            self._upload(status)
        return False

    @property
    def _release(self) -> bool:
        wanted = self._plan.release
        return self.policy.was_on_the_network if wanted is None else wanted

    def _finish(self, status: Status) -> None:
        if self._slot:
            self.settle(status, self._release)
            self.say("runs the image, confirmed")
            return
        held = status.quarantined
        if held and self._plan.release is False and self.policy.unfinished:
            self.settle(status, release=False)
        elif self.link.has_sent_a_change or self.policy.unfinished:
            held = not self.settle_confirmed(status)
        if held and self._plan.release and status.claim:
            raise Failure(
                Kind.WRONG_STATE,
                "it already runs the image, and stays quarantined: "
                "`cna recover` first to install it afresh, or run `cna release`",
            )
        self.say(f"already runs the image{', and stays quarantined' if held else ''}")

    def _enter_hold(self, status: Status) -> None:
        if self.link.has_sent_a_change or not status.lost_by_a_reset:
            self.recover(status)
        elif not self.gives_the_helper_time(status):
            raise Failure(
                Kind.NOT_STORED,
                f"not stored: {', '.join(status.lost_by_a_reset)}. "
                "The update would lose that: have an admin run `cna store` first",
            )

    def _objection_of(self, status: Status) -> str | None:
        image = self._plan.image
        return image.objection_of(status.update) or image_keys.objection_of(
            status.document, image.description.key_names
        )

    def _refused(self, reason: str) -> None:
        self._failure = Failure(Kind.IMAGE_REFUSED, reason)
        if not self.link.has_sent_a_change:
            raise self._failure

    def _refusal_in(self, status: Status) -> str | None:
        sent, update = self._sent, status.update
        if sent is None or not status.same_boot_as(sent) or update.upload:
            return None
        # Without an answer to the upload, the same result may be an older one's.
        is_new = self._submitted or update.problem != sent.update.problem
        return update.problem if is_new else None

    def _upload(self, status: Status) -> None:
        image, label = self._plan.image, self.device.label
        size = len(image.data)
        first = status.update.received_of(self._sha256, size)
        if first > self._furthest:
            self._furthest = first
            self.tries["upload"] = 0
        self.attempt("upload")
        self.say(f"resuming the upload at byte {first}" if first else "uploading")
        self._sent, self._submitted = None, False

        def on_progress(position: int) -> None:
            self.progress.uploading(label, position, size)
            if position == size:
                self._sent = status

        try:
            on_progress(first)
            self.link.upload(image, first, on_progress)
        finally:
            self.progress.upload_ended(label)
        self._submitted = True
        self.say("uploaded; waiting for the device to check and install it")

    def _try(self, status: Status) -> bool:
        plan = self._plan
        if not status.same_boot_as(self._trial):
            if plan.check or not plan.confirm:
                # Whoever judges it needs to reach it.
                self.settle(status, self._release)
            self.attempt("start a trial")
            self._trial, self._healthy = status, False
            self._trial_deadline = time.monotonic() + self.link.patience
            self.say(status.update.describe())
        if not plan.confirm:
            return True
        self.policy.keep_alive()
        if self._healthy:
            self.order("confirm", "healthy; confirming", {"sha256": self._sha256})
        elif time.monotonic() >= self._trial_deadline:
            reason = f"the new system was not healthy within --wait: {self._complaint}"
            self._failure = Failure(Kind.UNHEALTHY, reason)
        else:
            self._judge(status)
        return False

    def _judge(self, status: Status) -> None:
        if self._plan.check:
            end = self._trial_deadline
            if status.update.trial_left is not None:
                end = min(end, time.monotonic() + status.update.trial_left)
            variables = {
                "CNA_DEVICE": self.device.label,
                "CNA_DEVICE_NAME": self.device.name,
                "CNA_DEVICE_HOST": self.device.host,
            }
            complaint = health.complaint_of_check(
                self._plan.check, variables, end, self.link.interrupted
            )
        else:
            complaint = health.complaint_about_frames(status.document)
        if complaint is None:
            self._healthy = True
            return
        # A run that was cut short says less than one that failed.
        if self._complaint is None or complaint != health.UNFINISHED:
            if self._complaint is None:
                self.say(f"waiting for it to be healthy: {complaint}")
            self._complaint = complaint
        self.link.pause()

    def _back_out(self, status: Status, failure: Failure) -> None:
        update, found = status.update, self.found
        if update.has_installed(self._sha256):
            self.order_under_quarantine(status, "revert", "reverting")
            return
        # A hold that comes after the installation is someone else's.
        is_ours = found.update.state != "hold" and self.tries["recover"]
        is_ours = is_ours and not self._slot
        if update.state == "hold" and update.hold_reason == "requested" and is_ours:
            self.order("boot", "leaving the hold")
            return
        if update.running:
            # The old system may be the reason for the update, so it is released
            # only if this run saw it on the network.
            seen = not found.quarantined and found.update.running == update.running
            seen = seen and self.policy.was_on_the_network
            self.settle(status, seen and self._plan.release is not False)
        raise Failure(failure.kind, f"{failure.message}. Now: {update.describe()}")
