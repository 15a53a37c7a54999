# SPDX-License-Identifier: BSD-3-Clause
"""`cna ca`: the operator's CA, and what it certifies."""

import argparse
import json
import secrets
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec

from cna import durations, fuses, passphrases, pki, revocations
from cna.commands import Commands, add_command, add_group
from cna.commands.options import duration
from cna.config import certificates
from cna.config.model import AGENT_SECURE_MIB
from cna.device_key import SECRET_SIZE, device_key
from cna.errors import CnaError, FileError
from cna.files import PRIVATE, PUBLIC, check_new, write_new
from cna.output import printable

LONGEST_LIFE = 100 * 365 * durations.UNITS["d"]


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "ca", "make the operator's CA and certificates")

    parser = add_command(actions, "create", "make a CA: ca.pem and ca.key in a folder")
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--name", help="its common name; by default a unique one")
    _add_encrypt(parser)
    parser.set_defaults(run=create)

    parser = add_command(actions, "operator", "make an operator's NAME.pem and .key")
    _add_issuing(parser)
    parser.add_argument(
        "--role",
        choices=pki.ROLES,
        help="what it may do (default: no role, which counts as admin)",
    )
    parser.add_argument(
        "--expires-in",
        metavar="DURATION",
        type=duration(LONGEST_LIFE),
        help="such as 12h or 90d, by each device's clock (default: never)",
    )
    _add_encrypt(parser)
    parser.set_defaults(run=operator)

    parser = add_command(actions, "device", "make a device's certificate and secret")
    _add_issuing(parser)
    parser.add_argument(
        "--address",
        action="append",
        default=[],
        help="an IP address or host name that it answers on, besides NAME; repeatable",
    )
    key = parser.add_mutually_exclusive_group()
    key.add_argument(
        "--development-key",
        action="store_true",
        help="for evaluation: certify the key that everyone has, and burn no fuses",
    )
    key.add_argument(
        "--renew",
        metavar="PEM",
        type=Path,
        help="certify the key in this certificate again, for a device that is fused",
    )
    parser.set_defaults(run=device)

    parser = add_command(actions, "revoke", "put devices on the CA's crl.pem, for good")
    parser.add_argument(
        "revoked",
        metavar="NAME",
        nargs="*",
        help="a device that `cna enroll` or `cna renew` certified with this CA",
    )
    parser.add_argument(
        "--file",
        metavar="PEM",
        type=Path,
        action="append",
        default=[],
        help="a device's certificate; repeatable",
    )
    parser.add_argument(
        "--none", action="store_true", help="write the CRL without adding to it"
    )
    _add_ca_folder(parser)
    parser.set_defaults(run=revoke, refuse=parser.error)


def _add_ca_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ca-dir",
        metavar="FOLDER",
        type=Path,
        default=Path("ca"),
        help="the CA's folder (default: ca)",
    )


def _add_issuing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    _add_ca_folder(parser)
    parser.add_argument(
        "--out",
        metavar="FOLDER",
        type=Path,
        default=Path(),
        help="where the files go (default: here)",
    )


def _add_encrypt(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encrypt", action="store_true", help="ask for a passphrase for the new key"
    )


def create(arguments: argparse.Namespace) -> int:
    key = arguments.folder / pki.CA_KEY
    check_new([key])
    passphrase = passphrases.for_new(arguments.encrypt, passphrases.CA_VARIABLE)
    certificate = pki.create_ca(arguments.folder, arguments.name, passphrase=passphrase)
    print(f"Wrote {certificate} and {key}.")
    print("Whoever has that key can command every device: keep it offline.")
    print("A factory needs another CA, or CSRs: see docs/guide/provisioning.md.")
    return 0


def operator(arguments: argparse.Namespace) -> int:
    expires = pki.NEVER
    if arguments.expires_in:
        expires = datetime.now(UTC) + timedelta(seconds=arguments.expires_in)
    certificate, key = pki.issue_operator(
        arguments.ca_dir,
        arguments.name,
        arguments.out,
        ca_passphrase=_ca_passphrase(arguments.ca_dir),
        passphrase=passphrases.for_new(arguments.encrypt, passphrases.KEY_VARIABLE),
        role=arguments.role,
        expires=expires,
    )
    print(f"Wrote {certificate} and {key}.")
    role = arguments.role or "admin, since no --role was given"
    print(f"Its role is {role}.{'' if arguments.expires_in else ' It never expires.'}")
    if arguments.expires_in:
        print(
            f"It expires at {expires:%Y-%m-%d %H:%M:%S} UTC, "
            "on devices whose clock is set: see `cna clock`."
        )
    print("Give them to --cert and --key, or in CNA_CERT and CNA_KEY.")
    return 0


