# SPDX-License-Identifier: BSD-3-Clause
"""Check that each source file names a licence that suits its place."""

import re
import sys
from pathlib import Path

from build.paths import CHECKOUT
from checks.files import kind, project_files

SOURCE_SUFFIXES = {".S", ".build", ".dts", ".dtsi", ".its", ".ld", ".mk"}
SOURCE_NAMES = {"Kbuild", "Kconfig", "Makefile"}
# What is linked into BL31, or installed as the `cna` package.
PERMISSIVE_FOLDERS = {"apps", "sdk", "services", "tf-a-plat", "tools/cna"}
# QEMU's style puts the tag last in the opening comment.
HEAD_LINES = 40


def problem(name: Path, text: str) -> str | None:
    head = "\n".join(text.splitlines()[:HEAD_LINES])
    tag = re.search(r"SPDX-License-Identifier: \(?([\w.+-]+)", head)
    if not tag:
        return f"no SPDX-License-Identifier in its first {HEAD_LINES} lines"
    licence = tag[1]
    if licence == "BSD-3-Clause":
        return None
    if any(name.is_relative_to(folder) for folder in PERMISSIVE_FOLDERS):
        return f"{licence} where only BSD-3-Clause is allowed"
    return None if licence.startswith("GPL-2.0") else f"{licence} is not in LICENSES/"


def main() -> int:
    status = 0
    for name in project_files():
        path = CHECKOUT / name
        is_source = kind(path) or path.suffix in SOURCE_SUFFIXES
        if not (is_source or path.name in SOURCE_NAMES):
            continue
        if found := problem(name, path.read_text()):
            print(f"{name}: {found}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
