# SPDX-License-Identifier: BSD-3-Clause
"""The demo's steps that an operator takes, with `curl` and the `cna` command."""

import json
from typing import Any

from lab import provisioning
from lab.board import Board
from lab.errors import LabError
from lab.frames import sent_by
from lab.silence import only_the_service_sends, prove_cut_off
from lab.traffic import linux_flood

QUARANTINE = ("--request", "PUT", "--data", '{"enabled": true}')


def curl_status(board: Board, *options: str) -> Any:
    agent = board.agent
    done = agent.curl("/v1/status", "--fail", *options, operator=agent.operator)
    if done.returncode != 0:
        raise LabError(done.stderr.strip())
    return json.loads(done.stdout)


def cna(board: Board, command: str, *arguments: str) -> None:
    done = board.agent.cna(command, *arguments)
    if done.returncode != 0:
        raise LabError(f"`cna {command}` failed:\n{done.stdout}{done.stderr}")


def status_in_flood(board: Board) -> str:
    board.run("lab-network up")
    board.assert_linux_answers()
    with linux_flood(board) as flood:
        before = flood.frames
        status = curl_status(board)
        meanwhile = flood.frames - before
    if not (status["protected"] and meanwhile):
        raise LabError(f"with {meanwhile} frames of the flood, the status is {status}")
    link = f"{status['link']['mbps']} Mbit/s"
    return f"protected, {link}; read among {meanwhile:,} of Linux's frames"


def strangers(board: Board) -> str:
    for operator in (None, provisioning.stranger()):
        with board.wire.capture(sent_by(board.trusted.mac)) as from_agent:
            done = board.agent.curl(
                "/v1/quarantine", "--include", *QUARANTINE, operator=operator
            )
        if done.returncode == 0 or done.stdout:
            raise LabError(f"a stranger was answered: {done.stdout}")
        if not from_agent.frames:
            raise LabError(f"curl did not reach the agent: {done.stderr}")
    board.assert_linux_answers()
    return "no certificate, or another CA's: no answer and no effect"


def quarantine(board: Board) -> str:
    with linux_flood(board):
        cna(board, "quarantine")
        sent = prove_cut_off(board)
    return f"Linux sends {sent:,} more frames, and 0 reach the wire"


def reboot(board: Board) -> str:
    with only_the_service_sends(board):
        board.reboot_from_linux()
        sent = prove_cut_off(board)
    status = curl_status(board)
    if not status["quarantine"]["enabled"]:
        raise LabError(f"the status is {status}")
    return f"curl: boot {status['boot_count']}, quarantined; 0 of {sent:,} frames leave"


def release(board: Board) -> str:
    cna(board, "release")
    board.assert_linux_answers()
    return "Linux answers again"


def status_after_panic(board: Board) -> str:
    status = curl_status(board)
    seconds = status["linux"]["last_frame_seconds_ago"]
    return f"Linux last moved a frame {seconds:.1f} s ago"
