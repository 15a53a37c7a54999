# SPDX-License-Identifier: BSD-3-Clause
"""The conformance suite's core, with the sandboxed agent in the echo's place."""

from functools import partial
from types import FunctionType

import pytest
import test_g1_transmit as g1
import test_g2_receive as g2
import test_g3_cpu as g3
import test_g4_identity as g4
import test_g6_survival as g6
from monitor_calls import MAX_LINUX_FRAMES
from rogue_driver import Rogue, guest_files
from rogue_traffic import counter_stopped, from_linux, whole_output
from shared_target import SharedTarget

from lab.board import Board

pytest_plugins = ["rogue_fixtures"]

REUSED = {
    g1: (
        "real_driver_stalls_with_ring_2_and_resumes_unprompted",
        "linux_stalls_within_the_bound_when_ring_2_is_starved",
        "service_does_not_wait_for_a_stalled_linux",
    ),
    g2: (
        "promiscuous_linux_never_sees_a_trusted_frame",
        "linux_that_never_reads_loses_its_oldest_frames",
    ),
    g3: ("calls_from_every_core_at_once_cannot_keep_the_service_waiting",),
    g4: (
        "trusted_identity_is_dropped_however_wrapped_and_split",
        "pause_and_link_control_frames_are_dropped",
    ),
    g6: (
        "linux_asks_the_phy_to_power_down",
        "linux_has_taken_its_interface_down",
        "linux_hangs_with_interrupts_masked_on_every_core",
    ),
}


@pytest.fixture(scope="module")
def shared_target(pytestconfig):
    shared = SharedTarget(
        partial(
            Board,
            config=pytestconfig.getoption("cna_config"),
            firmware_root=pytestconfig.getoption("firmware_root"),
            service="agent",
            files=guest_files(),
        )
    )
    yield shared
    shared.close()


@pytest.mark.guarantee("G3")
def test_without_a_timer_linux_stops_and_both_resume_with_it(rogue, board):
    with whole_output(rogue) as output, counter_stopped(rogue):
        taken = rogue.send(from_linux(board), 1000, g1.PATIENCE)
    assert len(output) == taken <= MAX_LINUX_FRAMES
    assert board.agent.status()["service"]["restarts"] == 0
    assert rogue.send(from_linux(board), 600) == 600


@pytest.mark.guarantee("G6")
def test_an_interrupt_that_linux_leaves_pending_ends_no_slice(new_board):
    """On one core, so that every slice meets the pending interrupt."""
    board = new_board(service="agent", cores=1, files=guest_files())
    Rogue(board).hang(leave_gic_open=True)
    assert board.agent.status()["service"]["restarts"] == 0


def reused(module, name):
    """A copy of the test, since marks are set on the function itself."""
    original = getattr(module, name)
    test = FunctionType(original.__code__, original.__globals__, name)
    marks = module.pytestmark
    test.pytestmark = [
        *getattr(original, "pytestmark", ()),
        *(each.mark for each in (marks if isinstance(marks, list) else [marks])),
    ]
    return test


for _module, _names in REUSED.items():
    for _name in _names:
        globals()[f"test_{_name}"] = reused(_module, f"test_{_name}")
