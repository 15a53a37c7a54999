# SPDX-License-Identifier: BSD-3-Clause
"""U-Boot for the Nitrogen8M: Debian's tree, our patch and our board's files."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab.upstream import pins
from lab.upstream.cache import Input, cached, workspace
from lab.upstream.paths import CHECKOUT
from lab.upstream.sources import apply_patch, unpack
from lab.upstream.step import CROSS_COMPILE, JOBS, Step
from lab.upstream.trees import overlay, write_if_changed

OVERLAY = CHECKOUT / "boot/u-boot"
PATCH = CHECKOUT / "boot/u-boot.patch"
BOARD_FOLDER = "board/boundary/nitrogen8m"
INPUTS: tuple[Input, ...] = (repr(pins.U_BOOT), OVERLAY, PATCH, Path(__file__))

# In place of the time of the build, so that equal inputs give equal images.
REPRODUCIBLE = {"SOURCE_DATE_EPOCH": "1736208000"}


@dataclass(frozen=True)
class UBoot:
    """U-Boot proper, which is BL33, and what was built with it."""

    bin: Path
    elf: Path
    config: Path
    mkimage: Path


def build() -> UBoot:
    """The one U-Boot that both the lab and the board run."""

    def produce(step: Step) -> None:
        with _tree(step) as work:
            output = _make(step, work, "u-boot.bin")
            for name in ("u-boot.bin", "u-boot", ".config", "tools/mkimage"):
                shutil.copy(output / name, step.out)
            (step.out / "objects").symlink_to(output)

    entry = cached("u-boot", INPUTS, produce)
    return UBoot(
        bin=entry / "u-boot.bin",
        elf=entry / "u-boot",
        config=entry / ".config",
        mkimage=entry / "mkimage",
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
        with _tree(step) as work:
            for file in timing_files:
                target = work / "src" / BOARD_FOLDER / file.name
                write_if_changed(target, file.read_bytes())
            output = _make(step, work, "spl/u-boot-spl.bin", options)
            for name in ("spl/u-boot-spl.bin", "spl/u-boot-spl"):
                shutil.copy(output / name, step.out)

    inputs = [*INPUTS, *timing_files, *options]
    return cached("u-boot-spl", inputs, produce) / "u-boot-spl.bin"


@contextmanager
def _tree(step: Step) -> Iterator[Path]:
    def prepare(work: Path) -> None:
        unpack(pins.U_BOOT, step, work / "src")
        apply_patch(step, PATCH, work / "src")

    with workspace("u-boot", [repr(pins.U_BOOT), PATCH], prepare) as work:
        overlay(OVERLAY, work / "src")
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
        # Only binman needs the Python bindings, and lab.image does its job.
        "NO_PYTHON=1",
    ]
    defconfig = (OVERLAY / "configs/nitrogen8m_defconfig").read_text()
    write_if_changed(output / ".config", "\n".join([defconfig, *options, ""]))
    step.run([*make, "olddefconfig"])
    step.run([*make, target], env=REPRODUCIBLE)
    return output
