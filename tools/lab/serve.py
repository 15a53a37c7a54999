# SPDX-License-Identifier: BSD-3-Clause
"""`make lab`: run a board for outside scripts until a signal comes."""

import argparse
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from build import cli
from build.service import AGENT, LINKED, find
from lab.board import Board
from lab.errors import LabError
from lab.frames import sent_by
from lab.lab_folder import DESCRIPTION, LabFolder
from lab.peer import Peer
from lab.ports import ConsolePort, WirePort

BOARD_JSON_VERSION = 1
_POLL_SECONDS = 0.1


def description(board: Board) -> dict[str, Any]:
    described: dict[str, Any] = {
        "version": BOARD_JSON_VERSION,
        "host_ip": board.host.ip,
        "linux": asdict(board.linux),
        "trusted": {**asdict(board.trusted), "echo_port": board.echo_port},
        "secure_memory": {
            "base": board.config.secure_base,
            "size": board.config.secure_size,
        },
    }
    if board.service == AGENT:
        described["agent"] = board.agent.description()
    return described


def wait_for_both_worlds(board: Board) -> None:
    """Ask from a spare address and leave no trace, since host_ip is the client's."""
    board.wait_shell()
    probe = Peer(board.wire, board.segment.probe(), board.trusted, board.echo_port)
    with probe.answering_arp():
        if board.service == AGENT and board.agent.wait()["quarantine"]["enabled"]:
            board.run("lab-network wait")
        else:
            probe.ping(board.linux)
        # Nothing is known of what a user's own service answers.
        if board.service == LINKED:
            probe.echo()
    board.run("ip neigh flush dev eth0")


def serve(path: Path, config: Path | None, service: str) -> None:
    with ExitStack() as stack:
        folder = stack.enter_context(closing(LabFolder(path)))
        board = stack.enter_context(
            Board(
                config=config, service=service, ipv6=True, answer_arp=False, wait=False
            )
        )
        wait_for_both_worlds(board)
        is_trusted = sent_by(board.trusted.mac)
        stack.enter_context(
            folder.listen(
                "wire", lambda c: WirePort(board.wire, c, precious=is_trusted)
            )
        )
        stack.enter_context(
            folder.listen("console", lambda c: ConsolePort(board.console, c))
        )
        folder.describe(description(board))
        print(f"The board is up: see {path / DESCRIPTION}. Ctrl-C ends it.", flush=True)
        # A signal that lands on another thread does not interrupt a wait here.
        while board.alive:
            time.sleep(_POLL_SECONDS)
        status, _ = board.wait_exit()
        if status != 0:
            raise board.death()
        print("The board has switched itself off.")


@contextmanager
def stopping_when_deleted(path: Path) -> Iterator[None]:
    """Create `path`, and take its deletion as SIGINT. mk/lab.mk says why."""
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if not path.exists():
                os.kill(os.getpid(), signal.SIGINT)
                return

    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
        path.unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make lab", description=__doc__)
    parser.add_argument("--dir", required=True)
    parser.add_argument("--service", default=LINKED)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--stop-when-deleted", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    if not arguments.dir:
        raise LabError("name a folder for the board's sockets: make lab DIR=folder")
    find(arguments.service)
    with ExitStack() as stack:
        if arguments.stop_when_deleted:
            stack.enter_context(stopping_when_deleted(arguments.stop_when_deleted))
        serve(Path(arguments.dir), arguments.config, arguments.service)


if __name__ == "__main__":
    sys.exit(cli.run("lab", main, status_if_stopped=0))
