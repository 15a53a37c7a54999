# SPDX-License-Identifier: BSD-3-Clause
"""`cna enroll` and `cna renew`: the devices' own certificates."""

import argparse
import ssl
import sys
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from cna import passphrases, pki
from cna.commands import Commands, add_command, remote
from cna.commands.ca import LONGEST_LIFE
from cna.commands.options import count, duration
from cna.enrolment import discovery, inventory, issuers, renewal
from cna.enrolment.batch import WHOLE, Batch, Limits
from cna.enrolment.contact import Admin
from cna.enrolment.plan import Pattern, Plan, read_plan
from cna.errors import CnaError, FileError
from cna.fleet.credentials import tls_context
from cna.fleet.outcomes import Fleet, Outcome
from cna.fleet.report import as_table

MAX_COUNT = 1_000_000
LONGEST_WAIT = 7 * 86400
USUAL_WAIT = 10

T = TypeVar("T")


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands, "enroll", "give new devices their names, certificates and settings"
    )
    parser.add_argument(
        "--find",
        metavar="ADDRESS[:PORT]",
        type=_checked(discovery.parse_target),
        action="append",
        default=[],
        help="ask for new devices at this broadcast address; repeatable",
    )
    parser.add_argument(
        "--inventory",
        metavar="FILE",
        type=Path,
        required=True,
        help="the CSV file that records them, and that a later run carries on from",
    )
    parser.add_argument(
        "--plan",
        metavar="FILE",
        type=Path,
        help="a CSV file of names and settings, by serial or MAC address",
    )
    parser.add_argument(
        "--name",
        metavar="PATTERN",
        type=_checked(Pattern),
        help="for devices that no plan names: gw-{n:04}, gw-{serial} or gw-{mac}",
    )
    parser.add_argument(
        "--count",
        metavar="N",
        type=count(MAX_COUNT),
        help="stop when this run has enrolled so many, and fail if it has not",
    )
    parser.add_argument(
        "--wait",
        metavar="DURATION",
        type=duration(LONGEST_WAIT),
        help=f"how long --find waits for the next device (default: {USUAL_WAIT}s)",
    )
    _add_issuing(parser, "never")
    remote.add_options(parser, "each request, and for Linux's helper")
    parser.set_defaults(run=enroll, refuse=parser.error)

    parser = add_command(commands, "renew", "give devices new certificates")
    parser.add_argument(
        "--by-key",
        action="store_true",
        help="know each device by its key in the inventory, as when it has expired",
    )
    _add_issuing(parser, "as long as the old one lasted")
    remote.add_options(parser, "each request")
    parser.set_defaults(run=renew, refuse=parser.error)


def _add_issuing(parser: argparse.ArgumentParser, usual_life: str) -> None:
    source = parser.add_mutually_exclusive_group()
    for option, meaning in (
        ("--ca-dir", "sign with the CA in this folder (default: ca)"),
        ("--csr-dir", "only write a request for each, for your own CA"),
        ("--cert-dir", "take the certificates that your own CA has made"),
    ):
        source.add_argument(option, metavar="FOLDER", type=Path, help=meaning)
    parser.add_argument(
        "--expires-in",
        metavar="DURATION",
        type=duration(LONGEST_LIFE),
        help=f"such as 365d (default: {usual_life})",
    )


def enroll(arguments: argparse.Namespace) -> int:
    named = remote.devices(arguments)
    if not (named or arguments.find):
        raise CnaError(
            "Name a device, or give --find with the wire's broadcast address."
        )
    if arguments.wait and not arguments.find:
        arguments.refuse("--wait needs --find")
    if not (arguments.plan or arguments.name or arguments.inventory.exists()):
        arguments.refuse("give --plan FILE or --name PATTERN")
    for device in named:
        if device.name != device.host and not (device.key_sha256 or arguments.board):
            raise CnaError(f"{device.label}: only --plan and --name give names here.")
    plan = read_plan(arguments.plan) if arguments.plan else Plan()
    if plan.ignored_columns:
        ignored = ", ".join(plan.ignored_columns)
        print(f"{arguments.plan}: ignoring these columns: {ignored}", file=sys.stderr)

    def tell(outcome: Outcome) -> None:
        print(f"{outcome.device.label}: {outcome.description[-1]}", file=sys.stderr)

    limits = Limits(arguments.count, arguments.jobs, arguments.wait or USUAL_WAIT)
    with inventory.locked(arguments.inventory):
        records = inventory.Inventory(arguments.inventory, plan, arguments.name)
        batch = Batch(_admin(arguments), records, _issuer(arguments), limits, tell)
        outcomes = batch.run(named, arguments.find)
    layout = as_table("SERIAL", "RESULT")
    if arguments.json or not outcomes or outcomes[-1].device != WHOLE:
        return remote.conclude(arguments, outcomes, layout)
    # Apart, or it would be counted as a device.
    remote.conclude(arguments, outcomes[:-1], layout)
    return remote.conclude(arguments, outcomes[-1:], layout)


def renew(arguments: argparse.Namespace) -> int:
    devices = remote.devices(arguments)
    if not devices:
        raise CnaError("Name a device, or give --devices FILE or --board FILE.")
    for device in devices:
        if arguments.by_key and not device.key_sha256:
            raise CnaError(f"{device.label}: --by-key needs it from an inventory.")
    admin, issuer = _admin(arguments), _issuer(arguments)
    fleet = Fleet(devices, admin.verifying, arguments.jobs, arguments.timeout)
    outcomes = fleet.run_all(
        lambda device: renewal.renew(admin, issuer, device, arguments.by_key)
    )
    layout = as_table("REQUEST" if arguments.csr_dir else "EXPIRES")
    return remote.conclude(arguments, outcomes, layout, must_be_stored=True)


def _admin(arguments: argparse.Namespace) -> Admin:
    files = remote.credentials(arguments)
    passphrase = passphrases.for_existing(files["key"], passphrases.KEY_VARIABLE)
    crls = remote.crls(arguments)
    verifying, believing = (
        tls_context(
            files["ca"], files["cert"], files["key"], passphrase=passphrase, crls=crls
        )
        for _ in range(2)
    )
    believing.check_hostname = False
    believing.verify_mode = ssl.CERT_NONE
    return Admin(verifying, believing, arguments.timeout, crls)


def _issuer(arguments: argparse.Namespace) -> issuers.Issuer:
    if arguments.expires_in and (arguments.csr_dir or arguments.cert_dir):
        arguments.refuse("--expires-in is for --ca-dir: your own CA sets the dates")
    if arguments.csr_dir:
        return issuers.RequestFolder(arguments.csr_dir)
    anchors = issuers.Anchors(remote.credentials(arguments)["ca"])
    if arguments.cert_dir:
        return issuers.CertificateFolder(arguments.cert_dir, anchors)
    folder = arguments.ca_dir or Path("ca")
    if not folder.exists():
        raise FileError(
            folder,
            "there is no such folder. Give --ca-dir, or --csr-dir for your own CA",
        )
    passphrase = passphrases.for_existing(folder / pki.CA_KEY, passphrases.CA_VARIABLE)
    life = timedelta(seconds=arguments.expires_in) if arguments.expires_in else None
    return issuers.OwnCa(folder, pki.load_ca(folder, passphrase), anchors, life)


def _checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    def checking(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return checking
