# SPDX-License-Identifier: BSD-3-Clause
"""A CA's copies of the devices' certificates, and its CRL of those revoked."""

import fcntl
import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding

from cna import pki
from cna.errors import FileError
from cna.files import PUBLIC, read_text, write_new

CRL = "crl.pem"
ISSUED = "issued"
MAX_BYTES = 32 << 20
PEM_CRL = re.compile(r"-----BEGIN X509 CRL-----[^-]*-----END X509 CRL-----")

Crl = x509.CertificateRevocationList


def load_crls(path: Path) -> list[Crl]:
    """Several in PEM, or one in DER."""
    blocks = PEM_CRL.findall(read_text(path, MAX_BYTES))
    try:
        found = [x509.load_pem_x509_crl(block.encode()) for block in blocks]
        return found or [x509.load_der_x509_crl(path.read_bytes())]
    except (ValueError, x509.InvalidVersion) as error:
        raise FileError(path, "is not a CRL, in PEM or DER") from error


def is_listed(certificate: x509.Certificate, crls: Sequence[Crl]) -> bool:
    serial = certificate.serial_number
    return any(
        crl.issuer == certificate.issuer
        and crl.get_revoked_certificate_by_serial_number(serial) is not None
        for crl in crls
    )


def keep(folder: Path, certificate: x509.Certificate) -> None:
    """A CRL needs the serial number, which a stolen device will not tell."""
    name = f"{certificate.serial_number:x}.pem"
    write_new(
        {folder / ISSUED / name: (certificate.public_bytes(Encoding.PEM), PUBLIC)}
    )


def kept(folder: Path) -> list[x509.Certificate]:
    return [
        pki.load_certificate(file) for file in sorted(folder.glob(f"{ISSUED}/*.pem"))
    ]


def revoked_keys(folder: Path, authority: pki.Authority) -> set[str]:
    crls = _own_crls(folder, authority)
    return {
        pki.fingerprint(each.public_key())
        for each in (kept(folder) if crls else ())
        if is_listed(each, crls)
    }


def revoke(
    folder: Path, authority: pki.Authority, certificates: Sequence[x509.Certificate]
) -> list[x509.Certificate]:
    """Also all that are kept for their keys, since a renewal ends no earlier one."""
    usage = pki.extension(authority.certificate, x509.KeyUsage)
    if usage and not usage.crl_sign:
        raise FileError(
            folder / pki.CA_CERTIFICATE,
            "its key usage lacks cRLSign, so no client would take its CRL. "
            "Certify its key again with that usage",
        )
    keys = {pki.fingerprint(each.public_key()) for each in certificates}
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            # Of two at once, one would drop the other's entries.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            known = [c for c in kept(folder) if pki.fingerprint(c.public_key()) in keys]
            for each in dict.fromkeys(certificates):
                if each not in known:
                    keep(folder, each)
                    known.append(each)
            known = [
                each for each in known if pki.is_issuer(authority.certificate, each)
            ]
            crl = _extended(_own_crls(folder, authority), authority, known)
            draft = folder / f".{CRL}.new"
            draft.unlink(missing_ok=True)
            write_new({draft: (crl.public_bytes(Encoding.PEM), PUBLIC)})
            draft.replace(folder / CRL)
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise FileError(folder / CRL, f"cannot be written: {error.strerror}") from error
    return known


def _own_crls(folder: Path, authority: pki.Authority) -> list[Crl]:
    crls = load_crls(folder / CRL) if (folder / CRL).exists() else []
    if not all(crl.is_signature_valid(authority.key.public_key()) for crl in crls):
        raise FileError(folder / CRL, f"is not signed by {pki.CA_CERTIFICATE}")
    return crls


def _extended(
    old: Sequence[Crl], authority: pki.Authority, more: Sequence[x509.Certificate]
) -> Crl:
    now = datetime.now(UTC)
    entries = {
        each.serial_number: x509.RevokedCertificateBuilder(
            each.serial_number, now
        ).build()
        for each in more
    } | {entry.serial_number: entry for crl in old for entry in crl}
    numbers = [
        each.value.crl_number
        for crl in old
        for each in crl.extensions
        if isinstance(each.value, x509.CRLNumber)
    ]
    return (
        x509.CertificateRevocationListBuilder(revoked_certificates=[*entries.values()])
        .issuer_name(authority.certificate.subject)
        .last_update(now - pki.CLOCK_SKEW)
        # The CA's key is offline, so nothing could sign the next one in time.
        .next_update(pki.NEVER)
        .add_extension(pki.key_identifier(authority), critical=False)
        .add_extension(x509.CRLNumber(max(numbers, default=0) + 1), critical=False)
        .sign(authority.key, hashes.SHA256())
    )
