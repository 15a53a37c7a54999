# SPDX-License-Identifier: BSD-3-Clause
"""Count, with cloc, the lines of code that CNA adds to the secure world."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from build import pins
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import BuildError
from checks.files import project_files

CODE_SUFFIXES = {".c", ".h", ".S"}
SHARED = "services, shared code"
PLATFORM = "tf-a-plat"
# The count is for the Nitrogen8M on TF-A 2.12.
LEFT_OUT = ("tf-a-plat/imx8mp_evk", "tf-a-plat/common/compat")
ECHO = "apps/echo"
SANDBOX = (
    "services/sandbox",
    "services/update",
    "tf-a-plat/common/sandbox",
    "tf-a-plat/common/secrets",
)
UNPRIVILEGED = ("sdk", "apps/agent")
# Counted whole, though most of their lines are configured out.
HMAC_FILES = ("md.c", "platform_util.c", "sha256.c")

Rows = list[tuple[str, int]]


def code_lines(files: list[Path]) -> dict[Path, int]:
    # Our assembly has C's comments, and its "#" lines are code.
    options = ["--json", "--by-file", "--skip-uniqueness", "--force-lang=C"]
    command = ["cloc", *options, *map(str, files)]
    report = json.loads(subprocess.check_output(command, cwd=CHECKOUT))
    return {file: report[str(file)]["code"] for file in files}


def part_of(file: Path) -> str | None:
    """The row that a file counts towards, if it runs in the secure world."""
    if any(file.is_relative_to(folder) for folder in LEFT_OUT):
        return None
    for name in (*SANDBOX, *UNPRIVILEGED, ECHO, PLATFORM):
        if file.is_relative_to(name):
            return name
    if file.parts[0] == "services":
        is_module = file.parts[1].startswith("t-")
        return f"services/{file.parts[1]}" if is_module else SHARED
    return None


def _total(rows: Rows) -> int:
    return sum(count for _, count in rows)


def _upstream_lines(files: list[Path]) -> int:
    return sum(code_lines(files).values())


def table() -> Rows:
    parts = {f: part_of(f) for f in project_files() if f.suffix in CODE_SUFFIXES}
    lines: Counter[str] = Counter()
    for file, count in code_lines([f for f in parts if parts[f]]).items():
        lines[str(parts[file])] += count

    def rows(*names: str) -> Rows:
        return [(name, lines[name]) for name in names]

    core = rows(*sorted(p for p in lines if p.startswith("services/t-")), SHARED)
    memcpy = _upstream_lines([source_tree(pins.NEWLIB) / pins.NEWLIB_MEMCPY])
    port = [*rows(PLATFORM), ("Arm's memcpy, from newlib", memcpy)]
    library = source_tree(pins.MBED_TLS) / "library"
    hmac = _upstream_lines([library / name for name in HMAC_FILES])
    sandbox = [*rows(*SANDBOX), ("HMAC-SHA256, from Mbed TLS", hmac)]
    return [
        *core,
        ("= the core", _total(core)),
        *port,
        *rows(ECHO),
        ("= added to EL3 with echo", _total(core + port + rows(ECHO))),
        *sandbox,
        ("= added to EL3 with the sandbox, less echo", _total(core + port + sandbox)),
        *rows(*UNPRIVILEGED),
        ("= at S-EL0, without its libraries", _total(rows(*UNPRIVILEGED))),
    ]


def main() -> None:
    try:
        rows = table()
    except BuildError as error:
        sys.exit(str(error))
    print("Lines of C and assembly, with headers, without comments and blank lines:")
    for name, count in rows:
        print(f"  {name:44}{count:6}")


if __name__ == "__main__":
    main()
