# SPDX-License-Identifier: BSD-3-Clause
"""The clock against root in Linux."""

from operator import itemgetter

import pytest
import soc_map as soc
from lockdown_probes import BUS_ERROR, CORES, devmem_statuses
from operators import CLOCK, NOW
from rogue_driver import wait_until

LP_CONTROL, RTC_HIGH, RTC_LOW = soc.SNVS + 0x38, soc.SNVS + 0x50, soc.SNVS + 0x54
CLEAR, GATE_BITS = 8, 3


def test_linux_can_neither_set_nor_stop_the_clock(new_board):
    board = new_board(service="agent", settings={"agent.store": True})

    def read():
        """The time, and when by it the board was last reset."""
        status = board.agent.status()
        time = status["clock"]["time"]
        return time, time - status["uptime_seconds"]

    # The answer waits for the store only so long.
    wait_until(
        lambda: board.agent.call("PUT", CLOCK, {"time": NOW}), itemgetter("stored")
    )
    _, booted = read()
    # What would stop the counter, and then set it.
    for register, value in ((LP_CONTROL, 0), (RTC_HIGH, 1), (RTC_LOW, 0)):
        statuses = devmem_statuses(board, f"{register:#x} 32 {value}")
        assert statuses == [BUS_ERROR] * CORES
    board.run(f"devmem {soc.SNVS_GATE + CLEAR:#x} 32 {GATE_BITS}; date -s 2001-01-01")

    attacked, _ = read()
    later, still_booted = wait_until(read, lambda now: now[0] >= attacked + 3)
    assert still_booted == pytest.approx(booted, abs=1.5)

    board.reboot_from_linux()
    _, rebooted = read()
    assert later - 1.5 <= rebooted < later + 600
