# SPDX-License-Identifier: BSD-3-Clause
"""An unprotected BL31, to compare CNA with and to run the stock driver on."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from build import pins
from build.cache import cached, workspace
from build.firmware import Firmware
from build.sources import source_tree
from build.step import CROSS_COMPILE, JOBS, Step
from build.trees import mirror

PLAT = "imx8mq_baseline"
PLATFORM_DIR = Path(__file__).with_name("plat")
# In OCRAM, as upstream's platform_def.h has it.
BL31_BASE = 0x910000
# Left alone, TF-A would stamp each build with the time and a git revision.
MAKE = (
    "make",
    f"PLAT={PLAT}",
    f"CROSS_COMPILE={CROSS_COMPILE}",
    "BUILD_STRING=baseline",
    'BUILD_MESSAGE_TIMESTAMP="reproducibly"',
)


def build() -> Path:
    return firmware().bin


def firmware() -> Firmware:
    def produce(step: Step) -> None:
        with laid_out() as tree:
            step.run([*MAKE, f"-j{JOBS}", "bl31"], cwd=tree)
            for result in ("bl31.bin", "bl31/bl31.elf"):
                shutil.copy(tree / "build" / PLAT / "release" / result, step.out)

    inputs = (source_tree(pins.TF_A), PLATFORM_DIR, *MAKE)
    entry = cached(f"bl31-{PLAT}", inputs, produce)
    return Firmware(entry / "bl31.bin", entry / "bl31.elf")


@contextmanager
def laid_out() -> Iterator[Path]:
    """Lock a TF-A tree that is ready for MAKE."""
    upstream = source_tree(pins.TF_A)

    def link(tree: Path) -> None:
        (tree / "plat").mkdir()
        for path in {*upstream.iterdir(), *upstream.glob("plat/*")} - {
            upstream / "plat"
        }:
            (tree / path.relative_to(upstream)).symlink_to(path)

    with workspace(f"tf-a-{PLAT}", [upstream, *MAKE], link) as tree:
        mirror(PLATFORM_DIR, tree / "plat/cna" / PLAT)
        yield tree
