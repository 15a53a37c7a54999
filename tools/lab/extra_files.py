# SPDX-License-Identifier: BSD-3-Clause
"""The files that a test asks to have on its board."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from lab.errors import LabError

Files = Mapping[str, Path | bytes]


def contents(files: Files | None) -> dict[str, bytes]:
    """By absolute path on the board."""
    return {_checked(name): _read(source) for name, source in (files or {}).items()}


def _checked(name: str) -> str:
    path = PurePosixPath(name)
    if path.root != "/" or ".." in path.parts:
        raise LabError(f"{name!r} is not a plain absolute path on the board")
    return name


def _read(source: Path | bytes) -> bytes:
    try:
        return source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise LabError(f"cannot read {source!s}: {error.strerror}") from None
