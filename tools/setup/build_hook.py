# SPDX-License-Identifier: BSD-3-Clause
"""Tell hatchling what goes in the sdist and the wheel.

The sdist is the project's files. The wheel is the `cna` package, with all of
those files in an archive that `cna demo` unpacks.
"""

import os
import subprocess
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from pathspec import GitIgnoreSpec

PACKAGE = Path("tools/cna")
ARCHIVE = "sources.zip"


def project_files(root: Path) -> list[Path]:
    """Only what git tracks, since a checkout may also hold keys and others' trees."""
    if (root / ".git").exists():
        listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=root)
        names = {os.fsdecode(name) for name in listing.split(b"\0")}
    else:
        ignored = [*(root / ".gitignore").read_text().splitlines(), "/PKG-INFO"]
        spec = GitIgnoreSpec.from_lines(ignored)
        names = set(spec.match_tree_files(root, follow_links=False, negate=True))
    return [Path(name) for name in sorted(names) if (root / name).is_file()]


def write_archive(archive: Path, root: Path, names: list[Path]) -> None:
    """Without times or modes. The wheel around it does the compressing."""
    with zipfile.ZipFile(archive, "w") as packed:
        for name in names:
            member = zipfile.ZipInfo(name.as_posix())
            packed.writestr(member, (root / name).read_bytes())


class SourcesHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        names = project_files(root)
        if self.target_name == "sdist":
            places = {root / name: name for name in names}
        else:
            places = {
                root / name: name.relative_to(PACKAGE.parent)
                for name in names
                if name.is_relative_to(PACKAGE)
            }
            # Deleted with the hook, which outlives the build.
            self._scratch = tempfile.TemporaryDirectory()
            archive = Path(self._scratch.name, ARCHIVE)
            write_archive(archive, root, names)
            places[archive] = Path(PACKAGE.name, ARCHIVE)
        for source, place in places.items():
            build_data["force_include"][str(source)] = place.as_posix()
