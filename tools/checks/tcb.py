# SPDX-License-Identifier: BSD-3-Clause
"""Count, with cloc, the lines of code that CNA adds to EL3."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from checks.files import project_files
from lab.upstream import pins
from lab.upstream.paths import CHECKOUT
from lab.upstream.sources import source_tree
from lab.upstream.step import BuildError

CODE_SUFFIXES = {".c", ".h", ".S"}
SHARED = "services, shared code"
OTHER_FOLDERS = ("apps/echo", "tf-a-plat")


def code_lines(files: list[Path]) -> dict[Path, int]:
    # Our assembly has C's comments, and its "#" lines are code.
    options = ["--json", "--by-file", "--skip-uniqueness", "--force-lang=C"]
    command = ["cloc", *options, *map(str, files)]
    report = json.loads(subprocess.check_output(command, cwd=CHECKOUT))
    return {file: report[str(file)]["code"] for file in files}


def part_of(file: Path) -> str | None:
    """The row that a file counts towards, if it runs in EL3."""
    if file.parts[0] == "services":
        is_module = file.parts[1].startswith("t-")
        return f"services/{file.parts[1]}" if is_module else SHARED
    return next((name for name in OTHER_FOLDERS if file.is_relative_to(name)), None)


def table() -> list[tuple[str, int]]:
    files = [f for f in project_files() if f.suffix in CODE_SUFFIXES and part_of(f)]
    lines: Counter[str | None] = Counter()
    for file, count in code_lines(files).items():
        lines[part_of(file)] += count
    modules = sorted(part for part in lines if part and part.startswith("services/"))
    core = [(part, lines[part]) for part in (*modules, SHARED)]
    memcpy = source_tree(pins.NEWLIB) / pins.NEWLIB_MEMCPY
    memcpy_lines = code_lines([memcpy])[memcpy]
    return [
        *core,
        ("= the core", sum(count for _, count in core)),
        *((part, lines[part]) for part in OTHER_FOLDERS),
        ("Arm's memcpy, from newlib", memcpy_lines),
        ("= all that is added to EL3", lines.total() + memcpy_lines),
    ]


def main() -> None:
    try:
        rows = table()
    except BuildError as error:
        sys.exit(str(error))
    print("Lines of C and assembly, with headers, without comments and blank lines:")
    for name, count in rows:
        print(f"  {name:28}{count:6}")


if __name__ == "__main__":
    main()
