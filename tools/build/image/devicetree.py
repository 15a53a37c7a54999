# SPDX-License-Identifier: BSD-3-Clause
"""Linux's device tree for a board that runs CNA's firmware."""

from pathlib import Path

from build import linux
from build.paths import CHECKOUT

FOLDER = CHECKOUT / "boot/dts"
NITROGEN8M = FOLDER / "imx8mq-nitrogen-cna.dts"


def cna_dtb(board: Path = NITROGEN8M) -> Path:
    """Compile a board file, which may include imx8mq-cna.dtsi from anywhere."""
    return linux.device_tree(board, [FOLDER])
