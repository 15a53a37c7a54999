# SPDX-License-Identifier: BSD-3-Clause
"""`make demo`: boot the board, and show on the wire that the service outlasts Linux."""

import hashlib
import os
import re
import sys

from scapy.layers.inet import ICMP

from build import cli, system
from build.service import AGENT, LINKED
from lab import demo_agent, provisioning, showing
from lab.board import Board
from lab.errors import LabError
from lab.frames import contains
from lab.traffic import linux_flood, round_trip_file

LOCKED_DOWN = "CNA: the board is locked down"
FILE_BYTES = 256 << 10
QUESTIONS = 20
FLOOD_FRAMES_PER_QUESTION = 500


def boot(board: Board) -> str:
    board.wait_shell()
    checks = re.findall(r"^[A-Z]+: +(CNA: .*)", board.console.text(), re.MULTILINE)
    for line in checks:
        print(f"      | {line}")
    if LOCKED_DOWN not in checks:
        raise LabError("BL31's self-check did not find the board locked down")
    board.wait_reachable()
    if board.service != LINKED and board.config.firewall.quarantine_at_boot:
        demo_agent.release(board)
    release = board.run("uname -r").output.strip()
    return f"Linux {release} at {board.linux.ip}, {board.service} at {board.trusted.ip}"


def ping_both(board: Board) -> str:
    for _ in range(QUESTIONS):
        board.peer.ping(board.linux, attempts=1)
        board.peer.echo(attempts=1)
    return f"{QUESTIONS} pings and {QUESTIONS} echoes, none lost"


def move_file(board: Board) -> str:
    content = os.urandom(FILE_BYTES)
    echoes = []
    returned = round_trip_file(
        board, content, lambda: echoes.append(board.peer.echo(attempts=1))
    )
    if returned != content:
        raise LabError(f"the file came back changed, with {len(returned)} bytes")
    digest = hashlib.sha256(returned).hexdigest()[:12]
    size = f"{FILE_BYTES >> 10} KiB each way"
    return f"{size}, intact (SHA-256 {digest}), and {len(echoes)} echoes meanwhile"


def flood_link(board: Board) -> str:
    with linux_flood(board) as flood:
        for _ in range(QUESTIONS):
            board.peer.echo(attempts=1)
            flood.wait_for_more(FLOOD_FRAMES_PER_QUESTION)
    return f"{QUESTIONS} echoes, none lost, among {flood.frames:,} of Linux's frames"


def only_the_service_answers(board: Board) -> str:
    """Each echo follows a ping to Linux, and so shows that the ping has arrived."""
    marker = os.urandom(16)
    ping = board.peer.ip(board.linux) / ICMP() / marker
    with board.wire.capture(contains(marker)) as from_linux:
        for _ in range(QUESTIONS):
            board.wire.send(ping)
            board.peer.echo(attempts=1)
    if from_linux.frames:
        raise LabError("Linux still answers, so this step shows nothing")
    return f"Linux answers 0 of {QUESTIONS}, the service all {QUESTIONS}"


def drop_address(board: Board) -> str:
    board.run("ip address flush dev eth0")
    return only_the_service_answers(board)


def take_down(board: Board) -> str:
    board.run("lab-network up")
    board.assert_linux_answers()
    board.run("ip link set eth0 down")
    return only_the_service_answers(board)


def panic(board: Board) -> str:
    board.run("lab-network up")
    board.assert_linux_answers()
    board.crash()
    return only_the_service_answers(board)


def no_warnings(board: Board) -> str:
    if warnings := board.kernel_warnings():
        raise LabError("\n".join(warnings))
    return "none but the panic that was asked for"


STEPS: dict[str, showing.Step] = {
    "BL31, U-Boot and Linux boot": boot,
    "Both worlds answer": ping_both,
    "Linux moves a file over TCP": move_file,
    "Linux floods the link": flood_link,
    "Linux drops its address": drop_address,
    "Linux takes eth0 down": take_down,
    "curl, while Linux floods": demo_agent.status_in_flood,
    "curl, as a stranger": demo_agent.strangers,
    "cna quarantine, in a flood": demo_agent.quarantine,
    "Linux reboots the board": demo_agent.reboot,
    "cna release": demo_agent.release,
    "Linux panics": panic,
    "curl, after the panic": demo_agent.status_after_panic,
    "Kernel warnings": no_warnings,
}


def needs_own_address(board: Board) -> str:
    raise showing.Skipped("the agent needs an address of its own")


def main() -> None:
    arguments = showing.parse_arguments("demo", __doc__)
    has_own_address = system.load_config(arguments.config).trusted.addressing == "own"
    service = AGENT if has_own_address else LINKED
    steps = dict(STEPS)
    for title, step in STEPS.items():
        if service == LINKED and step.__module__ == demo_agent.__name__:
            steps[title] = needs_own_address
    # Made now, or the cache's messages would come between the steps.
    provisioning.stranger()
    with Board(config=arguments.config, service=service, wait=False) as board:
        showing.show(board, steps, arguments.output)


if __name__ == "__main__":
    sys.exit(cli.run("demo", main, status_if_stopped=130))
