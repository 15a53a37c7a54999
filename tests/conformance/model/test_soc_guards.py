# SPDX-License-Identifier: BSD-3-Clause
"""The model's CSU, TZASC, RDC and OCRAM guards enforce their settings and locks."""

import pytest
from soc_machine import EVERYONE, MARK, SECURE_ONLY, SocMachine
from soc_map import (
    CSU,
    CSU_SA,
    DRAM,
    DRAM_SIZE,
    GPC,
    GPR1,
    GPR10,
    GPR11,
    OCRAM,
    OCRAM_S,
    RDC,
    TZASC,
)

MIB = 1 << 20
GPC_SLAVE = 26
GPC_WORD = GPC + 0x30
CSL_LOCK = 0x100
RDC_LOCK = 1 << 31
TZASC_BOOT_LOCK = 1 << 23


@pytest.mark.parametrize(
    ("level", "expected"), [(0x33, ""), (0x3F, "r"), (0xF3, "w"), (0xFF, "rw")]
)
def test_csl_decides_what_the_normal_world_may_do(soc, level, expected):
    soc.set_csl(GPC_SLAVE, level)
    assert soc.access("cpu", GPC_WORD) == expected


def test_csl_lock_holds_its_own_half_until_reset(soc):
    word = CSU + 2 * GPC_SLAVE
    soc.set_csl(GPC_SLAVE, CSL_LOCK | 0x33)
    soc.writel(word, 0x00FF_00FF)
    assert soc.readl(word) == 0x00FF_0133
    soc.reset()
    assert soc.readl(word) == 0x0033_0033


@pytest.mark.parametrize(("master", "index"), [("enet", 8), ("usdhc1", 9)])
def test_sa_bit_takes_a_dma_masters_security_away(soc, master, index):
    soc.set_region(1, 0, MIB, SECURE_ONLY)
    non_secure = 1 << 2 * index
    soc.writel(CSU_SA, 0x5555_5555 & ~non_secure)
    assert soc.access(master, DRAM) == "rw"
    assert soc.access(master, GPC_WORD) == "rw"
    soc.writel(CSU_SA, non_secure)
    assert soc.access(master, DRAM) == ""
    assert soc.access(master, GPC_WORD) == ""
    assert soc.access(master, DRAM + MIB) == "rw"


def test_sa_lock_holds_its_own_master(soc):
    soc.writel(CSU_SA, 0b11_10)
    soc.writel(CSU_SA, 0b01_00_01)
    assert soc.readl(CSU_SA) == 0b01_11_10


def test_enet_and_usdhc1_swap_sa_indices_when_enet_takes_its_place():
    with SocMachine("-machine", "enet-sa-index=9") as soc:
        soc.writel(CSU_SA, 1 << 2 * 9)
        assert soc.access("enet", GPC_WORD) == ""
        assert soc.access("usdhc1", GPC_WORD) == "rw"


def test_highest_region_wins_but_for_its_disabled_subregions(soc):
    soc.set_region(1, 0, 16 * MIB, SECURE_ONLY)
    soc.set_region(2, 8 * MIB, 8 * MIB, EVERYONE, subregions_off=0b10)
    edges = [8 * MIB - 4, 8 * MIB, 9 * MIB - 4, 9 * MIB, 10 * MIB - 4, 10 * MIB]
    found = [soc.access("cpu", DRAM + offset) for offset in edges]
    assert found == ["", "rw", "rw", "", "", "rw"]


@pytest.mark.parametrize(("permissions", "expected"), [(0xE, "r"), (0xD, "w")])
def test_region_can_be_open_one_way(soc, permissions, expected):
    soc.set_region(1, 0, MIB, permissions)
    assert soc.access("cpu", DRAM) == expected


def test_regions_hold_however_finely_they_divide_memory(soc):
    for number in range(1, 16):
        soc.set_region(number, number * MIB, MIB, SECURE_ONLY, subregions_off=0x55)
    eighths = [DRAM + 15 * MIB + n * MIB // 8 for n in range(8)]
    assert [soc.access("cpu", address) for address in eighths] == ["rw", ""] * 4


def test_alias_of_a_secure_region_is_open_until_region_0_closes(soc):
    soc.set_region(1, 0, MIB, SECURE_ONLY)
    with soc.acting_as("cpu"):
        soc.writel(DRAM + DRAM_SIZE, MARK)
    assert soc.readl(DRAM) == MARK
    soc.writel(TZASC + 0x108, SECURE_ONLY << 28)
    assert soc.access("cpu", DRAM + DRAM_SIZE) == ""


def test_tzasc_records_the_first_denied_access(soc):
    status, clear, address, control = (TZASC + n for n in (0x10, 0x14, 0x20, 0x28))
    soc.set_region(1, 0, MIB, SECURE_ONLY)
    with soc.acting_as("cpu"):
        soc.writel(DRAM + 0x40, 0)
        soc.readl(DRAM + 0x80)
    assert soc.readl(status) == 0b11
    assert soc.readl(address) == 0x40
    assert soc.readl(control) == 1 << 24 | 1 << 21 | 1 << 20
    soc.writel(clear, 0)
    assert soc.readl(status) == 0


def test_tzasc_lockdown_needs_the_boot_lock_and_then_outlasts_it(soc):
    lockdown_range, lockdown_select = TZASC + 0x8, TZASC + 0xC
    soc.writel(lockdown_range, 1 << 31 | 0)  # region 15 alone
    soc.writel(lockdown_select, 1)
    soc.set_region(15, 0, MIB, SECURE_ONLY)
    soc.writel(GPR1, TZASC_BOOT_LOCK)
    soc.writel(GPR1, 0)

    soc.writel(lockdown_select, 0)
    soc.writel(lockdown_range, 0)
    soc.set_region(15, 0, MIB, EVERYONE)
    assert soc.access("cpu", DRAM) == ""
    soc.set_region(14, MIB, MIB, SECURE_ONLY)
    assert soc.access("cpu", DRAM + MIB) == ""


def test_spl_leaves_tzasc_on_and_locked(soc):
    soc.writel(GPR10, 0)
    assert soc.readl(GPR10) == 0x0003_0003


def test_gpr11_closes_the_upper_part_of_each_ocram_and_locks(soc):
    for slave in (118, 119):
        soc.set_csl(slave, 0xFF)
    soc.writel(GPR11, 0x3C3F_0000 | 1 << 11 | 1 << 10 | 16 << 1 | 1)
    soc.writel(GPR11, 0)
    edges = [OCRAM + 0xFFFC, OCRAM + 0x10000, OCRAM_S + 0xFFC, OCRAM_S + 0x1000]
    assert [soc.access("cpu", address) for address in edges] == ["rw", ""] * 2


def test_rdc_filters_by_domain_and_locks(soc):
    usdhc1_domain, gpc_permissions = RDC + 0x200 + 4 * 15, RDC + 0x400 + 4 * GPC_SLAVE
    domain_0_all_domain_1_reads = 0b10_11
    soc.writel(usdhc1_domain, RDC_LOCK | 1)
    soc.writel(gpc_permissions, RDC_LOCK | domain_0_all_domain_1_reads)
    soc.writel(usdhc1_domain, 0)
    soc.writel(gpc_permissions, 0xFF)
    assert soc.access("usdhc1", GPC_WORD) == "r"
    assert soc.access("enet", GPC_WORD) == "rw"
