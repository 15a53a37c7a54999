# SPDX-License-Identifier: BSD-3-Clause
"""Run checkpatch on the driver patches, each in its own series, and on cna.ko."""

import subprocess
import sys
from pathlib import Path

from build.cache import scratch_step
from build.driver_source import copy_patched_folders
from build.kernels import SUPPORTED, Kernel
from build.module import FOLDER
from build.sources import apply_patch
from build.step import BuildError
from checks.files import files_of

OPTIONS = (
    "--strict",
    "--no-signoff",
    "--show-types",
    # These ask for a MAINTAINERS entry and for a series. We ship one file.
    "--ignore=FILE_PATH_CHANGES,DT_SPLIT_BINDING_PATCH",
)
MODULE_OPTIONS = (
    *("--strict", "--show-types", "--no-tree", "--terse", "--file"),
    # One source serves several kernels.
    "--ignore=LINUX_VERSION_CODE",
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


def check_module(kernel: Kernel) -> int:
    sources = [str(name) for name in files_of("c") if name.parent == Path(FOLDER.name)]
    command = [f"{kernel.source}/scripts/checkpatch.pl", *MODULE_OPTIONS, *sources]
    return subprocess.run(command, cwd=FOLDER.parent, check=False).returncode


if __name__ == "__main__":
    try:
        kernels = [Kernel(series) for series in SUPPORTED.values()]
        sys.exit(max(*map(check, kernels), check_module(kernels[-1])))
    except BuildError as error:
        sys.exit(str(error))
