# SPDX-License-Identifier: BSD-3-Clause
"""`make demo-factory`: three boards from one image, enrolled and managed by `cna`."""

import csv
import json
import os
import shutil
import socket
import ssl
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cryptography import x509
from scapy.layers.inet import ICMP, IP
from scapy.layers.l2 import Ether

from build import cli
from cna import pki
from lab import provisioning, showing, stand_in
from lab.agent import run_cna
from lab.board import Board
from lab.errors import LabError
from lab.frames import Endpoint, anything
from lab.peer import Peer
from lab.rack import Rack, build_image
from lab.silence import only_the_service_sends, prove_cut_off
from lab.tap import Tap
from lab.target import BOOT_TIMEOUT

BOARDS = 3
ADMIN, OPERATOR, VIEWER = "ada", "otto", "vera"
ROLES = {ADMIN: "admin", OPERATOR: "operator", VIEWER: "viewer"}
# The descriptor by which the process in the namespace inherits the image.
IMAGE_VARIABLE = "CNA_DEMO_IMAGE_FD"


class Site:
    """The boards, and the folder of the people who manage them."""

    def __init__(self, rack: Rack, folder: Path) -> None:
        self.rack, self.boards, self.folder = rack, rack.boards, folder
        self.inventory = folder / "fleet.csv"
        # The image trusts the lab's CA. Nothing may be written to the cache's copy.
        self.ca_dir = shutil.copytree(provisioning.operator().ca.parent, folder / "ca")
        self.ca = self.ca_dir / pki.CA_CERTIFICATE
        for name, role in ROLES.items():
            where = (f"--ca-dir={self.ca_dir}", f"--out={folder}")
            self.run(ADMIN, "ca", "operator", name, f"--role={role}", *where)

    def run(self, who: str, *arguments: str, status: int = 0) -> str:
        done = run_cna(
            *arguments,
            CNA_CA=str(self.ca),
            CNA_CERT=str(self.folder / f"{who}.pem"),
            CNA_KEY=str(self.folder / f"{who}.key"),
            XDG_STATE_HOME=str(self.folder),
        )
        if done.returncode != status:
            raise LabError(
                f"{who}'s `cna {' '.join(arguments)}` exited {done.returncode}, "
                f"not {status}:\n{done.stdout}{done.stderr}"
            )
        return done.stdout

    def ask(
        self, who: str, *command: str, on: Board | None = None, refused: bool = False
    ) -> list[Any]:
        """The answers of one board or of all, or else their refusals."""
        devices = f"--devices={self.inventory}"
        if on:
            row = self.row(on)
            devices = f"{row['name']}={row['address']}:{row['port']}"
        options = (devices, "--json", f"--timeout={BOOT_TIMEOUT:g}")
        report = json.loads(self.run(who, *command, *options, status=int(refused)))
        answers = [e.get("error" if refused else "result") for e in report["devices"]]
        if len(answers) != (1 if on else BOARDS) or None in answers:
            raise LabError(f"{who}'s `cna {' '.join(command)}` reports {report}")
        return answers

    def change(self, who: str, *command: str, on: Board | None = None) -> None:
        answers = self.ask(who, *command, on=on)
        if not all(answer.get("stored") for answer in answers):
            raise LabError(f"`cna {' '.join(command)}` is not stored: {answers}")

    def row(self, board: Board) -> dict[str, str]:
        with self.inventory.open(newline="") as file:
            for row in csv.DictReader(file):
                if Endpoint(row["mac"], row["address"]) == board.trusted:
                    return row
        raise LabError(f"{board.trusted} is not in:\n{self.inventory.read_text()}")

    def key_shown_by(self, board: Board) -> str:
        """The key with which it proves its name in a handshake."""
        row = self.row(board)
        context = ssl.create_default_context(cafile=self.ca)
        admin = self.folder / ADMIN
        context.load_cert_chain(f"{admin}.pem", f"{admin}.key")
        with (
            socket.create_connection((row["address"], int(row["port"])), 60) as tcp,
            context.wrap_socket(tcp, server_hostname=row["name"]) as tls,
        ):
            certificate = tls.getpeercert(binary_form=True) or b""
        return pki.fingerprint(x509.load_der_x509_certificate(certificate).public_key())


