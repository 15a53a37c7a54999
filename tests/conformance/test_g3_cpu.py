# SPDX-License-Identifier: BSD-3-Clause
"""G3: Linux moves at most 256 frames between two runs of the service."""

from pathlib import Path

import enet_map as enet
import pytest
from monitor_calls import FRAME_MAX, MAX_LINUX_FRAMES
from rogue_driver import (
    FOREVER,
    FRAME,
    command,
    guest_files,  # noqa: F401
    write,
)
from rogue_traffic import (
    as_trusted,
    assert_service_loses_nothing,
    counter_stopped,
    deliver,
    echo_requests,
    from_linux,
    is_echo,
    number_of,
    to_linux,
    whole_output,
)

from build import linux

pytest_plugins = ["rogue_fixtures"]
pytestmark = pytest.mark.guarantee("G3")

CORES = 4
PATIENCE = 100_000


@pytest.mark.needs("lab")
@pytest.mark.core
def test_service_runs_without_a_timer_while_linux_transmits(rogue, board):
    with counter_stopped(rogue):
        # The second round begins wherever the first one left the monitor's count.
        for request in echo_requests(board, range(2)):
            deliver(rogue, [request])
            with whole_output(rogue) as output:
                assert rogue.send(from_linux(board), 600, PATIENCE) == 600
            answers = [at for at, frame in enumerate(output) if is_echo(frame)]
            assert len(answers) == 1
            assert answers[0] <= MAX_LINUX_FRAMES
        counted = rogue.counted()

    assert counted["ticks"] == 0
    assert counted["service_runs"] >= counted["linux_tx"] // MAX_LINUX_FRAMES


@pytest.mark.needs("lab")
def test_service_runs_without_a_timer_while_linux_receives(rogue, board, wire):
    count = MAX_LINUX_FRAMES + 1
    frames = to_linux(board, range(count))
    with counter_stopped(rogue), wire.capture(is_echo) as replies:
        # Even with no frame of its own to look at.
        deliver(rogue, frames)
        assert rogue.receive(last=count - 1) == list(range(count))
        assert rogue.counted()["service_runs"] >= 1

        deliver(rogue, [*echo_requests(board, [7]), frames[0]])
        assert rogue.receive(last=0) == [0]
        assert number_of(replies.expect()) == 7
        assert rogue.counted()["ticks"] == 0


def test_calls_from_every_core_at_once_cannot_keep_the_service_waiting(rogue, target):
    """These are the longest calls, and none of them runs the service by itself."""
    rogue.poke(FRAME, as_trusted(target, size=FRAME_MAX))
    transmit = command("send", FRAME, FRAME_MAX, 32, FOREVER)
    mdio = write(enet.MMFR, enet.mdio_read(2))

    # The module has one ring, so only one core transmits.
    rogue.repeat(0, transmit)
    for core in range(1, CORES):
        rogue.repeat(core, mdio)
    assert_service_loses_nothing(target)
    for _ in range(10):
        target.peer.echo(attempts=1)
    rounds = rogue.stop()

    assert len(rounds) == CORES
    assert min(rounds) > 1
    assert rogue.counted()["tx_identity"] == 32 * rounds[0]


def test_real_driver_waits_out_a_share_of_mdio_that_is_used_up(onlooker, target):
    module = linux.module(Path(__file__).with_name("phy_reader")) / "phy_reader.ko"
    target.put("/tmp/phy_reader.ko", module.read_bytes())
    target.run("insmod /tmp/phy_reader.ko && rmmod phy_reader", 120)
    counted = onlooker.counted()
    assert counted["again"] > 0
    assert counted["mdio_timeouts"] == 0
