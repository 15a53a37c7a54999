# SPDX-License-Identifier: BSD-3-Clause
"""Where the cache is, and a copy of the project's sources that make can run in."""

import hashlib
import os
import tempfile
import zipfile
from pathlib import Path

from cna.errors import CnaError

# Only an installed package has it: see tools/setup/build_hook.py.
ARCHIVE = Path(__file__).with_name("sources.zip")


def cache_root() -> Path:
    return Path(os.environ.get("CNA_CACHE") or "~/.cache/cna").expanduser().resolve()


def read_source(name: str) -> str:
    """One of the project's files, without unpacking any."""
    if not ARCHIVE.exists():
        return (sources() / name).read_text()
    with zipfile.ZipFile(ARCHIVE) as archive:
        return archive.read(name).decode()


def sources() -> Path:
    """The checkout that this runs from, or else the package's, in the cache."""
    if not ARCHIVE.exists():
        return Path(__file__).resolve().parents[2]
    digest = hashlib.sha256(ARCHIVE.read_bytes()).hexdigest()[:16]
    folder = cache_root() / "sources" / digest
    try:
        if not folder.is_dir():
            _unpack(folder)
        folder.touch()  # Keeps it from eviction.
    except OSError as error:
        # Another `cna demo` may have got there first.
        if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir() may raise
            raise CnaError(
                f"cannot write the cache {cache_root()}: {error.strerror}. "
                "Set CNA_CACHE to a folder that you can write."
            ) from None
    return folder


def _unpack(folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        zipfile.ZipFile(ARCHIVE) as archive,
    ):
        draft = Path(scratch, folder.name)
        for name in archive.namelist():
            file = Path(archive.extract(name, draft))
            if file.read_bytes().startswith(b"#!"):
                file.chmod(0o755)
        draft.rename(folder)