def _wait_online(board: Board) -> None:
    board.peer.ping(board.linux, timeout=BOOT_TIMEOUT)


def boot(site: Site) -> str:
    for board in site.boards:
        board.wait_ready()
    return "closed parts with no certificate and no fused secret; each has a lease"


def enrol(site: Site) -> str:
    site.run(
        ADMIN,
        "enroll",
        f"--find={site.rack.segment.network.broadcast_address}",
        f"--count={BOARDS}",
        "--wait=5m",
        f"--timeout={BOOT_TIMEOUT:g}",
        "--name=gw-{n}",
        f"--ca-dir={site.ca_dir}",
        f"--inventory={site.inventory}",
    )
    names = sorted(site.row(board)["name"] for board in site.boards)
    if len(set(names)) != BOARDS:
        raise LabError(f"the names are {names}")
    return f"found by broadcast, and named {', '.join(names)}"


def differ(site: Site) -> str:
    keys = [site.key_shown_by(board) for board in site.boards]
    lines = []
    for board, key in zip(site.boards, keys, strict=True):
        row = site.row(board)
        if key != row["key_sha256"]:
            raise LabError(f"{row['name']} shows the key {key}, but its row is {row}")
        # Each of these checks the addresses from which the answer comes.
        board.peer.echo()
        _wait_online(board)
        agent, linux = (f"{h.mac} {h.ip}" for h in (board.trusted, board.linux))
        lines.append(f"\n      {row['name']}  {key:.16}  agent {agent}  Linux {linux}")
    macs = {host.mac for board in site.boards for host in (board.trusted, board.linux)}
    if (len(set(keys)), len(macs)) != (BOARDS, 2 * BOARDS):
        raise LabError(f"some are the same: {sorted(keys)}, {sorted(macs)}")
    return "by their handshakes and their frames:" + "".join(lines)


def reboot_under_rules(site: Site) -> str:
    board = site.boards[0]
    banned = Peer(board.wire, board.segment.probe(), board.trusted, board.echo_port)
    ping = banned.ip(board.linux) / ICMP()
    rules = site.folder / "site.rules"
    rules.write_text(f"version 1\ndrop in icmp from {banned.address.ip}\n")

    def answers_the_banned(frame: bytes) -> bool:
        packet = Ether(frame)
        return ICMP in packet and packet[IP].dst == banned.address.ip

    with banned.answering_arp():
        banned.ping(board.linux)
        site.change(OPERATOR, "firewall", "set", str(rules))
        _wait_online(board)
        with (
            board.wire.capture(answers_the_banned) as answers,
            board.wire.flood([ping], gap=0.1),
        ):
            start = board.console.mark()
            site.ask(OPERATOR, "reset", on=board)
            board.wait_shell(since=start)
            _wait_online(board)
            # Now that Linux knows the way back, only the rule can keep it silent.
            banned.arp(board.linux.ip)
            board.wire.send(ping)
            _wait_online(board)
    if answers.frames:
        raise LabError(f"Linux answered the banned host {len(answers.frames)} times")
    return "with no operator, Linux answers one host and never the banned one"


def cut_power_in_quarantine(site: Site) -> str:
    board = site.boards[1]
    _wait_online(board)
    site.change(OPERATOR, "quarantine", on=board)
    with only_the_service_sends(board):
        board.power_cycle()
        address = f"{board.linux.ip}/{board.segment.network.prefixlen}"
        # It gets no lease now, so it takes its old address.
        board.run(f"lab-network wait && ip address replace {address} dev eth0", 120)
        sent = prove_cut_off(board)
    [status] = site.ask(VIEWER, "status", on=board)
    # A store that was lost would quarantine too.
    if (
        status["quarantine"]["reason"] != "after_reset"
        or status["firewall"]["rules_lost"]
    ):
        raise LabError(f"it is not the operator's quarantine: {status}")
    [log] = site.ask(VIEWER, "events", on=board)
    ordered, booted = [e for e in log["events"] if e["kind"] in ("change", "boot")][-2:]
    if (ordered.get("who", {}).get("name"), booted.get("cause")) != (
        OPERATOR,
        "power_on",
    ):
        raise LabError(f"the log does not end with the order and the power cut: {log}")
    site.change(OPERATOR, "release", on=board)
    _wait_online(board)
    return (
        f"0 of Linux's {sent:,} frames leave; the log says that {OPERATOR} ordered it"
    )


