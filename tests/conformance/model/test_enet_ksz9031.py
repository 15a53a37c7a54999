# SPDX-License-Identifier: BSD-3-Clause
"""The KSZ9031 model, by Linux 5.10's micrel.c and the vendor's straps."""

import pytest
from enet_driver import LINK_TRAINING

ID1, ID2, MMD_CONTROL, MMD_DATA, INTERRUPTS = 2, 3, 13, 14, 0x1B
LINK_UP, LINK_DOWN = 1 << 0, 1 << 2
# From bit 0: RX_CTL, RXC, and RD0 to RD3.
ITS_STRAPS, AR8035_STRAPS = 0b111110, 0b100010
RGMII_ID_SKEWS = {4: 0x0070, 5: 0x7777, 6: 0x0000, 8: 0x03F9}


@pytest.fixture
def fit(enet):
    def with_straps(straps, phy="ksz9031-at-4"):
        enet.set("phy", phy)
        enet.pin("phy-reset", 0)
        enet.pin("phy-straps", straps)
        enet.pin("phy-reset", 1)
        enet.step(LINK_TRAINING)

    yield with_straps
    enet.set("phy", "ar8035")


def set_skews(enet, skews):
    for register, value in skews.items():
        enet.phy_write(MMD_CONTROL, 2)
        enet.phy_write(MMD_DATA, register)
        enet.phy_write(MMD_CONTROL, 0x4002)
        enet.phy_write(MMD_DATA, value)


@pytest.mark.parametrize(
    ("phy", "straps", "address"),
    [
        ("ksz9031-at-4", ITS_STRAPS, 4),
        ("ksz9031-at-7", ITS_STRAPS, 7),
        ("ksz9031-at-7", 0, 3),
    ],
)
def test_it_answers_where_the_board_and_its_straps_say(enet, fit, phy, straps, address):
    fit(straps, phy)
    assert [at for at in range(8) if enet.phy_read(ID1, phy=at) == 0x22] == [address]
    assert enet.phy_read(ID2, phy=address) & 0xFFF0 == 0x1620


@pytest.mark.parametrize(
    ("straps", "skews", "expected"),
    [
        (ITS_STRAPS, RGMII_ID_SKEWS, (True, True)),
        (ITS_STRAPS, {}, (False, True)),
        (ITS_STRAPS, {**RGMII_ID_SKEWS, 6: 0xF000}, (False, True)),
        (ITS_STRAPS, {**RGMII_ID_SKEWS, 8: 0x03E0}, (True, False)),
        (AR8035_STRAPS, RGMII_ID_SKEWS, (False, False)),
    ],
)
def test_data_needs_the_straps_and_the_skews(enet, fit, straps, skews, expected):
    fit(straps)
    set_skews(enet, skews)
    assert enet.passes_frames() == expected


def test_reading_its_events_clears_them(enet, fit):
    fit(ITS_STRAPS)
    enet.set("partner-speed", 0)
    assert enet.phy_read(INTERRUPTS) == LINK_UP | LINK_DOWN
    assert enet.phy_read(INTERRUPTS) == 0
