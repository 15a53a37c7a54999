# SPDX-License-Identifier: BSD-3-Clause
"""Where a device's certificate comes from: our CA, or two runs around the user's."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509 import verification

from cna import pki, revocations
from cna.enrolment.contact import UNREADABLE, alternative_name
from cna.errors import FileError
from cna.files import PUBLIC, read_text, write_new
from cna.fleet.failures import Failure, Kind
from cna.output import printable

SUFFIXES = (".pem", ".crt", ".cer", ".der")

Certificates = list[x509.Certificate]


@dataclass(frozen=True)
class Order:
    name: str
    addresses: Sequence[str]
    request: bytes  # PEM
    life: timedelta | None = None  # unless the user says otherwise


class Anchors:
    """The CAs by which the operator will know the device."""

    def __init__(self, path: Path) -> None:
        self._roots = load_certificates(path)
        self._store = verification.Store(self._roots)

    def chain(self, own: x509.Certificate, others: Certificates, name: str) -> str:
        """PEM, without the root. A certificate that fails here would shut us out."""
        try:
            chain = self.verify(own, others, name)
        except ValueError as error:
            raise Failure(
                Kind.BAD_CERTIFICATE,
                f"was not given its certificate, which --ca does not verify "
                f"for {name}: {error}",
            ) from error
        return "".join(each.public_bytes(Encoding.PEM).decode() for each in chain[:-1])

    def verify(
        self, own: x509.Certificate, others: Certificates, name: str
    ) -> Certificates:
        """The chain, or a ValueError with the cause."""
        policy = verification.PolicyBuilder().store(self._store)
        try:
            verifier = policy.build_server_verifier(alternative_name(name))
            return verifier.verify(own, others)
        except (ValueError, verification.VerificationError) as error:
            cause = _flaw(own, name) or self._gap(own, others)
            raise ValueError(cause or str(error)) from error

    def _gap(self, last: x509.Certificate, others: Certificates) -> str | None:
        """Where the signatures stop short of a root."""
        left = list(others)
        while not any(pki.is_issuer(root, last) for root in self._roots):
            issuer = last.issuer.rfc4514_string()
            if pki.is_issuer(last, last):
                return f"its root, {issuer}, is not in --ca"
            above = next((each for each in left if pki.is_issuer(each, last)), None)
            if above is None:
                return (
                    f"the certificate of the CA {issuer} is missing. A root belongs "
                    "in --ca, and an intermediate there or in --cert-dir"
                )
            left.remove(above)
            last = above
        return None


class OwnCa:
    def __init__(
        self,
        folder: Path,
        authority: pki.Authority,
        anchors: Anchors,
        life: timedelta | None,
    ) -> None:
        self._folder, self._authority = folder, authority
        self._anchors, self._life = anchors, life
        self._revoked = revocations.revoked_keys(folder, authority)
        # A trial, so that the wrong folder is refused before any device is named.
        key = ec.generate_private_key(ec.SECP256R1()).public_key()
        pem = pki.device_certificate(authority, "trial", key, [])
        try:
            anchors.verify(
                x509.load_pem_x509_certificate(pem), [authority.certificate], "trial"
            )
        except ValueError as error:
            cause = printable(str(error), limit=600)
            raise FileError(
                folder / pki.CA_CERTIFICATE,
                f"--ca would not verify what this CA signs: {cause}. "
                "Give another --ca-dir, or add this file to --ca",
            ) from error

    def chain_for(self, order: Order, known_as: str) -> str:
        life, key = self._life or order.life, pki.requested_key(order.request)
        # Whoever has the key can show another certificate than the revoked one.
        if pki.fingerprint(key) in self._revoked:
            crl = self._folder / revocations.CRL
            raise Failure(
                Kind.REVOKED, f"a certificate for its key is revoked in {crl}"
            )
        pem = pki.device_certificate(
            self._authority,
            order.name,
            key,
            order.addresses,
            expires=datetime.now(UTC) + life if life else pki.NEVER,
        )
        own = x509.load_pem_x509_certificate(pem)
        chain = self._anchors.chain(own, [self._authority.certificate], known_as)
        revocations.keep(self._folder, own)
        return chain


class CertificateFolder:
    """What the user's CA has signed, in files of any name."""

    def __init__(self, folder: Path, anchors: Anchors) -> None:
        self._folder, self._anchors = folder, anchors
        self._by_key: dict[str, Certificates] = defaultdict(list)
        intermediates = set()
        try:
            files = sorted(folder.iterdir())
        except OSError as error:
            raise FileError(folder, f"cannot be read: {error.strerror}") from error
        for file in files:
            if file.suffix.lower() not in SUFFIXES or file.name.startswith("."):
                continue
            for each in load_certificates(file):
                constraints = pki.extension(each, x509.BasicConstraints)
                if constraints and constraints.ca:
                    intermediates.add(each)
                else:
                    self._by_key[pki.fingerprint(each.public_key())].append(each)
        self._intermediates = list(intermediates)
        if not self._by_key:
            raise FileError(
                folder, f"has no device's certificate ({' '.join(SUFFIXES)})"
            )

    def chain_for(self, order: Order, known_as: str) -> str:
        found = self._by_key.get(pki.fingerprint(pki.requested_key(order.request)))
        if not found:
            raise Failure(
                Kind.BAD_CERTIFICATE,
                f"{self._folder} has no certificate for the key of {order.name}",
            )
        newest = max(
            found, key=lambda c: (c.not_valid_before_utc, c.not_valid_after_utc)
        )
        return self._anchors.chain(newest, self._intermediates, known_as)


class RequestFolder:
    """Takes the requests for the user's CA. No device is changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def add(self, order: Order) -> tuple[Path, bool]:
        """The file, and whether it is new."""
        file = self._folder / f"{order.name}.csr"
        with self._lock:
            if not file.exists():
                write_new({file: (order.request, PUBLIC)})
                return file, True
        if _content(read_text(file).encode()) != _content(order.request):
            raise Failure(Kind.WRONG_STATE, f"{file} holds another request: remove it")
        return file, False


Issuer = OwnCa | CertificateFolder | RequestFolder


def load_certificates(path: Path) -> Certificates:
    text = read_text(path)
    try:
        if "-----BEGIN" in text:
            found = x509.load_pem_x509_certificates(text.encode())
        else:
            found = [x509.load_der_x509_certificate(path.read_bytes())]
        for each in found:
            _ = each.public_key(), each.extensions
    except UNREADABLE as error:
        raise FileError(path, "is not a certificate, in PEM or DER") from error
    return found


def _flaw(own: x509.Certificate, name: str) -> str | None:
    """The usual mistakes, for which the library has only its own terms."""
    if own.version != x509.Version.v3:
        return (
            "it is X.509 version 1, with no extensions, as from a plain "
            "`openssl x509 -req`. docs/guide/provisioning.md has the options"
        )
    names = pki.extension(own, x509.SubjectAlternativeName) or ()
    if name not in (str(each.value).lower() for each in names):
        return "that is not among its alternative names. Have the CA copy the request's"
    start, end = own.not_valid_before_utc, own.not_valid_after_utc
    if not start <= datetime.now(UTC) <= end:
        return f"it is valid only from {start:%F %R} to {end:%F %R} UTC"
    return None


def _content(pem: bytes) -> bytes | None:
    try:
        return x509.load_pem_x509_csr(pem).tbs_certrequest_bytes
    except (ValueError, x509.InvalidVersion):
        return None
