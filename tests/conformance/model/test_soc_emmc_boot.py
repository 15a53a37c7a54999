# SPDX-License-Identifier: BSD-3-Clause
"""The model's boot partitions: their write protection, and the choice among them."""

import pytest
import raw_emmc
from emmc_card import EmmcCard
from raw_emmc import (
    BOOT1,
    BOOT2,
    BOOT_BUS_CONDITIONS,
    BOOT_CONFIG_PROT,
    BOOT_WP,
    BOOT_WP_STATUS,
    CLEAR_BITS,
    FROM_BOOT1,
    FROM_BOOT2,
    FROM_USER,
    PARTITION_CONFIG,
    PERM_CONFIG_PROT,
    PERM_WP_DIS,
    PERM_WP_EN,
    PERM_WP_SECOND,
    PWR_CONFIG_PROT,
    PWR_WP_DIS,
    PWR_WP_EN,
    PWR_WP_SECOND,
    RST_N_FUNCTION,
    RST_N_IGNORED,
    RST_N_OBEYED,
    SECTOR,
    SWITCH_ERROR,
    USER,
    WP_ONLY_ONE,
    WP_VIOLATION,
)
from soc_machine import MACHINE
from test_soc_emmc import FIT_OFFSET, LOAD, make_emmc

DATA = b"written!" * (2 * SECTOR // 8)
SECTORS = raw_emmc.BOOT_PARTITION_SIZE // SECTOR
BOTH = {BOOT1, BOOT2}


@pytest.fixture
def card(tmp_path):
    with EmmcCard(make_emmc(tmp_path)) as card:
        yield card


def protected(card):
    """The boot partitions that refuse an erase and a write, and keep their bytes."""
    found = set()
    for partition in BOTH:
        before = raw_emmc.read_boot_partition(card.image, partition)
        errors = [card.erase(partition, 0, 1)]
        erased = raw_emmc.read_boot_partition(card.image, partition)
        errors.append(card.store(partition, 0, DATA))
        written = raw_emmc.read_boot_partition(card.image, partition)
        if any(errors):
            assert errors == [WP_VIOLATION] * 2
            assert before == erased == written
            found.add(partition)
        else:
            assert erased.startswith(b"\xff" * len(DATA))
            assert written.startswith(DATA)
    assert not card.store(USER, 0, DATA)
    return found


def locked(card):
    """Whether the boot configuration refuses to change."""
    errors = set()
    for index, bits in (
        (PARTITION_CONFIG, raw_emmc.BOOT_ACK),
        (PARTITION_CONFIG, FROM_BOOT1 ^ FROM_BOOT2),
        (BOOT_BUS_CONDITIONS, 2),
    ):
        old = card.ext_csd(index)
        error = card.switch(index, old ^ bits)
        assert card.ext_csd(index) == (old if error else old ^ bits)
        assert not card.switch(index, old)
        errors.add(error)
    assert errors in ({0}, {SWITCH_ERROR})
    return errors == {SWITCH_ERROR}


def protect(card):
    assert not card.switch(BOOT_WP, PWR_WP_EN)
    assert not card.switch(BOOT_CONFIG_PROT, PWR_CONFIG_PROT)


def is_protected(card):
    state = (protected(card), locked(card))
    assert state in ((BOTH, True), (set(), False))
    return state[1]


@pytest.mark.parametrize(
    ("value", "status", "now", "for_good"),
    [
        (PWR_WP_EN, 0x5, BOTH, set()),
        (PWR_WP_EN | WP_ONLY_ONE, 0x1, {BOOT1}, set()),
        (PWR_WP_EN | WP_ONLY_ONE | PWR_WP_SECOND, 0x4, {BOOT2}, set()),
        (PERM_WP_EN | PWR_WP_EN, 0xA, BOTH, BOTH),
        (PERM_WP_EN | WP_ONLY_ONE, 0x2, {BOOT1}, {BOOT1}),
        (PERM_WP_EN | PWR_WP_EN | WP_ONLY_ONE | PERM_WP_SECOND, 0x9, BOTH, {BOOT2}),
    ],
)
def test_boot_wp_protects_what_it_names(card, value, status, now, for_good):
    assert not card.switch(BOOT_WP, value)
    assert (card.ext_csd(BOOT_WP), card.ext_csd(BOOT_WP_STATUS)) == (value, status)
    assert protected(card) == now
    card.power_cycle()
    assert protected(card) == for_good


def test_no_command_ends_the_protection(card):
    protect(card)
    for index in (BOOT_WP, BOOT_CONFIG_PROT):
        card.switch(index, 0)
        card.switch(index, 0xFF, CLEAR_BITS)
    assert card.switch(BOOT_WP_STATUS, 0) == SWITCH_ERROR
    assert card.switch(BOOT_WP, PWR_WP_DIS) == SWITCH_ERROR
    card.switch(BOOT_WP, PWR_WP_EN | WP_ONLY_ONE | PWR_WP_SECOND)
    card.select()
    assert is_protected(card)
    card.power_cycle()
    assert not is_protected(card)


@pytest.mark.parametrize(
    ("enable", "disable", "after_power_cycle"),
    [(PWR_WP_EN, PWR_WP_DIS, 0), (PERM_WP_EN, PERM_WP_DIS, SWITCH_ERROR)],
)
def test_disable_bit_refuses_its_protection(card, enable, disable, after_power_cycle):
    assert card.switch(BOOT_WP, enable | disable) == SWITCH_ERROR
    assert card.ext_csd(BOOT_WP) == 0
    assert not card.switch(BOOT_WP, disable)
    assert card.switch(BOOT_WP, enable) == SWITCH_ERROR
    assert not protected(card)
    card.power_cycle()
    assert card.switch(BOOT_WP, enable) == after_power_cycle


def test_open_partition_is_no_way_into_the_next(card):
    card.switch(BOOT_WP, PWR_WP_EN | WP_ONLY_ONE | PWR_WP_SECOND)
    assert card.erase(BOOT1, SECTORS - 1, SECTORS) == raw_emmc.OUT_OF_RANGE
    assert card.store(BOOT1, SECTORS - 1, DATA) == raw_emmc.ADDRESS_ERROR
    assert raw_emmc.read_boot_partition(card.image, BOOT1).endswith(DATA[:SECTOR])
    assert not any(raw_emmc.read_boot_partition(card.image, BOOT2)[:SECTOR])


def test_partitions_that_do_not_exist_are_refused(card):
    for value in (FROM_BOOT1 | 4, raw_emmc.BOOT_ACK | 3 << 3):
        assert card.switch(PARTITION_CONFIG, value) == SWITCH_ERROR
    assert card.ext_csd(PARTITION_CONFIG) == FROM_BOOT1


@pytest.mark.parametrize("cycles", [False, True])
def test_protection_can_be_set_again_after_either_kind_of_reset(card, cycles):
    card.set(MACHINE, "reset-cycles-emmc", cycles)
    protect(card)
    card.warm_reset()
    assert is_protected(card) != cycles
    protect(card)
    assert is_protected(card)


def test_rst_n_ends_the_protection_once_it_is_enabled(card):
    protect(card)
    card.write_all(raw_emmc.pulse_rst_n())
    assert is_protected(card)
    assert not card.switch(RST_N_FUNCTION, RST_N_OBEYED)
    assert card.switch(RST_N_FUNCTION, RST_N_IGNORED) == SWITCH_ERROR
    card.write_all(raw_emmc.pulse_rst_n() + raw_emmc.select_card())
    assert not is_protected(card)
    protect(card)
    card.warm_reset()
    assert not is_protected(card)


def test_rst_n_can_be_disabled_for_good(card):
    assert not card.switch(RST_N_FUNCTION, RST_N_IGNORED)
    card.power_cycle()
    protect(card)
    assert card.switch(RST_N_FUNCTION, RST_N_OBEYED) == SWITCH_ERROR
    card.write_all(raw_emmc.pulse_rst_n() + raw_emmc.select_card())
    assert is_protected(card)


def test_rom_boots_from_where_partition_config_says(card):
    fit = raw_emmc.read_boot_partition(card.image, BOOT1)[FIT_OFFSET:][:1024]
    for partition, name in ((BOOT2, b"two."), (USER, b"user")):
        card.store(partition, FIT_OFFSET // SECTOR, fit.replace(b"BL31", name))
    choices = {FROM_BOOT2: b"two.", FROM_USER: b"user", FROM_BOOT1: b"BL31", 0: b"user"}
    for value, name in choices.items():
        assert not card.switch(PARTITION_CONFIG, value)
        card.power_cycle()
        assert card.read(LOAD, 4) == name


def test_only_non_volatile_fields_outlast_qemu(tmp_path):
    image = make_emmc(tmp_path)
    written = {
        RST_N_FUNCTION: RST_N_IGNORED,
        BOOT_BUS_CONDITIONS: 2,
        PARTITION_CONFIG: FROM_BOOT1 & ~raw_emmc.BOOT_ACK | BOOT2,
        BOOT_WP: PERM_WP_EN | PWR_WP_EN | WP_ONLY_ONE | PWR_WP_SECOND,
        BOOT_CONFIG_PROT: PERM_CONFIG_PROT | PWR_CONFIG_PROT,
    }
    with EmmcCard(image) as card:
        for index, value in written.items():
            assert not card.switch(index, value)
    with EmmcCard(image) as card:
        kept = [card.ext_csd(index) for index in written]
        assert kept == [RST_N_IGNORED, 2, 1 << 3, PERM_WP_EN, PERM_CONFIG_PROT]
        assert (protected(card), locked(card)) == ({BOOT1}, True)


def test_the_card_reports_the_version_that_has_these_fields(card):
    revision, v4_41 = 192, 5
    assert card.ext_csd(revision) == v4_41
