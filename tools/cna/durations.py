# SPDX-License-Identifier: BSD-3-Clause
"""Spans of time, such as 90s or 1h30m."""

import re

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
SPELLING = re.compile("".join(f"(?:([0-9]{{1,12}}){unit})?" for unit in UNITS))


def parse(text: str) -> int:
    """In seconds. A bare number is refused: it might as well be minutes."""
    parts = SPELLING.fullmatch("".join(text.lower().split()))
    if not parts or not any(parts.groups()):
        raise ValueError(f"{text!r} is not a duration like 90s, 10m, 1h30m or 7d")
    return sum(
        int(number or 0) * size
        for number, size in zip(parts.groups(), UNITS.values(), strict=True)
    )


def brief(seconds: int) -> str:
    """The two largest units, rounded down."""
    parts: list[str] = []
    for unit, size in UNITS.items():
        number, seconds = divmod(seconds, size)
        if number or parts:
            parts.append(f"{number}{unit}" if number else "")
    return "".join(parts[:2]) or "0s"
