# SPDX-License-Identifier: BSD-3-Clause
"""The host rig's device with a boot loader's two slots, and operators who run `cna`."""

import hashlib
import json
import ssl
import struct
import zlib
from pathlib import Path
from typing import NamedTuple

from store_rig import HOLD, INSTALLED, INSTALLING, RESETTING, RUNNING, TRIAL, Device
from transport_rig import CHECK_UPLOAD, IP, START_UPDATES

from cna import fit, pki
from cna.cli import main
from lab import provisioning

EMPTY, CONFIRMED, ON_TRIAL, FAILED, SPARE = range(5)  # enum cna_slot_state
LEAVE_HOLD, ENTER_HOLD, CONFIRM, REVERT = range(4)  # enum cna_update_request
WAS_INSTALLED, WAS_CONFIRMED, WAS_REVERTED, NOT_CONFIRMED = 1, 2, 3, 15  # the codes
SLOT = struct.Struct("=3I4x32s")
REPORT = struct.Struct(f"=6I{2 * SLOT.size}s32s96s")


class Slot(NamedTuple):
    state: int = EMPTY
    version: int = 0
    size: int = 0
    sha256: bytes = b""


class UpdatableDevice(Device):
    """It installs any of `images` that is uploaded whole."""

    def __init__(self, images, **options):
        self._images = {zlib.crc32(image): image for image in images}
        self.slots = [Slot(CONFIRMED, 1, 9, b"old"), Slot()]
        self._fell_back = False
        self._code = 0
        self.holds = 0
        super().__init__(updates=RUNNING, **options)

    def runs(self, image):
        confirmed = self.slots[self._slot(CONFIRMED)].sha256
        return self.updates == RUNNING and confirmed == hashlib.sha256(image).digest()

    def command(self, operation, value=0, **options):
        if operation == START_UPDATES:
            if self._fell_back:
                # For its quarantine, which the monitor starts for this report too.
                super().command(operation, HOLD)
            options["message"] = self._report()
        return super().command(operation, value, **options)

    def pass_time(self, seconds):
        report = super().pass_time(seconds)
        if report.update_state != INSTALLING:
            return report
        self._install(self._images[self.command(CHECK_UPLOAD).upload_crc32])
        self.updates = INSTALLED
        return self.command(START_UPDATES, INSTALLED)

    def _install(self, image):
        version = fit.describe(image).security_version
        slot = Slot(ON_TRIAL, version, len(image), hashlib.sha256(image).digest())
        self.slots[1 - self._slot(CONFIRMED)] = slot
        self._code = WAS_INSTALLED

    def _stop(self, cause, changes, updates, usual_updates):
        report = self.settle()
        request = report.update_request if report.update_state == RESETTING else None
        trial = self._slot(ON_TRIAL)
        self._fell_back = False
        if trial is not None and request == CONFIRM:
            self._mark(self._slot(CONFIRMED), SPARE)
            self._mark(trial, CONFIRMED)
            self._code = WAS_CONFIRMED
        elif trial is not None and (self.updates == TRIAL or request == REVERT):
            self._mark(trial, FAILED)
            self._fell_back = True
            self._code = WAS_REVERTED if request == REVERT else NOT_CONFIRMED
        if usual_updates != HOLD and self._slot(ON_TRIAL) is not None:
            usual_updates = TRIAL
        self.holds += usual_updates == HOLD
        super()._stop(cause, changes, updates, usual_updates)

    def _mark(self, index, state):
        self.slots[index] = self.slots[index]._replace(state=state)

    def _slot(self, state):
        return next((n for n in (0, 1) if self.slots[n].state == state), None)

    def _flags(self):
        return int(self._fell_back)

    def _report(self):
        confirmed, trial = self._slot(CONFIRMED), self._slot(ON_TRIAL)
        running = {RUNNING: confirmed, TRIAL: confirmed if trial is None else trial}
        stage = {HOLD: 1, INSTALLED: 2}.get(self.updates, 0)
        slots = b"".join(SLOT.pack(*slot) for slot in self.slots)
        numbers = 1, stage, self._flags(), running.get(self.updates, 2), 1, self._code
        return REPORT.pack(*numbers, slots, b"nitrogen8m", b"")


class Run(NamedTuple):
    status: int
    entry: dict  # of the JSON report
    err: str


class Operator:
    """At a computer of their own, with a key of its own."""

    def __init__(self, folder, name, role, capsys, monkeypatch):
        self._ca = provisioning.operator().ca
        folder.mkdir()
        self._files = pki.issue_operator(self._ca.parent, name, folder, role=role)
        self._home = Path(folder, "state")
        self._capsys, self._monkeypatch = capsys, monkeypatch

    @property
    def notes(self):
        return sorted(self._home.glob("cna/*"))

    @property
    def has_ever_kept_notes(self):
        return self._home.exists()

    @property
    def context(self):
        context = ssl.create_default_context(cafile=self._ca)
        context.load_cert_chain(*self._files)
        return context

    def cna(self, port, *words):
        self._monkeypatch.setenv("XDG_STATE_HOME", str(self._home))
        cert, key = self._files
        options = ["--json", "--ca", self._ca, "--cert", cert, "--key", key]
        self._capsys.readouterr()
        status = main([*map(str, [*words, f"{IP}=127.0.0.1:{port}", *options])])
        out, err = self._capsys.readouterr()
        print(err, out)
        return Run(status, json.loads(out)["devices"][0], err)
