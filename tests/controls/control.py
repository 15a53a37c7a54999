# SPDX-License-Identifier: BSD-3-Clause
"""A negative control: one guard taken out, and the test that must notice."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Control:
    name: str
    file: str  # relative to the checkout
    old: str  # must occur exactly once in the file
    new: str
    # "PROGRAM:TEST" on the host, "FUZZER:RUNS", or a pytest node id on the lab.
    test: str

    @property
    def needs_lab(self) -> bool:
        return self.test.startswith("tests/")
