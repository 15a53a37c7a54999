# SPDX-License-Identifier: BSD-3-Clause
"""A built-in image key's signature over a new one: docs/reference/image-keys.md."""

import base64
import binascii
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey, RSAPublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from cna.documents import Document, check_version, parse, required
from cna.errors import FileError
from cna.files import read_text
from cna.image_keys import RSA_EXPONENT, is_usable, key_name, public_pem

VERSION = 1
# CNA_KEY_ENDORSEMENT in cna/image_keys.h.
PREFIX = b"CNA image key endorsement, version 1\n"


@dataclass(frozen=True)
class Endorsement:
    key: RSAPublicKey
    endorser: RSAPublicKey
    signature: bytes

    @classmethod
    def make(cls, key: RSAPublicKey, endorser: RSAPrivateKey) -> Self:
        signature = endorser.sign(_signed_text(key), PKCS1v15(), SHA256())
        return cls(key, endorser.public_key(), signature)

    @classmethod
    def read(cls, file: Path) -> Self:
        """Only one whose signature is right."""
        try:
            document = parse(read_text(file))
            check_version(document, VERSION)
            key, endorser = _key(document, "public_key"), _key(document, "endorser")
            # The signature does not cover it.
            if key.public_numbers().e != RSA_EXPONENT:
                raise ValueError(f"public_key's exponent must be {RSA_EXPONENT}")
            signature = base64.b64decode(required(document, "endorsement", str))
            endorser.verify(signature, _signed_text(key), PKCS1v15(), SHA256())
        except (InvalidSignature, binascii.Error) as error:
            raise FileError(file, "does not match its signature") from error
        except ValueError as error:
            raise FileError(file, f"is not an endorsed key: {error}") from error
        return cls(key, endorser, signature)

    def to_file(self) -> bytes:
        document = {
            "version": VERSION,
            "public_key": public_pem(self.key).decode(),
            "endorser": public_pem(self.endorser).decode(),
            "endorsement": base64.b64encode(self.signature).decode(),
        }
        return f"{json.dumps(document, indent=2)}\n".encode()

    def for_device(self) -> dict[str, str]:
        """An element of `added`."""
        return {
            "public_key": public_pem(self.key).decode(),
            "endorsed_by": key_name(self.endorser),
            "endorsement": base64.b64encode(self.signature).decode(),
        }


def is_endorsement(file: Path) -> bool:
    """As opposed to a file of PEM."""
    text = read_text(file)
    return text.lstrip().startswith("{") or '"endorsement"' in text


def _signed_text(key: RSAPublicKey) -> bytes:
    return PREFIX + key.public_numbers().n.to_bytes((key.key_size + 7) // 8)


def _key(document: Document, name: str) -> RSAPublicKey:
    pem = required(document, name, str).encode()
    try:
        key = load_pem_public_key(pem)
    except (ValueError, UnsupportedAlgorithm) as error:
        raise ValueError(f"{name} is not a public key in PEM") from error
    if not isinstance(key, RSAPublicKey) or not is_usable(key):
        raise ValueError(f"{name} is not an RSA key of 2048, 3072 or 4096 bits")
    return key
