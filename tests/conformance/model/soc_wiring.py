# SPDX-License-Identifier: BSD-3-Clause
"""The clocks' and pads' registers, from NXP's SDK and Linux's imx8mq-pinfunc.h."""

from enet_driver import Enet
from soc_map import ANATOP, CCM, GPR

SWITCHES = {
    "gate-holds": True,
    "root-holds": True,
    "refused-root-faults": False,
    "phy-reset-pulled-down": False,
}

SET, CLEAR, TOGGLE = 4, 8, 12
ROOT_ON, SOURCE_1 = 1 << 28, 1 << 24
PLL1, PLL2 = ANATOP + 0x30, ANATOP + 0x3C
GPR4, GPR5 = GPR + 0x10, GPR + 0x14

IOMUXC = 0x3033_0000
MDIO_SELECT_INPUT = IOMUXC + 0x4C0
GPIO1_DATA, GPIO1_OUTPUT = 0x3020_0000, 0x3020_0004
# Pads, by their number in GPIO1.
WDOG_PAD, PHY_RESET, MDC, MDIO = 2, 9, 16, 17
TX_PADS, RX_PADS = range(18, 24), range(24, 30)
DRIVE, OPEN_DRAIN, PULL_UP = 7, 1 << 5, 1 << 6


def gate(number):
    return CCM + 0x4000 + 0x10 * number


def pll_gate(number):
    return CCM + 0x800 + 0x10 * number


def root(number):
    return CCM + 0x8000 + 0x80 * number


def mux(pad):
    return IOMUXC + 0x28 + 4 * pad


def control(pad):
    return IOMUXC + 0x290 + 4 * pad


def wire_enet(soc):
    soc.write_all((root(number), ROOT_ON | SOURCE_1) for number in (17, 83))
    soc.writel(root(84), ROOT_ON | SOURCE_1 | 3)
    soc.writel(gate(10), 3)
    soc.write_all((mux(pad), 0) for pad in (MDC, MDIO, *TX_PADS, *RX_PADS))
    soc.writel(MDIO_SELECT_INPUT, 1)
    soc.write_all([(GPIO1_DATA, 1 << PHY_RESET), (GPIO1_OUTPUT, 1 << PHY_RESET)])
    enet = Enet(soc)
    enet.bring_link_up()
    enet.start()
    return enet
