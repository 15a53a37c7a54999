# SPDX-License-Identifier: BSD-3-Clause
"""The key that the firmware derives from a device's root secret."""

import hashlib
import hmac

from cryptography.hazmat.primitives.asymmetric import ec

SECRET_SIZE = 32
# Public, so it protects nothing. It stands in for the fuses, for evaluation.
DEVELOPMENT_SECRET = hashlib.sha256(b"cna development secret v1").digest()
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def derive(root_secret: bytes, label: bytes) -> bytes:
    if len(root_secret) != SECRET_SIZE:
        raise ValueError(
            f"a root secret has {SECRET_SIZE} bytes, not {len(root_secret)}"
        )
    return hmac.digest(root_secret, label, "sha256")


def device_key(root_secret: bytes | None) -> ec.EllipticCurvePrivateKey:
    """None stands for the development secret."""
    root = DEVELOPMENT_SECRET if root_secret is None else root_secret
    key_seed = derive(root, b"cna device key v1")
    scalar = int.from_bytes(key_seed, "big") % (P256_ORDER - 1) + 1
    return ec.derive_private_key(scalar, ec.SECP256R1())
