# SPDX-License-Identifier: BSD-3-Clause
"""The model's CAAM: whose key it gives, and to whom."""

import caam_driver as caam
import pytest
from caam_driver import HEADER, MKVB, RESULT, SEQ_OUT_PTR, Ring, owner
from soc_machine import EVERYONE, MACHINE, MARK, SECURE_ONLY
from soc_map import CAAM, CSU_SA, DRAM, SNVS
from test_soc_system import SCRATCH, was_reset, write_wdog

from build.system import load_config
from lab.part import Part

SLAVE, OPEN_TO_ALL = 114, 0xFF
HPCOMR, LPMKCR, ZMK = SNVS + 0x04, SNVS + 0x3C, SNVS + 0x6C
MKS_EN = 1 << 13
SECURE, SOFT_FAIL = 15, 3


def become(soc, serial=1, closed=True):
    soc.set(MACHINE, "serial", serial)
    soc.set(MACHINE, "closed", closed)
    soc.reset()
    return Ring(soc)


def mode(soc):
    return soc.readl(caam.CSTA) >> 8 & 3


def test_open_parts_share_a_key_and_each_closed_part_has_its_own(soc):
    shared = {become(soc, serial, closed=False).mkvb() for serial in (1, 2)}
    assert (len(shared), mode(soc)) == (1, 0)
    first, second, first_again = (become(soc, serial).mkvb() for serial in (1, 2, 1))
    assert first == first_again
    assert (len({first, second, *shared}), mode(soc)) == (3, 2)


def test_the_lab_knows_the_key_that_it_certifies(soc):
    config = load_config(settings={"lockdown.caam": True})
    assert Part(closed=True, serial=9).own_secret(config) == become(soc, 9).mkvb()


def test_closed_parts_with_a_blank_otpmk_share_a_key(soc):
    soc.set("/machine/snvs", "otpmk-blank", True)
    assert become(soc, 1).mkvb() == become(soc, 2).mkvb()


def test_priblob_changes_the_key_and_only_a_reset_lowers_it(soc):
    ring = become(soc)
    blobs = [ring.mkvb()]
    for written, read in ((1, 1), (2, 3)):
        soc.write_all([(caam.SCFGR, written), (caam.SCFGR, 0)])
        assert soc.readl(caam.SCFGR) == read
        blobs.append(ring.mkvb())
    assert len(set(blobs)) == 3
    soc.writel(SCRATCH, 1)
    write_wdog(soc, 0, 0x20)
    assert was_reset(soc)
    assert Ring(soc).mkvb() == blobs[0]
    soc.set("/machine/caam", "priblob-at-boot", 3)
    assert become(soc).mkvb() == blobs[2]


def test_the_secure_state_has_another_key_which_priblob_does_not_protect(soc):
    trusted = become(soc).mkvb()
    soc.set("/machine/snvs", "closed-state", SECURE)
    ring = become(soc)
    before = ring.mkvb()
    soc.writel(caam.SCFGR, 3)
    assert (mode(soc), ring.mkvb()) == (1, before)
    assert before != trusted


def test_a_failed_state_gives_no_key(soc):
    soc.set("/machine/snvs", "closed-state", SOFT_FAIL)
    assert become(soc).run() != 0
    assert mode(soc) == 3


def test_snvs_chooses_the_master_key_once_the_choice_is_enabled(soc):
    ring = become(soc)
    otpmk = ring.mkvb()
    soc.write_all([(ZMK, MARK), (LPMKCR, 2)])
    assert ring.mkvb() == otpmk
    soc.writel(HPCOMR, MKS_EN)
    blobs = []
    for choice in range(4):
        soc.writel(LPMKCR, choice)
        blobs.append(ring.mkvb())
    assert blobs[:2] == [otpmk, otpmk] and len(set(blobs)) == 3
    other = become(soc, serial=2)
    soc.write_all([(ZMK, MARK), (LPMKCR, 2), (HPCOMR, MKS_EN)])
    assert other.mkvb() == blobs[2]


def test_only_the_csu_and_priblob_keep_the_key_from_the_normal_world(soc):
    blob = become(soc).mkvb()
    with soc.acting_as("cpu"):
        assert soc.readl(caam.CSTA) == 0
    soc.set_csl(SLAVE, OPEN_TO_ALL)
    with soc.acting_as("cpu"):
        assert Ring(soc, 1).mkvb() == blob
        soc.writel(caam.SCFGR, 3)
        assert Ring(soc, 1).mkvb() != blob


def test_the_normal_world_can_neither_use_nor_take_nor_make_a_secure_ring(soc):
    soc.set_csl(SLAVE, OPEN_TO_ALL)
    soc.writel(owner(2), caam.SECURE_OWNER)
    pages = [CAAM + 0x1000 * n + caam.INPUT_BASE for n in (1, 2, 3)]
    assert [soc.access("cpu", page) for page in pages] == ["", "rw", ""]
    with soc.acting_as("cpu"):
        soc.write_all([(owner(2), caam.NORMAL_OWNER), (owner(1), caam.SECURE_OWNER)])
    assert soc.readl(owner(2)) == caam.SECURE_OWNER
    assert soc.access("cpu", pages[1]) == "rw"


