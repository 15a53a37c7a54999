# SPDX-License-Identifier: BSD-3-Clause
"""Read a TOML file, however an editor saved it, into dotted keys."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from cna.config.errors import ConfigError
from cna.errors import FileError
from cna.files import read_text

CURLY_QUOTES = "\u2018\u2019\u201c\u201d"
TEXT_KEYS = (
    "mac|ip|host_ip|addressing|on_failure|gateway|operator_ca|certificate"
    "|public_key|firmware_key|board"
)


def read_settings(path: Path) -> dict[str, object]:
    try:
        text = read_text(path)
    except FileError as error:
        raise ConfigError(path, *error.problems) from error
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
    if re.match(rf"({TEXT_KEYS})\s*=\s*[^\s\"']", line):
        return f"{problem}: {line} (put the value in quotes)"
    if re.match(r'\w+\s*=\s*"[^"]*\\', line):
        return f"{problem}: {line} (write a path with /, or in single quotes)"
    return f"{problem}: {line}"
