# SPDX-License-Identifier: BSD-3-Clause
"""A folder of HAB keys, as NXP's Code Signing Tool lays it out.

A part that is closed for keys which do not belong together never boots again, and
the tool checks none of that. The SRK table's format is in its HAB4_API.pdf.
"""

import hashlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from build.image.files import read_input
from build.step import BuildError

TABLE = "crts/SRK_1_2_3_4_table.bin"
PASSPHRASE = "keys/key_pass.txt"
MAX_SRKS = 4

_HEADER = struct.Struct(">BHB")
_TABLE_TAG, _KEY_TAG, _HASH_TAG = 0xD7, 0xE1, 0xEE
# After a key's header: its flags, and the sizes of its modulus and exponent.
_KEY = struct.Struct(">3xB2H")
_PKCS1, _IS_CA = 0x21, 0x80


@dataclass(frozen=True)
class Signer:
    certificate: Path
    key: Path


@dataclass(frozen=True)
class HabKeys:
    folder: Path
    srk_index: int
    csf: Signer
    image: Signer
    # The eight words of the SRK_HASH fuses.
    srk_hash: tuple[int, ...]


def load(folder: Path) -> HabKeys:
    """Those of the first SRK whose two private keys are there."""
    try:
        srks = list(_entries(read_input(folder / TABLE, "the SRK table")))
        for index, srk in enumerate(srks):
            csf, image = (_signer(folder, kind, index) for kind in ("CSF", "IMG"))
            if csf and image:
                for signer in (csf, image):
                    _check(signer, _public_key(srk, index), folder)
                return HabKeys(folder, index, csf, image, _hash(srks))
        raise BuildError(
            f"{folder} needs crts/CSF1_*crt.pem and crts/IMG1_*crt.pem, and their "
            "keys/*key.pem, or those of another SRK: docs/guide/flashing.md"
        )
    except BuildError as error:
        raise BuildError(f"HAB_KEYS: {error}") from error


def _entries(table: bytes) -> Iterator[bytes]:
    damaged = BuildError(f"{TABLE} is not what `srktool -h 4` writes")
    start = _HEADER.size
    if len(table) <= start or _HEADER.unpack_from(table)[:2] != (
        _TABLE_TAG,
        len(table),
    ):
        raise damaged
    for _ in range(MAX_SRKS):
        entry = table[start:]
        if len(entry) < _HEADER.size + _KEY.size:
            raise damaged
        tag, size, _ = _HEADER.unpack_from(entry)
        if tag not in (_KEY_TAG, _HASH_TAG) or not 32 < size <= len(entry):
            raise damaged
        yield entry[:size]
        start += size
        if start == len(table):
            return
    raise damaged


def _hash(srks: list[bytes]) -> tuple[int, ...]:
    digests = (
        srk[_HEADER.size :] if srk[0] == _HASH_TAG else hashlib.sha256(srk).digest()
        for srk in srks
    )
    return struct.unpack("<8I", hashlib.sha256(b"".join(digests)).digest())


def _public_key(srk: bytes, index: int) -> rsa.RSAPublicKey:
    tag, _, algorithm = _HEADER.unpack_from(srk)
    flags, size, _ = _KEY.unpack_from(srk, _HEADER.size)
    numbers = srk[_HEADER.size + _KEY.size :]
    unfit = BuildError(
        f"SRK {index + 1} in {TABLE} must be a whole RSA key with the CA flag"
    )
    if (tag, algorithm) != (_KEY_TAG, _PKCS1) or not flags & _IS_CA:
        raise unfit
    modulus, exponent = map(int.from_bytes, (numbers[:size], numbers[size:]))
    try:
        return rsa.RSAPublicNumbers(exponent, modulus).public_key()
    except ValueError as error:
        raise unfit from error


def _signer(folder: Path, kind: str, index: int) -> Signer | None:
    """cst finds a key by its certificate's name."""
    signers = [
        Signer(each, folder / "keys" / f"{each.name.removesuffix('crt.pem')}key.pem")
        for each in sorted((folder / "crts").glob(f"{kind}{index + 1}_*crt.pem"))
    ]
    found = [signer for signer in signers if signer.key.exists()]
    if len(found) > 1:
        names = " and ".join(signer.key.name for signer in found)
        raise BuildError(f"{folder}/keys has {names}. Leave the one that is to sign.")
    return found[0] if found else None


def _check(signer: Signer, srk: rsa.RSAPublicKey, folder: Path) -> None:
    try:
        pem = read_input(signer.certificate, "a certificate")
        certificate = x509.load_pem_x509_certificate(pem)
        srk.verify(
            certificate.signature,
            certificate.tbs_certificate_bytes,
            padding.PKCS1v15(),
            hashes.SHA256(),
        )
    except ValueError as error:
        raise BuildError(f"{signer.certificate} is not a PEM certificate") from error
    except InvalidSignature as error:
        raise BuildError(
            f"{signer.certificate} is not signed, with SHA-256, by its SRK in {TABLE}"
        ) from error
    if _private_key(signer.key, folder).public_key() != certificate.public_key():
        raise BuildError(f"{signer.key} is not the key of {signer.certificate.name}")


def _private_key(file: Path, folder: Path) -> rsa.RSAPrivateKey:
    pem, passphrase = read_input(file, "a key"), None
    if b"ENCRYPTED" in pem:
        lines = read_input(folder / PASSPHRASE, "the keys' passphrase")
        passphrase = lines.splitlines()[0]
    try:
        key = serialization.load_pem_private_key(pem, passphrase)
    except (TypeError, ValueError) as error:
        raise BuildError(
            f"{file} is not a PEM key that the first line of {PASSPHRASE} opens"
        ) from error
    if not isinstance(key, rsa.RSAPrivateKey):
        raise BuildError(f"{file} is not an RSA key")
    return key
