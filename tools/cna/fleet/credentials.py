# SPDX-License-Identifier: BSD-3-Clause
"""The operator's side of TLS."""

import ssl
from pathlib import Path

from cna import passphrases, pki
from cna.errors import FileError
from cna.files import read_text


def tls_context(
    ca: Path, cert: Path, key: Path, *, passphrase: bytes | None = None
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
