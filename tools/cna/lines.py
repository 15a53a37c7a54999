# SPDX-License-Identifier: BSD-3-Clause
"""Files with one statement a line, and comments that start with #."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

from cna.errors import CnaError
from cna.files import read_text
from cna.output import printable

MAX_LINE = 500
MAX_PROBLEMS = 100


def read_statements(
    path: Path, take: Callable[[str], None], text: str | None = None
) -> None:
    """Pass on each statement, and report every ValueError with its line."""
    problems = []
    text = read_text(path) if text is None else text
    for number, line in enumerate(text.split("\n"), 1):
        statement = line.partition("#")[0]
        try:
            if len(statement.strip()) > MAX_LINE:
                raise ValueError(f"is longer than {MAX_LINE} characters")
            if statement := _tidy(statement):
                take(statement)
        except ValueError as reason:
            problems.append(f"{path}:{number}: {printable(str(reason))}")
        if len(problems) > MAX_PROBLEMS:
            problems[-1] = f"{path}: stopped after {MAX_PROBLEMS} errors"
            break
    if problems:
        raise CnaError("\n".join(problems))


def _tidy(statement: str) -> str:
    """Without the invisible characters that come with pasting, or joining files."""
    visible = (each for each in statement if unicodedata.category(each) != "Cf")
    return " ".join("".join(visible).split())
