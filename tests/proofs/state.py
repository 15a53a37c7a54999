# SPDX-License-Identifier: BSD-3-Clause
"""Finds variables of the core that the entry proofs would leave at zero."""

import re
import subprocess
from itertools import chain
from pathlib import Path

from catalogue import CORE, RUNNERS
from checker import HERE, Checker, ProofError

INCLUDED = re.compile(r'#include "(\w+\.c)"')
NAMED = re.compile(r"STATE(?:_APART\(|\(visit, )(\w+)\)")
# In nm's output. A function's own static has a suffix.
VARIABLE = re.compile(r" [bBdD] (\w+)")


def _variables(checker: Checker, source: Path) -> list[str]:
    checker.folder.mkdir(parents=True, exist_ok=True)
    output = checker.folder / "state.o"
    for command in (
        ["gcc", "-c", "-fno-pic", *checker.flags(), str(source), "-o", str(output)],
        ["nm", str(output)],
    ):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise ProofError(done.stderr.strip())
    return VARIABLE.findall(done.stdout)


def check_state_is_modelled(checker: Checker) -> None:
    """The model's file that includes a module must name each of its variables."""
    stateless = chain(CORE, *RUNNERS.values())
    named: dict[Path, list[str]] = {checker.root / name: [] for name in stateless}
    for file in HERE.glob("model/**/*.c"):
        text = file.read_text()
        for name in INCLUDED.findall(text):
            for source in checker.root.glob(f"services/*/{name}"):
                named[source] = NAMED.findall(text)
    for source, names in named.items():
        for variable in _variables(checker, source):
            if variable not in names:
                raise ProofError(f"{source}: the model has no STATE for {variable}")
