# SPDX-License-Identifier: BSD-3-Clause
"""The model's counter, resets and clocks."""

import pytest
from soc_machine import MACHINE
from soc_map import (
    ANATOP,
    CCM,
    COUNTER_CONTROL,
    COUNTER_GATE,
    COUNTER_READ,
    DRAM,
    DRAM_SIZE,
    OCRAM,
    OCRAM_S,
    SRC,
    WDOG1,
)

TICK = 120
SECRET = b"only until the next reset" * 4
SCRATCH = CCM


def ticks_during(soc, ticks):
    before = soc.readl(COUNTER_READ + 8)
    soc.step(ticks * TICK)
    return soc.readl(COUNTER_READ + 8) - before


def write_wdog(soc, offset, value):
    soc.command(f"writew {WDOG1 + offset:#x} {value:#x}")


def was_reset(soc):
    """Whether SCRATCH was cleared. QMP answers only after a pending reset."""
    soc.qmp("query-status")
    return soc.readl(SCRATCH) == 0


@pytest.mark.parametrize(
    "run",
    [
        lambda soc, on: soc.writel(COUNTER_CONTROL, 0x100 | on),
        lambda soc, on: soc.writel(COUNTER_GATE, 3 * on),
        lambda soc, on: soc.set(MACHINE, "counter-stopped", not on),
    ],
    ids=["control frame", "clock gate", "switch"],
)
def test_counter_stops_and_goes_on_from_where_it_was(soc, run):
    assert ticks_during(soc, 1000) == 1000
    run(soc, False)
    assert ticks_during(soc, 1000) == 0
    run(soc, True)
    assert ticks_during(soc, 1000) == 1000
    assert soc.readl(COUNTER_READ + 8) == 2000


@pytest.mark.parametrize("control", [0x10, 0x20], ids=["WDOG_B", "internal"])
def test_watchdog_reset_scrambles_every_ram(soc, control):
    places = [DRAM, DRAM + DRAM_SIZE - len(SECRET), OCRAM + 0x100, OCRAM_S]
    noise = [soc.read(place, len(SECRET)) for place in places]
    for place in places:
        soc.write(place, SECRET)
    soc.writel(SCRATCH, 1)
    write_wdog(soc, 0, control)
    assert was_reset(soc)
    for place, before in zip(places, noise, strict=True):
        assert soc.read(place, len(SECRET)) not in (SECRET, before, bytes(len(SECRET)))


def test_m4_is_held_in_reset_until_src_lets_go(soc):
    assert not soc.get(MACHINE, "m4-running")
    soc.writel(SRC + 0xC, 0b1110)
    assert soc.get(MACHINE, "m4-running")


@pytest.mark.parametrize(("offset", "power_down"), [(0x28, 1 << 19), (0x48, 1 << 7)])
def test_pll_is_locked_while_it_has_power(soc, offset, power_down):
    soc.writel(ANATOP + offset, 1 << 31 | power_down)
    assert soc.readl(ANATOP + offset) == power_down
    soc.writel(ANATOP + offset, 0)
    assert soc.readl(ANATOP + offset) == 1 << 31
