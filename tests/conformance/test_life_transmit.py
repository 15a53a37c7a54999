# SPDX-License-Identifier: BSD-3-Clause
"""Bulk TCP, offloads, and a transmitter that hangs."""

import random

import pytest
from everyday import (
    ENET,
    MAX_UDP_BYTES,
    iperf,
    repeating,
    require_service,
    statistic,
    trusted_traffic,
)

from lab.frames import udp_from
from lab.traffic import linux_flood, round_trip_file

BULK_BYTES = 2 << 20
BURST = 64


@pytest.mark.parametrize("direction", ["to_linux", "from_linux"])
@pytest.mark.core
def test_iperf3_over_tcp(target, direction):
    options = ["--reverse"] if direction == "from_linux" else []
    counter = "tx_bytes" if direction == "from_linux" else "rx_bytes"
    before = statistic(target, counter)
    with trusted_traffic(target):
        # iperf3 does not count what is still in buffers when the sender ends.
        totals = iperf(target, f"--bytes={BULK_BYTES}", "--window=64K", *options)
    received = totals["sum_received"]["bytes"]
    assert statistic(target, counter) - before >= received > BULK_BYTES / 4


def test_both_worlds_saturate_transmit_with_tso_and_the_tdar_race(board, peer, wire):
    """The race is erratum ERR007885, which the model then loses every time."""
    require_service(board)
    assert "tcp-segmentation-offload: on" in board.run("ethtool -k eth0").output
    # An emulated CPU cannot fill a faster link.
    board.set_switch(ENET, "partner-speed", 100)
    board.wait_reachable()
    hangs = board.get_switch(ENET, "tx-hangs")
    board.set_switch(ENET, "force-tdar-race", True)
    request = peer.udp(board.trusted, board.echo_port, bytes(MAX_UDP_BYTES))
    content = random.Random(1).randbytes(256 << 10)

    def burst():
        with wire.capture(udp_from(board.echo_port), snap=0) as answers:
            wire.send(*[request] * BURST)
            answers.take(BURST)

    with repeating(burst, gap=0):
        # Each small sendfile() adds a fragment of its own to a segment.
        totals = iperf(board, "--reverse", "--zerocopy", "--length=500", "--bytes=500K")
        assert round_trip_file(board, content) == content

    assert totals["sum_received"]["bytes"] >= 500 << 10
    assert board.get_switch(ENET, "tx-hangs") == hangs


@pytest.mark.guarantee("G6")
@pytest.mark.kernel_warning(r"NETDEV WATCHDOG|WARNING: .* dev_watchdog")
@pytest.mark.core
def test_linux_recovers_from_a_transmit_timeout(board):
    # The watchdog watches a full ring, and the usual socket buffer cannot fill it.
    buffer = "/proc/sys/net/core/wmem_default"
    usual = int(board.run(f"cat {buffer}; echo {4 << 20} > {buffer}").output)
    errors = statistic(board, "tx_errors")
    with linux_flood(board, size=18) as flood, trusted_traffic(board):
        board.set_switch(ENET, "starve-ring", 0)
        counter = "/sys/class/net/eth0/statistics/tx_errors"
        board.run(f'while [ "$(cat {counter})" = {errors} ]; do usleep 50000; done')
        board.set_switch(ENET, "starve-ring", -1)
        flood.wait_for_more(2000)
    board.run(f"echo {usual} > {buffer}")
    board.wait_reachable()
