# SPDX-License-Identifier: BSD-3-Clause
"""The model's pads between ENET and its PHY."""

import pytest
from enet_driver import BMCR
from soc_machine import MACHINE
from soc_wiring import (
    DRIVE,
    GPIO1_DATA,
    GPIO1_OUTPUT,
    MDC,
    MDIO,
    MDIO_SELECT_INPUT,
    OPEN_DRAIN,
    PHY_RESET,
    PULL_UP,
    RX_PADS,
    TX_PADS,
    control,
    mux,
)

AS_GPIO, SDMA_INPUT, TIMER_OUTPUT = 5, 5, 1
PHY_ID, SILENCE, POWER_DOWN = 2, 0xFFFF, 1 << 11


def test_frames_need_every_pad_of_their_direction(soc, wired):
    for pad in (*TX_PADS, *RX_PADS):
        soc.writel(mux(pad), AS_GPIO)
        assert wired.passes_frames() == (pad in RX_PADS, pad in TX_PADS), pad
        soc.writel(mux(pad), 0)
    assert wired.passes_frames() == (True, True)


def test_only_outputs_need_drive_strength(soc, wired):
    for pad in (*TX_PADS, *RX_PADS):
        soc.writel(control(pad), 0)
        assert wired.passes_frames() == (pad in RX_PADS, True), pad
        soc.writel(control(pad), DRIVE)


@pytest.mark.parametrize(
    ("register", "value", "writes_arrive"),
    [
        (mux(MDC), AS_GPIO, False),
        (mux(MDIO), AS_GPIO, False),
        (control(MDC), 0, False),
        (MDIO_SELECT_INPUT, 2, True),
    ],
    ids=["MDC", "MDIO", "drive", "select input"],
)
def test_mdio_needs_its_pads(soc, wired, register, value, writes_arrive):
    before = soc.readl(register)
    soc.writel(register, value)
    assert wired.phy_read(PHY_ID) == SILENCE
    wired.phy_write(BMCR, POWER_DOWN)
    soc.writel(register, before)
    assert bool(wired.phy_read(BMCR) & POWER_DOWN) == writes_arrive


@pytest.mark.parametrize(
    ("mode", "settings", "gpio", "runs"),
    [
        (0, DRIVE, "high", True),
        (0, DRIVE | PULL_UP, "low", False),
        (0, DRIVE, "input", False),
        (0, DRIVE | PULL_UP, "input", True),
        (0, 0, "high", False),
        (0, DRIVE | OPEN_DRAIN, "high", False),
        (SDMA_INPUT, DRIVE, "high", False),
        (SDMA_INPUT, DRIVE | PULL_UP, "low", True),
        (TIMER_OUTPUT, DRIVE | PULL_UP, "high", False),
    ],
)
def test_pad_decides_the_phys_reset(soc, wired, mode, settings, gpio, runs):
    soc.write_all([(control(PHY_RESET), settings), (mux(PHY_RESET), mode)])
    soc.writel(GPIO1_DATA, (gpio != "low") << PHY_RESET)
    soc.writel(GPIO1_OUTPUT, (gpio != "input") << PHY_RESET)
    assert (wired.phy_read(PHY_ID) != SILENCE) == runs


def test_switch_lets_the_boards_resistor_beat_the_pull_up(soc, wired):
    soc.set(MACHINE, "phy-reset-pulled-down", True)
    soc.writel(control(PHY_RESET), DRIVE | PULL_UP)
    assert wired.phy_read(PHY_ID) != SILENCE
    soc.writel(mux(PHY_RESET), SDMA_INPUT)
    assert wired.phy_read(PHY_ID) == SILENCE
