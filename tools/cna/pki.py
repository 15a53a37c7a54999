# SPDX-License-Identifier: BSD-3-Clause
"""The operator's CA, and the certificates of operators and devices."""

import hashlib
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import CertificatePublicKeyTypes
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from cna.device_key import device_key
from cna.errors import CnaError, FileError
from cna.files import PRIVATE, PUBLIC, read_text, write_new
from cna.names import is_host_name

CA_CERTIFICATE = "ca.pem"
CA_KEY = "ca.key"
# RFC 5280, 4.1.2.5: "no well-defined expiration date".
NEVER = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
CLOCK_SKEW = timedelta(days=1)
# It is also a file's name. RFC 5280 bounds a common name at 64.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")
ROLES = ("viewer", "operator", "admin")
# A role is a URI among the alternative names, which any CA's software can issue.
ROLE_URI = "cna:role:"

Extension = TypeVar("Extension", bound=x509.ExtensionType)


@dataclass(frozen=True)
class Authority:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey


def create_ca(
    folder: Path, name: str | None = None, *, passphrase: bytes | None = None
) -> Path:
    """Write ca.pem and ca.key, and return the first's path."""
    # Verifiers look a CA up by name, so a CA and its successor must not share one.
    subject = _subject(name or f"cna-operator-ca-{secrets.token_hex(4)}")
    key = ec.generate_private_key(ec.SECP256R1())
    certificate = (
        _builder(subject, key.public_key(), is_ca=True)
        .issuer_name(subject)
        .sign(key, hashes.SHA256())
    )
    write_new(
        {
            folder / CA_KEY: (key_pem(key, passphrase), PRIVATE),
            folder / CA_CERTIFICATE: (_pem(certificate), PUBLIC),
        }
    )
    return folder / CA_CERTIFICATE


def issue_operator(
    ca_folder: Path,
    name: str,
    out_folder: Path,
    *,
    passphrase: bytes | None = None,
    ca_passphrase: bytes | None = None,
    role: str | None = None,
    expires: datetime = NEVER,
) -> tuple[Path, Path]:
    """Write NAME.pem and NAME.key, and return their paths. No role means admin."""
    if role not in (None, *ROLES):
        raise CnaError(f"{role!r} is not a role: use one of {', '.join(ROLES)}")
    authority = load_ca(ca_folder, ca_passphrase)
    key = ec.generate_private_key(ec.SECP256R1())
    builder = _builder(_subject(name), key.public_key(), is_ca=False, expires=expires)
    if role:
        uri = x509.UniformResourceIdentifier(ROLE_URI + role)
        builder = builder.add_extension(
            x509.SubjectAlternativeName([uri]), critical=False
        )
    # Firmware that knows no roles would obey a viewer, but insists on clientAuth.
    use = (
        ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE
        if role == "viewer"
        else ExtendedKeyUsageOID.CLIENT_AUTH
    )
    certificate = _issue(authority, builder, use)
    certificate_file, key_file = out_folder / f"{name}.pem", out_folder / f"{name}.key"
    write_new(
        {
            key_file: (key_pem(key, passphrase), PRIVATE),
            certificate_file: (certificate, PUBLIC),
        }
    )
    return certificate_file, key_file


def issue_device(
    ca_folder: Path,
    name: str,
    root_secret: bytes | None,
    addresses: Sequence[str],
    out_file: Path,
) -> Path:
    """Certify the key of `root_secret`, or the development key if it is None."""
    authority = load_ca(ca_folder, None)
    public_key = device_key(root_secret).public_key()
    pem = device_certificate(authority, name, public_key, addresses)
    write_new({out_file: (pem, PUBLIC)})
    return out_file


def device_certificate(
    authority: Authority,
    name: str,
    public_key: ec.EllipticCurvePublicKey,
    addresses: Sequence[str],
    *,
    expires: datetime = NEVER,
) -> bytes:
    """PEM, valid for `addresses`: IP addresses and host names, else for `name`."""
    names = dict.fromkeys(map(_alternative_name, addresses or [name]))
    builder = _builder(
        _subject(name), public_key, is_ca=False, expires=expires
    ).add_extension(x509.SubjectAlternativeName(names), critical=False)
    return _issue(authority, builder, ExtendedKeyUsageOID.SERVER_AUTH)


def requested_key(pem: bytes) -> ec.EllipticCurvePublicKey:
    """The key of a device's CSR. ValueError unless that key has signed it."""
    try:
        request = x509.load_pem_x509_csr(pem)
        key, signed = request.public_key(), request.is_signature_valid
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion) as error:
        raise ValueError("it is not a PEM certificate request") from error
    if not isinstance(key, ec.EllipticCurvePublicKey) or key.curve.name != "secp256r1":
        raise ValueError("the request's key is not P-256")
    if not signed:
        raise ValueError("the request is not signed by its own key")
    return key


def fingerprint(key: CertificatePublicKeyTypes) -> str:
    """The SHA-256 of its SubjectPublicKeyInfo, by which the agent knows a key."""
    der = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return hashlib.sha256(der).hexdigest()


