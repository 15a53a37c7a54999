# SPDX-License-Identifier: BSD-3-Clause
"""What becomes of the agent and the policy when the board goes down."""

import pytest
import soc_map as soc
from rogue_driver import wait_until

from lab.silence import only_the_service_sends, prove_cut_off

RULES = [{"direction": "in", "action": "drop", "protocol": "tcp"}]
AFTER_RESET = {"enabled": True, "reason": "after_reset", "expires_in_seconds": None}


def test_linux_cannot_shed_a_quarantine_by_rebooting(agent_board):
    board = agent_board
    boots = board.agent.status()["boot_count"]
    board.agent.quarantine()
    with only_the_service_sends(board):
        board.reboot_from_linux()
        prove_cut_off(board)
    status = board.agent.status()
    assert (status["boot_count"], status["quarantine"]) == (boots + 1, AFTER_RESET)

    # Rules do not end a quarantine that the operator asked for.
    assert board.agent.set_rules(RULES)
    prove_cut_off(board)
    board.agent.release()
    board.assert_linux_answers()


@pytest.mark.long
def test_linux_that_sheds_its_rules_by_rebooting_is_quarantined(agent_board):
    board = agent_board
    board.run("lab-courier stop")
    board.agent.set_rules(RULES)
    board.assert_linux_answers()
    board.reboot_from_linux()
    prove_cut_off(board)
    refused = board.agent.cna("release")
    assert refused.returncode == 1 and "lost the firewall's rules" in refused.stderr
    assert board.agent.status()["quarantine"] == AFTER_RESET

    board.agent.set_rules(RULES)
    board.assert_linux_answers()


@pytest.mark.guarantee("G6")
def test_agent_answers_after_a_panic_and_resets_the_board(agent_board):
    board = agent_board
    board.crash()
    before = board.agent.status()
    assert before["linux"]["last_frame_seconds_ago"] > 0

    start = board.console.mark()
    done = board.agent.cna("reset")
    assert done.returncode == 0, done.stderr
    board.wait_ready(since=start)
    after = board.agent.status()
    assert after["boot_count"] == before["boot_count"] + 1
    assert not after["quarantine"]["enabled"]
    board.assert_linux_answers()


def test_a_quarantined_linux_that_powers_off_leaves_the_agent_to_start_it(agent_board):
    board = agent_board
    board.agent.quarantine()
    start = board.console.mark()
    # Its watchdog, left running, does not start it again.
    board.console.send("watchdog -T 3 -t 1 /dev/watchdog; poweroff -f")
    off = wait_until(board.agent.status, lambda status: status["linux"]["powered_off"])
    later = off["uptime_seconds"] + 4
    status = wait_until(board.agent.status, lambda now: now["uptime_seconds"] > later)
    assert status["linux"]["powered_off"] and status["boot_count"] == off["boot_count"]

    done = board.agent.cna("reset")
    assert done.returncode == 0, done.stderr
    board.wait_ready(since=start)
    status = board.agent.status()
    assert not status["linux"]["powered_off"] and status["quarantine"] == AFTER_RESET


def test_a_timed_quarantine_ends_though_linux_gates_the_counter(agent_board):
    board = agent_board
    board.run(f"devmem {soc.COUNTER_GATE:#x} 32 0")
    board.agent.quarantine(expires_in_seconds=1)
    wait_until(board.agent.status, lambda status: not status["quarantine"]["enabled"])
    board.assert_linux_answers()


def test_a_power_cut_forgets_an_unstored_policy_but_not_the_boot_count(agent_board):
    board = agent_board
    board.run("lab-courier stop")
    boots = board.agent.status()["boot_count"]
    board.agent.set_rules(RULES)
    board.agent.quarantine()
    board.power_cycle()

    status = board.agent.status()
    assert status["boot_count"] == boots + 1
    assert (status["quarantine"]["enabled"], status["firewall"]["rules"]) == (False, 0)
    board.assert_linux_answers()
