# SPDX-License-Identifier: BSD-3-Clause
"""The stored policy, with the real monitor, boot loader and helper."""

import json

import pytest
from rogue_driver import wait_until

from lab import releases
from lab.agent import run_cna
from lab.silence import only_the_service_sends, prove_cut_off

WITH_STORE = {"service": "agent", "settings": {"agent.store": True}}
RULES = [{"direction": "in", "action": "drop", "protocol": "tcp"}]


def wait_until_stored(board):
    wait_until(board.agent.status, lambda status: not status["store"]["unstored"])


def assert_online_under_its_rules(board):
    board.assert_linux_answers()
    status = board.agent.status()
    assert status["firewall"] == {"rules": len(RULES), "rules_lost": False}


def test_rules_outlast_a_reboot_and_a_quarantine_a_power_cut(new_board):
    board = new_board(**WITH_STORE)
    board.agent.set_rules(RULES)
    wait_until_stored(board)
    board.reboot_from_linux()
    assert_online_under_its_rules(board)
    assert board.agent.status()["refusals"]["tx_quarantined"] == 0

    board.agent.quarantine(expires_in_seconds=3600)
    wait_until_stored(board)
    with only_the_service_sends(board):
        board.power_cycle()
        prove_cut_off(board)
    quarantine = board.agent.status()["quarantine"]
    assert quarantine["reason"] == "after_reset"
    assert 3000 < quarantine["expires_in_seconds"] <= 3601


@pytest.mark.long
def test_store_takes_rules_through_the_hold_when_linux_has_no_helper(new_board):
    board = new_board(**WITH_STORE, updates=True, courier=False)
    assert not board.agent.set_rules(RULES)["stored"]
    start = board.console.mark()
    done = board.agent.cna("store", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["devices"][0]["result"]["stored"]
    board.wait_ready(since=start)
    board.power_cycle()
    assert_online_under_its_rules(board)


@pytest.mark.long
def test_an_update_keeps_no_notes_and_another_computer_ends_it(new_board, tmp_path):
    board = new_board(**WITH_STORE, updates=True)
    agent, image, home = board.agent, tmp_path / "new.fit", tmp_path / "state"
    agent.set_rules(RULES)
    wait_until_stored(board)
    image.write_bytes(releases.image(board.system, releases.release(2)))
    options = [f"--ca={agent.ca}", f"--cert={agent.cert}", f"--key={agent.key}"]
    words = ["update", str(image), agent.url, "--no-confirm", "--keep-quarantine"]
    done = run_cna(*words, *options, XDG_STATE_HOME=str(home))
    assert (done.returncode, list(home.glob("cna/*"))) == (0, []), done.stderr
    status = agent.status()
    assert (status["update"]["state"], status["claim"]["release"]) == ("trial", True)
    assert status["quarantine"]["enabled"]

    done = agent.cna("update", str(image))
    assert done.returncode == 0, done.stderr
    status = agent.status()
    update = status["update"]
    assert (update["state"], update["running_slot"]) == ("running", "b")
    assert status["claim"]["operator"] is None
    board.peer.ping(board.linux, timeout=120)
    assert status["firewall"] == {"rules": len(RULES), "rules_lost": False}
    events = json.loads(agent.cna("events", "--json").stdout)["devices"][0]["result"]
    assert not [event for event in events["events"] if event["kind"] == "gap"]
    orders = [e["what"] for e in events["events"] if "before this boot" in e["what"]]
    assert [what.split()[0] for what in orders] == ["ordered", "ended", "confirmed"]
