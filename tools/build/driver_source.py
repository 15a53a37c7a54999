# SPDX-License-Identifier: BSD-3-Clause
"""The fec driver's source, with and without the patch."""

import shutil
from pathlib import Path

from build.cache import cached
from build.kernels import Kernel
from build.sources import apply_patch
from build.step import BuildError, Step

DRIVER_FOLDER = "drivers/net/ethernet/freescale"
# All that a patch may change.
PATCHED_FOLDERS = (DRIVER_FOLDER, "Documentation/devicetree/bindings/net")


def copy_patched_folders(kernel: Kernel, target: Path) -> None:
    """Copy, as it is, the part of the kernel that the patch applies to."""
    for folder in PATCHED_FOLDERS:
        shutil.copytree(kernel.source / folder, target / folder)


def carries_patch(kernel: Kernel) -> bool:
    """Any release of it, perhaps merged by hand."""
    return (kernel.source / DRIVER_FOLDER / "fec_smc.h").exists()


def driver_source(kernel: Kernel, patched: bool) -> Path:
    """The driver's folder, to be read only."""
    if patched == carries_patch(kernel):
        return kernel.source / DRIVER_FOLDER
    patch = kernel.series.patch

    def produce(step: Step) -> None:
        copy_patched_folders(kernel, step.out)
        try:
            apply_patch(step, patch, step.out, reverse=not patched)
        except BuildError as error:
            if not kernel.users_tree:
                raise
            advice = (
                "does not apply to it. Merge the patch into the tree by hand"
                if patched
                else "cannot be taken out of it. The stock driver needs a clean tree"
            )
            raise BuildError(
                f"LINUX_SRC: {kernel.users_tree.origin} holds Linux "
                f"{kernel.users_tree.version}, and {patch.name} {advice}.\n{error}"
            ) from error

    return cached("fec-source", [kernel.source, patch], produce) / DRIVER_FOLDER
