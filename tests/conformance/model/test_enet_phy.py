# SPDX-License-Identifier: BSD-3-Clause
"""The AR8035 model, and ENET's MDIO master."""

import pytest
from enet_driver import (
    BMCR,
    BMSR,
    DEBUG_DATA,
    EIR,
    LINK_TRAINING,
    MDIO_DIVIDER,
    MDIO_FRAME,
    MII,
    MS,
    MSCR,
    RCR,
    RCR_USUAL,
    frame,
)

ID1, ID2, ADVERTISE, GIGABIT_CONTROL, MMD_CONTROL, MMD_DATA = 2, 3, 4, 9, 13, 14
SPECIFIC_STATUS, INTERRUPT_ENABLE, INTERRUPT_STATUS = 0x11, 0x12, 0x13
SOFT_RESET, LOOPBACK, SPEED_100, NEGOTIATE = 1 << 15, 1 << 14, 1 << 13, 1 << 12
POWER_DOWN, ISOLATE, RESTART, FULL_DUPLEX = 1 << 11, 1 << 10, 1 << 9, 1 << 8
SPEED_1000 = 1 << 6
LINK = 1 << 2
LINK_FAIL = 1 << 11
RGMII_EN = 1 << 6
GPIO1_PAD_STATUS, INTERRUPT_PIN = 0x30200008, 1 << 11
BOTH_WAYS, NEITHER_WAY = (True, True), (False, False)


def retrain(enet, bmcr):
    enet.phy_write(BMCR, bmcr)
    enet.step(LINK_TRAINING)
    return enet.get("link-speed")


def test_the_phy_answers_at_address_4_only(enet):
    assert (enet.phy_read(ID1), enet.phy_read(ID2)) == (0x004D, 0xD072)
    assert enet.phy_read(ID1, phy=0) == 0xFFFF


def test_a_transfer_takes_64_clocks(enet):
    enet.mdio_start(2, ID1)
    enet.step(MDIO_FRAME - 1)
    assert not enet[EIR] & MII
    enet.step(1)
    assert enet[EIR] & MII


def test_a_transfer_waits_for_the_clock_divider(enet):
    enet[MSCR] = 0
    enet.phy_read(ID1)
    assert not enet[EIR] & MII
    enet[MSCR] = MDIO_DIVIDER << 1
    enet.step(MDIO_FRAME)
    assert enet[EIR] & MII


@pytest.mark.parametrize(("speed", "code"), [(10, 0), (100, 1)])
def test_the_mac_must_follow_the_negotiated_speed(enet, speed, code):
    enet.set("partner-speed", speed)
    enet.step(LINK_TRAINING)
    assert enet.phy_read(SPECIFIC_STATUS) >> 14 == code
    assert enet.passes_frames() == NEITHER_WAY
    enet.start(speed)
    assert enet.passes_frames() == BOTH_WAYS


def test_what_is_advertised_counts_from_the_next_negotiation(enet):
    enet.phy_write(GIGABIT_CONTROL, 0)
    assert retrain(enet, NEGOTIATE) == 1000
    assert retrain(enet, NEGOTIATE | RESTART) == 100
    enet.phy_write(ADVERTISE, 1)
    assert retrain(enet, NEGOTIATE | RESTART) == 0


def test_a_forced_speed_needs_a_partner_that_can_follow(enet):
    assert retrain(enet, SPEED_100 | FULL_DUPLEX) == 100
    enet.set("partner-speed", 10)
    assert retrain(enet, SPEED_100 | FULL_DUPLEX) == 0


def flap(enet):
    enet.set("partner-speed", 0)
    enet.set("partner-speed", 1000)
    enet.step(LINK_TRAINING)


def test_a_flap_is_latched(enet):
    enet.phy_read(BMSR)
    flap(enet)
    assert [enet.phy_read(BMSR) & LINK for _ in range(2)] == [0, LINK]


def test_a_flap_interrupts_and_lasts_until_the_handler_has_looked(enet):
    def interrupting():
        return not enet.machine.readl(GPIO1_PAD_STATUS) & INTERRUPT_PIN

    enet.phy_write(INTERRUPT_ENABLE, LINK_FAIL)
    assert not interrupting()
    flap(enet)
    enet.step(10 * LINK_TRAINING)
    assert interrupting()
    assert enet.phy_read(INTERRUPT_STATUS) & LINK_FAIL
    assert not interrupting()
    assert [enet.phy_read(BMSR) & LINK for _ in range(2)] == [0, 0]
    enet.step(LINK_TRAINING)
    assert enet.phy_read(BMSR) & LINK


def test_the_link_returns_in_two_seconds_if_no_handler_runs(enet):
    enet.phy_write(INTERRUPT_ENABLE, LINK_FAIL)
    flap(enet)
    enet.step(2000 * MS)
    assert enet.get("link-speed") == 1000


@pytest.mark.parametrize(("bit", "speed"), [(POWER_DOWN, 0), (ISOLATE, 1000)])
def test_power_down_and_isolate_stop_frames(enet, bit, speed):
    assert retrain(enet, NEGOTIATE | bit) == speed
    assert enet.passes_frames() == NEITHER_WAY
    assert retrain(enet, NEGOTIATE) == 1000
    assert enet.passes_frames() == BOTH_WAYS


def test_loopback_returns_frames_and_cuts_the_cable(enet):
    retrain(enet, LOOPBACK | SPEED_1000 | FULL_DUPLEX)
    assert enet.transmit(frame()) == []
    assert len(enet.received()) == 1
    assert enet.receive(frame()) == []


def test_each_direction_needs_its_rgmii_delay(enet):
    enet.phy_debug(0, 0)
    assert enet.passes_frames() == (True, False)
    enet.phy_debug(5, 0)
    assert enet.passes_frames() == NEITHER_WAY


def test_the_mac_must_be_in_rgmii_mode(enet):
    enet[RCR] = RCR_USUAL & ~RGMII_EN
    assert enet.passes_frames() == NEITHER_WAY


def test_a_soft_reset_keeps_the_tx_delay_and_a_hard_one_loses_it(enet):
    enet.phy_debug(0, 0)
    retrain(enet, NEGOTIATE | SOFT_RESET)
    assert enet.phy_read(BMCR) == NEGOTIATE
    assert enet.passes_frames() == BOTH_WAYS

    enet.pin("phy-reset", 0)
    enet.step(LINK_TRAINING)
    assert (enet.phy_read(ID1), enet.get("link-speed")) == (0xFFFF, 0)
    enet.pin("phy-reset", 1)
    enet.step(LINK_TRAINING)
    assert enet.phy_read(DEBUG_DATA) == 1 << 15
    assert enet.passes_frames() == (False, True)


def test_mmd_registers_are_reached_through_13_and_14(enet):
    def select(device, address):
        enet.phy_write(MMD_CONTROL, device)
        enet.phy_write(MMD_DATA, address)
        enet.phy_write(MMD_CONTROL, 1 << 14 | device)

    select(7, 0x8016)
    enet.phy_write(MMD_DATA, 0x18)
    select(3, 0x8016)
    assert enet.phy_read(MMD_DATA) == 0
    select(7, 0x8016)
    assert enet.phy_read(MMD_DATA) == 0x18
