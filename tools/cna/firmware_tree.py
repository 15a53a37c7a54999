# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot's control tree: the firmware's version, and the images that it accepts."""

import re
from dataclasses import dataclass
from typing import Any

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from cna import __version__, fdt, fit
from cna.config import Config
from cna.config.update_keys import loaded
from cna.errors import CnaError
from cna.image_keys import algorithm, key_name, montgomery

MAX_VERSION_LENGTH = 31
# More than the node of a key of 4,096 bits takes.
_NODE_BYTES = 2048


@dataclass(frozen=True)
class Trust:
    keys: tuple[RSAPublicKey, ...]
    board: str = fit.DEFAULT_BOARD

    @staticmethod
    def of(config: Config) -> "Trust":
        return Trust(loaded(config.update.public_key), config.update.board)


@dataclass(frozen=True)
class Version:
    """Raises CnaError for what a device could not report."""

    text: str = __version__
    security: int = 1

    def __post_init__(self) -> None:
        is_printable = re.fullmatch(f"[ -~]{{1,{MAX_VERSION_LENGTH}}}", self.text)
        if not is_printable or self.text != self.text.strip():
            raise CnaError(
                f"{self.text!r} is not a firmware's version: use 1 to "
                f"{MAX_VERSION_LENGTH} printable ASCII characters, "
                "with no space at either end"
            )
        if not 0 <= self.security <= fit.MAX_SECURITY_VERSION:
            raise CnaError(
                f"a security version is from 0 to {fit.MAX_SECURITY_VERSION}"
            )


DEFAULT_VERSION = Version()


def split(u_boot: bytes) -> tuple[bytes, bytes]:
    """u-boot.bin is the code and then the tree."""
    for found in re.finditer(re.escape(fdt.MAGIC), u_boot):
        start = found.start()
        if start and start + fdt.total_size(u_boot[start : start + 8]) == len(u_boot):
            return u_boot[:start], u_boot[start:]
    raise CnaError("it does not end with a device tree, as a whole u-boot.bin does")


def configured(u_boot: bytes, trust: Trust | None, version: Version) -> bytes:
    """Without `trust`, it checks no signature."""
    code, dtb = split(u_boot)
    if {"/cna", "/signature"} & fdt.properties(dtb).keys():
        raise CnaError(
            "it has keys or a version already. Give u-boot.bin as it was compiled."
        )
    tree = fdt.library("U-Boot's device tree").Fdt(dtb)
    tree.resize(len(dtb) + _NODE_BYTES * (1 + len(trust.keys if trust else ())))
    node = tree.add_subnode(0, "cna")
    tree.setprop_str(node, "firmware-version", version.text)
    tree.setprop_u32(node, "firmware-security-version", version.security)
    if trust:
        fit.check_board(trust.board)
        tree.setprop_str(node, "board", trust.board)
        signature = tree.add_subnode(0, "signature")
        tree.setprop_str(signature, "required-mode", "any")
        # Each new node goes before its siblings.
        for key in reversed(trust.keys):
            _add_key(tree, signature, key)
    tree.pack()
    return code + bytes(tree.as_bytearray())


def _add_key(tree: Any, parent: int, key: RSAPublicKey) -> None:
    """As `mkimage -K -r` writes it, which needs the private key or a certificate."""
    modulus, r_squared, n0_inverse = montgomery(key)
    node = tree.add_subnode(parent, f"key-{key_name(key)}")
    tree.setprop_str(node, "required", "conf")
    tree.setprop_str(node, "algo", algorithm(key))
    tree.setprop_str(node, "key-name-hint", key_name(key))
    tree.setprop_u32(node, "rsa,num-bits", key.key_size)
    tree.setprop(node, "rsa,modulus", modulus)
    tree.setprop_u64(node, "rsa,exponent", key.public_numbers().e)
    tree.setprop(node, "rsa,r-squared", r_squared)
    tree.setprop_u32(node, "rsa,n0-inverse", n0_inverse)
