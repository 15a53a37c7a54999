# SPDX-License-Identifier: BSD-3-Clause
"""What U-Boot accepts: public keys and a board's name, in its own device tree."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import libfdt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from build import uboot
from build.paths import CHECKOUT
from build.service import LINKED
from cna import fdt, fit
from cna.config import Config
from cna.image_keys import algorithm, key_name

# More than the node of a key of 4,096 bits takes.
_NODE_BYTES = 2048


@dataclass(frozen=True)
class Trust:
    keys: tuple[RSAPublicKey, ...]
    board: str = fit.DEFAULT_BOARD


def trust_of(config: Config, service: str | Path) -> Trust | None:
    """None if that firmware has no updates."""
    if not config.update.enabled or service == LINKED:
        return None
    keys = map(load_pem_public_key, config.update.public_key)
    rsa_keys = tuple(key for key in keys if isinstance(key, RSAPublicKey))
    return Trust(rsa_keys, config.update.board)


def u_boot_with(trust: Trust | None, root: Path = CHECKOUT) -> bytes:
    """u-boot.bin, which is the code and then the device tree."""
    whole = uboot.build(root).bin.read_bytes()
    if trust is None:
        return whole
    start = whole.rindex(fdt.MAGIC)
    return whole[:start] + _control_tree(whole[start:], trust)


def is_trusted(image: bytes, trust: Trust) -> bool:
    """Whether U-Boot's verifier, built for the host, accepts signature and hashes."""
    u_boot = u_boot_with(trust)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "keys.dtb").write_bytes(u_boot[u_boot.rindex(fdt.MAGIC) :])
        (folder / "image.fit").write_bytes(image)
        tool = str(uboot.build().fit_check_sign)
        check = [tool, "-f", "image.fit", "-k", "keys.dtb"]
        return subprocess.run(check, cwd=folder, capture_output=True).returncode == 0


def _control_tree(dtb: bytes, trust: Trust) -> bytes:
    fit.check_board(trust.board)
    tree = libfdt.Fdt(dtb)
    tree.resize(len(dtb) + _NODE_BYTES * (1 + len(trust.keys)))
    tree.setprop_str(tree.add_subnode(0, "cna"), "board", trust.board)
    signature = tree.add_subnode(0, "signature")
    tree.setprop_str(signature, "required-mode", "any")
    # Each new node goes before its siblings.
    for key in reversed(trust.keys):
        _add_key(tree, signature, key)
    tree.pack()
    return bytes(tree.as_bytearray())


def _add_key(tree: libfdt.Fdt, parent: int, key: RSAPublicKey) -> None:
    """As `mkimage -K -r` writes it, which needs the private key or a certificate."""
    numbers, bits = key.public_numbers(), key.key_size
    node = tree.add_subnode(parent, f"key-{key_name(key)}")
    tree.setprop_str(node, "required", "conf")
    tree.setprop_str(node, "algo", algorithm(key))
    tree.setprop_str(node, "key-name-hint", key_name(key))
    tree.setprop_u32(node, "rsa,num-bits", bits)
    tree.setprop(node, "rsa,modulus", numbers.n.to_bytes(bits // 8))
    tree.setprop_u64(node, "rsa,exponent", numbers.e)
    tree.setprop(node, "rsa,r-squared", pow(4, bits, numbers.n).to_bytes(bits // 8))
    tree.setprop_u32(node, "rsa,n0-inverse", -pow(numbers.n, -1, 2**32) % 2**32)
