# SPDX-License-Identifier: BSD-3-Clause
"""Run commands as a user's shell would, with nothing of this checkout in reach."""

import os
import re
import subprocess
import sys

from build.paths import cache_root

OURS = re.compile(r"MAKE.*|MFLAGS|PYTHON.*|GIT_.*|CNA_(?!DEBIAN_MIRROR).*")
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")


def environment(**variables):
    kept = {k: v for k, v in os.environ.items() if not OURS.fullmatch(k)}
    return {**kept, "CNA_CACHE": str(cache_root()), **variables}


def run(command, folder, *, status=0, umask=-1, **variables):
    """Returns all that the command wrote."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(**variables),
        umask=umask,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def make(checkout, *arguments, **options):
    return run(["make", *arguments], checkout, **options)


def install(source, venv, *options):
    """`pip install SOURCE`, into a new virtual environment that has no pip."""
    run([sys.executable, "-m", "venv", "--without-pip", venv], venv.parent)
    python = f"--python={venv}/bin/python"
    run([*PIP, python, "install", *options, source], venv.parent)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}
