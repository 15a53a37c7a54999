# SPDX-License-Identifier: BSD-3-Clause
"""DRAM that was set up for the wrong number of ranks."""

import pytest
from soc_machine import MACHINE, MARK, SECURE_ONLY, SocMachine
from soc_map import DRAM, DRAM_SIZE

from lab.errors import LabError

TOP = DRAM + DRAM_SIZE - (1 << 20)


def mirrors(soc):
    """The address bits that make no difference to the word at TOP."""
    soc.writel(TOP, MARK)
    with soc.acting_as("cpu"):
        return [b for b in range(20, 31) if soc.readl(TOP - (1 << b)) == MARK]


def test_dram_has_no_mirror_at_first(soc):
    assert mirrors(soc) == []
    with pytest.raises(LabError, match="only with -machine"):
        soc.set(MACHINE, "dram-ignored-bit", 30)


@pytest.mark.parametrize("bit", [24, 30])
def test_mirror_shows_what_the_tzasc_guards(bit):
    with SocMachine("-machine", f"dram-ignored-bit={bit}") as soc:
        soc.set_region(1, TOP - DRAM, 1 << 20, SECURE_ONLY)
        assert soc.access("cpu", TOP) == ""
        assert mirrors(soc) == [bit]
