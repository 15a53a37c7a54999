# SPDX-License-Identifier: BSD-3-Clause
"""Read an image's inputs, run the tools that work on them, and write the result."""

import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from build.step import BuildError, Command, build_environment

# In place of the time of the build, so that equal inputs give equal images.
REPRODUCIBLE = {"SOURCE_DATE_EPOCH": "1736208000"}


def read_input(path: Path, what: str) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BuildError(f"cannot read {what}, {path}: {error.strerror}") from error
    if not content:
        raise BuildError(f"{what}, {path}, is empty")
    return content


def run_tool(command: Command, cwd: Path, stdin: str = "", name: str = "") -> str:
    """Run a command in a scratch folder and return what it printed."""
    environment = build_environment(REPRODUCIBLE)
    # sfdisk needs no root for a file, but it is installed on root's PATH.
    environment["PATH"] += f"{os.pathsep}/usr/sbin"
    name = name or Path(command[0]).name
    try:
        result = subprocess.run(
            command,
            cwd=cwd,
            env=environment,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
    except OSError as error:
        raise BuildError(
            f"cannot run {name}: {error.strerror}. `make setup` installs it."
        ) from error
    if result.returncode < 0:
        raise BuildError(f"{name} crashed: {signal.strsignal(-result.returncode)}")
    if result.returncode != 0:
        raise BuildError(f"{name} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout


def padded(content: bytes, alignment: int) -> bytes:
    return content + bytes(-len(content) % alignment)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes this name only when it is whole."""
    draft = path.with_name(f".{path.name}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as image:
                yield image
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BuildError(f"cannot write {path}: {error}") from error
