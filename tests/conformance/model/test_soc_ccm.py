# SPDX-License-Identifier: BSD-3-Clause
"""Who may write the model's clock gates and roots."""

from contextlib import contextmanager

import pytest
from soc_machine import MACHINE
from soc_map import COUNTER_GATE, COUNTER_READ, RDC
from soc_wiring import CLEAR, ROOT_ON, SET, SOURCE_1, TOGGLE, gate, pll_gate, root

A53_DOMAIN, USDHC1_DOMAIN = RDC + 0x200, RDC + 0x200 + 4 * 15
ROOT = root(83)
MISC, POST, PRE, ACCESS = 0x10, 0x20, 0x30, 0x70
LOCK, ONLY_DOMAIN_2 = 1 << 31, 1 << 26
EVERY_ROOT_WRITE = [
    (register + alias, value)
    for register in (0, MISC, POST, PRE, ACCESS)
    for alias, value in ((0, 1), (SET, 1 << 24 | 1), (CLEAR, 0xFFFFFFFF), (TOGGLE, 1))
]


@contextmanager
def in_domain(soc, domain):
    soc.writel(A53_DOMAIN, domain)
    yield
    soc.writel(A53_DOMAIN, 0)


def counter_runs(soc):
    before = soc.readl(COUNTER_READ + 8)
    soc.step(10_000)
    return soc.readl(COUNTER_READ + 8) != before


def lock_root(soc):
    with in_domain(soc, 2):
        soc.write_all([(ROOT + ACCESS, ONLY_DOMAIN_2), (ROOT + ACCESS + SET, LOCK)])


@pytest.mark.parametrize("address", [gate(64), pll_gate(25)], ids=["gate", "PLL"])
def test_domain_writes_only_its_own_setting(soc, address):
    assert soc.readl(address) == 0x0002
    with in_domain(soc, 2):
        soc.writel(address + SET, 0x3333)
    assert soc.readl(address) == 0x0302
    for alias, value, left in ((0, 0, 0), (TOGGLE, 0x3333, 3), (CLEAR, 0x3333, 0)):
        soc.writel(address + alias, value)
        assert soc.readl(address) == 0x0300 | left


def test_dma_master_writes_as_its_own_domain(soc):
    soc.writel(USDHC1_DOMAIN, 3)
    with soc.acting_as("usdhc1"):
        soc.writel(gate(64), 0x1111)
    assert soc.readl(gate(64)) == 0x1002


@pytest.mark.parametrize("setting", [1, 2, 3])
def test_domain_without_a_core_holds_only_with_3(soc, setting):
    soc.writel(COUNTER_GATE, 0)
    with in_domain(soc, 2):
        soc.writel(COUNTER_GATE, setting << 8)
        assert counter_runs(soc)
    assert counter_runs(soc) == (setting == 3)


def test_clocks_that_the_cores_leave_behind_are_counted(soc):
    def orphans_of_a_move():
        before = soc.get(MACHINE, "orphaned-clocks")
        with in_domain(soc, 2):
            return soc.get(MACHINE, "orphaned-clocks") - before

    soc.write_all((pll_gate(number), 3) for number in range(39))
    soc.write_all((gate(number), 3) for number in range(191))
    assert orphans_of_a_move() == 0
    soc.write_all([(gate(5), 2), (pll_gate(12), 1), (gate(6), 0)])
    assert orphans_of_a_move() == 2


def test_root_has_set_clear_and_toggle_aliases(soc):
    soc.write_all([(ROOT, 3), (ROOT + SET, 4), (ROOT + CLEAR, 1), (ROOT + TOGGLE, 0xA)])
    assert soc.readl(ROOT) == 0b1100


def test_pre_and_post_set_the_root_too(soc):
    soc.writel(ROOT + PRE + SET, SOURCE_1)
    soc.writel(ROOT + POST, 5)
    assert soc.readl(ROOT) == ROOT_ON | SOURCE_1 | 5
    soc.writel(ROOT + POST + SET, 1 << 28)  # the other branch
    assert soc.readl(ROOT) == ROOT_ON | 5


def test_locked_root_obeys_only_its_white_list(soc):
    lock_root(soc)
    before = soc.read(ROOT, 0x80)
    for offset, value in EVERY_ROOT_WRITE:
        soc.writel(ROOT + offset, value)
        assert soc.read(ROOT, 0x80) == before, hex(offset)
    with in_domain(soc, 2):
        soc.writel(ROOT, 7)
    assert soc.readl(ROOT) == 7


def test_white_list_counts_from_the_lock_until_reset(soc):
    soc.write_all([(ROOT + ACCESS, ONLY_DOMAIN_2), (ROOT, 7)])
    assert soc.readl(ROOT) == 7
    lock_root(soc)
    with in_domain(soc, 2):
        soc.writel(ROOT + ACCESS, 0)
    assert soc.readl(ROOT + ACCESS) == LOCK | ONLY_DOMAIN_2
    soc.reset()
    assert soc.readl(ROOT + ACCESS) == 0


def test_switch_breaks_the_gates_holds(soc):
    soc.set(MACHINE, "gate-holds", False)
    with in_domain(soc, 2):
        soc.writel(COUNTER_GATE, 0x0300)
    soc.writel(COUNTER_GATE, 0)
    assert (soc.readl(COUNTER_GATE), counter_runs(soc)) == (0, False)


def test_switch_breaks_the_roots_holds(soc):
    soc.set(MACHINE, "root-holds", False)
    lock_root(soc)
    soc.writel(ROOT, 7)
    assert soc.readl(ROOT) == 7
