# SPDX-License-Identifier: BSD-3-Clause
"""The store on a card, as docs/reference/store.md describes it."""

import hashlib
import os
import struct
from typing import NamedTuple

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from secrets_spec import derive

PARTS = (
    *("quarantine", "rules", "settings", "identity", "trust"),
    *("image_keys", "clock", "update", "events"),
)
MAGIC, PIECE_SIZE, SEAL_SIZE = b"cnastore", 484, 28
FIRST_BLOCK, LAST_BLOCK = 64, 363
ROOT_BLOCKS = 64, 66
SIZES_OFFSET = 112  # in a root

_ROOT = struct.Struct("<4I96s24s74s6x")


class Root(NamedTuple):
    sequence: int
    boots: int
    lost: set
    digests: dict
    sizes: dict
    sectors: dict


def address(sector):
    return FIRST_BLOCK + 2 * sector


def names(parts):
    return {name for bit, name in enumerate(PARTS) if parts >> bit & 1}


def _cipher(root_secret):
    key_seed = derive(root_secret, b"cna device key v1")
    return ChaCha20Poly1305(derive(key_seed, b"cna store key v1"))


def _open(root_secret, label, sealed):
    nonce, tag, text = sealed[:12], sealed[12:SEAL_SIZE], sealed[SEAL_SIZE:]
    return _cipher(root_secret).decrypt(nonce, text + tag, label)


def open_root(root_secret, block):
    return _open(root_secret, block[8:12], block[12:])


def seal_root(root_secret, plain, version=1):
    label, nonce = struct.pack("<I", version), os.urandom(12)
    sealed = _cipher(root_secret).encrypt(nonce, bytes(plain), label)
    return MAGIC + label + nonce + sealed[-16:] + sealed[:-16]


def _parse_root(plain):
    sequence, boots, _, lost, digests, sizes, sectors = _ROOT.unpack(plain)
    root = Root(sequence, boots, names(lost), {}, {}, {})
    for index, part in enumerate(PARTS):
        root.digests[part] = digests[8 * index :][:8]
        [root.sizes[part]] = struct.unpack_from("<H", sizes, 2 * index)
        pieces = -(-root.sizes[part] // PIECE_SIZE)
        root.sectors[part], sectors = list(sectors[:pieces]), sectors[pieces:]
    return root


def newest_root(card, root_secret):
    roots = []
    for block in ROOT_BLOCKS:
        try:
            roots.append(_parse_root(open_root(root_secret, card.blocks[block])))
        except InvalidTag:
            continue
    return max(roots, key=lambda root: root.sequence)


def read_parts(card, root_secret):
    root, parts = newest_root(card, root_secret), dict.fromkeys(PARTS, b"")
    for number, part in enumerate(PARTS):
        for index, sector in enumerate(root.sectors[part]):
            size = min(PIECE_SIZE, root.sizes[part] - index * PIECE_SIZE)
            sealed = b"".join(card.blocks[address(sector) :][:2])[: SEAL_SIZE + size]
            label = bytes([index, number, 0, 0x80])
            parts[part] += _open(root_secret, label, sealed)
        assert hashlib.sha256(parts[part]).digest()[:8] == root.digests[part]
    return parts
