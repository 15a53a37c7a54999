# SPDX-License-Identifier: BSD-3-Clause
"""Edit linux-fec-smc.patch as source files, and write it back."""

import re
import shutil
from pathlib import Path

from lab.upstream import linux
from lab.upstream.cache import scratch_step
from lab.upstream.paths import BUILD
from lab.upstream.sources import apply_patch
from lab.upstream.step import BuildError, Step
from lab.upstream.trees import files_under, write_if_changed

EDIT_TREE = BUILD / "linux-patch"
NO_USER_SETTINGS = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_NOSYSTEM": "1"}


def lay_out(patch: Path = linux.DRIVER_PATCH, tree: Path = EDIT_TREE) -> None:
    """Make `tree` a git repository whose uncommitted changes are the patch."""
    if tree.exists():
        raise BuildError(
            f"{tree} exists and may hold your edits. "
            "Run `make refresh-patch` to keep them, or delete it to start again."
        )
    with scratch_step("linux-patch-tree") as step:
        linux.copy_patched_folders(step.out)
        _git(step, step.out, "init", "--quiet")
        _git(step, step.out, "add", "--all")
        if patch.exists():
            apply_patch(step, patch, step.out)
        shutil.copytree(step.out, tree)


def refresh(patch: Path = linux.DRIVER_PATCH, tree: Path = EDIT_TREE) -> None:
    """Rewrite the patch from `tree`, and keep its description."""
    if not (tree / ".git").is_dir():
        raise BuildError(f"{tree} is missing. `make linux-patch-tree` lays it out.")
    for name in files_under(tree):
        if not any(name.is_relative_to(folder) for folder in linux.PATCHED_FOLDERS):
            allowed = " and ".join(linux.PATCHED_FOLDERS)
            raise BuildError(f"{tree / name}: the patch may change only {allowed}")
    with scratch_step("refresh-patch") as step:
        _git(step, tree, "add", "--intent-to-add", "--ignore-removal", ".")
        diff = _git(step, tree, "diff", "--patch-with-stat", "--stat=72", "--patience")
    if not diff:
        raise BuildError(f"{tree} has no changes, so {patch.name} was left alone")
    write_if_changed(patch, f"{description(patch)}---\n{diff}")


def description(patch: Path) -> str:
    text = patch.read_text() if patch.exists() else ""
    return re.split(r"^(?:---$|--- |diff )", text, maxsplit=1, flags=re.MULTILINE)[0]


def _git(step: Step, tree: Path, *arguments: str) -> str:
    return step.run(["git", *arguments], cwd=tree, env=NO_USER_SETTINGS)
