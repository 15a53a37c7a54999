# SPDX-License-Identifier: BSD-3-Clause
"""Read a TOML file, however an editor saved it, into dotted keys."""

import codecs
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from cna.config.errors import ConfigError

MAX_FILE_BYTES = 1 << 20
CURLY_QUOTES = "\u2018\u2019\u201c\u201d"


def read_settings(path: Path) -> dict[str, object]:
    text = _read_text(path)
    try:
        pairs = list(_flatten(tomllib.loads(text)))
    except (ValueError, RecursionError) as error:
        raise ConfigError(str(path), _syntax_problem(text, error)) from error
    settings: dict[str, object] = {}
    for key, value in pairs:
        if key in settings:
            raise ConfigError(str(path), f"{key}: is set twice")
        settings[key] = value
    return settings


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ConfigError(str(path), f"cannot be read: {error.strerror}") from error
    if len(data) > MAX_FILE_BYTES:
        raise ConfigError(str(path), "is too large to be a configuration file")
    # Valid keys and values are ASCII, so only a comment can lose by "replace".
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


def _flatten(
    table: Mapping[str, object], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        # An empty section is harmless, but `key = {}` in one is a bad value.
        if isinstance(value, dict) and (value or not prefix):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _syntax_problem(text: str, error: Exception) -> str:
    problem = f"is not valid TOML: {error}"
    place = re.search(r"at line (\d+)", str(error))
    if not place:
        return problem
    line = text.split("\n")[int(place[1]) - 1].strip()[:100]
    if not line.isprintable():
        return f"{problem}: {line!r}"
    if any(quote in line for quote in CURLY_QUOTES):
        return f'{problem}: {line} (use straight quotes, ")'
    if re.match(r"(mac|ip|host_ip|addressing)\s*=\s*[^\s\"']", line):
        return f"{problem}: {line} (put the value in quotes)"
    return f"{problem}: {line}"
