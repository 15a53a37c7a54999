# SPDX-License-Identifier: BSD-3-Clause
"""Copy files so that make sees only what really changed."""

import os
import shutil
import tempfile
from pathlib import Path

IGNORED_FOLDERS = {"__pycache__", ".git"}


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, by relative name, in a fixed order."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(name for name in names if IGNORED_FOLDERS.isdisjoint(name.parts))


def write_if_changed(target: Path, content: bytes | str) -> None:
    """Replace a file atomically, or leave it and its timestamp alone."""
    data = content.encode() if isinstance(content, str) else content
    if target.is_file() and target.read_bytes() == data:
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(data)
        draft.replace(target)


def overlay(source: Path, target: Path) -> None:
    """Copy a folder's files over another's, touching only those that differ."""
    for name in files_under(source):
        write_if_changed(target / name, (source / name).read_bytes())
        if os.access(source / name, os.X_OK):
            shutil.copymode(source / name, target / name)


def mirror(source: Path, target: Path) -> None:
    """Like overlay, and also delete the files that the source does not have."""
    overlay(source, target)
    for name in set(files_under(target)) - set(files_under(source)):
        (target / name).unlink()
