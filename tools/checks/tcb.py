# SPDX-License-Identifier: BSD-3-Clause
"""Count, with cloc, the lines of code that CNA adds to the secure world."""

import json
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from build import pins
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import BuildError
from checks.files import project_files

CODE_SUFFIXES = {".c", ".h", ".S"}
PLATFORM = "tf-a-plat"
# The count is for the Nitrogen8M on TF-A 2.12.
LEFT_OUT = ("tf-a-plat/imx8mp_evk", "tf-a-plat/common/compat")
ECHO = ("services/linked", "apps/echo")
SANDBOX = (
    "services/sandbox",
    "services/lifecycle",
    "tf-a-plat/common/sandbox",
    "tf-a-plat/common/secrets",
)
# The monitor passes the channel's messages on unread, and never includes their headers.
UNPRIVILEGED = (
    "sdk",
    "apps/agent",
    "services/include/cna/courier.h",
    "services/include/cna/firmware.h",
    "services/include/cna/image_keys.h",
)
# Counted whole, though most of their lines are configured out.
HMAC_FILES = ("md.c", "platform_util.c", "sha256.c")
LIBFDT_FILES = ("fdt.c", "fdt_ro.c")
SCMI_FILES = ("base.c", "entry.c", "reset_domain.c")

OURS_WITH_ECHO = "= ours in EL3, with echo"
OURS_WITH_SANDBOX = "= ours in EL3, with the sandbox"
MEMCPY = "Arm's memcpy, from newlib"
LIBFDT = "libfdt, from TF-A"
SCMI = "SCMI's resets, from TF-A"
HMAC = "HMAC-SHA256, from Mbed TLS"
# A commit that raises one says why.
CEILINGS = {
    OURS_WITH_ECHO: 6416,
    OURS_WITH_SANDBOX: 7469,
    # These leave room for a security update of the same release.
    MEMCPY: 150,
    LIBFDT: 950,
    SCMI: 450,
    HMAC: 1900,
}

Rows = dict[str, int]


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
    for name in (*SANDBOX, *UNPRIVILEGED, *ECHO, PLATFORM):
        if file.is_relative_to(name):
            return name
    return "/".join(file.parts[:2]) if file.parts[0] == "services" else None


def _upstream_lines(folder: Path, *names: str) -> int:
    return sum(code_lines([folder / name for name in names]).values())


def table() -> Rows:
    parts = {f: part_of(f) for f in project_files() if f.suffix in CODE_SUFFIXES}
    lines: Counter[str] = Counter()
    for file, count in code_lines([f for f in parts if parts[f]]).items():
        lines[str(parts[file])] += count

    def rows(names: Iterable[str]) -> Rows:
        return {name: lines[name] for name in names if name in lines}

    def total(*groups: Rows) -> int:
        return sum(count for group in groups for count in group.values())

    always = rows(sorted(lines.keys() - {*ECHO, *SANDBOX, *UNPRIVILEGED}))
    echo, sandbox, unprivileged = rows(ECHO), rows(SANDBOX), rows(UNPRIVILEGED)
    libraries = {
        MEMCPY: _upstream_lines(source_tree(pins.NEWLIB), pins.NEWLIB_MEMCPY),
        LIBFDT: _upstream_lines(source_tree(pins.TF_A) / "lib/libfdt", *LIBFDT_FILES),
        SCMI: _upstream_lines(source_tree(pins.TF_A) / "drivers/scmi-msg", *SCMI_FILES),
    }
    hmac = {HMAC: _upstream_lines(source_tree(pins.MBED_TLS) / "library", *HMAC_FILES)}
    return {
        **always,
        **echo,
        OURS_WITH_ECHO: total(always, echo),
        **sandbox,
        OURS_WITH_SANDBOX: total(always, sandbox),
        **libraries,
        "= added to EL3, with echo": total(always, echo, libraries),
        **hmac,
        "= added to EL3, with the sandbox": total(always, sandbox, libraries, hmac),
        **unprivileged,
        "= at S-EL0, without its libraries": total(unprivileged),
    }


def report(rows: Rows) -> int:
    print("Lines of C and assembly, with headers, without comments and blank lines:")
    for name, count in rows.items():
        ceiling = f"  (at most {CEILINGS[name]})" if name in CEILINGS else ""
        print(f"  {name:44}{count:6}{ceiling}")
    over = [name for name, ceiling in CEILINGS.items() if rows[name] > ceiling]
    for name in over:
        print(
            f"tcb: {name.removeprefix('= ')}: {rows[name]} lines, above the ceiling "
            f"of {CEILINGS[name]} in tools/checks/tcb.py",
            file=sys.stderr,
        )
    return 1 if over else 0


if __name__ == "__main__":
    try:
        sys.exit(report(table()))
    except BuildError as error:
        sys.exit(str(error))
