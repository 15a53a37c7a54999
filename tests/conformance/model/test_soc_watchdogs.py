# SPDX-License-Identifier: BSD-3-Clause
"""The model's watchdogs, and their two ways to a reset."""

import pytest
from soc_machine import MACHINE
from soc_map import WDOG1
from soc_wiring import (
    GPIO1_OUTPUT,
    GPR5,
    ROOT_ON,
    WDOG_PAD,
    control,
    gate,
    mux,
    root,
)

SECOND = 1_000_000_000
WCR, WSR, WMCR = 0, 2, 8
WDZST, ENABLE, WDT, SRS, WDA = 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5
QUIET, TWO_SECONDS = SRS | WDA, 3 << 8
AS_GPIO, WDOG_B, WDOG_ANY = 0, 1, 5
NO_RESET = "power-on"


def write(soc, register, value, wdog=0):
    soc.command(f"writew {WDOG1 + 0x10000 * wdog + register:#x} {value:#x}")


def read(soc, register, wdog=0):
    return int(soc.command(f"readw {WDOG1 + 0x10000 * wdog + register:#x}")[0], 16)


def last_reset(soc):
    """QMP answers only after a pending reset."""
    soc.qmp("query-status")
    return soc.get(MACHINE, "last-reset")


def test_spl_leaves_wdog1_on_its_pad_and_no_power_down_counter(soc):
    assert read(soc, WCR) == QUIET | WDT | WDZST
    assert (soc.readl(mux(WDOG_PAD)), soc.readl(control(WDOG_PAD))) == (WDOG_B, 0xC6)
    write(soc, WMCR, 1)
    assert [read(soc, WMCR, wdog) for wdog in range(3)] == [0, 0, 0]


def test_watchdog_resets_only_once_it_is_no_longer_served(soc):
    write(soc, WCR, TWO_SECONDS | QUIET | ENABLE)
    write(soc, WCR, TWO_SECONDS | QUIET)  # it cannot be disabled
    for _ in range(3):
        soc.step(19 * SECOND // 10)
        write(soc, WSR, 0x5555)
        write(soc, WSR, 0xAAAA)
    soc.step(19 * SECOND // 10)
    assert last_reset(soc) == NO_RESET
    soc.step(2 * SECOND // 10)
    assert last_reset(soc) == "timeout-pad"


@pytest.mark.parametrize(
    ("register", "value"), [(gate(83), 3), (root(114), ROOT_ON)], ids=["gate", "root"]
)
def test_without_its_clock_a_watchdog_is_deaf_and_pauses(soc, register, value):
    write(soc, WCR, TWO_SECONDS | QUIET | ENABLE)
    soc.step(SECOND)
    soc.writel(register, 0)
    write(soc, WCR, 0)
    assert read(soc, WCR) == 0
    soc.step(10 * SECOND)
    soc.writel(register, value)
    soc.step(9 * SECOND // 10)
    assert last_reset(soc) == NO_RESET
    soc.step(2 * SECOND // 10)
    assert last_reset(soc) == "timeout-pad"


def test_each_watchdog_has_its_own_gate(soc):
    for closed in range(3):
        soc.write_all((gate(83 + wdog), 3 * (wdog != closed)) for wdog in range(3))
        assert [wdog for wdog in range(3) if not read(soc, WCR, wdog)] == [closed]


@pytest.mark.parametrize(
    ("wdog", "wcr", "mode", "masks", "cause"),
    [
        (0, SRS, WDOG_B, 0, "pad"),
        (0, SRS, AS_GPIO, 0, NO_RESET),
        (0, WDA, AS_GPIO, 0, "software"),
        (0, QUIET | ENABLE, AS_GPIO, 0, "timeout"),
        (0, SRS, WDOG_B, 1 << 6, "pad"),
        (0, SRS, WDOG_ANY, 1 << 6, NO_RESET),
        (0, SRS, WDOG_ANY, 1 << 7 | 1 << 20, "pad"),
        (1, ENABLE | WDT, WDOG_B, 0, NO_RESET),
        (1, QUIET | ENABLE, WDOG_ANY, 0, NO_RESET),
        (1, QUIET | ENABLE | WDT, WDOG_ANY, 0, "pad"),
        (1, SRS, WDOG_ANY, 1 << 7, NO_RESET),
        (2, SRS, WDOG_ANY, 0, "pad"),
        (2, SRS, WDOG_ANY, 1 << 20, NO_RESET),
    ],
)
def test_path_of_a_reset(soc, wdog, wcr, mode, masks, cause):
    soc.write_all([(mux(WDOG_PAD), mode), (GPR5, masks)])
    write(soc, WCR, wcr, wdog)
    soc.step(SECOND)
    assert last_reset(soc) == cause


def test_pad_without_drive_strength_resets_nothing(soc):
    soc.writel(control(WDOG_PAD), 0xC0)
    write(soc, WCR, SRS)
    assert last_reset(soc) == NO_RESET
    soc.writel(control(WDOG_PAD), 0xC6)
    assert last_reset(soc) == "pad"


def test_gpio_resets_the_board_only_while_it_has_the_pad(soc):
    soc.writel(GPIO1_OUTPUT, 1 << WDOG_PAD)
    soc.qmp("system_reset")
    assert last_reset(soc) == "external"
    soc.write_all([(GPIO1_OUTPUT, 1 << WDOG_PAD), (mux(WDOG_PAD), AS_GPIO)])
    assert last_reset(soc) == "pad"
