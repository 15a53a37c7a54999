# SPDX-License-Identifier: BSD-3-Clause
"""The supported kernels, and which one LINUX and LINUX_SRC choose."""

import os
from dataclasses import dataclass
from pathlib import Path

from build import pins
from build.paths import CHECKOUT
from build.sources import source_tree
from build.step import BuildError
from build.supplied import LINUX, Tree, supplied


@dataclass(frozen=True)
class Series:
    name: str
    pin: pins.Pin
    patch: Path


SUPPORTED = {
    series.name: series
    for series in (
        Series("5.10", pins.LINUX, CHECKOUT / "linux-fec-smc.patch"),
        Series("6.12", pins.LINUX_6_12, CHECKOUT / "linux-6.12-fec-smc.patch"),
    )
}
DEFAULT = SUPPORTED["5.10"]


@dataclass(frozen=True)
class Kernel:
    """Debian's tree of a series, or the user's."""

    series: Series
    users_tree: Tree | None = None

    @property
    def source(self) -> Path:
        if self.users_tree:
            return self.users_tree.source
        return source_tree(self.series.pin)


def named() -> Series | None:
    """The series in LINUX, if that is set."""
    name = os.environ.get("CNA_LINUX")
    if name and name not in SUPPORTED:
        raise BuildError(
            f"LINUX: {name!r} is not a supported series. "
            f"Supported: Linux {', '.join(SUPPORTED)}. A folder goes in LINUX_SRC."
        )
    return SUPPORTED[name] if name else None


def chosen() -> Kernel:
    series = named()
    tree = supplied(LINUX, list(SUPPORTED))
    if not tree:
        return Kernel(series or DEFAULT)
    if series and series.name != tree.series:
        raise BuildError(
            f"LINUX is {series.name}, but LINUX_SRC holds Linux {tree.version}. "
            "Leave LINUX out: the tree decides."
        )
    return Kernel(SUPPORTED[tree.series], tree)
