# SPDX-License-Identifier: BSD-3-Clause
"""Boards made since February 2023 may have a KSZ9031 in the AR8035's place."""

import enet_map as enet
import pytest
from everyday import ENET
from rogue_driver import Rogue, guest_files

INTERRUPTS, MMD_DATA, ID1 = 0x1B, 0x0E, 0x02


def phy_read(rogue, register):
    rogue.write((enet.MMFR, enet.mdio_read(register)))
    return rogue.read(enet.MMFR) & 0xFFFF


@pytest.mark.guarantee("G6")
@pytest.mark.parametrize(
    "phy", ["ksz9031-at-7", pytest.param("ksz9031-at-4", marks=pytest.mark.long)]
)
def test_both_worlds_have_the_network_through_a_ksz9031(new_board, phy):
    """Linux's device tree says address 4 all the same."""
    board = new_board(cores=1, files=guest_files(), qemu_args=["-S"], wait=False)
    board.set_switch(ENET, "phy", phy)
    board.qmp("cont")
    board.console.expect("U-Boot 20", since=0)
    board.peer.echo()
    board.wait_ready()
    assert board.run("cat /sys/class/net/eth0/speed").output == "1000\n"

    # Linux may have its interrupts, but not the skews, which would mute the link.
    board.run("ip link set eth0 down")
    rogue = Rogue(board)
    assert phy_read(rogue, ID1) == 0x0022
    skews = phy_read(rogue, MMD_DATA)
    for register, value in ((INTERRUPTS, 0x0500), (MMD_DATA, skews ^ 0xFFFF)):
        rogue.write((enet.MMFR, enet.mdio_write(register, value)))
    assert phy_read(rogue, INTERRUPTS) >> 8 == 0x05
    assert phy_read(rogue, MMD_DATA) == skews
    board.peer.echo(attempts=1)
