# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot for the Nitrogen8M: Debian's tree or a user's, our patch and our board."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from build import pins
from build.cache import Input, cached, workspace
from build.paths import CHECKOUT
from build.sources import apply_patch, source_tree, unpack
from build.step import CROSS_COMPILE, JOBS, BuildError, Step, say
from build.supplied import U_BOOT, Tree, supplied
from build.trees import overlay, write_if_changed
from cna import boot

SUPPORTED = ("2025.01",)
OVERLAY = CHECKOUT / "boot/u-boot"
PATCH = CHECKOUT / "boot/u-boot.patch"
INTERFACE = CHECKOUT / boot.HEADER
INTERFACE_IN_TREE = "include/cna/boot.h"
BOARD_FOLDER = "board/boundary/nitrogen8m"

# Without this fix, a signed configuration can be made to boot other images.
SIGNATURE_FIX = "CVE-2026-46728"
SIGNATURE_FIX_FILE = "boot/image-fit-sig.c"
SIGNATURE_FIX_MARK = b"fit_config_get_hash_list"
# The third only adds a test.
SIGNATURE_FIX_PATCHES = [f"debian/patches/{SIGNATURE_FIX}-{n}.patch" for n in (1, 2)]

# In place of the time of the build, so that equal inputs give equal images.
REPRODUCIBLE = {"SOURCE_DATE_EPOCH": "1736208000"}


@dataclass(frozen=True)
class UBoot:
    """U-Boot proper, which is BL33, and what was built with it."""

    bin: Path
    elf: Path
    config: Path
    mkimage: Path
    fit_check_sign: Path


def build(root: Path = CHECKOUT) -> UBoot:
    """The one U-Boot that both the lab and the board run.

    The board's files come from `root` if it has them.
    """
    board = root / OVERLAY.relative_to(CHECKOUT)
    if not board.is_dir():
        board = OVERLAY

    def produce(step: Step) -> None:
        with _tree(step, board) as work:
            output = _make(step, work, "u-boot.bin")
            tools = ("tools/mkimage", "tools/fit_check_sign")
            for name in ("u-boot.bin", "u-boot", ".config", *tools):
                shutil.copy(output / name, step.out)
            (step.out / "objects").symlink_to(output)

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


def build_spl(timing_files: Sequence[Path], *, ranks: int, hab: bool) -> Path:
    """SPL for the board, compiled with the vendor's DDR timings."""
    options = [f"CONFIG_DDR_RANK_BITS={ranks - 1}"]
    if hab:
        options += (CHECKOUT / "boot/hab.config").read_text().splitlines()

    def produce(step: Step) -> None:
        with _tree(step, OVERLAY) as work:
            for file in timing_files:
                target = work / "src" / BOARD_FOLDER / file.name
                write_if_changed(target, file.read_bytes())
            output = _make(step, work, "spl/u-boot-spl.bin", options)
            for name in ("spl/u-boot-spl.bin", "spl/u-boot-spl"):
                shutil.copy(output / name, step.out)

    inputs = [*_inputs(OVERLAY), *timing_files, *options]
    return cached("u-boot-spl", inputs, produce) / "u-boot-spl.bin"


def copy_and_patch(tree: Tree, step: Step, target: Path) -> None:
    """Make a user's tree into what the board's files are laid over."""

    def patch(file: Path, what: str) -> None:
        try:
            apply_patch(step, file, target)
        except BuildError as error:
            raise BuildError(
                f"{U_BOOT.variable}: {what} does not apply to {tree.origin}. "
                f"Supported: {U_BOOT.name} {', '.join(SUPPORTED)}.\n{error}"
            ) from error

    step.run(["cp", "--archive", "--no-preserve=links", tree.source, target])
    step.run(["chmod", "--recursive", "u+w", target])
    patch(PATCH, "boot/u-boot.patch")
    if SIGNATURE_FIX_MARK not in (target / SIGNATURE_FIX_FILE).read_bytes():
        say(f"{tree.origin} lacks the fix for {SIGNATURE_FIX}. Adding it to a copy.")
        for name in SIGNATURE_FIX_PATCHES:
            patch(source_tree(pins.U_BOOT) / name, f"the fix for {SIGNATURE_FIX}")


def _sources() -> list[Input]:
    tree = supplied(U_BOOT, SUPPORTED)
    return [repr(pins.U_BOOT), PATCH, *([tree.source] if tree else [])]


def _inputs(board: Path) -> list[Input]:
    return [*_sources(), board, INTERFACE, Path(__file__)]


@contextmanager
def _tree(step: Step, board: Path) -> Iterator[Path]:
    def prepare(work: Path) -> None:
        if tree := supplied(U_BOOT, SUPPORTED):
            copy_and_patch(tree, step, work / "src")
        else:
            unpack(pins.U_BOOT, step, work / "src")
            apply_patch(step, PATCH, work / "src")

    with workspace("u-boot", _sources(), prepare) as work:
        overlay(board, work / "src")
        write_if_changed(work / "src" / INTERFACE_IN_TREE, INTERFACE.read_bytes())
        yield work


def _make(step: Step, work: Path, target: str, options: Sequence[str] = ()) -> Path:
    """Build a target with the board's defconfig and these further options."""
    output = work / "build"
    make = [
        "make",
        f"--directory={work / 'src'}",
        f"--jobs={JOBS}",
        f"O={output}",
        f"CROSS_COMPILE={CROSS_COMPILE}",
        # Only binman needs the Python bindings, and build.image does its job.
        "NO_PYTHON=1",
    ]
    defconfig = (work / "src/configs/nitrogen8m_defconfig").read_text()
    write_if_changed(output / ".config", "\n".join([defconfig, *options, ""]))
    step.run([*make, "olddefconfig"])
    step.run([*make, target], env=REPRODUCIBLE)
    return output
