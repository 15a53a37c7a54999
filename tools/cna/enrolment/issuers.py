# SPDX-License-Identifier: BSD-3-Clause
"""Where a device's certificate comes from: our CA, or two runs around the user's."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509 import verification

from cna import pki
from cna.enrolment.contact import UNREADABLE, alternative_name
from cna.errors import FileError
from cna.files import PUBLIC, read_text, write_new
from cna.fleet.failures import Failure, Kind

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
        self._store = verification.Store(load_certificates(path))

    def chain(self, own: x509.Certificate, others: Certificates, name: str) -> str:
        """PEM, without the root. A certificate that fails here would shut us out."""
        policy = verification.PolicyBuilder().store(self._store)
        try:
            verifier = policy.build_server_verifier(alternative_name(name))
            chain = verifier.verify(own, others)
        except (ValueError, verification.VerificationError) as error:
            raise Failure(
                Kind.BAD_CERTIFICATE,
                f"was not given its certificate, which --ca does not verify "
                f"for {name}: {error}",
            ) from error
        return "".join(each.public_bytes(Encoding.PEM).decode() for each in chain[:-1])


@dataclass(frozen=True)
class OwnCa:
    authority: pki.Authority
    anchors: Anchors
    life: timedelta | None

    def chain_for(self, order: Order, known_as: str) -> str:
        life = self.life or order.life
        pem = pki.device_certificate(
            self.authority,
            order.name,
            pki.requested_key(order.request),
            order.addresses,
            expires=datetime.now(UTC) + life if life else pki.NEVER,
        )
        own = x509.load_pem_x509_certificate(pem)
        return self.anchors.chain(own, [self.authority.certificate], known_as)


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


def _content(pem: bytes) -> bytes | None:
    try:
        return x509.load_pem_x509_csr(pem).tbs_certrequest_bytes
    except (ValueError, x509.InvalidVersion):
        return None
