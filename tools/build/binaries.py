# SPDX-License-Identifier: BSD-3-Clause
"""Debian binary packages, unpacked into the cache instead of installed.

These follow their stable suite, and the archive's signature verifies them.
"""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from build.apt import Archive, open_archive
from build.cache import cached
from build.step import Step

LIBRARY_PACKAGE = re.compile(r"lib.*|zlib1g")


def arm64_packages(names: Sequence[str]) -> Path:
    """A root tree with these bookworm packages and the libraries they need."""

    def produce(step: Step) -> None:
        with open_archive(step, "bookworm", "arm64") as archive:
            unpack(archive, with_libraries(archive, names))

    return cached("arm64-packages", sorted(names), produce)


def cbmc() -> Path:
    """The folder with cbmc, goto-cc and goto-instrument, which bookworm lacks."""

    def produce(step: Step) -> None:
        with open_archive(step, "bullseye", native_architecture(step)) as archive:
            unpack(archive, ["cbmc"])

    return cached("cbmc", ["bullseye"], produce) / "usr/bin"


def stock_qemu() -> list[str]:
    return _from_trixie("stock-qemu", "qemu-system-arm", "qemu-system-aarch64")


def cst() -> list[str]:
    """NXP's Code Signing Tool. Bookworm's is linked without OpenSSL, and crashes."""
    return _from_trixie("cst", "imx-code-signing-tool", "cst")


def _from_trixie(name: str, package: str, program: str) -> list[str]:
    """The command that runs it, on trixie's libraries and loader."""

    def produce(step: Step) -> None:
        with open_archive(step, "trixie", native_architecture(step)) as archive:
            unpack(archive, with_libraries(archive, [package]))

    root = cached(name, ["trixie"], produce)
    loader = next(root.glob("usr/lib/*-linux-gnu/ld-linux*"))
    path = root / "usr/bin" / program
    return [str(loader), "--library-path", str(loader.parent), str(path)]


def native_architecture(step: Step) -> str:
    return step.run(["dpkg", "--print-architecture"]).strip()


def with_libraries(archive: Archive, names: Sequence[str]) -> list[str]:
    wanted = list(names)
    for name in wanted:  # Grows as libraries are found.
        depends = archive.records("show", name)[0].get("Depends", "")
        for needed in re.findall(r"(?:^|, )([\w.+-]+)", depends):
            if LIBRARY_PACKAGE.fullmatch(needed) and needed not in wanted:
                wanted.append(needed)
    return wanted


def unpack(archive: Archive, names: Sequence[str]) -> None:
    step = archive.step
    with tempfile.TemporaryDirectory(dir=step.out) as downloads:
        archive.get("download", *names, cwd=Path(downloads))
        for package in sorted(Path(downloads).iterdir()):
            step.run(["dpkg-deb", "--extract", package, step.out])
