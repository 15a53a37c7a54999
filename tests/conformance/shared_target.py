# SPDX-License-Identifier: BSD-3-Clause
"""One booted board for many tests, since a boot takes longer than most tests."""

import warnings
from contextlib import nullcontext

import pytest

from lab.errors import LabError

RESTORE_TIMEOUT = 10


class SharedTarget:
    def __init__(self, boot):
        self._boot = boot
        self._target = None
        self._boot_failure = None
        self._handed_on = False
        # The console's output before this position belongs to earlier tests.
        self.checked_until = 0

    def get(self):
        if self._boot_failure is not None:
            pytest.fail(f"the board did not boot: {self._boot_failure}", pytrace=False)
        if self._target is None:
            try:
                self._target = self._boot()
            except LabError as error:
                # Every later test would wait for the same failure.
                self._boot_failure = error
                raise
            self.checked_until = 0
        return self._target

    def paused(self):
        return self._target.paused() if self._target else nullcontext()

    def hand_on(self):
        """Skip the coming restore: a fixture has cleaned up for the next test."""
        self._handed_on = True

    def recycle(self, dirty):
        """Restore the board for the next test, or else arrange for a fresh one."""
        target = self._target
        handed_on, self._handed_on = self._handed_on, False
        if not dirty and (handed_on or self._restore()):
            self.checked_until = target.console.mark()
        elif "lab" in target.features:
            self.close()
        else:
            self.checked_until = target.console.mark()
            try:
                target.reboot()
            except LabError as error:
                self._boot_failure = error

    def close(self):
        if self._target is not None:
            self._target.close()
            self._target = None

    def _restore(self):
        if self._target.has_panicked(since=self.checked_until):
            return False
        try:
            self._target.restore(RESTORE_TIMEOUT)
        except LabError as error:
            warnings.warn(f"the board had to be replaced: {error}", stacklevel=1)
            return False
        return True
