# SPDX-License-Identifier: BSD-3-Clause
"""What the model's switches do to running cores."""


def test_stopped_counter_freezes_the_cores_clocks_and_timers(board):
    def uptime():
        return board.run("cut -d ' ' -f 1 /proc/uptime").output

    # The shell's first prompt after boot sleeps, so get past it.
    uptime()
    board.set_switch("/machine", "counter-stopped", True)
    stopped_at = uptime()
    board.run("rm -f /tmp/woke; (usleep 1 && touch /tmp/woke) &")
    board.run("for n in $(seq 10); do /bin/true; done")
    assert uptime() == stopped_at
    assert board.run("test -e /tmp/woke", check=False).status == 1

    board.set_switch("/machine", "counter-stopped", False)
    board.run("until [ -e /tmp/woke ]; do usleep 10000; done; usleep 20000")
    assert float(uptime()) > float(stopped_at)
