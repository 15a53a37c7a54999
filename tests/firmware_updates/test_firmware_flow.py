# SPDX-License-Identifier: BSD-3-Clause
"""Updates of the firmware that succeed, or that the operator takes back."""

from firmware_board import RECOVERY, FirmwareBoard


def test_a_new_device_runs_its_flashed_firmware(new_board):
    device = FirmwareBoard(new_board)
    assert device.start() == 1
    assert "CNA: recovery firmware\n" in device.board.console.text()
    assert device.summary() == (RECOVERY, "empty", "empty", 1, None)