def is_operator(certificate: x509.Certificate) -> bool:
    """Whether it states a use that the agent takes from an operator."""
    names = extension(certificate, x509.SubjectAlternativeName) or ()
    has_role = any(str(name.value).startswith(ROLE_URI) for name in names)
    uses = usages(certificate)
    return ExtendedKeyUsageOID.CLIENT_AUTH in uses or (
        has_role and ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE in uses
    )


def load_ca(folder: Path, passphrase: bytes | None = None) -> Authority:
    certificate = load_certificate(folder / CA_CERTIFICATE)
    key = load_key(folder / CA_KEY, passphrase)
    if key.public_key() != certificate.public_key():
        raise FileError(folder / CA_KEY, f"is not the key of {CA_CERTIFICATE}")
    return Authority(certificate, key)


def load_certificate(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(read_text(path).encode())
    except (ValueError, x509.InvalidVersion) as error:
        raise FileError(path, "is not a PEM certificate") from error


def load_certificates(path: Path) -> list[x509.Certificate]:
    """One or more, each with a key and extensions that can be read."""
    try:
        found = x509.load_pem_x509_certificates(read_text(path).encode())
        for each in found:
            each.public_key()
            is_ca(each)
    except (
        ValueError,
        UnsupportedAlgorithm,
        x509.DuplicateExtension,
        x509.InvalidVersion,
        x509.UnsupportedGeneralNameType,
    ) as error:
        raise FileError(path, "is not a PEM certificate") from error
    return found


def common_name(certificate: x509.Certificate) -> str:
    """The last, as the agent has it."""
    names = certificate.subject.get_attributes_for_oid(NameOID.COMMON_NAME)
    return str(names[-1].value) if names else ""


def is_ca(certificate: x509.Certificate) -> bool:
    constraints = extension(certificate, x509.BasicConstraints)
    return constraints is not None and constraints.ca


def is_issuer(ca: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        certificate.verify_directly_issued_by(ca)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        return False
    return True


def extension(certificate: x509.Certificate, kind: type[Extension]) -> Extension | None:
    try:
        return certificate.extensions.get_extension_for_class(kind).value
    except x509.ExtensionNotFound:
        return None


def usages(certificate: x509.Certificate) -> list[x509.ObjectIdentifier]:
    return list(extension(certificate, x509.ExtendedKeyUsage) or ())


def is_encrypted(key_file: Path) -> bool:
    return "ENCRYPTED" in read_text(key_file)


def load_key(path: Path, passphrase: bytes | None) -> ec.EllipticCurvePrivateKey:
    encrypted = is_encrypted(path)
    if encrypted and not passphrase:
        raise FileError(path, "needs a passphrase")
    try:
        key = serialization.load_pem_private_key(
            read_text(path).encode(), passphrase if encrypted else None
        )
    except (ValueError, UnsupportedAlgorithm) as error:
        problem = "wrong passphrase" if encrypted else "is not a PEM private key"
        raise FileError(path, problem) from error
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise FileError(path, "is not an elliptic-curve key")
    return key


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise CnaError(
            f"{name!r} cannot be a name: use up to 64 letters, digits and . _ @ -, "
            "starting with a letter or digit"
        )


def _subject(name: str) -> x509.Name:
    check_name(name)
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])


def _alternative_name(address: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(address))
    except ValueError:
        if not is_host_name(address):
            raise CnaError(
                f"{address!r} is neither an IP address nor a host name"
            ) from None
        return x509.DNSName(address.lower())


def _builder(
    subject: x509.Name,
    public_key: ec.EllipticCurvePublicKey,
    *,
    is_ca: bool,
    expires: datetime = NEVER,
) -> x509.CertificateBuilder:
    usage = x509.KeyUsage(
        digital_signature=not is_ca,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    constraints = x509.BasicConstraints(ca=is_ca, path_length=0 if is_ca else None)
    identifier = x509.SubjectKeyIdentifier.from_public_key(public_key)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(public_key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(datetime.now(UTC) - CLOCK_SKEW)
        .not_valid_after(expires)
        .add_extension(constraints, critical=True)
        .add_extension(usage, critical=True)
        .add_extension(identifier, critical=False)
    )


def _issue(
    authority: Authority, builder: x509.CertificateBuilder, use: x509.ObjectIdentifier
) -> bytes:
    return _pem(
        builder.issuer_name(authority.certificate.subject)
        .add_extension(x509.ExtendedKeyUsage([use]), critical=False)
        .add_extension(key_identifier(authority), critical=False)
        .sign(authority.key, hashes.SHA256())
    )


def key_identifier(authority: Authority) -> x509.AuthorityKeyIdentifier:
    """A CA from another tool may identify its key in another way."""
    if own := extension(authority.certificate, x509.SubjectKeyIdentifier):
        return x509.AuthorityKeyIdentifier(own.digest, None, None)
    return x509.AuthorityKeyIdentifier.from_issuer_public_key(
        authority.key.public_key()
    )


def _pem(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(serialization.Encoding.PEM)


def key_pem(
    key: ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey, passphrase: bytes | None
) -> bytes:
    return key.private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(passphrase)
        if passphrase
        else serialization.NoEncryption(),
    )
