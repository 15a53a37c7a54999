# SPDX-License-Identifier: BSD-3-Clause
"""The whole update of one device, from whatever state it is in."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update import health
from cna.update.image import NO_STORE, AnyImage, Firmware
from cna.update.job import Job
from cna.update.link import Link, Status
from cna.update.progress import Progress
from cna.update.state import FIRMWARE, LINUX, Slot, UpdateState
from cna.update.steps import LEASE_ENDED, ONLY_HOLDS, fell_back, has_left
from cna.update.upload import Uploader

NO_FIRMWARE_UPDATES = (
    "it takes no firmware updates: it must be flashed once with an "
    'update.firmware_key. See "Move a device to layout 2" in docs/guide/flashing.md'
)
NO_LINUX = "it has no Linux that it can boot: give a Linux image with the firmware"
NOT_SENT = {
    FIRMWARE: "it already runs this firmware, so only the Linux is sent",
    LINUX: "it already runs this Linux, so only the firmware is sent, and that Linux "
    "runs during the trial. To reinstall it, run `cna recover` first",
}


@dataclass(frozen=True)
class Plan:
    image: AnyImage
    confirm: bool
    check: Sequence[str]
    # None: release a device that was on the network before.
    release: bool | None
    # Of the other kind.
    second: AnyImage | None = None

    @property
    def images(self) -> list[AnyImage]:
        """The firmware first, so that its refusal spares the longer upload."""
        given = filter(None, (self.image, self.second))
        return sorted(given, key=lambda image: image.kind != FIRMWARE)


class Update(Job):
    awaits_the_helper = True

    def __init__(
        self, link: Link, device: Device, progress: Progress, plan: Plan
    ) -> None:
        super().__init__(link, device, progress)
        self._plan = plan
        self._images = {image.kind: image for image in plan.images}
        self._what = "the " + " and the ".join(each.noun for each in plan.images)
        self.digests = [image.sha256 for image in plan.images]
        self.terms = {"sha256": self.digests[-1]}
        if plan.release:
            self.terms["release"] = True
        self._uploader = Uploader(self)
        # The kinds that ran confirmed when they were last seen running.
        self._kept: dict[str, bool] = {}
        # Where the others went, once all of them are there.
        self._slots: dict[str, Slot] = {}
        self._trial: Status | None = None
        self._trial_deadline = 0.0
        self._healthy = False
        self._complaint: str | None = None
        # Raised once the device is back on what it had.
        self._failure: Failure | None = None

    def step(self, status: Status) -> bool:
        update = status.update
        if status is self.found:
            self._mind_the_old_linux(status)
        if self._failure:
            self._back_out(status, self._failure)
            return False
        wanted = self._wanted(update)
        missing = [each for each in wanted if not self._is_installed(each, update)]
        unwanted = update.trials.keys() - {each.kind for each in wanted}
        if wanted and not missing and not unwanted:
            self._slots = update.trials
        if not wanted:
            self._leave_alone(status)
            return True
        if status is self.found:
            for kind in self._images.keys() - {each.kind for each in wanted}:
                self.say(NOT_SENT[kind])
        if self._has_fallen_back(update, missing):
            self._fall_back(update)
        elif self._slots and update.state == "running":
            self.settle(status, self._release)
            self.say(f"runs {self._what}, confirmed")
            return True
        elif objection := self._objection_of(status, missing):
            self._refused(objection)
        elif wanted[0].kind == FIRMWARE and self.asks_for_the_role():
            pass
        elif unwanted:
            # Or it would be tried and confirmed with ours.
            if self._may_reset(status):
                saying = f"dropping an earlier trial of a {min(unwanted)} image"
                self.order_under_quarantine(status, "revert", saying)
        elif missing:
            self._install(status, missing[0])
        elif self.found.claim and not status.claim:
            self._refused(
                Failure(Kind.IMAGE_REFUSED, f"the firmware is refused: {NO_STORE}")
            )
        elif update.state == "trial":
            return self._try(status)
        else:
            self._allow_for_silence()
            self.order("boot", "installed; booting it on trial")
        return False

    @property
    def _release(self) -> bool:
        wanted = self._plan.release
        return self.policy.was_on_the_network if wanted is None else wanted

    def _mind_the_old_linux(self, found: Status) -> None:
        """A release that another update has left over was not meant for it."""
        stays = LINUX not in self._images and self._plan.release is None
        if stays and found.quarantined and not self.policy.carries_on:
            self.policy.forbid_release()

    def _wanted(self, update: UpdateState) -> list[AnyImage]:
        """The images that need a trial."""
        images = self._plan.images
        if self._slots:
            return [each for each in images if each.kind in self._slots]
        for image in images:
            if (bank := update.banks[image.kind]).running:
                self._kept[image.kind] = bank.runs_confirmed(image.sha256)
        wanted = [each for each in images if not self._kept.get(each.kind)]
        # A hold asks for a fresh copy.
        return wanted if wanted or update.running else list(images)

    def _is_installed(self, image: AnyImage, update: UpdateState) -> bool:
        """Whether it is about to be tried, or is on trial."""
        bank = update.banks[image.kind]
        if bank.trial is None or bank.trial.sha256 != image.sha256:
            return False
        if update.running:
            return bank.on_trial
        if image.kind == FIRMWARE:
            return True
        # A hold also shows a Linux's trial that has begun, and that no boot repeats.
        return update.state == "installed" and self._uploader.latest in (None, image)

    def _has_fallen_back(self, update: UpdateState, missing: list[AnyImage]) -> bool:
        if not self._slots:
            return False
        if update.running is None:
            was_tried = bool(missing and (self.tries["boot"] or self._trial))
            return was_tried or self._lease_has_ended_it(update)
        return has_left(self._slots, update) or not all(
            update.banks[each.kind].runs(each.sha256) for each in self._plan.images
        )

    def _lease_has_ended_it(self, update: UpdateState) -> bool:
        """A firmware brings its own lease. A short one leaves it still installed."""
        was_tried = "boot" in self.obeyed or self._trial is not None
        return was_tried and FIRMWARE in self._slots and update.is_out_of_lease

    def _fall_back(self, update: UpdateState) -> None:
        lost = [
            image
            for kind, image in self._images.items()
            if kind not in self._slots and not update.banks[kind].runs(image.sha256)
        ]
        if lost and (update.running or update.is_stuck):
            # Linux can overwrite the slot of an image that needed no upload.
            self.say(f"it has lost the {lost[0].noun} that it ran; installing it too")
            self._kept, self._slots, self._trial = {}, {}, None
            self.tries["boot"] = 0
            self.obeyed.clear()
            return
        complaint = self.link.trial_error or self._complaint
        if self._lease_has_ended_it(update):
            complaint = LEASE_ENDED
        elif update.lacks_a_linux and LINUX not in self._images:
            complaint = NO_LINUX
        self._failure = fell_back(update, complaint, self._images)

    def _leave_alone(self, status: Status) -> None:
        held = status.quarantined
        if status.update.state == "trial":
            self.say("another kind of image is on trial, and is left as it is")
        elif held and self._plan.release is False and self.policy.unfinished:
            self.settle(status, release=False)
        elif self.link.has_sent_a_change or self.policy.unfinished:
            held = not self.settle_confirmed(status)
        if held and self._plan.release and status.claim:
            raise Failure(
                Kind.WRONG_STATE,
                f"it already runs {self._what}, and stays quarantined: "
                "`cna recover` first to install it afresh, or run `cna release`",
            )
        quarantine = ", and stays quarantined" if held else ""
        self.say(f"already runs {self._what}{quarantine}")

    def _objection_of(self, status: Status, missing: list[AnyImage]) -> Failure | None:
        update, firmware = status.update, status.update.firmware
        if FIRMWARE in self._images and not firmware.updates:
            return Failure(Kind.WRONG_STATE, NO_FIRMWARE_UPDATES)
        for image in missing:
            if why := image.objection_of(update, status.document):
                return Failure(
                    Kind.IMAGE_REFUSED, f"the {image.noun} is refused: {why}"
                )
        if LINUX not in self._images and update.lacks_a_linux:
            return Failure(Kind.WRONG_STATE, NO_LINUX)
        if FIRMWARE not in self._images and firmware.holds_only:
            return Failure(Kind.WRONG_STATE, f"{ONLY_HOLDS}: give a firmware image too")
        return None

    def _refused(self, failure: Failure) -> None:
        self._failure = failure
        if not self.link.has_sent_a_change:
            raise failure

    def _may_reset(self, status: Status) -> bool:
        """False after a pause."""
        if self.link.has_sent_a_change or not status.lost_by_a_reset:
            return True
        if self.gives_the_helper_time(status):
            return False
        raise Failure(
            Kind.NOT_STORED,
            f"not stored: {', '.join(status.lost_by_a_reset)}. "
            "The update would lose that: have an admin run `cna store` first",
        )

    def _install(self, status: Status, image: AnyImage) -> None:
        if status.update.state != "hold":
            if self._may_reset(status):
                self.recover(status)
        elif refusal := self._uploader.refusal_in(status):
            self._refused(Failure(Kind.IMAGE_REFUSED, refusal))
        else:
            self._uploader.send(image, status)

    def _allow_for_silence(self) -> None:
        firmware = self._images.get(FIRMWARE)
        if FIRMWARE in self._slots and isinstance(firmware, Firmware):
            self.allow_for_a_firmware_trial(firmware.trial_seconds)

    def _try(self, status: Status) -> bool:
        plan = self._plan
        if not status.same_boot_as(self._trial):
            self._allow_for_silence()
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
            self.order("confirm", "healthy; confirming", status.update.confirmation())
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

    def _owns_a_trial(self, update: UpdateState) -> bool:
        """Whether an image of this run is on trial, or would be at the next boot."""
        if update.state == "hold" and self._slots:
            return self._lease_has_ended_it(update) and bool(update.trials)
        return any(self._is_installed(each, update) for each in self._plan.images)

    def _back_out(self, status: Status, failure: Failure) -> None:
        update, found = status.update, self.found
        if self._owns_a_trial(update):
            self.order_under_quarantine(status, "revert", "reverting")
            return
        # A hold that comes after the installation is someone else's.
        was_held = found.update.state == "hold"
        is_ours = not was_held and self.tries["recover"] and not self._slots
        is_requested = update.state == "hold" and update.hold_reason == "requested"
        if (is_requested and is_ours) or self._lease_has_ended_it(update):
            self.order("boot", "leaving the hold")
            return
        # Dropping half an update has ended a hold that this run did not begin.
        if update.running and was_held and self.tries["revert"] and not self._slots:
            self.recover(status)
            return
        if update.running:
            # The old system may be the reason for the update, so it is released
            # only if this run saw it on the network.
            seen = not found.quarantined and found.update.running == update.running
            seen = seen and self.policy.was_on_the_network
            self.settle(status, seen and self._plan.release is not False)
        raise Failure(failure.kind, f"{failure.message}. Now: {update.describe()}")
