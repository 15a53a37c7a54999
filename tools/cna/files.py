# SPDX-License-Identifier: BSD-3-Clause
"""Users' small files: read however an editor saved them, and never overwritten."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from cna.errors import FileError

MAX_FILE_BYTES = 1 << 20
PUBLIC, PRIVATE = 0o644, 0o600

NewFiles = Mapping[Path, tuple[bytes, int]]


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """The file's text, with plain spaces and newlines."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    if len(data) > limit:
        raise FileError(path, f"is too large: the limit is {limit >> 20} MiB")
    # Our formats are ASCII, so only a comment can lose by "replace".
    text = data.decode(_encoding(data), errors="replace")
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")


def check_new(paths: Iterable[Path]) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise FileError(path, "already exists, and is never overwritten")


def write_new(files: NewFiles) -> None:
    """Write all of the files, each with its mode, or none. Overwrite nothing."""
    check_new(files)
    written = []
    try:
        for path, (content, mode) in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            written.append(path)
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file)
    except OSError as error:
        for partial in written:
            partial.unlink()
        raise FileError(path, f"cannot be written: {error.strerror}") from error


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[1:2] == b"\0":
        return "utf-16-le"
    if data[:1] == b"\0":
        return "utf-16-be"
    return "utf-8-sig"
