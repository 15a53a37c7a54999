# SPDX-License-Identifier: BSD-3-Clause
"""`cna trust`: whose certificates the devices accept."""

import argparse
import contextlib
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path

from cryptography import x509
from cryptography.x509.oid import ExtendedKeyUsageOID

from cna import pki
from cna.commands import Commands, add_command, add_group, remote
from cna.documents import Document
from cna.errors import CnaError, FileError
from cna.fleet import trust_list
from cna.fleet.client import Request, Session, bad_answer
from cna.fleet.connection import Deadline
from cna.fleet.devices import Device
from cna.fleet.failures import Failure
from cna.fleet.outcomes import Outcome
from cna.fleet.report import as_table
from cna.fleet.trust_list import Holders, TrustList
from cna.output import printable

PATH = "/v1/trust"
ATTEMPTS = 5
LOST = (
    "the list may lack a change, so operators count as viewers. "
    "Check it with `cna trust show`, then run `cna trust confirm`"
)
KEYS_STAY = (
    "whoever is revoked by key stays so, whatever their name. "
    "`cna trust show` lists those keys: reinstate one with --file or --fingerprint"
)

Edit = Callable[[TrustList], TrustList]


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "trust", "revoke operators, and change their CAs")

    parser = add_command(actions, "show", "list the devices' CAs and revocations")
    remote.add_options(parser)
    parser.set_defaults(run=show)

    for name, purpose, edit in (
        ("revoke", "shut out operators, or an intermediate CA", TrustList.revoke),
        ("reinstate", "take back a revocation", TrustList.reinstate),
        ("remove-ca", "stop accepting a CA's operators", TrustList.remove_cas),
    ):
        parser = add_command(actions, name, purpose)
        _add_holders(parser)
        remote.add_options(parser)
        parser.set_defaults(run=edit_holders, edit=edit)

    parser = add_command(actions, "add-ca", "accept operators from another CA too")
    parser.add_argument("file", metavar="FILE", type=Path, help="its certificate")
    remote.add_options(parser)
    parser.set_defaults(run=add_ca)

    parser = add_command(actions, "confirm", "accept a list that may lack a change")
    remote.add_options(parser)
    parser.set_defaults(run=confirm)


def _add_holders(parser: argparse.ArgumentParser) -> None:
    for option, metavar, kind, meaning in (
        ("--name", "NAME", _name, "every certificate with this common name"),
        ("--fingerprint", "HEX", _fingerprint, "a key, as `cna events` shows it"),
        ("--file", "PEM", Path, "the key in this certificate"),
    ):
        parser.add_argument(
            option,
            metavar=metavar,
            type=kind,
            action="append",
            default=[],
            help=f"{meaning}; repeatable",
        )


def _name(text: str) -> str:
    if not re.fullmatch(r"[ -~]{1,64}", text) or "?" in text:
        raise argparse.ArgumentTypeError(
            "must be 1 to 64 ASCII characters, without '?'. "
            "For another name, use --fingerprint or --file"
        )
    if text.endswith((".pem", ".crt")):
        raise argparse.ArgumentTypeError("that looks like a file: use --file")
    return text


def _fingerprint(text: str) -> str:
    # With colons it is what OpenSSL prints for a certificate, which matches no key.
    if not re.fullmatch(r"([0-9a-f]{2}){8,32}", text.lower()):
        raise argparse.ArgumentTypeError(
            "must be 16 to 64 hexadecimal digits of the key's SHA-256, "
            "not the certificate's"
        )
    return text.lower()


def show(arguments: argparse.Namespace) -> int:
    def describe(answer: Document) -> list[str]:
        trust = trust_list.decode(answer)
        return [
            *([f"warning: {LOST}"] if trust.lost else []),
            *sorted(
                f"CA {pki.common_name(ca)}, key {trust_list.key_of(ca)}"
                for ca in trust.cas
            ),
            *(f"revoked name {name}" for name in sorted(trust.names)),
            *(f"revoked key {key}" for key in sorted(trust.keys)),
        ]

    return remote.run(arguments, Request("GET", PATH), describe, _as_lists)


def _as_lists(outcomes: Sequence[Outcome]) -> str:
    return "\n".join(
        line
        for each in outcomes
        for line in (
            each.device.label,
            *(f"  {printable(line)}" for line in each.description or ["FAILED"]),
        )
    )


