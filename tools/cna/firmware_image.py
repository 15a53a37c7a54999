# SPDX-License-Identifier: BSD-3-Clause
"""Pack and describe a firmware image: docs/reference/formats.md."""

import hashlib
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from cna.errors import CnaError
from cna.image_keys import KEY_BITS, key_name
from cna.output import counted, fields

MAGIC = b"CNA firmware".ljust(16, b"\0")
FORMAT_VERSION = 1
MAX_BYTES = 0x380000
MAX_REVOKES = 3
BL31_LOWEST, DRAM_END = 0xB000_0000, 0xC000_0000

_NAME_BYTES = 8
# struct firmware_head, in U-Boot's firmware_format.h.
_HEAD = struct.Struct("<16s4I32s32s8s24s3I116x")


class _Head(NamedTuple):
    magic: bytes
    format: int
    size: int
    security_version: int
    signature_size: int
    board: bytes
    version: bytes
    signer: bytes
    revokes: bytes
    bl31_address: int
    bl31_size: int
    u_boot_size: int


@dataclass(frozen=True)
class Description:
    """What an image says of itself. Only the device checks it."""

    sha256: str
    size: int
    board: str
    version: str
    security_version: int
    key_name: str | None
    revokes: tuple[str, ...]

    def summary(self) -> str:
        return fields(
            {
                "Firmware": self.version,
                "Board": self.board,
                "Security version": self.security_version,
                "Signed with key": self.key_name,
                "Revokes keys": ", ".join(self.revokes) or None,
                "Size": f"{self.size} bytes",
                "SHA-256": self.sha256,
            }
        )


def is_firmware(data: bytes) -> bool:
    return data.startswith(MAGIC)


def pack(
    bl31: bytes,
    bl31_address: int,
    u_boot: bytes,
    *,
    key: rsa.RSAPrivateKey | rsa.RSAPublicKey | None,
    board: str,
    version: str,
    security_version: int,
    revokes: Sequence[str] = (),
) -> bytes:
    """Checks nothing, so it can also make an image that a device refuses.

    `revokes` has keys' names. With a public key, the result is all that its owner
    must sign: the image without the signature at its end.
    """
    public = key.public_key() if isinstance(key, rsa.RSAPrivateKey) else key
    signature_size = public.key_size // 8 if public else 0
    head = _Head(
        magic=MAGIC,
        format=FORMAT_VERSION,
        size=_HEAD.size + len(bl31) + len(u_boot) + signature_size,
        security_version=security_version,
        signature_size=signature_size,
        board=board.encode(),
        version=version.encode(),
        signer=bytes.fromhex(key_name(public) if public else ""),
        revokes=bytes.fromhex("".join(revokes)),
        bl31_address=bl31_address,
        bl31_size=len(bl31),
        u_boot_size=len(u_boot),
    )
    signed = _HEAD.pack(*head) + bl31 + u_boot
    if not isinstance(key, rsa.RSAPrivateKey):
        return signed
    return signed + key.sign(signed, padding.PKCS1v15(), hashes.SHA256())


def describe(data: bytes) -> Description:
    """Raises CnaError if it is not a whole firmware image."""
    head = _checked_head(data)
    names = struct.iter_unpack(f"{_NAME_BYTES}s", head.revokes)
    return Description(
        sha256=hashlib.sha256(data).hexdigest(),
        size=len(data),
        board=_text(head.board),
        version=_text(head.version),
        security_version=head.security_version,
        key_name=head.signer.hex() if head.signature_size else None,
        revokes=tuple(name.hex() for (name,) in names if any(name)),
    )


def _checked_head(data: bytes) -> _Head:
    if not is_firmware(data):
        raise CnaError("it is malformed: it does not start as a firmware image")
    if len(data) < _HEAD.size:
        raise CnaError("it is truncated")
    head = _Head(*_HEAD.unpack_from(data))
    if head.format != FORMAT_VERSION:
        raise CnaError(
            f"it is malformed, or of a later release: its format is {head.format}"
        )
    if max(head.size, len(data)) > MAX_BYTES:
        raise CnaError(f"it is oversized: a firmware slot holds {MAX_BYTES} bytes")
    if (missing := head.size - len(data)) > 0:
        cause = ": it lacks its signature" if missing == head.signature_size else ""
        raise CnaError(f"it is truncated by {counted(missing, 'byte')}{cause}")
    if fault := _fault_of(head, len(data)):
        raise CnaError(f"it is malformed: {fault}")
    return head


def _fault_of(head: _Head, size: int) -> str | None:
    if size > head.size:
        return f"it has {counted(size - head.size, 'byte')} past its end"
    parts = (head.bl31_size, head.u_boot_size)
    if not all(parts) or _HEAD.size + sum(parts) + head.signature_size != size:
        return "the sizes of its parts do not add up"
    if 8 * head.signature_size not in (0, *KEY_BITS):
        return f"no key makes a signature of {head.signature_size} bytes"
    if not BL31_LOWEST <= head.bl31_address <= DRAM_END - head.bl31_size:
        return f"BL31 cannot lie at {head.bl31_address:#x}"
    if b"\0" not in head.board or b"\0" not in head.version:
        return "its board or its version has no end"
    return None


def _text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("ascii", errors="replace")
