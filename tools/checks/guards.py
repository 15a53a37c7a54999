# SPDX-License-Identifier: BSD-3-Clause
"""Find the guards that are marked in C, and take one out.

The comment `/* guard: name */` marks what follows it. A mutation uses only the
shape of that code, so renaming or reformatting it changes nothing.
"""

import re
from collections.abc import Iterator
from enum import StrEnum

ANCHOR = re.compile(r"/\*\s*guard:\s*(\S+?)\s*\*/")
TOKEN = re.compile(
    r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|\w+|&&|\|\||<<=|>>=|[-+*/%&|^<>=!]=|[^\s\\]",
    re.DOTALL,
)
DEFINE = re.compile(r"\s*#\s*define\s+\w+(?:\([^)]*\))?\s((?:\\\n|[^\n])*)")
ASSIGNMENT = re.compile(r"(?:<<|>>|[-+*/%&|^])?=")
OPENERS, CLOSERS = {"(", "[", "{"}, {")", "]", "}"}
EXPRESSION_ENDS = {";", ","}
OPERAND_ENDS = EXPRESSION_ENDS | {"&&", "||", "?", ":"}

Token = re.Match[str]


class Mutation(StrEnum):
    """DROP skips a statement. The rest evaluate a value, and then change it."""

    DROP = "while (0) "
    TRUE = "(({}) || 1)"
    FALSE = "(({}) && 0)"
    ZERO = "(({}) & 0)"
    ALL_ONES = "(({}) | ~0)"
    PLUS_ONE = "(({}) + 1)"
    MINUS_ONE = "(({}) - 1)"


class GuardError(Exception):
    """The code behind an anchor has no shape that the mutation fits."""


def names(source: str) -> list[str]:
    return ANCHOR.findall(source)


def mutate(source: str, name: str, mutation: Mutation) -> str:
    [at] = [anchor.end() for anchor in ANCHOR.finditer(source) if anchor[1] == name]
    if mutation is Mutation.DROP:
        before = _tokens(source, 0, at)
        if not before or before[-1][0] not in {";", "{", "}", ")", ":", "else"}:
            raise GuardError("no statement starts there")
        # Unlike an `if`, it cannot take another statement's `else`.
        first = _some(_tokens(source, at))[0].start()
        return source[:first] + mutation + source[first:]
    value = _some(_value(source, at))
    start, end = value[0].start(), value[-1].end()
    return source[:start] + mutation.format(source[start:end]) + source[end:]


def _value(source: str, at: int) -> list[Token]:
    """The condition, or else what is returned, defined or assigned, or an operand."""
    if define := DEFINE.match(source, at):
        return _tokens(source, *define.span(1))
    tokens = _some(_tokens(source, at))
    match tokens[0][0]:
        case "if" | "while":
            return _until(tokens[2:], set())
        case "for":
            return _until(tokens[len(_until(tokens[2:], {";"})) + 3 :], {";"})
        case "return":
            return _until(tokens[1:], {";"})
    operand = _until(tokens, OPERAND_ENDS)
    for index, token in _outermost(operand):
        if ASSIGNMENT.fullmatch(token[0]):
            return _until(tokens[index + 1 :], EXPRESSION_ENDS)
    return operand


def _tokens(source: str, start: int, end: int | None = None) -> list[Token]:
    found = TOKEN.finditer(source, start, len(source) if end is None else end)
    return [token for token in found if not token[0].startswith(("/*", "//"))]


def _outermost(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    depth = 0
    for index, token in enumerate(tokens):
        if depth == 0:
            yield index, token
        depth += (token[0] in OPENERS) - (token[0] in CLOSERS)


def _until(tokens: list[Token], ends: set[str]) -> list[Token]:
    """Up to one of `ends`, or to the bracket that closes round them."""
    for index, token in _outermost(tokens):
        if token[0] in ends | CLOSERS:
            return tokens[:index]
    return tokens


def _some(tokens: list[Token]) -> list[Token]:
    if not tokens:
        raise GuardError("nothing follows that could be changed")
    return tokens
