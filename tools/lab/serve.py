# SPDX-License-Identifier: BSD-3-Clause
"""`make lab`: run a board for outside scripts until a signal comes."""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from build import cli
from build.image.trust import trust_of
from build.service import AGENT, LINKED
from build.step import say
from build.system import load_config
from lab import description, options, provisioning, software
from lab.board import Board
from lab.boot_watch import KERNEL_STARTS, Panics, failing_early
from lab.bundle_server import BundleServer
from lab.errors import Timeout
from lab.frames import sent_by
from lab.lab_folder import DESCRIPTION, LabFolder
from lab.options import DEBIAN, HTTP_PORT, SSH_PORT, Options
from lab.peer import Peer
from lab.ports import ConsolePort, WirePort
from lab.segment import Segment
from lab.tap import Tap
from lab.target import BOOT_TIMEOUT, LONG_BOOT_TIMEOUT
from lab.tcp_host import TcpHost, check_loopback

_POLL_SECONDS = 0.1


def wait_for_debian(board: Board) -> None:
    """A busy host may take any time, so only a silent console ends the wait."""
    board.boot_timeout = LONG_BOOT_TIMEOUT
    while True:
        printed = board.console.mark()
        try:
            return board.wait_shell()
        except Timeout:
            if board.console.mark() == printed:
                raise


def wait_until_up(board: Board, given: Options) -> None:
    """Ask from a spare address and leave no trace, since host_ip is the client's."""
    board.console.expect(KERNEL_STARTS, BOOT_TIMEOUT)
    if given.system == DEBIAN:
        say(f"Debian takes some minutes to boot. Watch it on {given.dir / 'console'}.")
        wait_for_debian(board)
    elif not given.is_users_system:
        board.wait_shell()
    probe = Peer(board.wire, board.segment.probe(), board.trusted, board.echo_port)
    with probe.answering_arp():
        # A device that is not enrolled tells an operator nothing.
        held = given.fleet or (
            board.service == AGENT and board.agent.wait()["quarantine"]["enabled"]
        )
        # Nothing is known of what a user's own service answers,
        if board.service == LINKED or given.fleet:
            probe.echo(timeout=BOOT_TIMEOUT)
        # or of what a user's own tree or command line leaves of Linux's network.
        if given.is_users_system or given.dtb or given.bootargs:
            return
        if given.system == DEBIAN:
            for port in (SSH_PORT, HTTP_PORT):
                board.wait_listening("tcp", port, board.boot_timeout)
        board.wait_for_courier()
        if held:
            board.run("lab-network wait", BOOT_TIMEOUT)
        else:
            probe.ping(board.linux, timeout=BOOT_TIMEOUT)
    board.run("ip neigh flush dev eth0", BOOT_TIMEOUT)


def start(given: Options, stack: ExitStack) -> Board:
    """All that can be refused comes before the builds."""
    folder = stack.enter_context(closing(LabFolder(given.dir)))
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cna-")))
    config = load_config(given.config, service=given.service)
    settings: dict[str, Any] = software.update_settings(given, config, scratch)
    settings |= software.firmware_settings(given, config)
    config = config.derive(settings)
    has_updates = trust_of(config, given.service) is not None
    identity = provisioning.Identity({}, None, None, None)
    if given.service == AGENT:
        identity = provisioning.identity_for_scripts(config, given.ca, scratch)
        config = config.derive(identity.settings)
        if given.fleet:
            config = provisioning.for_a_fleet(config)
    elif given.service == LINKED:
        config.check_echo()
    if has_updates:
        settings["update.public_key"] = config.given["update.public_key"]

    segment, ports = Segment.of(config, given.part), given.forwarded_ports
    tap = stack.enter_context(closing(Tap(given.tap, segment))) if given.tap else None
    if ports or given.service == AGENT or given.system == DEBIAN:
        check_loopback()
    built = software.build(given, config, scratch)

    board = stack.enter_context(
        Board(
            config=given.config,
            settings={**settings, **identity.settings},
            service=given.service,
            updates=has_updates,
            spl=bool(given.spl),
            cores=given.cores,
            slot=built.slot,
            rootfs=built.rootfs,
            closed=given.part.closed,
            serial=given.part.serial,
            fleet=given.fleet,
            root_secret=identity.root_secret,
            operator=identity.operator,
            qmp_socket=stack.enter_context(folder.bind("qmp")),
            answer_arp=False,
            wait=False,
        )
    )
    described = description.of_board(board, identity.ca_dir)
    is_trusted = sent_by(board.trusted.mac)
    if given.fleet:
        described |= description.of_enrolment(board, given.dir, described["agent"])
    if has_updates:
        described |= description.of_update(board, built)
    if config.update.firmware_key:
        described |= description.of_firmware(board, scratch)
    if tap:
        stack.enter_context(tap.plugged(board.wire, is_trusted))
        described |= description.of_tap(tap)
    served = {}
    if built.bundle:
        server = stack.enter_context(BundleServer())
        server.offer(built.bundle)
        served[HTTP_PORT] = server.port
    if ports or served:
        leases = given.is_users_system and not tap
        host = TcpHost(board.wire, segment, ports, served, leases)
        stack.enter_context(closing(host))
        described |= description.of_forwards(host, ports) if ports else {}
    if given.system == DEBIAN:
        described |= description.of_ssh(described)

    stack.enter_context(
        folder.listen("console", lambda c: ConsolePort(board.console, c))
    )
    with failing_early(board):
        wait_until_up(board, given)
    stack.enter_context(
        folder.listen("wire", lambda c: WirePort(board.wire, c, precious=is_trusted))
    )
    folder.describe(described)
    up = f"The board is up: see {given.dir / DESCRIPTION}. Ctrl-C ends it."
    if given.is_users_system:
        up += "\nYour Linux has started, and may still be booting."
    print(up, *description.in_words(described, given.part.closed), sep="\n", flush=True)
    return board


def serve(given: Options) -> None:
    with ExitStack() as stack:
        board = start(given, stack)
        panics = Panics(board.console)
        booted = time.monotonic() + (BOOT_TIMEOUT if given.is_users_system else 0)
        # A signal that lands on another thread does not interrupt a wait here.
        while board.alive:
            time.sleep(_POLL_SECONDS)
            for reason in panics.new():
                if time.monotonic() < booted:
                    panics.check_first_boot()
                print(f"Linux has panicked: {reason}. The lab goes on.", flush=True)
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
    options.add_to(parser)
    parser.add_argument("--stop-when-deleted", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    given = options.checked(arguments)
    with ExitStack() as stack:
        if arguments.stop_when_deleted:
            stack.enter_context(stopping_when_deleted(arguments.stop_when_deleted))
        serve(given)


if __name__ == "__main__":
    sys.exit(cli.run("lab", main, status_if_stopped=0))