def test_a_locked_owner_lasts_until_a_reset(soc):
    locked = caam.NORMAL_OWNER | caam.LOCKED
    soc.write_all([(owner(2), locked), (owner(2), 0), (owner(2) + 4, 1)])
    assert (soc.readl(owner(2)), soc.readl(owner(2) + 4)) == (locked, 0)
    soc.reset()
    assert soc.readl(owner(2)) == 0
    soc.set("/machine/caam", "rings-locked", True)
    soc.reset()
    soc.writel(owner(2), caam.SECURE_OWNER)
    assert soc.readl(owner(2)) == caam.LOCKED


@pytest.mark.parametrize(
    ("ring_owner", "attribute", "reaches"),
    [
        (caam.SECURE_OWNER, 0, True),
        (caam.SECURE_OWNER, 1, False),
        (caam.NORMAL_OWNER, 0, False),
    ],
    ids=["secure", "non-secure master", "non-secure ring"],
)
def test_dma_is_secure_only_if_ring_and_master_are(soc, ring_owner, attribute, reaches):
    secure = DRAM + (1 << 20)
    soc.set_region(1, 0, 1 << 20, EVERYONE)
    soc.set_region(2, secure - DRAM, 1 << 20, SECURE_ONLY)
    soc.write_all([(owner(2), ring_owner), (CSU_SA + 4, attribute), (secure, MARK)])
    status = Ring(soc).run((HEADER | 4, SEQ_OUT_PTR | 32, secure, MKVB))
    assert status == (0 if reaches else 0x4000_0316)
    assert (soc.readl(secure) != MARK) == reaches


@pytest.mark.parametrize(
    ("job", "status"),
    [
        ((0x3080_0001,), 0x4000_0013),
        ((HEADER | 65,), 0x4000_0013),
        ((HEADER | 2, 0x0200_0010), 0x4000_0104),
        ((HEADER | 2, MKVB), 0x4000_0110),
        ((HEADER | 2, SEQ_OUT_PTR | 32), 0x4000_0110),
        ((HEADER | 4, SEQ_OUT_PTR | 31, RESULT, MKVB), 0x4000_0310),
        ((HEADER | 4, SEQ_OUT_PTR | 32, RESULT, MKVB & ~2), 0x4000_0309),
    ],
    ids=["no header", "long", "KEY", "no output", "cut", "small output", "a real blob"],
)
def test_any_other_job_ends_in_an_error_and_writes_nothing(soc, job, status):
    soc.writel(RESULT, MARK)
    assert Ring(soc).run(job) == status
    assert soc.readl(RESULT) == MARK


def test_rings_wrap_and_a_job_waits_for_room_for_its_result(soc):
    ring = Ring(soc, size=2)
    assert len({ring.mkvb() for _ in range(3)}) == 1
    for _ in range(3):
        ring.add()
    assert (ring.get(caam.INPUT_FREE), ring.get(caam.OUTPUT_FULL)) == (1, 2)
    ring.set(caam.OUTPUT_REMOVED, 2)
    assert (ring.get(caam.INPUT_FREE), ring.get(caam.OUTPUT_FULL)) == (2, 1)


@pytest.mark.parametrize(
    ("register", "error"), [(caam.INPUT_ADDED, 9), (caam.OUTPUT_REMOVED, 8)]
)
def test_a_count_beyond_the_ring_stops_it_until_it_is_reset(soc, register, error):
    ring = Ring(soc)
    ring.set(register, 2)
    ring.add()
    assert (ring.get(caam.INTERRUPT), ring.get(caam.OUTPUT_FULL)) == (error << 8 | 2, 0)
    ring.set(caam.COMMAND, 1)
    assert ring.get(caam.INTERRUPT) & 0xC == 8
    ring.set(caam.COMMAND, 1)
    assert Ring(soc).run() == 0


def test_a_job_interrupts_unless_that_is_masked(soc):
    def is_pending():
        spi = 32 + 114
        return bool(soc.readl(0x3880_0200 + spi // 32 * 4) >> spi % 32 & 1)

    ring = Ring(soc)
    ring.set(caam.CONFIG, 1)
    ring.run()
    assert not is_pending()
    ring.set(caam.CONFIG, 0)
    assert is_pending()
    ring.set(caam.INTERRUPT, 1)
    assert not is_pending()


def test_the_switch_stalls_every_job(soc):
    soc.set("/machine/caam", "stalls", True)
    ring = Ring(soc)
    ring.add()
    assert ring.get(caam.OUTPUT_FULL) == 0
