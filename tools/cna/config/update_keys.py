# SPDX-License-Identifier: BSD-3-Clause
"""The public keys that a device checks system images and firmware with."""

import re
from collections.abc import Iterable
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from cna.config.certificates import MALFORMED
from cna.errors import FileError
from cna.files import read_text
from cna.image_keys import RSA_EXPONENT, is_usable, public_pem

MAX_KEYS = 4
PEM_BLOCK = re.compile(r"-----BEGIN ([A-Z ]+)-----.*?-----END \1-----", re.DOTALL)


def public_keys(path: Path) -> tuple[bytes, ...]:
    """Each key in a file of public keys or certificates, as a public key's PEM.

    Raises ValueError with the reason.
    """
    try:
        text = read_text(path)
    except FileError as error:
        raise ValueError(f"{path} {error.problems[0]}") from error
    if "PRIVATE KEY" in text:
        raise ValueError(f"{path} holds a private key. Give the public key's file.")
    blocks = list(PEM_BLOCK.finditer(text))
    if not blocks or len(blocks) != text.count("-----BEGIN"):
        raise ValueError(f"{path} is not a PEM public key. `cna image key` makes one.")
    if len(blocks) > MAX_KEYS:
        raise ValueError(f"{path} holds {len(blocks)} keys; the limit is {MAX_KEYS}")
    return tuple(dict.fromkeys(public_pem(_load(path, block)) for block in blocks))


def firmware_keys(path: Path) -> tuple[bytes, ...]:
    pems = public_keys(path)
    if any(key.public_numbers().e != RSA_EXPONENT for key in loaded(pems)):
        raise ValueError(f"{path} must hold keys whose exponent is {RSA_EXPONENT}")
    return pems


def loaded(pems: Iterable[bytes]) -> tuple[rsa.RSAPublicKey, ...]:
    keys = map(serialization.load_pem_public_key, pems)
    return tuple(key for key in keys if isinstance(key, rsa.RSAPublicKey))


def _load(path: Path, block: re.Match[str]) -> rsa.RSAPublicKey:
    key: object
    try:
        if block[1] == "CERTIFICATE":
            key = x509.load_pem_x509_certificate(block[0].encode()).public_key()
        else:
            key = serialization.load_pem_public_key(block[0].encode())
    except MALFORMED as error:
        raise ValueError(f"{path} is not a valid PEM public key") from error
    if not isinstance(key, rsa.RSAPublicKey) or not is_usable(key):
        raise ValueError(f"{path} must hold RSA keys of 2048, 3072 or 4096 bits")
    return key
