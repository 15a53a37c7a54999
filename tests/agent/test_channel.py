# SPDX-License-Identifier: BSD-3-Clause
"""The message channel, from Linux's /dev/cna to the agent and back."""

from pathlib import Path

import pytest
import soc_map as soc
from monitor_calls import Result
from rogue_driver import FRAME, Rogue, wait_until
from rogue_driver import guest_files as rogue_files

from build.cache import cached
from build.step import CROSS_COMPILE
from lab.silence import prove_cut_off

SEND_MESSAGE, TAKE_MESSAGE = 0xC200_0108, 0xC200_0109
LONGEST = 1024
CLIENT = "/usr/bin/channel-client"
READ = "dd bs=1024 count=1 status=none <&3"
PING = rf"printf '\0hello' >&3 && {READ} | tr '\0' 0"


def guest_files():
    source = Path(__file__).with_name("channel_client") / "client.c"

    def produce(step):
        step.run([f"{CROSS_COMPILE}gcc", "-static", "-s", source, "-o", "client"])

    built = cached("channel-client", [source], produce)
    return {**rogue_files(), CLIENT: built / "client"}


@pytest.fixture
def beside_fec(agent_board):
    agent_board.run("modprobe cna net=0")
    return agent_board


def with_file(board, commands):
    """What they print, with /dev/cna open as file 3."""
    return board.run(f"( {commands} ) 3<>/dev/cna 2>&1", check=False).output.strip()


def test_it_works_beside_the_patched_fec(beside_fec):
    assert with_file(beside_fec, PING) == "0hello"
    assert "driver: fec" in beside_fec.run("ethtool -i eth0").output
    beside_fec.peer.ping(beside_fec.linux)
    assert beside_fec.run("stat -c %a /dev/cna").output.strip() == "600"


def test_it_works_in_quarantine_with_eth0_down_and_with_no_driver(beside_fec):
    beside_fec.agent.quarantine()
    prove_cut_off(beside_fec)
    for step in ("true", "ip link set eth0 down", "rmmod fec"):
        beside_fec.run(step)
        assert with_file(beside_fec, PING) == "0hello", step


def test_a_program_that_never_blocks_is_held_back_and_loses_nothing(beside_fec):
    assert int(beside_fec.run(CLIENT).output) > 0


def test_the_agent_counts_an_unknown_topic_and_goes_on(beside_fec):
    def refused():
        return beside_fec.agent.status()["refusals"]["message_topic"]

    before = refused()
    with_file(beside_fec, r"printf '\200hello' >&3")
    assert with_file(beside_fec, PING) == "0hello"
    assert refused() == before + 1


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        ("dd if=/dev/zero bs=1025 count=1 >&3", "Message too long"),
        ("dd bs=3 count=1 <&3", "Message too long"),
        ("dd if=/dev/zero bs=1 count=1 of=/dev/cna", "resource busy"),
        ("echo other topic | dd >&3", "Invalid argument"),
    ],
)
def test_a_mistake_is_named_and_the_answer_stays(beside_fec, mistake, error):
    output = with_file(beside_fec, rf"printf '\0hello' >&3; {mistake}; {READ}")
    assert error in output
    assert output.endswith("hello")


@pytest.mark.dirty
def test_a_reader_that_falls_behind_is_told(beside_fec):
    flood = "dd if=/dev/zero bs=1024 count=24 status=none >&3"
    output = with_file(beside_fec, f"{flood}; {READ}; {flood}; {READ} | wc -c; {READ}")
    first_loss, next_read, second_loss = output.splitlines()
    assert "No buffer space" in first_loss
    assert next_read == str(LONGEST)
    assert "No buffer space" in second_loss


def test_a_hostile_driver_gets_named_errors_and_loses_no_message(agent_board):
    # With a file open, cna.ko would take the messages first.
    agent_board.run("lab-courier stop")
    rogue = Rogue(agent_board)
    # The agent's last word to that helper may still wait.
    wait_until(lambda: rogue.smc(TAKE_MESSAGE, rogue.arena).x1, lambda left: not left)
    secure = agent_board.config.secure_base
    rogue.poke(0, b"\0hello")
    refusals = [
        (Result.LENGTH, SEND_MESSAGE, rogue.arena, 0),
        (Result.LENGTH, SEND_MESSAGE, rogue.arena, LONGEST + 1),
        (Result.RANGE, SEND_MESSAGE, secure, 32),
        (Result.RANGE, SEND_MESSAGE, soc.OCOTP, 32),
        (Result.OK, SEND_MESSAGE, rogue.arena, 6),
        (Result.RANGE, TAKE_MESSAGE, secure),
        (Result.RANGE, TAKE_MESSAGE, secure - LONGEST + 1),
    ]
    replies = rogue.smcs([request for _, *request in refusals])
    assert [reply.x0 for reply in replies] == [result for result, *_ in refusals]
    counted = rogue.counted()
    assert (counted["length"], counted["range"]) == (2, 4)

    taken = wait_until(
        lambda: rogue.smc(TAKE_MESSAGE, rogue.arena + FRAME).x1, lambda length: length
    )
    assert rogue.peek(FRAME, taken) == b"\0hello"


def test_the_module_has_both_the_network_and_the_channel_with_echo(new_board):
    board = new_board(module=True)
    board.run("ip link set eth0 down")
    assert with_file(board, f"echo any topic >&3 && {READ}") == "any topic"
