# SPDX-License-Identifier: BSD-3-Clause
"""Read a flattened device tree: the Devicetree Specification, chapter 5.

Not with pylibfdt, which operators could install only with a C compiler.
"""

import struct
from typing import Any

from cna.errors import CnaError

MAGIC = b"\xd0\x0d\xfe\xed"

# The total size, the two blocks' offsets, and the size of the strings.
_HEADER = struct.Struct(">4xIII16xI4x")
_BEGIN_NODE, _END_NODE, _PROPERTY, _NOP, _END = 1, 2, 3, 4, 9
_MAX_TOKENS = 200_000
_MAX_DEPTH = 64
_MAX_NAME = 256


def properties(blob: bytes) -> dict[str, dict[str, bytes]]:
    """Each node's properties, by the node's path."""
    if not blob.startswith(MAGIC):
        raise CnaError("it is not a FIT")
    if len(blob) < _HEADER.size or total_size(blob) > len(blob):
        raise CnaError("it is truncated")
    try:
        return _walk(blob)
    except (struct.error, ValueError, LookupError) as error:
        raise CnaError("its structure is damaged") from error


def strings(value: bytes) -> list[str]:
    """A property's value, as a list of strings."""
    text = value.removesuffix(b"\0").decode("ascii", errors="replace")
    return text.split("\0") if value else []


def total_size(blob: bytes) -> int:
    """As its header says."""
    return int.from_bytes(blob[4:8], "big")


def trimmed(blob: bytes) -> bytes:
    """Without the free space that mkimage leaves, which no signature covers."""
    _, _, strings, strings_size = _HEADER.unpack_from(blob)
    size: int = strings + strings_size
    return MAGIC + size.to_bytes(4, "big") + blob[8:size]


def library(what: str) -> Any:
    """pylibfdt, for the few commands that write a tree."""
    try:
        import libfdt
    except ImportError as error:
        raise CnaError(f"writing {what} needs `pip install pylibfdt`") from error
    return libfdt


def _walk(blob: bytes) -> dict[str, dict[str, bytes]]:
    _, offset, strings, _ = _HEADER.unpack_from(blob)
    nodes: dict[str, dict[str, bytes]] = {}
    paths: list[str] = []
    for _ in range(_MAX_TOKENS):
        (token,) = struct.unpack_from(">I", blob, offset)
        offset += 4
        if token == _BEGIN_NODE and len(paths) < _MAX_DEPTH:
            name = _name(blob, offset)
            offset += len(name) + 1
            paths.append(f"{paths[-1].rstrip('/')}/{name}" if paths else "/")
            nodes[paths[-1]] = {}
        elif token == _END_NODE:
            paths.pop()
        elif token == _PROPERTY:
            size, name_offset = struct.unpack_from(">II", blob, offset)
            value = blob[offset + 8 : offset + 8 + size]
            nodes[paths[-1]][_name(blob, strings + name_offset)] = value
            offset += 8 + size
        elif token == _END and nodes and not paths:
            return nodes
        elif token != _NOP:
            break
        offset += -offset % 4
    raise ValueError("no end")


def _name(blob: bytes, offset: int) -> str:
    return blob[offset : blob.index(b"\0", offset, offset + _MAX_NAME)].decode("ascii")
