# SPDX-License-Identifier: BSD-3-Clause
"""Read the small files that users write, however an editor saved them."""

import codecs
import re
from pathlib import Path

from cna.errors import FileError

MAX_FILE_BYTES = 1 << 20


def read_text(path: Path) -> str:
    """The file's text, with plain spaces and newlines."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise FileError(path, "is too large: the limit is 1 MiB")
    # Our formats are ASCII, so only a comment can lose by "replace".
    text = data.decode(_encoding(data), errors="replace")
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data[1:2] == b"\0":
        return "utf-16-le"
    if data[:1] == b"\0":
        return "utf-16-be"
    return "utf-8-sig"
