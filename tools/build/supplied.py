# SPDX-License-Identifier: BSD-3-Clause
"""The trees that users supply in TFA_SRC, LINUX_SRC and UBOOT_SRC.

    tree = supplied(LINUX, supported=("5.10", "6.12"))
    source = tree.source if tree else source_tree(pins.LINUX)

No build ever sees the user's folder, only a snapshot of it in the cache.
"""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from build.snapshot import snapshot
from build.step import BuildError, say


@dataclass(frozen=True)
class Project:
    name: str
    # For make. In the environment, CNA_ goes before it.
    variable: str
    # A file that tells this project's trees from the others'.
    landmark: str
    # The Makefile's variables. The first two name the series.
    version_parts: tuple[str, str, str]
    # Matches the whole relative path of what an earlier build left in the tree.
    products: str


@dataclass(frozen=True)
class Tree:
    """`source` is like a source_tree(): clean, read only, and good as a cache key."""

    origin: Path
    series: str
    version: str
    source: Path


_KBUILD_VERSION = ("VERSION", "PATCHLEVEL", "SUBLEVEL")
_KBUILD_PRODUCTS = (
    r"\.config(\.old)?|\.version|\.tmp_.*|System\.map|include/(config|generated)"
    r"|arch/[^/]+/include/generated|.*\.(o|a|su|tmp)|(.*/)?\.[^/]+\.(cmd|d)"
)

TF_A = Project(
    name="TF-A",
    variable="TFA_SRC",
    landmark="bl31/bl31.mk",
    version_parts=("VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH"),
    products=r"build(-[^/]*)?|.*\.[od]",
)
LINUX = Project(
    name="Linux",
    variable="LINUX_SRC",
    landmark="init/main.c",
    version_parts=_KBUILD_VERSION,
    products=_KBUILD_PRODUCTS + r"|vmlinux[^/]*|Module\.symvers|modules\.[^/]+"
    r"|.*\.(ko|mod|mod\.c)|.*/modules\.order",
)
U_BOOT = Project(
    name="U-Boot",
    variable="UBOOT_SRC",
    landmark="common/board_f.c",
    version_parts=_KBUILD_VERSION,
    products=_KBUILD_PRODUCTS + r"|u-boot[^/]*|[stv]pl|include/config\.h"
    r"|include/autoconf\.mk(\.dep)?|arch/[^/]+/include/asm/arch",
)


def supplied(project: Project, supported: Sequence[str]) -> Tree | None:
    """The tree that the user named, if any, as this process first saw it."""
    folder = os.environ.get(f"CNA_{project.variable}")
    return _announced(project, folder, tuple(supported)) if folder else None


@functools.cache
def _announced(project: Project, folder: str, supported: tuple[str, ...]) -> Tree:
    path = Path(folder).expanduser() if folder.startswith("~/") else Path(folder)
    tree = open_tree(project, path, supported)
    say(f"Using {project.name} {tree.version} from {tree.origin}")
    return tree


def open_tree(project: Project, folder: Path, supported: Sequence[str]) -> Tree:
    """Check that a folder holds one of these series, and take its snapshot."""

    def refusal(reason: str) -> BuildError:
        return BuildError(
            f"{project.variable}: {folder} {reason}. "
            f"Supported: {project.name} {', '.join(supported)}."
        )

    try:
        if not folder.is_dir():
            raise refusal("is not a folder")
        numbers = _version(project, folder)
        if not numbers:
            raise refusal(f"is not the top of a {project.name} source tree")
        series, version = ".".join(numbers[:2]), ".".join(numbers)
        if series not in supported:
            raise refusal(f"holds {project.name} {version}")
        origin = folder.resolve()
        source = snapshot(project.name.lower(), origin, re.compile(project.products))
    except OSError as error:
        raise BuildError(
            f"{project.variable}: cannot copy {folder}: {error}"
        ) from error
    return Tree(origin, series, version, source)


def _version(project: Project, folder: Path) -> list[str]:
    if not all((folder / name).is_file() for name in ("Makefile", project.landmark)):
        return []
    makefile = (folder / "Makefile").read_text(errors="replace")
    major, minor, patch = (
        re.findall(rf"^{part}[ \t]*:?=[ \t]*(\d+)", makefile, re.MULTILINE)[:1]
        for part in project.version_parts
    )
    return major + minor + patch if major and minor else []
