# SPDX-License-Identifier: BSD-3-Clause
"""Run checkpatch on the driver patches, each in its own series."""

import subprocess
import sys
from pathlib import Path

from build.cache import scratch_step
from build.driver_source import copy_patched_folders
from build.kernels import SUPPORTED, Kernel
from build.sources import apply_patch
from build.step import BuildError

OPTIONS = (
    "--strict",
    "--no-signoff",
    "--show-types",
    # These ask for a MAINTAINERS entry and for a series. We ship one file.
    "--ignore=FILE_PATH_CHANGES,DT_SPLIT_BINDING_PATCH",
)
VENDORS = "Documentation/devicetree/bindings/vendor-prefixes.yaml"


def link_the_rest(tree: Path, root: Path) -> None:
    """Make the patched folders in `root` pass for a kernel tree."""
    (root / VENDORS).symlink_to(tree / VENDORS)
    for path in tree.iterdir():
        if not (root / path.name).exists():
            (root / path.name).symlink_to(path)


def check(kernel: Kernel) -> int:
    patch = kernel.series.patch
    # A new compatible string is looked up in the bindings, so patch them first.
    with scratch_step("checkpatch") as step:
        copy_patched_folders(kernel, step.out)
        apply_patch(step, patch, step.out)
        link_the_rest(kernel.source, step.out)
        command = ["scripts/checkpatch.pl", *OPTIONS, str(patch)]
        return subprocess.run(command, cwd=step.out, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(max(check(Kernel(series)) for series in SUPPORTED.values()))
    except BuildError as error:
        sys.exit(str(error))
