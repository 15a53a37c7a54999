# SPDX-License-Identifier: BSD-3-Clause
"""The operator's side of TLS."""

import ssl
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cryptography.hazmat.primitives.serialization import Encoding

from cna import passphrases, pki
from cna.errors import CnaError, FileError
from cna.files import read_text
from cna.revocations import Crl


def tls_context(
    ca: Path,
    cert: Path,
    key: Path,
    *,
    passphrase: bytes | None = None,
    crls: Sequence[Crl] = (),
) -> ssl.SSLContext:
    """Trusts the CAs in `ca` and none of the system's."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    context.hostname_checks_common_name = False
    try:
        context.load_verify_locations(
            cadata=read_text(ca).encode("ascii", "ignore").decode()
        )
    except (ssl.SSLError, ValueError) as error:
        raise FileError(ca, "is not a PEM certificate") from error
    if crls:
        _check_against(crls, context)

    # OpenSSL's errors name neither the file nor the cause, so look first.
    certificate = pki.load_certificate(cert)
    if not pki.is_operator(certificate):
        raise FileError(
            cert, "is not an operator's certificate. `cna ca operator` makes one."
        )
    passphrase = passphrase or passphrases.for_existing(key, passphrases.KEY_VARIABLE)
    if pki.load_key(key, passphrase).public_key() != certificate.public_key():
        raise FileError(key, f"is not the key of {cert}")
    try:
        context.load_cert_chain(cert, key, passphrase)
    except (OSError, ValueError) as error:
        raise FileError(cert, f"cannot be used with {key}: {error}") from error
    return context


def _check_against(crls: Sequence[Crl], context: ssl.SSLContext) -> None:
    """ssl takes CRLs only from a file, and would trust any certificate in it."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "crls.pem")
        file.write_bytes(b"".join(crl.public_bytes(Encoding.PEM) for crl in crls))
        try:
            context.load_verify_locations(file)
        except ssl.SSLError as error:
            raise CnaError(f"OpenSSL cannot read the CRL: {error}") from error
    context.verify_flags |= ssl.VERIFY_CRL_CHECK_LEAF
