# SPDX-License-Identifier: BSD-3-Clause
"""The model's write protection of groups in the user area, and of the whole card."""

import pytest
import raw_emmc
from emmc_card import EmmcCard
from raw_emmc import (
    BOOT2,
    CD_PERM_WP_DIS,
    CSD_OVERWRITE,
    PERM_WRITE_PROTECT,
    SECTOR,
    SWITCH_ERROR,
    TMP_WRITE_PROTECT,
    US_PERM_WP_DIS,
    US_PERM_WP_EN,
    US_PWR_WP_DIS,
    US_PWR_WP_EN,
    USER,
    USER_WP,
    WP_VIOLATION,
)
from test_soc_emmc import make_emmc

DATA = b"written!" * (SECTOR // 8)
# In sectors, by ERASE_GROUP_DEF.
GROUP_SIZES = {0: 24 * 1024, 1: 1024}


@pytest.fixture
def card(tmp_path):
    with EmmcCard(make_emmc(tmp_path)) as card:
        yield card


def is_protected(card, sector=0):
    raw_emmc.write_sector(card.image, sector, bytes(SECTOR))
    errors = card.store(USER, sector, DATA)
    stored = raw_emmc.read_sector(card.image, sector) == DATA
    assert (errors, stored) in ((0, True), (WP_VIOLATION, False))
    return not stored


def program_csd(card, flags):
    card.write_all(raw_emmc.ask_csd())
    words = [card.readl(raw_emmc.RESPONSE + 4 * n) for n in range(4)]
    return card.errors_of(raw_emmc.program_csd(words, flags))


def test_group_has_the_size_that_erase_group_def_chooses(card):
    for definition, size in GROUP_SIZES.items():
        card.switch(raw_emmc.ERASE_GROUP_DEF, definition)
        assert not card.errors_of(raw_emmc.protect_group(size + 5))
        edges = (size - 1, size, 2 * size - 1, 2 * size)
        assert [is_protected(card, n) for n in edges] == [False, True, True, False]
        assert not card.errors_of(raw_emmc.protect_group(size, False))
        assert not is_protected(card, size)


@pytest.mark.parametrize(
    ("kind", "outlasts_power", "outlasts_cmd29"),
    [(0, True, False), (US_PWR_WP_EN, False, True), (US_PERM_WP_EN, True, True)],
)
def test_what_ends_each_kind_of_protection(card, kind, outlasts_power, outlasts_cmd29):
    def protect():
        assert not card.switch(USER_WP, kind)
        assert not card.errors_of(raw_emmc.protect_group(0))
        card.select()
        assert is_protected(card)

    protect()
    refusal = card.errors_of(raw_emmc.protect_group(0, False))
    assert is_protected(card) == bool(refusal) == outlasts_cmd29
    protect()
    card.power_cycle()
    assert is_protected(card) == outlasts_power


def test_disable_bits_leave_only_temporary_protection(card):
    assert not card.switch(USER_WP, US_PWR_WP_DIS | US_PERM_WP_DIS | CD_PERM_WP_DIS)
    card.switch(USER_WP, 0)
    card.select()
    assert card.switch(USER_WP, US_PWR_WP_EN) == SWITCH_ERROR
    card.power_cycle()
    assert card.ext_csd(USER_WP) == US_PERM_WP_DIS | CD_PERM_WP_DIS
    assert card.switch(USER_WP, US_PERM_WP_EN) == SWITCH_ERROR
    assert program_csd(card, PERM_WRITE_PROTECT) == CSD_OVERWRITE
    assert not is_protected(card)


@pytest.mark.parametrize(
    ("flag", "refusal"), [(TMP_WRITE_PROTECT, 0), (PERM_WRITE_PROTECT, CSD_OVERWRITE)]
)
def test_csd_protects_the_whole_card_and_outlasts_qemu(tmp_path, flag, refusal):
    image = make_emmc(tmp_path)
    with EmmcCard(image) as card:
        assert not program_csd(card, flag)
    with EmmcCard(image) as card:
        assert is_protected(card)
        assert card.store(BOOT2, 0, DATA) == WP_VIOLATION
        assert program_csd(card, 0) == refusal
        assert is_protected(card) == bool(refusal)
