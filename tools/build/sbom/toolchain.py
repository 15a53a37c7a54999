# SPDX-License-Identifier: BSD-3-Clause
"""What an ELF file owes to the compiler."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

from build.sbom.part import Part, release_of
from build.step import CROSS_COMPILE, BuildError, build_environment

# Such as "GCC: (Debian 12.2.0-14) 12.2.0".
SIGNATURE = re.compile(r"GCC: \((.*)\) (\d+(?:\.\d+)*)")


def compiler(elf: Path, name: str = "gcc") -> Part:
    """The file's own record: the cache may be older than the installed compiler."""
    found = SIGNATURE.search(_ask("readelf", "--string-dump=.comment", elf))
    if not found:
        raise BuildError(f"{elf} does not name its compiler")
    supplier = "Debian" if found[1].startswith("Debian") else None
    return replace(release_of(name, found[2], supplier), origin=found[1])


def libgcc_in(elf: Path) -> list[Part]:
    """Nothing, unless the linker took a routine from it."""
    library = Path(_ask("gcc", "-print-libgcc-file-name").strip())
    routines = sorted(_symbols(elf) & _symbols(library, "--extern-only"))
    if not routines:
        return []
    return [replace(compiler(elf, "libgcc"), comment=f"Linked: {' '.join(routines)}")]


def _symbols(file: Path, *options: str) -> set[str]:
    listing = _ask("nm", "--defined-only", "--format=just-symbols", *options, file)
    return set(listing.split())


def _ask(tool: str, *arguments: str | Path) -> str:
    command = [CROSS_COMPILE + tool, *arguments]
    done = subprocess.run(
        command, env=build_environment(), capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise BuildError(f"{command[0]} failed: {done.stderr.strip()}")
    return done.stdout
