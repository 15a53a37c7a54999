# SPDX-License-Identifier: BSD-3-Clause
"""What a device says about its slots and its update. Problems are ValueErrors."""

import re
from dataclasses import dataclass, field
from typing import Self

from cna import boot, durations
from cna.documents import Document, check_version, optional, required

VERSION = 1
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


@dataclass(frozen=True)
class UpdateState:
    """The "update" object. `state` is "off" on a device without updates."""

    state: str = "off"
    hold_reason: str | None = None
    board: str = ""
    minimum_version: int = 0
    slots: list[Slot] = field(default_factory=list)
    running: Slot | None = None
    upload: Upload | None = None
    # The last result's reason, if it was a failure.
    problem: str | None = None
    trial_left: float | None = None
    lease_left: float | None = None

    @classmethod
    def read(cls, update: Document | None) -> Self:
        if update is None:
            return cls()
        check_version(update, VERSION)
        if not required(update, "enabled", bool):
            return cls()
        slots = {name: _slot(update, name) for name in boot.SLOTS}
        return cls(
            state=required(update, "state", str),
            hold_reason=optional(update, "hold_reason", str),
            board=optional(update, "board", str) or "",
            minimum_version=optional(update, "minimum_version", int) or 0,
            slots=list(slots.values()),
            running=slots.get(optional(update, "running_slot", str) or ""),
            upload=_upload(update),
            problem=_problem(update),
            trial_left=optional(update, "trial_expires_in_seconds", float),
            lease_left=optional(update, "lease_expires_in_seconds", float),
        )

    def runs(self, sha256: str, state: str) -> bool:
        """Whether that image has been booted, and the device is in that state."""
        running = self.running
        return self.state == state and running is not None and running.sha256 == sha256

    def left_the_slot_of(self, earlier: Self) -> bool:
        """A digest cannot tell, since both slots may hold the same image."""
        now, then = self.running, earlier.running
        return now is None or then is None or now.name != then.name

    @property
    def trial_slot(self) -> str | None:
        """Started or not. A hold keeps what an earlier one installed."""
        return next((each.name for each in self.slots if each.state == "trial"), None)

    def has_installed(self, sha256: str) -> bool:
        """Whether that image is about to be tried, or is on trial."""
        if self.state != "installed":
            return self.runs(sha256, "trial")
        return any(
            (each.state, each.sha256) == ("trial", sha256) for each in self.slots
        )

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
        elif self.running and self.state in ("running", "trial"):
            words = [f"{self.state} {self.running.describe()}"]
        if self.trial_left is not None:
            words.append(f"{durations.brief(int(self.trial_left))} left")
        if self.lease_left is not None:
            words.append(f"lease {durations.brief(int(self.lease_left))}")
        return ", ".join(words)


def _slot(update: Document, name: str) -> Slot:
    sha256 = optional(update, f"slots.{name}.sha256", str)
    if sha256 is not None and not DIGEST.fullmatch(sha256):
        raise ValueError(f"slots.{name}.sha256 is not a digest")
    return Slot(
        name,
        optional(update, f"slots.{name}.state", str) or "empty",
        optional(update, f"slots.{name}.security_version", int),
        sha256,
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