def viewer(site: Site) -> str:
    board = site.boards[2]
    site.ask(VIEWER, "status")
    [error] = site.ask(VIEWER, "quarantine", on=board, refused=True)
    if error["http_status"] != 403 or ROLES[OPERATOR] not in error["message"]:
        raise LabError(f"the refusal is {error}")
    board.assert_linux_answers()
    return str(error["message"])


def revoke(site: Site) -> str:
    boots = [status["boot_count"] for status in site.ask(OPERATOR, "status")]
    site.change(ADMIN, "trust", "revoke", f"--file={site.folder / OPERATOR}.pem")
    commands = ("status", "events", "quarantine", "firewall clear", "reset")
    for command in commands:
        for error in site.ask(OPERATOR, *command.split(), refused=True):
            if error["kind"] != "certificate_refused" and error["http_status"] != 403:
                raise LabError(f"`cna {command}` failed, but was not refused: {error}")
    if [status["boot_count"] for status in site.ask(VIEWER, "status")] != boots:
        raise LabError("a board was reset")
    if not all(shown["rules"] for shown in site.ask(VIEWER, "firewall", "show")):
        raise LabError("a board has lost its rules")
    for board in site.boards:
        board.assert_linux_answers()
    return f"each board refuses {', '.join(commands)}"


STEPS = {
    "Three boards boot one image": boot,
    "cna enroll": enrol,
    "Three keys, six addresses": differ,
    "cna firewall set, cna reset": reboot_under_rules,
    "cna quarantine, a power cut": cut_power_in_quarantine,
    "A viewer's cna quarantine": viewer,
    "cna trust revoke": revoke,
}


def show(image: Path, config: Path | None, output: Path) -> None:
    with (
        TemporaryDirectory(prefix="cna-") as folder,
        Rack(image, BOARDS, config) as rack,
        closing(Tap("factory0", rack.segment)) as tap,
        tap.plugged(rack.wire, anything),
    ):
        site = Site(rack, Path(folder))
        print("Three emulated Nitrogen8Ms, as seen from their wire:", flush=True)
        try:
            showing.run_steps(site, STEPS)
        finally:
            rack.wire.save(output / "demo.pcap")
            for number, board in enumerate(rack.boards, 1):
                (output / f"console-{number}.log").write_text(board.console.text())
            if site.inventory.exists():
                shutil.copy(site.inventory, output)
            print(f"\nThe wire, the consoles and the inventory: {output}")
    print("Every step held.")


def main() -> None:
    arguments = showing.parse_arguments("demo-factory", __doc__)
    if inherited := os.environ.get(IMAGE_VARIABLE):
        image = Path(f"/proc/{os.getpid()}/fd/{inherited}")
        show(image, arguments.config, arguments.output)
        return
    if reason := stand_in.unavailable():
        raise LabError(
            f"{reason}. `cna enroll` finds the boards by broadcast, so the demo needs "
            "a tap device in a network namespace of its own: docs/reference/lab.md"
        )
    # Nothing can be downloaded from the namespace.
    with TemporaryDirectory(prefix="cna-") as folder:
        built = os.open(build_image(Path(folder), arguments.config), os.O_RDONLY)
    os.set_inheritable(built, True)
    command = [sys.executable, "-m", "lab.demo_factory", *sys.argv[1:]]
    environment = {**os.environ, IMAGE_VARIABLE: str(built)}
    sys.stdout.flush()
    os.execvpe("unshare", [*stand_in.NAMESPACE, *command], environment)


if __name__ == "__main__":
    sys.exit(cli.run("demo-factory", main, status_if_stopped=130))
