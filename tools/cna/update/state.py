# SPDX-License-Identifier: BSD-3-Clause
"""What a device says about its slots and its update. Problems are ValueErrors."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from cna import boot, durations
from cna.documents import Document, check_version, optional, required

VERSION = 1
# The kinds of image.
FIRMWARE, LINUX = "firmware", "Linux"
SLOTS = boot.SLOTS
DIGEST = re.compile(f"[0-9a-f]{{{2 * boot.DIGEST_SIZE}}}")


@dataclass(frozen=True)
class Slot:
    name: str
    state: str
    security_version: int | None
    sha256: str | None

    def describe(self) -> str:
        version = self.security_version
        return f"slot {self.name}" + ("" if version is None else f", version {version}")


@dataclass(frozen=True)
class Upload:
    size: int
    received: int
    sha256: str | None


class Bank:
    """The two slots for one kind of image."""

    minimum_version: int
    slots: list[Slot]
    running: Slot | None
    # Of the running one.
    on_trial: bool
    # The last result's reason, if it was a failure.
    problem: str | None

    @property
    def trial(self) -> Slot | None:
        """Started or not. A hold keeps what an earlier one installed."""
        return next((each for each in self.slots if each.state == "trial"), None)

    def runs(self, sha256: str) -> bool:
        return self.running is not None and self.running.sha256 == sha256

    def runs_confirmed(self, sha256: str) -> bool:
        return self.runs(sha256) and not self.on_trial

    def runs_from(self, slot: Slot) -> bool:
        """A digest alone cannot tell, since both slots may hold the same image."""
        now = self.running
        return now is not None and (now.name, now.sha256) == (slot.name, slot.sha256)

    def describe_as(self, kind: str) -> str | None:
        """For a device that has both kinds."""
        if (slot := self.running) is None:
            return None
        what = f"{kind} slot {slot.name}" if slot.name in SLOTS else f"recovery {kind}"
        if self.on_trial:
            what += " on trial"
        version = slot.security_version
        return what + ("" if version is None else f" (security version {version})")


@dataclass(frozen=True)
class FirmwareState(Bank):
    """The "firmware" object. Nothing is `running` on a device that has none."""

    minimum_version: int = 0
    slots: list[Slot] = field(default_factory=list)
    running: Slot | None = None
    on_trial: bool = False
    problem: str | None = None
    version: str | None = None
    updates: bool = False
    holds_only: bool = False
    keys: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, firmware: Document | None) -> Self:
        if firmware is None:
            return cls()
        on_trial = required(firmware, "on_trial", bool)
        return cls(
            minimum_version=optional(firmware, "minimum_version", int) or 0,
            slots=[_slot(firmware, name) for name in SLOTS],
            running=Slot(
                required(firmware, "running_slot", str),
                "trial" if on_trial else "confirmed",
                optional(firmware, "security_version", int),
                _digest(firmware, "sha256"),
            ),
            on_trial=on_trial,
            problem=_problem(firmware),
            version=optional(firmware, "version", str),
            updates=required(firmware, "updates", bool),
            holds_only=bool(optional(firmware, "holds_only", bool)),
            keys=[str(name) for name in optional(firmware, "keys", list) or []],
        )


@dataclass(frozen=True)
class UpdateState(Bank):
    """The "update" object, whose slots are Linux's. Without updates it is "off"."""

    # Their order is released.
    state: str = "off"
    hold_reason: str | None = None
    board: str = ""
    minimum_version: int = 0
    slots: list[Slot] = field(default_factory=list)
    running: Slot | None = None
    upload: Upload | None = None
    problem: str | None = None
    trial_left: float | None = None
    lease_left: float | None = None
    on_trial: bool = False
    firmware: FirmwareState = FirmwareState()

    @classmethod
    def of(cls, status: Document) -> Self:
        return cls.read(
            optional(status, "update", dict), optional(status, "firmware", dict)
        )

    @classmethod
    def read(cls, update: Document | None, firmware: Document | None = None) -> Self:
        its_firmware = FirmwareState.read(firmware)
        if update is not None:
            check_version(update, VERSION)
        if update is None or not required(update, "enabled", bool):
            return cls(firmware=its_firmware)
        state = required(update, "state", str)
        slots = {name: _slot(update, name) for name in SLOTS}
        running = slots.get(optional(update, "running_slot", str) or "")
        is_firmwares = its_firmware.on_trial and running and running.state != "trial"
        return cls(
            state=state,
            hold_reason=optional(update, "hold_reason", str),
            board=optional(update, "board", str) or "",
            minimum_version=optional(update, "minimum_version", int) or 0,
            slots=list(slots.values()),
            running=running,
            on_trial=state == "trial" and not is_firmwares,
            upload=_upload(update),
            problem=_problem(update),
            trial_left=optional(update, "trial_expires_in_seconds", float),
            lease_left=optional(update, "lease_expires_in_seconds", float),
            firmware=its_firmware,
        )

    @property
    def banks(self) -> dict[str, Bank]:
        return {FIRMWARE: self.firmware, LINUX: self}

    @property
    def trials(self) -> dict[str, Slot]:
        """By kind. They are tried, confirmed and dropped together."""
        return {kind: bank.trial for kind, bank in self.banks.items() if bank.trial}

    @property
    def trial_slot(self) -> str | None:
        return self.trial.name if self.trial else None

    def runs(self, sha256: str, state: str | None = None) -> bool:
        return super().runs(sha256) and state in (None, self.state)

    def left_the_slot_of(self, earlier: Self) -> bool:
        return not (earlier.running and self.runs_from(earlier.running))

    def has_installed(self, sha256: str) -> bool:
        """Whether that Linux is about to be tried, or is on trial."""
        if self.state != "installed":
            return self.runs(sha256) and self.on_trial
        return self.trial is not None and self.trial.sha256 == sha256

    def problems_of(self, kinds: Collection[str]) -> list[str]:
        """Another kind's last result may be an old one."""
        problems = {
            FIRMWARE: self.firmware.problem and f"firmware: {self.firmware.problem}",
            LINUX: self.problem,
        }
        return [it for kind, it in problems.items() if it and kind in kinds]

    @property
    def is_stuck(self) -> bool:
        """It holds because it could boot no Linux."""
        return self.state == "hold" and self.hold_reason == "no_valid_slot"

    @property
    def is_out_of_lease(self) -> bool:
        return self.state == "hold" and self.hold_reason == "lease"

    @property
    def lacks_a_linux(self) -> bool:
        if self.hold_reason == "no_valid_slot" and not self.firmware.holds_only:
            return True
        return not any(each.state in ("confirmed", "spare") for each in self.slots)

    def confirmation(self) -> Document:
        """The body that confirms what runs now, and nothing else."""
        body = {"sha256": self.running and self.running.sha256}
        if self.firmware.on_trial and self.firmware.running:
            body["firmware_sha256"] = self.firmware.running.sha256
        return body

    def received_of(self, sha256: str, size: int) -> int:
        """Where an upload of that image should start."""
        upload = self.upload
        if upload is None or (upload.sha256, upload.size) != (sha256, size):
            return 0
        # Only a last byte submits an upload.
        return max(0, min(upload.received, size - 1))

    def describe(self) -> str:
        words = [self.state]
        if self.state == "hold":
            if self.hold_reason not in (None, "requested"):
                words.append(str(self.hold_reason).replace("_", " "))
            if self.upload and self.upload.size > 0:
                percent = 100 * self.upload.received // self.upload.size
                words.append(f"{percent}% received")
        if self.firmware.updates:
            kinds = (self.describe_as(LINUX), self.firmware.describe_as(FIRMWARE))
            words += filter(None, kinds)
        elif self.running and self.state in ("running", "trial"):
            words = [f"{self.state} {self.running.describe()}"]
        if self.trial_left is not None:
            words.append(f"{durations.brief(int(self.trial_left))} left")
        if self.lease_left is not None:
            words.append(f"lease {durations.brief(int(self.lease_left))}")
        return ", ".join(words)


def _digest(document: Document, path: str) -> str | None:
    sha256 = optional(document, path, str)
    if sha256 is not None and not DIGEST.fullmatch(sha256):
        raise ValueError(f"{path} is not a digest")
    return sha256


def _slot(update: Document, name: str) -> Slot:
    return Slot(
        name,
        optional(update, f"slots.{name}.state", str) or "empty",
        optional(update, f"slots.{name}.security_version", int),
        _digest(update, f"slots.{name}.sha256"),
    )


def _upload(update: Document) -> Upload | None:
    if optional(update, "upload", dict) is None:
        return None
    return Upload(
        required(update, "upload.size", int),
        required(update, "upload.received", int),
        optional(update, "upload.sha256", str),
    )


def _problem(update: Document) -> str | None:
    if optional(update, "last_result.ok", bool) is not False:
        return None
    code = required(update, "last_result.code", str)
    return f"{required(update, 'last_result.reason', str)} ({code})"
