# SPDX-License-Identifier: BSD-3-Clause
"""Edit a series' driver patch as source files, and write the patches back."""

import re
import shutil
from pathlib import Path

from build import kernels
from build.cache import scratch_step
from build.driver_source import (
    DRIVER_FOLDER,
    PATCHED_FOLDERS,
    copy_patched_folders,
)
from build.kernels import Kernel, Series
from build.paths import BUILD
from build.sources import apply_patch
from build.step import BuildError, Step
from build.trees import files_under, write_if_changed

EDIT_TREE = BUILD / "linux-patch"
# The files that every series' patch adds alike.
SHARED_FILES = f"{DRIVER_FOLDER}/fec_smc*"
SERIES_NOTE = ".git/cna-series"
NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


def lay_out(series: Series, tree: Path = EDIT_TREE) -> None:
    """Make `tree` a git repository whose uncommitted changes are the patch."""
    if tree.exists():
        raise BuildError(
            f"{tree} exists and may hold your edits. "
            "Run `make refresh-patch` to keep them, or delete it to start again."
        )
    with scratch_step("linux-patch-tree") as step:
        _fill(step, series, step.out)
        shutil.copytree(step.out, tree)


def refresh(expected: Series | None = None, tree: Path = EDIT_TREE) -> list[Path]:
    """Rewrite the tree's patch, and the shared files in every other series'."""
    series = _series_of(tree, expected)
    for name in files_under(tree):
        if not any(name.is_relative_to(folder) for folder in PATCHED_FOLDERS):
            allowed = " and ".join(PATCHED_FOLDERS)
            raise BuildError(f"{tree / name}: the patch may change only {allowed}")
    with scratch_step("refresh-patch") as step:
        diffs = {series.patch: _diff(step, tree)}
        if not diffs[series.patch]:
            raise BuildError(f"{tree} has no changes, so the patches were left alone")
        for other in kernels.SUPPORTED.values():
            if other != series:
                _fill(step, other, step.out / other.name)
                _replace_shared_files(tree, step.out / other.name)
                diffs[other.patch] = _diff(step, step.out / other.name)
    for patch, diff in diffs.items():
        write_if_changed(patch, f"{description(patch)}---\n{diff}")
    return list(diffs)


def description(patch: Path) -> str:
    text = patch.read_text() if patch.exists() else ""
    return re.split(r"^(?:---$|--- |diff )", text, maxsplit=1, flags=re.MULTILINE)[0]


def _fill(step: Step, series: Series, tree: Path) -> None:
    copy_patched_folders(Kernel(series), tree)
    _git(step, tree, "init", "--quiet")
    _git(step, tree, "add", "--all")
    (tree / SERIES_NOTE).write_text(series.name)
    if series.patch.exists():
        apply_patch(step, series.patch, tree)


def _series_of(tree: Path, expected: Series | None) -> Series:
    if not (tree / ".git").is_dir():
        raise BuildError(f"{tree} is missing. `make linux-patch-tree` lays it out.")
    note = tree / SERIES_NOTE
    # A tree without the note dates from when there was one series.
    name = note.read_text().strip() if note.exists() else "5.10"
    if name not in kernels.SUPPORTED or (expected and expected.name != name):
        raise BuildError(
            f"{tree} holds the driver of Linux {name}, so the patches were left alone"
        )
    return kernels.SUPPORTED[name]


def _replace_shared_files(source: Path, target: Path) -> None:
    for old in target.glob(SHARED_FILES):
        old.unlink()
    for new in source.glob(SHARED_FILES):
        shutil.copy(new, target / DRIVER_FOLDER)


def _diff(step: Step, tree: Path) -> str:
    _git(step, tree, "add", "--intent-to-add", "--ignore-removal", ".")
    return _git(step, tree, "diff", "--patch-with-stat", "--stat=72", "--patience")


def _git(step: Step, tree: Path, *arguments: str) -> str:
    return step.run(["git", *arguments], cwd=tree, env=NO_USER_SETTINGS)
