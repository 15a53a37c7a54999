# SPDX-License-Identifier: BSD-3-Clause
"""The PEM files that go into the firmware, where Linux can read them.

Each function raises ValueError with the reason.
"""

from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID, SignatureAlgorithmOID

from cna import pki
from cna.device_key import device_key
from cna.errors import FileError
from cna.files import read_text

MAX_AUTHORITIES = 4
MAX_DER_BYTES = 2048
MALFORMED = (
    ValueError,
    UnsupportedAlgorithm,
    x509.DuplicateExtension,
    x509.InvalidVersion,
    x509.UnsupportedGeneralNameType,
)


def authorities(path: Path) -> tuple[bytes, ...]:
    """Each CA in the file, as DER."""
    found = _read(path)
    if len(found) > MAX_AUTHORITIES:
        raise ValueError(
            f"{path} holds {len(found)} certificates; the limit is {MAX_AUTHORITIES}"
        )
    if not all(map(_is_authority, found)):
        raise ValueError(f"{path} holds a certificate that is not a CA's")
    return tuple(each.public_bytes(Encoding.DER) for each in found)


def device_certificate(path: Path) -> bytes:
    """The file's one certificate, as DER."""
    certificate, *others = _read(path)
    if others:
        raise ValueError(f"{path} must hold the device's certificate and no other")
    if _is_authority(certificate):
        raise ValueError(f"{path} is a CA's certificate, not a device's")
    if pki.usages(certificate) != [ExtendedKeyUsageOID.SERVER_AUTH]:
        raise ValueError(
            f"{path} is not a device's certificate: its extended key usage must be "
            "serverAuth alone, so that one device cannot command another"
        )
    return certificate.public_bytes(Encoding.DER)


def has_development_key(der: bytes) -> bool:
    public_key = x509.load_der_x509_certificate(der).public_key()
    return public_key == device_key(None).public_key()


def _read(path: Path) -> list[x509.Certificate]:
    try:
        text = read_text(path)
    except FileError as error:
        raise ValueError(f"{path} {error.problems[0]}") from error
    if "PRIVATE KEY" in text:
        raise ValueError(
            f"{path} holds a private key, and Linux can read the firmware. "
            "Give a file of certificates alone."
        )
    try:
        found = x509.load_pem_x509_certificates(text.encode())
        suitable = all(map(_suits_the_agent, found))
    except MALFORMED as error:
        raise ValueError(f"{path} is not a valid PEM certificate") from error
    if not suitable:
        raise ValueError(
            f"{path} must be X.509 v3, with a P-256 key, signed with ECDSA and SHA-256"
        )
    if any(len(each.public_bytes(Encoding.DER)) > MAX_DER_BYTES for each in found):
        raise ValueError(f"{path} holds a certificate of over {MAX_DER_BYTES} bytes")
    return found


def _suits_the_agent(certificate: x509.Certificate) -> bool:
    key = certificate.public_key()
    return (
        len(certificate.extensions) > 0
        and isinstance(key, ec.EllipticCurvePublicKey)
        and isinstance(key.curve, ec.SECP256R1)
        and certificate.signature_algorithm_oid
        == SignatureAlgorithmOID.ECDSA_WITH_SHA256
    )


def _is_authority(certificate: x509.Certificate) -> bool:
    constraints = pki.extension(certificate, x509.BasicConstraints)
    return constraints is not None and constraints.ca
