# SPDX-License-Identifier: BSD-3-Clause
"""A negative control: one guard taken out, and the test that must notice."""

from dataclasses import dataclass

from checks.guards import Mutation

DROP, TRUE, FALSE = Mutation.DROP, Mutation.TRUE, Mutation.FALSE
ZERO, ALL_ONES = Mutation.ZERO, Mutation.ALL_ONES
PLUS_ONE, MINUS_ONE = Mutation.PLUS_ONE, Mutation.MINUS_ONE


@dataclass(frozen=True)
class Control:
    stands_for: str  # A guarantee (G1) or a threat (T1).
    guard: str  # The name in its comment, /* guard: name */.
    mutation: Mutation
    # "PROGRAM:TEST" or "fuzz-NAME:RUNS" in tests/host, "proof:NAME", or pytest's id.
    test: str

    @property
    def judge(self) -> str:
        if self.test.startswith("tests/"):
            return "pytest"
        return "proof" if self.test.startswith("proof:") else "host"

    def __str__(self) -> str:
        return f"{self.stands_for} {self.guard} {self.mutation.name}, {self.test}"


def controls(prefix: str, *rows: tuple[str, str, Mutation, str]) -> list[Control]:
    """Controls whose tests' names all start with `prefix`."""
    return [Control(*row[:3], prefix + row[3]) for row in rows]
