# SPDX-License-Identifier: BSD-3-Clause
"""Public RSA keys that sign nothing, and so take no time to make."""

import random

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicNumbers

from cna.image_keys import public_pem


def made_up(seed, bits=2048, exponent=65537):
    modulus = random.Random(seed).getrandbits(bits) | 1 << (bits - 1) | 1
    return RSAPublicNumbers(exponent, modulus).public_key()


def wanted(added=(), revoked=()):
    """The body of a PUT."""
    keys = [{"public_key": public_pem(key).decode()} for key in added]
    return {"added": keys, "revoked": list(revoked)}
