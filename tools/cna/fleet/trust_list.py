# SPDX-License-Identifier: BSD-3-Clause
"""A device's trust list, and the edits that an admin makes to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding

from cna import documents, pki
from cna.documents import Document, required
from cna.fleet.failures import Failure, Kind

VERSION = 1


@dataclass(frozen=True)
class Holders:
    """Whom an edit is about. A key may be the start of its fingerprint."""

    names: Sequence[str] = ()
    keys: Sequence[str] = ()
    certificates: Sequence[x509.Certificate] = ()

    @property
    def all_keys(self) -> list[str]:
        return [*self.keys, *map(key_of, self.certificates)]


@dataclass(frozen=True)
class TrustList:
    revision: int
    lost: bool
    cas: frozenset[x509.Certificate]
    names: frozenset[str]
    keys: frozenset[str]

    def revoke(self, who: Holders) -> "TrustList":
        if names := set(who.names) & {pki.common_name(ca) for ca in self.cas}:
            raise _cannot(f"{min(names)} is a CA: use `cna trust remove-ca`")
        return replace(
            self, names=self.names.union(who.names), keys=self.keys.union(who.all_keys)
        )

    def reinstate(self, who: Holders) -> "TrustList":
        names, wanted = self.names.difference(who.names), who.all_keys
        if still := names & {pki.common_name(each) for each in who.certificates}:
            raise _cannot(f"the name {min(still)} is revoked too: add it with --name")
        keys = (key for key in self.keys if not any(_same(key, w) for w in wanted))
        return replace(self, names=names, keys=frozenset(keys))

    def add_cas(self, cas: Sequence[x509.Certificate]) -> "TrustList":
        return replace(self, cas=self.cas.union(cas))

    def remove_cas(self, who: Holders) -> "TrustList":
        """What was typed must match: a slip must not pass for a removal."""
        for name in who.names:
            if name not in map(pki.common_name, self.cas):
                raise _cannot(f"it has no CA named {name}")
        for key in who.keys:
            if not any(_same(key, key_of(ca)) for ca in self.cas):
                raise _cannot(f"it has no CA with the key {key}")
        kept = (
            ca
            for ca in self.cas
            if pki.common_name(ca) not in who.names
            and not any(_same(key, key_of(ca)) for key in who.all_keys)
        )
        return replace(self, cas=frozenset(kept))

    def confirm(self) -> "TrustList":
        return replace(self, lost=False)


def key_of(certificate: x509.Certificate) -> str:
    return pki.fingerprint(certificate.public_key())


def decode(answer: Document) -> TrustList:
    """Raises ValueError."""
    documents.check_version(answer, VERSION)
    try:
        cas = frozenset(
            x509.load_pem_x509_certificate(pem.encode())
            for pem in _strings(answer, "cas")
        )
        for ca in cas:
            key_of(ca)
    except (x509.InvalidVersion, UnsupportedAlgorithm) as error:
        raise ValueError("it lists a CA that cannot be read") from error
    return TrustList(
        revision=required(answer, "revision", int),
        lost=required(answer, "lost", bool),
        cas=cas,
        names=frozenset(_strings(answer, "revoked_names")),
        keys=frozenset(_strings(answer, "revoked_keys")),
    )


def encode(trust: TrustList) -> Document:
    return {
        "version": VERSION,
        "revision": trust.revision,
        "lost": trust.lost,
        "cas": sorted(ca.public_bytes(Encoding.PEM).decode() for ca in trust.cas),
        "revoked_names": sorted(trust.names),
        "revoked_keys": sorted(trust.keys),
    }


def _strings(answer: Document, key: str) -> list[str]:
    values = required(answer, key, list)
    if not all(isinstance(each, str) for each in values):
        raise ValueError(f"{key} has the wrong type")
    return values


def _same(key: str, other: str) -> bool:
    return key.startswith(other) or other.startswith(key)


def _cannot(reason: str) -> Failure:
    return Failure(Kind.WRONG_STATE, reason)
