# SPDX-License-Identifier: BSD-3-Clause
"""How the model counts the eMMC's writes, cuts the power at one, and breaks them."""

import random

import pytest
import raw_emmc
from emmc_card import BUFFER, EmmcCard
from raw_emmc import BOOT1, BOOT2, SECTOR, USER
from soc_machine import MACHINE
from test_soc_emmc import make_emmc

EMMC = "/machine/emmc"
DATA = random.Random(1).randbytes(4 * SECTOR)
BLANK = bytes(SECTOR)


@pytest.fixture
def card(tmp_path):
    with EmmcCard(make_emmc(tmp_path)) as card:
        yield card


def stored(card, count=4):
    return b"".join(raw_emmc.read_sector(card.image, n) for n in range(count))


def test_cut_after_a_write_keeps_it_and_the_card_works_afterwards(card):
    card.set(MACHINE, "cut-power-after-writes", 3)
    card.store(USER, 0, DATA)
    assert stored(card) == DATA[: 3 * SECTOR] + BLANK
    assert card.get(MACHINE, "emmc-writes") == 3
    assert not card.get(MACHINE, "power")
    assert not card.qmp("query-status")["running"]

    card.set(MACHINE, "power", True)
    assert card.read(BUFFER, SECTOR) != DATA[:SECTOR]
    card.select()
    assert not card.store(USER, 0, DATA)
    assert stored(card) == DATA


def test_cut_during_a_write_tears_its_sector_even_after_a_reset(card):
    card.set(MACHINE, "cut-power-during-write", 4)
    card.store(USER, 100, DATA[:SECTOR])
    card.warm_reset()
    card.store(USER, 0, DATA)
    assert not card.get(MACHINE, "power")
    assert stored(card, 2) == DATA[: 2 * SECTOR]
    assert raw_emmc.read_sector(card.image, 2) not in (
        BLANK,
        DATA[2 * SECTOR :][:SECTOR],
    )
    assert raw_emmc.read_sector(card.image, 3) == BLANK


def test_cut_during_a_switch_leaves_the_old_value(card):
    card.set(MACHINE, "cut-power-during-write", 1)
    card.switch(raw_emmc.BOOT_BUS_CONDITIONS, 2)
    assert not card.get(MACHINE, "power")
    card.power_cycle()
    assert card.ext_csd(raw_emmc.BOOT_BUS_CONDITIONS) == 0


def test_log_has_every_write_and_nothing_else(card):
    card.store(USER, 8, DATA)
    card.store(USER, 12, DATA[:SECTOR])
    card.erase(BOOT2, 2, 4)
    card.switch(raw_emmc.BOOT_BUS_CONDITIONS, 2)
    card.switch(raw_emmc.BOOT_WP, raw_emmc.PWR_WP_EN)
    card.store(BOOT1, 0, DATA)
    assert card.get(EMMC, "write-log") == "user 8 5\nboot2 2 3\next_csd 177 1\n"
    assert card.get(MACHINE, "emmc-writes") == 9


@pytest.mark.parametrize(
    ("switch", "errors"), [("fail-writes", raw_emmc.ERROR), ("drop-writes", 0)]
)
def test_broken_user_area_stores_nothing(card, switch, errors):
    card.set(EMMC, switch, True)
    assert card.store(USER, 0, DATA) == errors
    assert stored(card) == 4 * BLANK
    assert not card.store(BOOT2, 0, DATA)
    assert raw_emmc.read_boot_partition(card.image, BOOT2).startswith(DATA)
    card.set(EMMC, switch, False)
    assert not card.store(USER, 0, DATA)
    assert stored(card) == DATA
