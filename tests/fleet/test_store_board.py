# SPDX-License-Identifier: BSD-3-Clause
"""The store with the real monitor, U-Boot and Linux. The wire tells the policy."""

from collections import Counter
from itertools import count

import pytest
from rogue_driver import wait_until
from stored_board import CUT_OFF, NEW, OLD, OPEN, STORE, StoredBoard, rules

from lab.silence import prove_cut_off

RESET, POWER_CUT = "reset", "power cut"
DURING, AFTER = "cut-power-during-write", "cut-power-after-writes"


@pytest.fixture
def stored(new_board):
    return StoredBoard(new_board)


def test_the_labs_linux_stores_changes_by_itself(new_board):
    board = new_board(service="agent", settings=STORE, cores=1)
    wait_until(lambda: board.agent.quarantine()["stored"], bool)
    board.power_cycle()
    assert board.agent.status()["quarantine"]["reason"] == "after_reset"
    prove_cut_off(board)

    second = board.run("cna-store", check=False)
    assert (second.status, "another courier" in second.output) == (1, True)
    # The lab has to end the helper before it can unload the modules.
    board.run("ip link set eth0 mtu 1400")
    board.restore()
    wait_until(lambda: board.agent.release()["stored"], bool)
    assert board.run("cat /run/courier.log").output == ""


def test_the_helper_outlasts_a_failing_card_and_takes_its_leave(stored):
    board = stored.board
    stored.start_helper("cna-store 2>/run/log; echo $? >/run/status")
    stored.store(OLD)

    board.set_switch("/machine/emmc", "failed-reads", 1)
    stored.store(NEW)
    assert stored.agent.call("GET", "/v1/store")["errors"]["failed"] == 1
    failure, recovery = board.run("cat /run/log").output.splitlines()
    assert "the RPMB does not answer" in failure
    assert "the RPMB answers again" in recovery

    board.run("kill $(pidof cna-store); until [ -s /run/status ]; do usleep 9999; done")
    assert board.run("cat /run/status").output == "0\n"
    wait_until(lambda: stored.agent.status()["store"], lambda s: not s["courier"])


def test_the_stored_policy_is_in_force_before_linuxs_first_frame(new_board):
    stored = StoredBoard(new_board, wait=False)
    assert stored.after(POWER_CUT) == OPEN
    stored.start_helper()
    stored.store(OLD)
    assert stored.after(RESET) == OLD
    assert stored.after(POWER_CUT) == OLD


@pytest.mark.long
def test_no_frame_leaves_while_the_store_is_unread(new_board):
    """It could hold any policy."""
    stored = StoredBoard(new_board, wait=False)
    stored.board.power_off()
    stored.break_rpmb()
    assert stored.after(POWER_CUT) == CUT_OFF
    assert "CNA: no boot count" in stored.board.console.text()


def test_the_hold_stores_a_change_that_linux_would_not(new_board):
    stored = StoredBoard(new_board, updates=True)
    assert stored.agent.set_rules(rules(NEW))["stored"] is False

    start = stored.board.console.mark()
    done = stored.agent.cna("store")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "CNA: holding" in stored.board.console.text(start)
    assert stored.after(POWER_CUT) == NEW


def test_the_helper_names_what_is_wrong(new_board):
    board = new_board(cores=1)
    board.run("until [ -c /dev/mmcblk0rpmb ]; do usleep 10000; done")
    assert "cna" not in board.run("cat /proc/modules").output
    for command, status, reason in (
        ("cna-store --now", 2, "usage: cna-store"),
        ("cna-store /dev/mmcblk0", 1, "not an RPMB's character device"),
        ("cna-store /dev/absent", 1, "No such file"),
        ("cna-store", 1, "load cna.ko"),
        ("modprobe cna net=0 && cna-store", 1, "only echoes"),
        ("touch /dev/mmcblk1rpmb && cna-store", 1, "several cards"),
        ("rm /dev/*rpmb && cna-store", 1, "load the eMMC's driver"),
    ):
        result = board.run(command, check=False)
        assert (result.status, reason in result.output) == (status, True), result


