# SPDX-License-Identifier: BSD-3-Clause
"""The RSA keys that sign system images and firmware."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from cna.documents import Document, optional
from cna.errors import FileError
from cna.files import read_text

KEY_BITS = (2048, 3072, 4096)
RSA_EXPONENT = 65537
KEY_NAME = re.compile("[0-9a-f]{16}")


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


def montgomery(key: rsa.RSAPublicKey) -> tuple[bytes, bytes, int]:
    """What U-Boot's RSA code takes: the modulus, R squared and -1 / modulus."""
    modulus, size = key.public_numbers().n, key.key_size // 8
    r_squared = pow(4, key.key_size, modulus)
    n0_inverse = -pow(modulus, -1, 2**32) % 2**32
    return modulus.to_bytes(size), r_squared.to_bytes(size), n0_inverse


def objection_of(status: Document, signers: Sequence[str]) -> str | None:
    """Why a device with this status would refuse an image that names these keys."""
    accepted = optional(status, "image_keys.accepted", list)
    if accepted is None:
        return None
    if optional(status, "image_keys.lost", bool):
        return (
            "the device lost a change to its image keys, and accepts none. "
            "Check them with `cna image-keys show`"
        )
    # Another tool may have called the key anything, and U-Boot tries them all.
    if any(name in accepted or not KEY_NAME.fullmatch(name) for name in signers):
        return None
    return (
        f"its key, {', '.join(signers)}, is revoked or unknown to the device, "
        f"which accepts {', '.join(map(str, accepted))}"
    )
