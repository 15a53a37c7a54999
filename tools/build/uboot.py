# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot for the Nitrogen8M, built by boot/Makefile on Debian's tree or a user's."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from build import pins
from build.cache import Input, cached, workspace
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import CROSS_COMPILE, JOBS, Step, say
from build.supplied import U_BOOT, supplied
from cna import boot

SUPPORTED = ("2025.01",)
FOLDER = CHECKOUT / "boot"
OVERLAY = FOLDER / "u-boot"
PATCH = FOLDER / "u-boot.patch"
INTERFACE = CHECKOUT / boot.HEADER
INTERFACE_IN_TREE = "include/cna/boot.h"
# All that boot/build.sh copies there.
INTERFACES = [
    INTERFACE.with_stem(name)
    for name in ("boot", "courier", "errors", "firmware", "image_keys", "smc")
]
BOARD_FOLDER = "board/boundary/nitrogen8m"
# How Kbuild compiled one of the board's files.
COMMAND_RECORD = ".nitrogen8m.o.cmd"


@dataclass(frozen=True)
class UBoot:
    """U-Boot proper, which is BL33, and what was built with it."""

    bin: Path
    elf: Path
    config: Path
    mkimage: Path
    fit_check_sign: Path


def build(root: Path = CHECKOUT) -> UBoot:
    """The one U-Boot that both the lab and the board run."""
    board = _board_files(root)

    def produce(step: Step) -> None:
        products = ("u-boot.bin", "u-boot", "mkimage", "fit_check_sign")
        _make(step, ["u-boot", f"BOARD_SRC={board.resolve()}"], products)

    entry = cached("u-boot", _inputs(board), produce)
    return UBoot(
        bin=entry / "u-boot.bin",
        elf=entry / "u-boot",
        config=entry / ".config",
        mkimage=entry / "mkimage",
        fit_check_sign=entry / "fit_check_sign",
    )


def build_folder() -> Path:
    """The build's objects. Its `source` is a link to the patched tree."""
    return build().bin.with_name("objects").resolve()


def generated_headers() -> Path:
    """As they were for build(). Later builds change those in build_folder()."""
    return build().bin.with_name("include")


def build_spl(
    timing_files: Sequence[Path], *, ranks: int, hab: bool, root: Path = CHECKOUT
) -> Path:
    """SPL for the board, compiled with the vendor's DDR timings."""
    board = _board_files(root)
    options = [f"RANKS={ranks}", f"HAB={hab:d}"]

    def produce(step: Step) -> None:
        vendor = f"VENDOR={timing_files[0].parent.absolute()}"
        goal = ["spl", f"BOARD_SRC={board.resolve()}", vendor]
        _make(step, [*goal, *options], ("u-boot-spl.bin", "u-boot-spl"))

    inputs = [*_inputs(board), FOLDER / "hab.config", *timing_files, *options]
    return cached("u-boot-spl", inputs, produce) / "u-boot-spl.bin"


def _board_files(root: Path) -> Path:
    """Those in `root`, if it has them."""
    board = root / OVERLAY.relative_to(CHECKOUT)
    return board if board.is_dir() else OVERLAY


def _sources() -> list[Input]:
    tree = supplied(U_BOOT, SUPPORTED)
    return [repr(pins.U_BOOT), PATCH, *([tree.source] if tree else [])]


def _inputs(board: Path) -> list[Input]:
    recipe = [FOLDER / "Makefile", FOLDER / "build.sh", Path(__file__)]
    return [*_sources(), board, *INTERFACES, *recipe]


def _make(step: Step, arguments: Sequence[str], products: Sequence[str]) -> None:
    debian, tree = source_tree(pins.U_BOOT), supplied(U_BOOT, SUPPORTED)

    def prepare(work: Path) -> None:
        (work / "u-boot").symlink_to(debian)

    with workspace("u-boot-make", [*_sources(), debian], prepare) as work:
        out = work / "out"
        make = ["make", f"--directory={FOLDER}", f"--jobs={JOBS}", f"O={out}"]
        make += [f"SOURCES={work}", f"CROSS_COMPILE={CROSS_COMPILE}"]
        make += [f"UBOOT_SRC={tree.source}"] if tree else []
        for line in step.run([*make, *arguments]).splitlines():
            if line.startswith(U_BOOT.variable):
                say(line)
        objects = out / "cna-work/build"
        for file in (*(out / name for name in products), objects / ".config"):
            shutil.copy(file, step.out)
        shutil.copytree(objects / "include/generated", step.out / "include/generated")
        if (record := objects / BOARD_FOLDER / COMMAND_RECORD).exists():
            shutil.copy(record, step.out / "include")
        (step.out / "objects").symlink_to(objects)
