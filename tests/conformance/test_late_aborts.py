# SPDX-License-Identifier: BSD-3-Clause
"""Refused stores that reach the core late, as SErrors, as a Cortex-A53's may."""

import enet_map as enet
import monitor_calls as calls
import pytest
import soc_map as soc
from lockdown_probes import (
    BUS,
    CORES,
    allow_standby,
    closed_places,
    devmem_statuses,
    peek_word,
)
from rogue_driver import guest_files, wait_until

__all__ = ["guest_files"]
pytest_plugins = ["rogue_fixtures"]
pytestmark = pytest.mark.guarantee("G5")

CORE = 1
UNKNOWN_CALL = 0xC200_01FF


def errors_under_way(board):
    return board.get_switch(BUS, "errors-under-way")


def test_every_closed_place_refuses_a_store_late_and_it_is_counted(board, onlooker):
    board.set_switch(BUS, "refused-stores", "serror")
    places = closed_places(board.config)
    for place, address in places.items():
        changed = peek_word(board, address) ^ 0xFFFF_FFFF
        # Linux never hears of it.
        assert devmem_statuses(board, f"{address:#x} 32 {changed:#x}") == [0] * CORES
        assert peek_word(board, address) != changed, place
        board.assert_trusted_answers()
    assert onlooker.counted()["bus_errors"] == len(places) * CORES


def test_an_error_that_arrives_with_a_tick_is_counted(board, onlooker):
    board.set_switch(BUS, "refused-stores", "serror-at-fiq")
    assert devmem_statuses(board, f"{soc.ENET + enet.ECR:#x} 32 0") == [0] * CORES
    wait_until(lambda: errors_under_way(board), lambda cores: cores == 0)
    onlooker.wait_counted(lambda counted: counted["bus_errors"] == CORES)
    board.assert_trusted_answers()
    board.assert_linux_answers()


@pytest.fixture
def quiet_core(board, onlooker):
    """The shell, and so the module, runs on a core that makes no other SMC."""
    board.run(f"{allow_standby(CORE, False)} && taskset -p {1 << CORE} $$")
    yield onlooker
    board.run(f"{allow_standby(CORE, True)} && taskset -p {(1 << CORES) - 1:x} $$")


def test_a_call_just_after_a_refused_store_is_made_once(board, quiet_core):
    board.set_switch(BUS, "refused-stores", "serror-at-smc")
    for call in [(calls.REG_READ, enet.PALR), (UNKNOWN_CALL,)]:
        expected = quiet_core.smc(*call)
        refused = quiet_core.recount()["not_supported"]
        board.run(f"devmem {soc.ENET + enet.ECR:#x} 32 0")
        assert errors_under_way(board) == 1 << CORE
        assert quiet_core.smc(*call) == expected
        assert errors_under_way(board) == 0
        again = quiet_core.recount()
        assert (again["bus_errors"], again["not_supported"]) == (1, refused)
    assert refused == 1
    board.assert_trusted_answers()
