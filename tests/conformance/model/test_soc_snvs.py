# SPDX-License-Identifier: BSD-3-Clause
"""What the model's part says of itself, its secure clock, and why it was reset."""

import pytest
from soc_machine import MACHINE, MARK, SocMachine
from soc_map import FUSE_SHADOWS, SNVS, SNVS_GATE, SNVS_GPR, SRC
from test_soc_fuses import CONTROL, DATA, UNLOCK
from test_soc_system import SCRATCH, was_reset, write_wdog

HPLR, HPCOMR, HPSR, LPLR, LPCR, LPMKCR, RTC_HIGH, RTC_LOW = (
    SNVS + offset for offset in (0, 0x04, 0x14, 0x34, 0x38, 0x3C, 0x50, 0x54)
)
RTC_LOCK, GPR_LOCK, KEY_LOCK = 1 << 2, 1 << 5, 1 << 9
OPEN_AND_NON_SECURE, CLOSED_AND_TRUSTED = 0x1B00, 0x3D00
SRSR = SRC + 0x5C
POWER_ON, WATCHDOG = 0x01, 0x10
BY_PAD, FROM_WITHIN = 0x10, 0x20
SECOND = 1_000_000_000


def reset(soc, how=FROM_WITHIN):
    soc.writel(SCRATCH, 1)
    write_wdog(soc, 0, how)
    assert was_reset(soc)


def seconds_after(soc, seconds):
    soc.step(seconds * SECOND)
    return (soc.readl(RTC_HIGH) << 32 | soc.readl(RTC_LOW)) / 32768


def test_burning_the_fuse_closes_a_part_at_its_next_reset():
    with SocMachine() as soc:
        soc.write_all([(CONTROL, UNLOCK | 7), (DATA, 1 << 25)])
        assert soc.readl(HPSR) == OPEN_AND_NON_SECURE
        reset(soc)
        assert soc.readl(HPSR) == CLOSED_AND_TRUSTED
        soc.set("/machine/snvs", "otpmk-blank", True)
        assert soc.readl(HPSR) == CLOSED_AND_TRUSTED | 1 << 27


def test_the_unique_id_and_the_mac_address_are_given_at_the_start(soc):
    def fuses(machine):
        return [machine.readl(FUSE_SHADOWS + 0x10 * n) for n in (1, 2, 7, 36, 37)]

    assert fuses(soc) == [0x554D_4551, 1, 0, 0, 0]
    with SocMachine("-machine", "serial=7,closed=on,fused-mac=0x0019b8010203") as other:
        assert fuses(other) == [0x554D_4551, 7, 1 << 25, 0xB801_0203, 0x0019]


def test_the_clock_counts_while_enabled_through_resets_and_without_its_gate(soc):
    assert seconds_after(soc, 5) == 0
    soc.write_all([(LPCR, 1), (SNVS_GATE, 0)])
    assert seconds_after(soc, 5) == 0
    for how in (BY_PAD, FROM_WITHIN):
        reset(soc, how)
    assert seconds_after(soc, 2) == 7
    soc.writel(LPCR, 0)
    assert seconds_after(soc, 2) == 7


def test_the_clock_can_be_set_only_while_it_stands(soc):
    soc.write_all([(RTC_HIGH, 1), (RTC_LOW, 0xFFFF_8000), (LPCR, 1), (RTC_HIGH, 9)])
    assert seconds_after(soc, 1) == 2 << 17


@pytest.mark.parametrize("battery", [False, True])
def test_a_power_cut_takes_clock_locks_and_words_unless_there_is_a_battery(
    soc, battery
):
    soc.set("/machine/snvs", "battery", battery)
    soc.write_all([(LPCR, 1), (LPLR, RTC_LOCK), (SNVS_GPR + 12, MARK)])
    soc.step(3 * SECOND)
    soc.reset()
    kept = [seconds_after(soc, 1), soc.readl(LPLR), soc.readl(SNVS_GPR + 12)]
    assert kept == ([4, RTC_LOCK, MARK] if battery else [0, 0, 0])


@pytest.mark.parametrize(("locks", "lasts"), [(HPLR, False), (LPLR, True)])
@pytest.mark.parametrize(
    ("lock", "register"),
    [(RTC_LOCK, LPCR), (RTC_LOCK, RTC_LOW), (GPR_LOCK, SNVS_GPR), (KEY_LOCK, LPMKCR)],
    ids=["clock's enable", "clock's count", "words", "master key"],
)
def test_only_a_hard_lock_outlasts_a_reset(soc, locks, lasts, lock, register):
    soc.write_all([(locks, lock), (locks, 0), (register, 1)])
    assert soc.readl(register) == 0
    reset(soc)
    soc.writel(register, 1)
    assert soc.readl(register) == (0 if lasts else 1)


def test_a_reset_disables_the_choice_of_master_key_and_keeps_the_choice(soc):
    soc.write_all([(HPCOMR, 1 << 13), (LPMKCR, 2)])
    assert soc.readl(HPCOMR) == 1 << 13
    reset(soc)
    assert (soc.readl(HPCOMR) & 1 << 13, soc.readl(LPMKCR)) == (0, 2)


def test_causes_add_up_until_cleared_and_the_pad_looks_like_power_on(soc):
    assert soc.readl(SRSR) == POWER_ON
    reset(soc)
    assert soc.readl(SRSR) == POWER_ON | WATCHDOG
    soc.writel(SRSR, POWER_ON | WATCHDOG)
    reset(soc)
    assert soc.readl(SRSR) == WATCHDOG
    reset(soc, BY_PAD)
    assert (soc.readl(SRSR), soc.get(MACHINE, "last-reset")) == (POWER_ON, "pad")
