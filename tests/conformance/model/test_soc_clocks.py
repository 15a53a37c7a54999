# SPDX-License-Identifier: BSD-3-Clause
"""What the model's clocks do to ENET and the GIC when they stop or change."""

from contextlib import contextmanager

import pytest
from enet_driver import ECR, MS, US, frame
from soc_machine import SocMachine
from soc_map import GPR1, XTALOSC
from soc_wiring import GPR4, PLL1, PLL2, ROOT_ON, SOURCE_1, gate, pll_gate, root

POWER_DOWN, BYPASS_1, BYPASS_2 = 1 << 7, 1 << 5, 1 << 4
ATCR, ATVR, ATINC, TIMER_ON, CAPTURE = 0x400, 0x404, 0x414, 1, 1 << 11

# Each is a register, and the bits to flip in it.
BUS_CLOCK_STOPS = {
    "gate 10": (gate(10), 3),
    "gate 64": (gate(64), 2),
    "root": (root(17), ROOT_ON),
    "root's PRE": (root(17) + 0x30, ROOT_ON),
    "PLL's gate": (pll_gate(16), 2),
    "divider's gate": (pll_gate(18), 2),
    "PLL's output": (PLL1, 1 << 21),
    "PLL's power": (PLL1, POWER_DOWN),
    "PLL's input": (PLL1, 3),
}
REFERENCE_STOPS = {
    "root": (root(83), ROOT_ON),
    "PLL's gate": (pll_gate(25), 2),
    "divider's gate": (pll_gate(31), 2),
    "PLL's output": (PLL2, 1 << 13),
    "PLL's power": (PLL2, POWER_DOWN),
    "clock select": (GPR1, 1 << 13),
}
WRONG_RATES = {
    "root's source": (root(83), SOURCE_1),
    "root's POST": (root(83) + 0x20, 1),
    "PLL's input": (PLL2, 1),
    "oscillator's divider": (XTALOSC, 1 << 8),
    "bypass 1": (PLL2, BYPASS_1),
    "bypass 2": (PLL2, BYPASS_2),
    "spread": (PLL2 + 4, 1),
    **{f"divider at bit {bit}": (PLL2 + 8, 1 << bit) for bit in (1, 7, 13, 19, 25)},
}


def each(changes):
    return pytest.mark.parametrize("change", changes.values(), ids=changes)


@contextmanager
def flipped(soc, address, bits):
    before = soc.readl(address)
    soc.writel(address, before ^ bits)
    yield
    soc.writel(address, before)


@each(BUS_CLOCK_STOPS)
def test_without_the_bus_clock_accesses_stall_and_frames_are_lost(soc, wired, change):
    running = wired[ECR]
    with flipped(soc, *change):
        wired[ECR] = 0
        assert wired[ECR] == 0
        assert wired.receive(frame()) == []
    assert (wired.get("stalls"), wired[ECR]) == (2, running)
    assert wired.received() == []
    assert wired.passes_frames() == (True, True)


@each(REFERENCE_STOPS)
def test_without_the_reference_the_transmitter_waits(soc, wired, change):
    with flipped(soc, *change):
        assert wired.passes_frames() == (False, True)
        assert wired.get("tx-frames0") == 0
    wired.step(MS)
    assert wired.sent() == [frame()]


def test_frame_in_flight_is_lost_when_the_reference_stops(soc, wired):
    wired.queue(frame(1500, tag=1))
    wired.queue(frame(tag=2))
    wired.kick()
    wired.step(US)
    with flipped(soc, root(83), ROOT_ON):
        wired.step(MS)
        assert wired.get("tx-frames0") == 0
    wired.step(MS)
    assert (wired.sent(), wired.get("tx-frames0")) == ([frame(tag=2)], 2)


@each(WRONG_RATES)
def test_at_a_wrong_rate_frames_leave_and_are_lost(soc, wired, change):
    with flipped(soc, *change):
        assert wired.transmit(frame(tag=1)) == []
    assert (wired.get("tx-frames0"), wired.get("link-lost")) == (1, 1)
    assert wired.transmit(frame(tag=2)) == [frame(tag=2)]


def test_stop_request_halts_the_mac(soc, wired):
    with flipped(soc, GPR4, 1 << 3):
        assert soc.readl(GPR4) == 1 << 19 | 1 << 3
        assert wired.passes_frames() == (False, False)
    wired.step(MS)
    assert (wired.sent(), soc.readl(GPR4)) == ([frame()], 0)


def test_1588_timer_pauses_with_its_root(soc, wired):
    wired[ATINC], wired[ATCR] = 40, TIMER_ON
    wired.step(MS)
    with flipped(soc, root(84), ROOT_ON):
        wired.step(MS)
    wired[ATCR] = TIMER_ON | CAPTURE
    assert wired[ATVR] == MS


def test_no_interrupt_reaches_a_core_while_the_gic_has_no_clock():
    stops = [(gate(92), 3), (root(100), ROOT_ON), (pll_gate(29), 2), (PLL2, 1 << 17)]
    with SocMachine() as soc:
        soc.command("irq_intercept_out /machine/gic-gate")
        soc.command("set_irq_in /machine/gic-gate unnamed-gpio-in 5 1")
        for change in stops:
            with flipped(soc, *change):
                assert soc.irqs == set()
            assert soc.irqs == {5}
