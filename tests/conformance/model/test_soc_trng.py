# SPDX-License-Identifier: BSD-3-Clause
"""The model's entropy source, from OP-TEE's rng_regs.h and TamaGo's rng.go."""

import pytest
from soc_map import CAAM

TRNG = "/machine/trng"
CONTROL, SEED_CONTROL, ENTROPY = CAAM + 0x600, CAAM + 0x610, CAAM + 0x640
ACCESS, DEFAULTS, VALID, ERROR, PROGRAM = 1 << 5, 1 << 6, 1 << 10, 1 << 12, 1 << 16
SAMPLES = 2500
MS = 1_000_000


def start(soc, delay=3200, access=ACCESS):
    soc.writel(CONTROL, PROGRAM | ERROR)
    soc.write_all([(SEED_CONTROL, delay << 16 | SAMPLES), (CONTROL, access)])


def state_after(soc, milliseconds):
    soc.step(milliseconds * MS)
    return soc.readl(CONTROL) & (VALID | ERROR)


def words(soc, count=16):
    return [soc.readl(ENTROPY + 4 * n) for n in range(count)]


def test_entropy_takes_its_time_and_the_last_word_asks_for_more(soc):
    assert state_after(soc, 1000) == 0
    start(soc)
    assert (state_after(soc, 59), words(soc, 15)) == (0, [0] * 15)
    assert state_after(soc, 2) == VALID
    assert words(soc, 15) == (first := words(soc))[:15]
    assert (state_after(soc, 59), state_after(soc, 2)) == (0, VALID)
    assert len({*first, *words(soc)}) > 30


def test_without_the_access_bit_the_entropy_reads_as_zero(soc):
    start(soc, access=0)
    assert (state_after(soc, 61), words(soc)) == (VALID, [0] * 16)


def test_settings_change_only_while_programming(soc):
    start(soc, delay=6400)
    soc.write_all([(SEED_CONTROL, 1), (CONTROL, DEFAULTS)])
    assert soc.readl(SEED_CONTROL) == 6400 << 16 | SAMPLES
    soc.writel(CONTROL, PROGRAM | DEFAULTS)
    assert soc.readl(SEED_CONTROL) == 3200 << 16 | SAMPLES


def test_too_short_a_delay_fails_the_health_test_and_a_longer_one_passes(soc):
    soc.set(TRNG, "least-delay", 6400)
    start(soc)
    assert (state_after(soc, 61), words(soc)) == (ERROR, [0] * 16)
    start(soc, delay=6400)
    assert (state_after(soc, 119), state_after(soc, 2)) == (0, VALID)


@pytest.mark.parametrize(("switch", "state"), [("fails", ERROR), ("stalls", 0)])
def test_a_broken_source_gives_nothing(soc, switch, state):
    soc.set(TRNG, switch, True)
    start(soc, delay=12800)
    assert (state_after(soc, 1000), words(soc)) == (state, [0] * 16)
