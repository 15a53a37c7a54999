# SPDX-License-Identifier: BSD-3-Clause
"""The link goes, comes back and changes speed."""

import random

import pytest
from everyday import ENET, require_service, trusted_traffic, wait_for

from lab.traffic import linux_flood, round_trip_file

UNPLUGGED = 0


def set_partner(board, speed):
    board.set_switch(ENET, "partner-speed", speed)


@pytest.mark.guarantee("G6")
def test_link_flaps_and_changes_speed_during_a_transfer(board):
    content = random.Random(1).randbytes(256 << 10)
    # The transfer has 16 pieces each way, so both directions meet some of these.
    changes = {4: 100, 12: 10, 20: 1000}
    pieces = 0

    def disturb():
        nonlocal pieces
        pieces += 1
        if speed := changes.pop(pieces, None):
            set_partner(board, UNPLUGGED)
            set_partner(board, speed)
            board.wait_reachable()
            assert board.get_switch(ENET, "link-speed") == speed

    with trusted_traffic(board, lossless=False):
        assert round_trip_file(board, content, disturb) == content
    assert not changes


@pytest.mark.core
def test_linux_follows_the_link_while_it_floods(board):
    with linux_flood(board) as flood:
        set_partner(board, UNPLUGGED)
        wait_for(board, "carrier", 0)
        set_partner(board, 100)
        wait_for(board, "speed", 100)
        flood.wait_for_more(1000)
        board.wait_reachable()
    set_partner(board, 1000)
    wait_for(board, "speed", 1000)


@pytest.mark.guarantee("G6")
def test_service_follows_the_link_while_eth0_is_down(board):
    require_service(board)
    board.run("ip link set eth0 down")
    for speed in (10, 100, 1000):
        set_partner(board, speed)
        board.assert_trusted_answers()
        assert board.get_switch(ENET, "link-speed") == speed
    board.run("lab-network up")
    board.assert_linux_answers()
