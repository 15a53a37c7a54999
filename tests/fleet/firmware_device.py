# SPDX-License-Identifier: BSD-3-Clause
"""The host rig's device with a boot loader that reports and updates its firmware."""

import hashlib
import struct

import courier
from made_up_keys import site_key
from store_rig import HOLD, RESETTING, STARTING, TRIAL, Device
from transport_rig import START_UPDATES
from updatable_device import (
    CONFIRM,
    CONFIRMED,
    FAILED,
    NOT_CONFIRMED,
    ON_TRIAL,
    REVERT,
    SLOT,
    SPARE,
    WAS_CONFIRMED,
    WAS_INSTALLED,
    WAS_REVERTED,
    Slot,
    UpdatableDevice,
)

from cna import firmware_image
from cna.image_keys import key_name

TOPIC, ID = 3, 0x01020304
REPORT = struct.Struct(f"<4BI32s32s4I32s{2 * SLOT.size}sI96s")
ANSWER = struct.Struct("<3BxI")
UPDATES, IS_ON_TRIAL = 1, 2
RECOVERY = 2
FIRMWARE_TRIAL = 4  # CNA_REPORT_FIRMWARE
FLASHED = hashlib.sha256(b"flashed").digest()
KEY = bytes.fromhex(key_name(site_key().public_key()))
NO_SLOTS = Slot(), Slot()


def report(slots=NO_SLOTS, **changes):
    """The bytes of a struct cna_firmware_report."""
    fields = {"topic": TOPIC, "version": 1, "running": RECOVERY, "flags": UPDATES}
    fields |= {"id": ID, "name": b"1.0", "sha256": FLASHED, "security_version": 1}
    fields |= {"minimum": 1, "recovery": 1, "key_count": 1, "keys": KEY}
    fields |= {"slots": b"".join(SLOT.pack(*slot) for slot in slots)}
    fields |= {"code": 0, "reason": b""}
    return REPORT.pack(*(fields | changes).values())


def tell(device, message):
    """The answer's upload_is_firmware, or None if no answer comes."""
    raw = courier.exchange(device.loader, message)
    if raw is None:
        return None
    _, version, is_firmware, number = ANSWER.unpack(raw)
    assert (version, number) == (1, ID)
    return bool(is_firmware)


class FirmwareDevice(UpdatableDevice):
    """With `hangs` set, a firmware on trial never gets as far as the agent."""

    def __init__(self, images, **options):
        self.firmware_slots = [Slot(), Slot()]
        self.hangs = False
        self._firmware_code = 0
        self._is_starting = False
        super().__init__(images, **options)

    def boot(self):
        self._is_starting = True
        super().boot()

    def command(self, operation, value=0, **options):
        if operation == START_UPDATES and self._is_starting:
            # For a fallback's quarantine. The agent does not run yet.
            super().command(operation, value)
            return Device.command(self, operation, STARTING)
        return super().command(operation, value, **options)

    def _begin_life(self):
        super()._begin_life()
        if self._is_starting:
            self._is_starting = False
            self.loader.forget()
            if self.has_store:
                self.loader.carry()
            self._tell()
            Device.command(self, START_UPDATES, self.updates, message=self._report())

    def _firmware(self, state):
        states = [slot.state for slot in self.firmware_slots]
        return states.index(state) if state in states else None

    def _change(self, old, new):
        if (index := self._firmware(old)) is not None:
            self.firmware_slots[index] = self.firmware_slots[index]._replace(state=new)

    def _is_trying(self):
        return self.updates == TRIAL and self._firmware(ON_TRIAL) is not None

    def _flags(self):
        return super()._flags() | FIRMWARE_TRIAL * self._is_trying()

    def _tell(self):
        fields = {"flags": UPDATES | IS_ON_TRIAL * self._is_trying()}
        running = self._firmware(ON_TRIAL if self._is_trying() else CONFIRMED)
        if running is not None:
            _, version, _, sha256 = self.firmware_slots[running]
            fields |= {"running": running, "name": b"%d.0" % version}
            fields |= {"security_version": version, "sha256": sha256}
        message = report(self.firmware_slots, code=self._firmware_code, **fields)
        answer = tell(self, message)
        assert answer is not None
        return answer

    def _install(self, image):
        if not self._tell():
            return super()._install(image)
        version = firmware_image.describe(image).security_version
        slot = Slot(ON_TRIAL, version, len(image), hashlib.sha256(image).digest())
        self.firmware_slots[self._firmware(CONFIRMED) == 0] = slot
        self._firmware_code = WAS_INSTALLED
        return self._tell()

    def _stop(self, cause, changes, updates, usual_updates):
        last = self.settle()
        request = last.update_request if last.update_state == RESETTING else None
        is_installed = self._firmware(ON_TRIAL) is not None
        hangs = self.hangs and usual_updates != HOLD
        fails = request != CONFIRM and (self._is_trying() or request == REVERT or hangs)
        if is_installed and request == CONFIRM:
            self._change(CONFIRMED, SPARE)
            self._change(ON_TRIAL, CONFIRMED)
            self._firmware_code = WAS_CONFIRMED
        elif is_installed and fails:
            self._change(ON_TRIAL, FAILED)
            self._firmware_code = WAS_REVERTED if request == REVERT else NOT_CONFIRMED
        elif is_installed and usual_updates != HOLD:
            usual_updates = TRIAL
        super()._stop(cause, changes, updates, usual_updates)
        self._fell_back |= is_installed and fails