def meet_a_hostile_helper(stored, conduct, honest_writes, ending):
    """The policy afterwards, or None if the change needed no more writes."""
    board = stored.board
    board.run("rm -f /run/turn /run/turned")
    helper = stored.start_helper(f"hostile-helper {conduct} {honest_writes}")
    stored.store(OLD)
    board.run("touch /run/turn")
    was_said_stored = stored.agent.set_rules(rules(NEW))["stored"]
    wait_until(lambda: stored.has_turned() or stored.is_all_stored(), bool)
    if not stored.has_turned():
        helper.stop()
        return None

    policy = stored.after(ending)
    # SNVS outlasts a reset, and tells of the change that is missing.
    allowed = {NEW, CUT_OFF} if ending == RESET else {OLD, NEW, CUT_OFF}
    assert policy in ({NEW} if was_said_stored else allowed)
    assert stored.agent.status()["quarantine"]["enabled"] == (policy == CUT_OFF)
    return policy


def test_a_hostile_helper_cannot_bring_the_old_rules_back_by_a_reset(stored):
    for conduct in ("withholds", "truncates", "replays"):
        assert meet_a_hostile_helper(stored, conduct, 1, RESET) == CUT_OFF, conduct


@pytest.mark.long
@pytest.mark.parametrize(
    ("conduct", "ending"),
    [
        ("withholds", POWER_CUT),
        ("withholds-answers", RESET),
        ("truncates", RESET),
        ("replays", POWER_CUT),
    ],
)
def test_a_hostile_helper_at_each_write(stored, conduct, ending):
    policies = []
    while policy := meet_a_hostile_helper(stored, conduct, len(policies), ending):
        policies.append(policy)
    print(policies)
    assert len(policies) >= 3
    assert set(policies) - {NEW}


def cut_a_change(stored, when, number):
    """The policy afterwards, or None if the change has fewer writes."""
    helper = stored.start_helper()
    stored.store(OLD)
    stored.board.set_switch("/machine", when, number)
    was_said_stored = stored.set_rules_until_cut(NEW)
    if was_said_stored is False:
        wait_until(lambda: not stored.is_powered() or stored.is_all_stored(), bool)
    if stored.is_powered():
        stored.board.set_switch("/machine", when, 0)
        helper.stop()
        return None

    policy = stored.after(POWER_CUT)
    assert policy in ({NEW} if was_said_stored else {OLD, NEW, CUT_OFF})
    return policy


def test_a_power_cut_in_a_change_leaves_a_whole_policy(stored):
    assert cut_a_change(stored, DURING, 2)


@pytest.mark.long
@pytest.mark.parametrize("when", [DURING, AFTER])
def test_a_power_cut_at_each_write_of_a_change(stored, when):
    policies = []
    while policy := cut_a_change(stored, when, len(policies) + 1):
        policies.append(policy)
    print(policies)
    assert len(policies) >= 3
    assert when == DURING or policies[-1] == NEW


@pytest.mark.long
@pytest.mark.parametrize("when", [DURING, AFTER])
def test_a_power_cut_at_each_write_of_a_boot_loses_nothing(stored, when):
    board = stored.board
    stored.start_helper()
    stored.store(OLD)
    policies = Counter()
    for number in count(1):
        board.set_switch("/machine", when, number)
        start = board.console.mark()
        board.reset()
        wait_until(
            lambda since=start: (
                not stored.is_powered()
                or "Starting kernel" in board.console.text(since)
            ),
            bool,
        )
        if stored.is_powered():
            break
        policies[stored.after(POWER_CUT)] += 1
    print(policies)
    assert set(policies) == {OLD}
    # The boot count, and the store's own writes.
    assert policies[OLD] >= 3
