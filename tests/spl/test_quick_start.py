# SPDX-License-Identifier: BSD-3-Clause
"""Most tests skip SPL, so the quick start must leave BL31 the board that SPL does."""

import soc_map as soc
from debugger import Debugger

GPIO_BANKS = range(soc.GPIO1, soc.GPIO1 + 0x50000, 0x10000)
WATCHDOGS = range(soc.WDOG1, soc.WDOG1 + 0x30000, 0x10000)
RAILS = {"arm": 1000, "dram": 1100, "soc": 900}


def span(base, size, step=4):
    return set(range(base, base + size, step))


WORDS = set().union(
    # Not ISR, which only recalls edges.
    *(span(bank, 0x18) for bank in GPIO_BANKS),
    span(soc.XTALOSC, 0x10),
    span(soc.IOMUXC, 0x540),
    span(soc.GPR, 0xC0),
    span(soc.ANATOP, 0x80),
    span(soc.SNVS, 0xA0),
    # PLL_CTRL and the gates; then each root, and who may write it.
    span(soc.CCM, 0x8000, 0x10),
    span(soc.CCM + 0x8000, 0x8000, 0x80),
    span(soc.CCM + 0x8070, 0x7F90, 0x80),
    span(soc.SRC, 0x1010),
    span(soc.GPC, 0x1000),
    span(soc.RDC, 0x800),
    span(soc.CSU, 0x400),
    span(soc.CAAM, 0x40),
    span(soc.TZASC, 0x200),
    {soc.COUNTER_CONTROL, soc.COUNTER_CONTROL + 0x20},
)
HALF_WORDS = set().union(*(span(watchdog, 10, 2) for watchdog in WATCHDOGS))
# DRAM's PLL and its two roots follow the rates in the vendor's timing table.
OF_THE_TIMINGS = span(soc.ANATOP + 0x60, 12) | {soc.CCM + 0xA000, soc.CCM + 0xA080}


def at_bl31s_entry(new_board, spl):
    with Debugger() as debugger:
        board = new_board(spl=spl, cores=1, qemu_args=debugger.qemu_args, wait=False)
        debugger.run_to(board.config.secure_base)
        registers = debugger.read(WORDS - OF_THE_TIMINGS) | debugger.read(HALF_WORDS, 2)
    millivolts = {
        rail: board.get_switch(f"/machine/regulator-{rail}", "millivolts")
        for rail in RAILS
    }
    return registers, millivolts


def test_the_quick_start_leaves_the_registers_and_voltages_that_spl_does(new_board):
    quick, quick_millivolts = at_bl31s_entry(new_board, spl=False)
    real, real_millivolts = at_bl31s_entry(new_board, spl=True)
    assert real[soc.GPR10] & 1, "SPL has switched the TZASC in"
    differences = [
        f"{at:#x}: SPL leaves {real[at]:#x}, the quick start {quick[at]:#x}"
        for at in sorted(real)
        if real[at] != quick[at]
    ]
    assert not differences, "\n".join(differences)
    assert real_millivolts == quick_millivolts == RAILS