def device(arguments: argparse.Namespace) -> int:
    name, addresses = arguments.name, arguments.address
    authority = pki.load_ca(arguments.ca_dir, _ca_passphrase(arguments.ca_dir))
    certificate_file = arguments.out / f"{name}.pem"
    fuse_file = arguments.out / f"{name}.fuses"
    files = {}
    if arguments.renew:
        public_key, old_addresses = _certified_in(arguments.renew)
        addresses = addresses or old_addresses
    elif arguments.development_key:
        public_key = device_key(None).public_key()
    else:
        root_secret = secrets.token_bytes(SECRET_SIZE)
        public_key = device_key(root_secret).public_key()
        commands = "".join(f"{line}\n" for line in fuses.u_boot_commands(root_secret))
        files[fuse_file] = (commands.encode(), PRIVATE)
    pem = pki.device_certificate(authority, name, public_key, [name, *addresses])
    write_new({**files, certificate_file: (pem, PUBLIC)})

    development = public_key == device_key(None).public_key()
    print(f"# Wrote {certificate_file}.")
    if files:
        print(f"# Wrote {fuse_file}: U-Boot commands that burn the secret for good.")
        print("# The fuse addresses are unconfirmed: see docs/guide/provisioning.md.")
        print("# Run them on this one device, then destroy that file.")
    if development:
        print("# The development key is public: never ship it.")
    print("# Set these in the device's cna.toml:")
    print(_settings(arguments.ca_dir, certificate_file, development))
    return 0


def revoke(arguments: argparse.Namespace) -> int:
    if arguments.none == bool(arguments.revoked or arguments.file):
        arguments.refuse("give devices, by NAME or --file, or else --none")
    folder = arguments.ca_dir
    authority = pki.load_ca(folder, _ca_passphrase(folder))
    chosen = [_revocable(path, authority) for path in arguments.file]
    kept = revocations.kept(folder)
    for name in arguments.revoked:
        found = [c for c in kept if pki.common_name(c).lower() == name.lower()]
        if not found:
            raise FileError(
                folder / revocations.ISSUED,
                f"has no certificate of {name!r}. Give a device's with --file. "
                "For an operator, use `cna trust revoke`.",
            )
        chosen += found
    for each in revocations.revoke(folder, authority, chosen):
        name = printable(pki.common_name(each))
        print(f"Revoked {name}, serial number {each.serial_number:x}.")
    print(f"Wrote {folder / revocations.CRL}.")
    print("It counts only where it is used: give it to --crl, or in CNA_CRL.")
    return 0


def _revocable(path: Path, authority: pki.Authority) -> x509.Certificate:
    certificate, *others = pki.load_certificates(path)
    if pki.is_ca(certificate) or pki.is_operator(certificate):
        raise FileError(
            path,
            "is not a device's certificate. "
            "Devices read no CRL: use `cna trust revoke`.",
        )
    if not all(map(pki.is_ca, others)):
        raise FileError(path, "holds several certificates: give each its own --file")
    if not pki.is_issuer(authority.certificate, certificate):
        raise FileError(path, "is not from the CA in --ca-dir")
    return certificate


def _ca_passphrase(folder: Path) -> bytes | None:
    if not folder.exists():
        raise CnaError(
            f"{folder}: there is no such folder. "
            "Make a CA with `cna ca create`, or name its folder with --ca-dir."
        )
    return passphrases.for_existing(folder / pki.CA_KEY, passphrases.CA_VARIABLE)


def _certified_in(path: Path) -> tuple[ec.EllipticCurvePublicKey, list[str]]:
    try:
        old = x509.load_der_x509_certificate(certificates.device_certificate(path))
    except ValueError as error:
        raise CnaError(str(error)) from error
    public_key = old.public_key()
    assert isinstance(public_key, ec.EllipticCurvePublicKey)
    names = pki.extension(old, x509.SubjectAlternativeName) or ()
    return public_key, [str(name.value) for name in names]


def _settings(ca_folder: Path, certificate: Path, development: bool) -> str:
    def quoted(path: Path) -> str:
        return json.dumps(str(path.absolute()), ensure_ascii=False)

    return (
        f"[memory]\nsecure_mib = {AGENT_SECURE_MIB}\n\n"
        f"[agent]\noperator_ca = {quoted(ca_folder / pki.CA_CERTIFICATE)}\n"
        f"certificate = {quoted(certificate)}\n"
        f"development_key = {json.dumps(development)}"
    )
