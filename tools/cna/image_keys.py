# SPDX-License-Identifier: BSD-3-Clause
"""The RSA keys that sign system images."""

import hashlib
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from cna.errors import FileError
from cna.files import read_text

KEY_BITS = (2048, 3072, 4096)


def is_usable(key: rsa.RSAPublicKey) -> bool:
    """By U-Boot's RSA code."""
    return key.key_size in KEY_BITS and key.public_numbers().e < 2**64


def load_private_key(path: Path, passphrase: bytes | None = None) -> rsa.RSAPrivateKey:
    try:
        key = serialization.load_pem_private_key(read_text(path).encode(), passphrase)
    except TypeError as error:
        problem = "has no passphrase" if passphrase else "needs its passphrase"
        raise FileError(path, problem) from error
    except (ValueError, UnsupportedAlgorithm) as error:
        problem = "is not a private key in PEM form"
        if passphrase:
            problem += ", or the passphrase is wrong"
        raise FileError(path, problem) from error
    if not isinstance(key, rsa.RSAPrivateKey) or not is_usable(key.public_key()):
        raise FileError(path, "is not an RSA key of 2048, 3072 or 4096 bits")
    return key


def public_pem(key: rsa.RSAPublicKey) -> bytes:
    return key.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def key_name(key: rsa.RSAPublicKey) -> str:
    """Names a key in images and in U-Boot, which tells a wrong key by it."""
    encoded = key.public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return hashlib.sha256(encoded).hexdigest()[:16]


def algorithm(key: rsa.RSAPublicKey) -> str:
    return f"sha256,rsa{key.key_size}"
