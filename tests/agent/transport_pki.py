# SPDX-License-Identifier: BSD-3-Clause
"""Certificates that `cna` would not make."""

import datetime
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from build.cache import cached
from cna import pki
from lab import provisioning

PEM = serialization.Encoding.PEM
CLIENT = (ExtendedKeyUsageOID.CLIENT_AUTH,)
NEW_KEY = {
    "p256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "p384": lambda: ec.generate_private_key(ec.SECP384R1()),
    "rsa": lambda: rsa.generate_private_key(65537, 2048),
    "rsa1024": lambda: rsa.generate_private_key(65537, 1024),
    "rsa4096": lambda: rsa.generate_private_key(65537, 4096),
}


class Holder(NamedTuple):
    certificate: x509.Certificate
    key: object


def issue(name, issuer, key=None, uses=CLIENT, is_ca=False, extra=(), year=2020):
    """With no issuer, it signs itself. `key` may be a public one alone."""
    key = key or NEW_KEY["p256"]()
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer_name=issuer.certificate.subject if issuer else subject,
        subject_name=subject,
        public_key=key.public_key() if hasattr(key, "public_key") else key,
        serial_number=x509.random_serial_number(),
        not_valid_before=datetime.datetime(year, 1, 1),
        not_valid_after=datetime.datetime(year + 30, 1, 1),
    ).add_extension(x509.BasicConstraints(is_ca, None), critical=True)
    if uses and not is_ca:
        extra = [x509.ExtendedKeyUsage(uses), *extra]
    for extension in extra:
        builder = builder.add_extension(extension, critical=False)
    return Holder(builder.sign(issuer.key if issuer else key, hashes.SHA384()), key)


def name_of(holder):
    subject = holder.certificate.subject
    return subject.get_attributes_for_oid(NameOID.COMMON_NAME)[0].value


def as_pem(holder, *chain):
    key = holder.key.private_bytes(
        PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return key + b"".join(h.certificate.public_bytes(PEM) for h in (holder, *chain))


def load_chain(context, holder, *chain):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(as_pem(holder, *chain))
        context.load_cert_chain(file.name)


@cache
def authority(kind="p256"):
    """The rig's agent trusts one CA of each kind."""
    if kind == "p256":
        lab = pki.load_ca(provisioning.operator().ca.parent)
        return Holder(lab.certificate, lab.key)

    def produce(step):
        holder = issue(f"{kind}-ca", None, NEW_KEY[kind](), is_ca=True)
        (step.out / "ca.pem").write_bytes(as_pem(holder))

    text = (cached("agent-test-ca", [kind], produce) / "ca.pem").read_bytes()
    key = serialization.load_pem_private_key(text, None)
    return Holder(x509.load_pem_x509_certificate(text), key)


def trusted_cas():
    kinds = ("p384", "p256", "rsa4096")
    encoding = serialization.Encoding.DER
    return b"".join(authority(k).certificate.public_bytes(encoding) for k in kinds)


def der(file):
    return pki.load_certificate(file).public_bytes(serialization.Encoding.DER)
