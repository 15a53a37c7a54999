# SPDX-License-Identifier: BSD-3-Clause
"""What Linux sees of the model and its switches."""

import pytest
from everyday import counter_switched_off
from rogue_driver import wait_until

from build.debian.kernel import kernel


def test_stopped_counter_freezes_the_cores_clocks_and_timers(board):
    def uptime():
        return board.run("cut -d ' ' -f 1 /proc/uptime").output

    with counter_switched_off(board):
        stopped_at = uptime()
        board.run("rm -f /tmp/woke; (usleep 1 && touch /tmp/woke) &")
        board.run("for n in $(seq 10); do /bin/true; done")
        assert uptime() == stopped_at
        assert board.run("test -e /tmp/woke", check=False).status == 1

    board.run("until [ -e /tmp/woke ]; do usleep 10000; done; usleep 20000")
    assert float(uptime()) > float(stopped_at)


def test_the_shell_needs_no_timer_after_a_prompt_with_nothing_typed_ahead(board):
    with counter_switched_off(board):
        for _ in range(10):
            since = board.console.mark()
            board.console.send("echo $((6 * 7))")
            board.console.expect("42\n# ", since=since)
        assert board.run("echo awake").output == "awake\n"


@pytest.mark.long
@pytest.mark.parametrize("spl", [True, False])
def test_debians_drivers_find_the_regulators(new_board, spl):
    drivers = ("i2c-imx", "i2c-mux-pca954x", "fan53555")
    board = new_board(kernel=kernel("6.12"), modules=drivers, spl=spl, cores=2)
    board.run(f"modprobe -a {' '.join(drivers)}", 120)
    rails = "/sys/bus/i2c/devices/*-0060/regulator/*/microvolts"
    microvolts = wait_until(
        lambda: board.run(f"cat {rails} 2>/dev/null", check=False).output.split(),
        lambda found: len(found) == 3,
    )
    assert sorted(map(int, microvolts)) == [900_000, 1_000_000, 1_100_000]
