# SPDX-License-Identifier: BSD-3-Clause
"""One connection to a device whose key matters, and what it says of itself."""

import contextlib
import ssl
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding

from cna import documents, pki, revocations
from cna.documents import Document, optional, required
from cna.enrolment import values
from cna.fleet.client import Request, Session, bad_answer
from cna.fleet.connection import Deadline
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind, revoked
from cna.names import is_ip_address

VERSION = 1
POLL_SECONDS = 0.5
# What another's JSON, certificate or request may raise.
UNREADABLE = (
    ValueError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)


@dataclass(frozen=True)
class Identity:
    enrolled: bool
    name: str | None
    serial: str
    mac: str
    linux_mac: str
    secret: str
    key_sha256: str  # the one that it proved, not the one that it names


class Contact:
    """The handshake has proved that the peer holds the key of `certificate`."""

    def __init__(self, session: Session, timeout: float) -> None:
        self._session, self._timeout = session, timeout
        self.certificate = x509.load_der_x509_certificate(session.peer_certificate())
        self.key_sha256 = pki.fingerprint(self.certificate.public_key())

    def ask(self, method: str, path: str, body: Document | None = None) -> Document:
        return self._session.ask(Request(method, path, body), Deadline(self._timeout))

    def identity(self) -> Identity:
        answer = self.ask("GET", "/v1/identity")
        documents.check_version(answer, VERSION)
        return Identity(
            required(answer, "enrolled", bool),
            optional(answer, "name", str),
            values.serial(required(answer, "serial", str)),
            values.mac(required(answer, "mac", str)),
            values.mac(required(answer, "linux_mac", str)),
            required(answer, "secret", str),
            self.key_sha256,
        )

    def request(self, name: str, addresses: Sequence[str]) -> bytes:
        """A CSR in PEM, signed by the key of this connection."""
        body = {"name": name, "addresses": list(addresses)}
        answer = self.ask("POST", "/v1/identity/request", body)
        pem = required(answer, "request", str).encode()
        if pki.fingerprint(pki.requested_key(pem)) != self.key_sha256:
            raise ValueError("its request is for another key than it has proved")
        request = x509.load_pem_x509_csr(pem)
        # The user's own CA may copy whatever a request asks for.
        if not _asks_for(request, name, addresses):
            raise ValueError("its request asks for more, or other, than it was told")
        return request.public_bytes(Encoding.PEM)


@dataclass(frozen=True)
class Admin:
    verifying: ssl.SSLContext
    # For a device whose certificate cannot be verified yet.
    believing: ssl.SSLContext
    timeout: float
    crls: Sequence[revocations.Crl] = ()
    interrupted: threading.Event = field(default_factory=threading.Event)

    @contextlib.contextmanager
    def contact(
        self, device: Device, key_sha256: str = "", verify: bool = True
    ) -> Iterator[Contact]:
        """Within it, a ValueError means that an answer was not understood."""
        tls = self.verifying if verify else self.believing
        with contextlib.closing(
            Session(device, tls, Deadline(self.timeout))
        ) as session:
            try:
                contact = Contact(session, self.timeout)
                if key_sha256 not in ("", contact.key_sha256):
                    raise Failure(
                        Kind.BAD_CERTIFICATE,
                        f"what answers at {device.endpoint} has another key",
                    )
                if not verify and revocations.is_listed(contact.certificate, self.crls):
                    raise revoked()
                yield contact
            except UNREADABLE as error:
                raise bad_answer(error) from error

    def pause(self) -> None:
        if self.interrupted.wait(POLL_SECONDS):
            raise Failure(Kind.INTERRUPTED, "interrupted: run it again to carry on")


def alternative_name(address: str) -> x509.DNSName | x509.IPAddress:
    if is_ip_address(address):
        return x509.IPAddress(ip_address(address))
    return x509.DNSName(address)


def _asks_for(
    request: x509.CertificateSigningRequest, name: str, addresses: Sequence[str]
) -> bool:
    extensions = [each.value for each in request.extensions]
    return (
        request.subject.rfc4514_string() == f"CN={name}"
        and len(extensions) == 1
        and isinstance(extensions[0], x509.SubjectAlternativeName)
        and set(extensions[0]) == set(map(alternative_name, addresses))
    )
