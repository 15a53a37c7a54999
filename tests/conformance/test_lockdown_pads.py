# SPDX-License-Identifier: BSD-3-Clause
"""With IOMUXC closed, U-Boot sets the device tree's pads, by a call."""

import struct

import pytest
import soc_map as soc
from lockdown_probes import peek, peek_word
from monitor_calls import Result
from rogue_driver import guest_files  # noqa: F401
from sabotage import PINS, pad_control, pad_mux

from build.image.devicetree import cna_dtb
from cna import fdt

pytest_plugins = ["rogue_fixtures"]

SET_PAD = 0xC200_0119
IOMUXC_SIZE = 0x534
WDOG_B, PHY_RESET, PHY_INTERRUPT = 2, 9, 11
SION = 1 << 30
TREE = "/sys/firmware/devicetree/base"


@pytest.mark.core
@pytest.mark.parametrize("group", ["hoggrp", "i2c1grp", "usdhc1grp", "fec1grp"])
def test_the_trees_pads_are_set(board, group):
    nodes = fdt.properties(cna_dtb().read_bytes())
    (pins,) = (node["fsl,pins"] for path, node in nodes.items() if path.endswith(group))
    registers = struct.unpack(
        f"<{IOMUXC_SIZE // 4}I", peek(board, soc.IOMUXC, IOMUXC_SIZE)
    )
    for mux, control, _, mode, _, config in struct.iter_unpack(">6I", pins):
        if soc.IOMUXC + mux != pad_mux(PHY_RESET):
            assert registers[mux // 4] == mode | (0x10 if config & SION else 0)
            assert registers[control // 4] == config & ~SION


def test_the_pads_of_a_state_that_is_not_the_default_are_not_set(board):
    sd1_clock_control = soc.IOMUXC + 0x308
    assert peek_word(board, sd1_clock_control) == 0x83


@pytest.mark.core
def test_no_device_waits_for_iomuxc(target):
    drivers = "/sys/bus/platform/drivers"
    assert "pinctrl@" not in target.run(f"ls {drivers}/imx8mq-pinctrl").output
    assert target.run(f"ls -d {drivers}/gpio-mxc/*.gpio").output.count("\n") == 5
    assert not target.run(f"find {TREE} -name gpio-ranges").output


def test_the_call_sets_any_pad_but_those_that_the_monitor_keeps(board, onlooker):
    def set_pads(*settings):
        requests = [
            (SET_PAD, address - soc.IOMUXC, value) for address, value in settings
        ]
        return [reply.x0 for reply in onlooker.smcs(requests)]

    kept = [pad(pin) for pad in (pad_mux, pad_control) for pin in (WDOG_B, *PINS)]
    pmic_on_request, mdio_input = soc.IOMUXC + 0x280, soc.IOMUXC + 0x4C0
    kept += [pmic_on_request, mdio_input, soc.IOMUXC + IOMUXC_SIZE, soc.GPR1]
    kept += [soc.IOMUXC - 4, pad_mux(PHY_INTERRUPT) + (1 << 32)]
    before = peek(board, soc.IOMUXC, IOMUXC_SIZE)
    assert set_pads(*((address, 5) for address in kept)) == [Result.DENIED] * len(kept)
    free = pad_control(PHY_INTERRUPT)
    assert set_pads((free + 1, 0), (free, 1 << 32)) == [Result.INVALID] * 2
    assert peek(board, soc.IOMUXC, IOMUXC_SIZE) == before
    counted = onlooker.counted()
    assert (counted["denied"], counted["invalid"]) == (len(kept), 2)

    for value in (0x41, peek_word(board, free)):
        assert set_pads((free, value)) == [Result.OK]
        assert peek_word(board, free) == value
