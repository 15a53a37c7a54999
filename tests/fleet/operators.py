# SPDX-License-Identifier: BSD-3-Clause
"""Operators with roles and dates, and what a device makes of them."""

import json
import ssl
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.x509.oid import NameOID
from transport_client import tls_context
from transport_pki import PEM, Holder, authority, issue, load_chain

from cna import pki

TRUST, CLOCK = "/v1/trust", "/v1/clock"
NOW = int(datetime(2031, 5, 6, tzinfo=UTC).timestamp())
DAY = 86400


def names(*uris):
    return x509.SubjectAlternativeName(map(x509.UniformResourceIdentifier, uris))


def person(name, role=None, issuer=None, until=None, extra=(), **options):
    """Its certificate's last second is `until`, or in 2050."""
    issuer = issuer or authority()
    extra = [*extra, names(f"cna:role:{role}")] if role else extra
    holder = issue(name, issuer, extra=extra, **options)
    return reissued(holder, issuer, until=until) if until else holder


def reissued(holder, issuer, until=None, unit=None):
    """The same key in another certificate."""
    old = holder.certificate
    units = [x509.NameAttribute(NameOID.ORGANIZATIONAL_UNIT_NAME, unit)] if unit else []
    end = datetime.fromtimestamp(until, UTC) if until else old.not_valid_after_utc
    certificate = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject,
        subject_name=x509.Name([*units, *old.subject]),
        public_key=old.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=old.not_valid_before_utc,
        not_valid_after=end,
        extensions=list(old.extensions),
    ).sign(issuer.key, hashes.SHA256())
    return Holder(certificate, holder.key)


def intermediate(role=None, **options):
    """The lab's own CA allows none."""
    return person("team", role, authority("p384"), is_ca=True, **options)


def new_ca(name="new-ca", **options):
    return issue(name, None, is_ca=True, **options)


def showing(*chain, version=None):
    context = tls_context(version)
    load_chain(context, *chain)
    return context


def pem(holder):
    return holder.certificate.public_bytes(PEM).decode()


def key_of(holder):
    return pki.fingerprint(holder.certificate.public_key())


def standing(device, *chain, version=None):
    """The role that the device grants, or its alert. It changes nothing."""
    with device.host() as host:
        try:
            session = host.https(showing(*chain, version=version))
            status, answer = ask(session, "PUT", CLOCK, b"?")
        except ssl.SSLError as error:
            return error.reason.partition("ALERT_")[2].lower().replace("_", " ")
        role = "admin"
        if status == 403:
            status, answer = ask(session, "PUT", "/v1/quarantine", b"?")
            role = "viewer" if status == 403 else "operator"
        assert status == (403 if role == "viewer" else 400), answer
        session.tcp.reset()
        return role


def ask(session, method, path, body=b""):
    head = f"{method} {path} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
    session.send(head.encode() + body)
    status, answer = session.answer()
    return status, json.loads(answer) if answer.startswith(b"{") else answer


def edited(device, context=None, **changes):
    """The status and answer to a PUT of the device's list with these keys changed."""
    trust = device.get(TRUST, context=context)
    return device.request("PUT", TRUST, trust | changes, context=context)


def edit(device, context=None, **changes):
    status, answer = edited(device, context, **changes)
    assert status == 200, answer
    return answer
