# SPDX-License-Identifier: BSD-3-Clause
"""JSON from elsewhere, checked before it is used. Problems are ValueErrors."""

import json
import math
from typing import Any, TypeVar

MAX_DEPTH = 16
MAX_INTEGER = (1 << 64) - 1

Document = dict[str, Any]
T = TypeVar("T")


def parse(text: str | bytes) -> Document:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError("it is not JSON") from error
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    _check(document, MAX_DEPTH)
    return document


def optional(document: object, path: str, kind: type[T]) -> T | None:
    """The value at a dotted path, or None if it is absent or null."""
    value = document
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    if kind is float and type(value) is int:
        value = float(value)
    if value is None:
        return None
    if not isinstance(value, kind) or (kind is int and isinstance(value, bool)):
        raise ValueError(f"{path} has the wrong type")
    return value


def required(document: object, path: str, kind: type[T]) -> T:
    value = optional(document, path, kind)
    if value is None:
        raise ValueError(f"{path} is missing")
    return value


def check_version(document: Document, known: int) -> None:
    version = required(document, "version", int)
    if version != known:
        raise ValueError(f"it is version {version}, and this cna reads version {known}")


def _check(value: object, depth: int) -> None:
    if depth == 0:
        raise ValueError("it is nested too deeply")
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check(each, depth - 1)
    elif isinstance(value, int | float) and (
        abs(value) > MAX_INTEGER or math.isnan(value)
    ):
        raise ValueError("it holds a number that is out of range")
