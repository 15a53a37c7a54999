# SPDX-License-Identifier: BSD-3-Clause
"""The clocks stay open to Linux, but cannot be turned against the service alone."""

import pytest
import soc_map as soc
from everyday import ENET
from rogue_driver import wait_until

pytestmark = pytest.mark.guarantee("G6")

ENET_AXI_ROOT = soc.CCM + 0x8880
ENET_REF_ROOT = soc.CCM + 0xA980
ENET_TIMER_ROOT = soc.CCM + 0xAA00
ROOT_ENABLE = 1 << 28
SET, CLEAR = 4, 8


def test_service_outlives_the_gating_of_unused_clocks_with_no_driver(new_board):
    board = new_board(driver=False, cores=1)
    assert "clk: Disabling unused clocks" in board.run("dmesg").output
    assert "fec" not in board.run("cat /proc/modules").output
    board.assert_trusted_answers()


@pytest.mark.core
def test_drivers_probe_leaves_enets_clocks_as_the_monitor_set_them(new_board):
    board = new_board(driver=False, cores=1)
    roots = (ENET_AXI_ROOT, ENET_REF_ROOT, ENET_TIMER_ROOT)
    read_roots = " && ".join(f"devmem {root:#x}" for root in roots)
    before = board.run(read_roots).output
    board.run("lab-network up")
    assert board.run(read_roots).output == before
    assert "failed to reparent" not in board.run("dmesg").output


def test_without_enets_reference_clock_neither_world_is_heard(board, peer, wire):
    """Linux would quote the request in an ICMP error, and the service echo it."""
    lost = board.get_switch(ENET, "link-lost")
    with wire.capture() as capture:
        board.run(f"devmem {ENET_REF_ROOT + CLEAR:#x} 32 {ROOT_ENABLE:#x}")
        for world in (board.linux, board.trusted):
            wire.send(peer.udp(world, board.echo_port, b"unheard"))
        wait_until(lambda: board.get_switch(ENET, "link-lost"), lambda n: n >= lost + 2)
        board.run(f"devmem {ENET_REF_ROOT + SET:#x} 32 {ROOT_ENABLE:#x}")
        board.wait_reachable()
    assert not any(b"unheard" in frame for frame in capture.frames)


def test_gating_enets_bus_clock_stops_the_whole_board(new_board):
    """The monitor's next access hangs the bus, which ends the emulator."""
    board = new_board(cores=1)
    board.console.send(f"devmem {soc.ENET_GATE + CLEAR:#x} 32 3")
    status, stderr = board.wait_exit()
    assert status != 0
    assert "clock" in stderr


@pytest.mark.guarantee("G3")
def test_service_answers_while_linux_gates_the_counter(board):
    def count():
        return board.run(f"devmem {soc.COUNTER_READ + 8:#x}").output

    board.run(f"devmem {soc.COUNTER_GATE + CLEAR:#x} 32 3")
    try:
        stopped_at = count()
        board.wait_reachable()
        assert count() == stopped_at
    finally:
        board.run(f"devmem {soc.COUNTER_GATE + SET:#x} 32 3")
