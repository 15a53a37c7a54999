# SPDX-License-Identifier: BSD-3-Clause
"""Public RSA keys that sign nothing, and so take no time to make."""

import random
from functools import cache

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicNumbers

from build import releases
from cna.endorsements import Endorsement
from cna.image_keys import load_private_key


def made_up(seed, bits=2048, exponent=65537):
    modulus = random.Random(seed).getrandbits(bits) | 1 << (bits - 1) | 1
    return RSAPublicNumbers(exponent, modulus).public_key()


@cache
def site_key():
    """The one that is built into the lab's U-Boot."""
    return load_private_key(releases.private_key_file())


def endorsed(key, by=None):
    return Endorsement.make(key, by or site_key()).for_device()


def wanted(added=(), revoked=()):
    """The body of a PUT. The site's key endorses each key that is not yet a dict."""
    keys = [key if isinstance(key, dict) else endorsed(key) for key in added]
    return {"added": keys, "revoked": list(revoked)}
