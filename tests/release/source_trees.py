# SPDX-License-Identifier: BSD-3-Clause
"""Today's sources and the release's, each of which runs only its own code."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

RELEASE_COMMIT = "a9d2b0e"
PASSPHRASES = {f"CNA_{kind}_PASSPHRASE": "test" for kind in ("CA", "KEY", "IMAGE")}


@dataclass(frozen=True)
class Tree:
    root: Path

    def run(self, *command, cwd=None, check=True, **variables):
        environment = {
            name: value
            for name, value in os.environ.items()
            if name in ("CNA_CACHE", "CNA_DEBIAN_MIRROR")
            or not name.startswith(("CNA_", "MAKE", "MFLAGS", "PYTEST_"))
        }
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env={**environment, "PYTHONPATH": str(self.root / "tools"), **variables},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def python(self, *arguments, **options):
        return self.run(sys.executable, "-P", *arguments, **options)

    def cna(self, *arguments, **options):
        return self.python("-m", "cna", *arguments, **PASSPHRASES, **options)

    def example(self, page, language):
        """The first block in that language on a page of docs/."""
        text = (self.root / "docs" / page).read_text()
        return text.split(f"```{language}\n")[1].split("```")[0]


TODAY = Tree(Path(__file__).resolve().parents[2])


def unpack_release(folder):
    archive = subprocess.run(
        ["git", "-C", TODAY.root, "archive", RELEASE_COMMIT], capture_output=True
    )
    if archive.returncode:
        pytest.exit(
            f"These tests need the release, commit {RELEASE_COMMIT}. Run them in a "
            "Git clone that has it: `git fetch --unshallow` completes a shallow one.\n"
            + archive.stderr.decode(),
            returncode=1,
        )
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return Tree(folder)
