# SPDX-License-Identifier: BSD-3-Clause
"""Which upstream files go into a firmware, as the compiler reports them."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.elffile import ELFFile

from build import firmware, pins, supplied, uboot
from build.cache import cached
from build.firmware_sources import BY_VARIABLE
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import BuildError, Step
from cna.config import Config

# Where boot/build.sh compiles. Only Debian's patches keep it out of the ELF file.
U_BOOT_COPY = "/cna-work/src/"


@dataclass(frozen=True)
class Used:
    """An upstream tree, and what a binary takes from it."""

    pin: pins.Pin
    tree: Path
    # The text of each file, by its name in the tree.
    files: dict[str, str]
    # Given if the user's tree took the place of Debian's.
    supplied_version: str | None = None


def in_bl31(config: Config, service: str | Path) -> list[Used]:
    recipe = firmware.recipe_for(config, CHECKOUT, service)
    objects = "build/{PLAT}-{SECURE_MIB}-{QUEUE_KIB}".format(**recipe.variables)
    # One tree may serve as two variables.
    variables = {tree: variable for variable, tree in recipe.trees.items()}

    def produce(step: Step) -> None:
        # The firmware may have come from the cache, so bring the trees up to date.
        with firmware.laid_out(recipe) as build:
            step.run(build.make)
            used = _prerequisites(build.tree("bl31"), objects)
            used |= _prerequisites(build.tree("service"), "out")
        for tree, variable in variables.items():
            top = tree.resolve()
            names = [str(f.relative_to(top)) for f in used if f.is_relative_to(top)]
            (step.out / variable).write_text(json.dumps(names))

    lists = cached("bl31-files", [*recipe.inputs(), Path(__file__)], produce)
    theirs = supplied.supplied(supplied.TF_A, firmware.SUPPORTED)
    found = []
    for tree, variable in variables.items():
        if names := json.loads((lists / variable).read_text()):
            version = theirs.version if theirs and theirs.source == tree else None
            pin = BY_VARIABLE[variable].pin
            found.append(Used(pin, tree, _texts(tree, names), version))
    return found


def in_u_boot(elf: Path) -> Used:
    """From its line tables, as later builds change the folder that it was built in."""
    theirs = supplied.supplied(supplied.U_BOOT, uboot.SUPPORTED)
    tree = theirs.source if theirs else source_tree(pins.U_BOOT)
    names = {name.rpartition(U_BOOT_COPY)[2] for name in _line_table_files(elf)}
    # The others are the board's, the compiler's, or generated.
    upstream = [n for n in names if not n.startswith("/") and (tree / n).is_file()]
    if not upstream:
        raise BuildError(f"{elf} does not say which files it was compiled from")
    version = theirs.version if theirs else None
    return Used(pins.U_BOOT, tree, _texts(tree, upstream), version)


def _texts(tree: Path, names: list[str]) -> dict[str, str]:
    return {name: (tree / name).read_text(errors="replace") for name in sorted(names)}


def _prerequisites(tree: Path, objects: str) -> set[Path]:
    words = {
        word
        for file in (tree / objects).rglob("*.d")
        for word in file.read_text(errors="replace").split()
    }
    names = (word for word in words if word != "\\" and not word.endswith(":"))
    return {(tree / name).resolve() for name in names}


def _line_table_files(elf: Path) -> set[str]:
    names = set()
    with elf.open("rb") as stream:
        dwarf = ELFFile(stream).get_dwarf_info()
        for table in filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs())):
            # Before DWARF 5, folder 0 is not listed.
            folders = [b""] * (table["version"] < 5) + list(table["include_directory"])
            for file in table["file_entry"]:
                folder, name = map(os.fsdecode, (folders[file.dir_index], file.name))
                names.add(os.path.normpath(Path(folder, name)))
    return names
