# SPDX-License-Identifier: BSD-3-Clause
"""`make lab-files`: the lab's Linux, for running the tests on a real board."""

import shutil
import sys

from lab import cli, initramfs, system
from lab.image.devicetree import cna_dtb
from lab.upstream import linux
from lab.upstream.paths import BUILD


def main() -> None:
    folder = BUILD / "lab"
    folder.mkdir(parents=True, exist_ok=True)
    initramfs.build(folder / "initramfs.cpio", system.load_config())
    shutil.copyfile(linux.kernel(), folder / "Image")
    shutil.copyfile(cna_dtb(), folder / "board.dtb")
    print(f"Wrote Image, board.dtb and initramfs.cpio in {folder}")
    print(f"The kernel's arguments: {system.KERNEL_ARGUMENTS}")


if __name__ == "__main__":
    sys.exit(cli.run("lab-files", main, status_if_stopped=130))