def edit_holders(arguments: argparse.Namespace) -> int:
    if not (arguments.name or arguments.fingerprint or arguments.file):
        raise CnaError("Say whom, with --name, --fingerprint or --file.")
    certificates = []
    for path in arguments.file:
        first, *others = pki.load_certificates(path)
        # The rest of a chain vouches for others too. A second holder is ambiguous.
        if others and (pki.is_ca(first) or not all(map(pki.is_ca, others))):
            raise FileError(
                path, "holds several certificates: give each its own --file"
            )
        if arguments.edit is TrustList.revoke and _is_a_devices(first):
            raise FileError(
                path,
                "is a device's certificate, and the trust list is for operators: "
                "use `cna ca revoke --file`",
            )
        certificates.append(first)
    if arguments.edit is TrustList.remove_cas:
        for path, certificate in zip(arguments.file, certificates, strict=True):
            if not pki.is_ca(certificate):
                raise FileError(path, "is not a CA's certificate")
    who = Holders(arguments.name, arguments.fingerprint, certificates)
    # Nothing on a device says whose a key is.
    by_name_alone = arguments.edit is TrustList.reinstate and not who.all_keys
    return _change(arguments, lambda trust: arguments.edit(trust, who), by_name_alone)


def _is_a_devices(certificate: x509.Certificate) -> bool:
    return (
        ExtendedKeyUsageOID.SERVER_AUTH in pki.usages(certificate)
        and not pki.is_ca(certificate)
        and not pki.is_operator(certificate)
    )


def add_ca(arguments: argparse.Namespace) -> int:
    cas = pki.load_certificates(arguments.file)
    if not all(map(pki.is_ca, cas)):
        raise FileError(arguments.file, "holds a certificate that is not a CA's")
    return _change(arguments, lambda trust: trust.add_cas(cas))


def confirm(arguments: argparse.Namespace) -> int:
    return _change(arguments, TrustList.confirm)


def _change(
    arguments: argparse.Namespace, edit: Edit, warns_of_keys: bool = False
) -> int:
    fleet = remote.fleet(arguments)

    def job(device: Device) -> Outcome:
        deadline = Deadline(fleet.timeout)
        try:
            with contextlib.closing(Session(device, fleet.tls, deadline)) as session:
                answer, changed = _edit(session, deadline, edit)
        except Failure as failure:
            return Outcome(device, failure)
        trust = trust_list.decode(answer)
        counts = len(trust.cas), len(trust.names) + len(trust.keys)
        words = ["yes" if changed else "no", *map(str, counts)]
        return Outcome(device, None, answer, words)

    outcomes = fleet.run_all(job)
    layout = as_table("CHANGED", "CAS", "REVOKED")
    status = remote.conclude(arguments, outcomes, layout, must_be_stored=True)
    for each in outcomes:
        if each.answer.get("lost"):
            print(f"{each.device.label}: warning: {LOST}", file=sys.stderr)
        if warns_of_keys and each.answer.get("revoked_keys"):
            print(f"{each.device.label}: warning: {KEYS_STAY}", file=sys.stderr)
    return status


def _edit(session: Session, deadline: Deadline, edit: Edit) -> tuple[Document, bool]:
    """Starts again from the device's list if another admin got in between."""
    before = _decode(session.ask(Request("GET", PATH), deadline))
    attempt = 1
    while True:
        wanted = edit(before)
        request = Request("PUT", PATH, trust_list.encode(wanted))
        try:
            answer = session.ask(request, deadline)
        except Failure as failure:
            if failure.http_status != HTTPStatus.CONFLICT or attempt == ATTEMPTS:
                raise
            newer = _decode(session.ask(Request("GET", PATH), deadline))
            if newer.revision == before.revision:
                raise
            before, attempt = newer, attempt + 1
            continue
        after = _decode(answer, may_have_acted=True)
        if after != replace(wanted, revision=after.revision):
            raise _unexpected("it has another list than was sent", True)
        return answer, wanted != before


def _decode(answer: Document, may_have_acted: bool = False) -> TrustList:
    try:
        return trust_list.decode(answer)
    except ValueError as error:
        raise _unexpected(error, may_have_acted) from error


def _unexpected(reason: object, may_have_acted: bool) -> Failure:
    failure = bad_answer(reason)
    failure.may_have_acted = may_have_acted
    return failure
