# SPDX-License-Identifier: BSD-3-Clause
"""Text for the terminal."""

from collections.abc import Mapping, Sequence

MAX_QUOTED = 300


def printable(text: str, limit: int = MAX_QUOTED) -> str:
    """Another's text, as one bounded line of ASCII with no control characters."""
    escaped = "".join(
        letter if " " <= letter <= "~" else ascii(letter)[1:-1]
        for letter in text[: limit + 1]
    )
    return escaped if len(escaped) <= limit else f"{escaped[:limit]}..."


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Rows may be shorter than the headings."""
    lines = [
        [*map(printable, row), *[""] * (len(headings) - len(row))]
        for row in (headings, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def fields(values: Mapping[str, object]) -> str:
    """A line for each name."""
    return "\n".join(
        f"{name + ':':18}{'none' if value is None else printable(str(value))}"
        for name, value in values.items()
    )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
