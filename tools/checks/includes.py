# SPDX-License-Identifier: BSD-3-Clause
"""Check that C's includes run one way: down the layers, and never in a circle."""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from build.paths import CHECKOUT

TREES = ("services", "sdk", "tf-a-plat", "apps")
# The folders of services/, from the bottom. Each includes only those of lower layers.
LAYERS = (
    ("include",),
    ("base",),
    ("t-firewall", "t-queue", "drivers"),
    ("t-mmio", "t-tx", "t-rx"),
    ("t-timer",),
    ("sandbox", "linked", "lifecycle"),
    ("entry",),
)
LAYER_OF = {f"services/{name}": n for n, names in enumerate(LAYERS) for name in names}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"](.+?)[>"]', re.MULTILINE)
# Outside the SDK and its services, <string.h> and the like are not these.
SDK_LIBC = Path("sdk/include/libc")

# Each file, relative to the checkout, with those of ours that it includes.
Graph = dict[Path, list[Path]]


def folder_of(file: Path) -> str:
    return "/".join(file.parts[:2])


def read_graph(root: Path) -> Graph:
    files = sorted(
        path.relative_to(root)
        for tree in TREES
        for path in (root / tree).rglob("*.[chS]")
    )
    return {
        file: [
            header
            for name in INCLUDE.findall((root / file).read_text())
            for header in _resolve(name, file, files)
        ]
        for file in files
    }


def _resolve(name: str, includer: Path, files: list[Path]) -> list[Path]:
    """The nearest files of that name. Each board has a platform_def.h, for one."""
    beside = Path(os.path.normpath(includer.parent / name))
    if beside in files:
        return [beside]
    matches = [file for file in files if str(file).endswith(f"/{name}")]
    for folder in includer.parents[:-1]:
        if near := [file for file in matches if file.is_relative_to(folder)]:
            return near
    return [file for file in matches if file.parent != SDK_LIBC]


def layer_problems(graph: Graph) -> Iterator[str]:
    for file, headers in graph.items():
        folder = folder_of(file)
        if file.parts[0] != "services":
            continue
        if folder not in LAYER_OF:
            yield f"{file}: {folder} has no layer in tools/checks/includes.py"
            continue
        for header in headers:
            layer = LAYER_OF.get(folder_of(header), len(LAYERS))
            if folder_of(header) != folder and layer >= LAYER_OF[folder]:
                yield f"{file} includes {header}, which is not in a lower layer"


def cycle_problems(graph: Graph) -> Iterator[str]:
    """A module is a source file together with the header of its name."""
    uses: dict[Path, set[Path]] = defaultdict(set)
    for file, headers in graph.items():
        module = file.with_suffix("")
        uses[module] |= {header.with_suffix("") for header in headers} - {module}
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        circle = " -> ".join(map(str, reversed(error.args[1])))
        yield f"these modules include each other: {circle}"


def problems(graph: Graph) -> list[str]:
    return [*layer_problems(graph), *cycle_problems(graph)]


if __name__ == "__main__":
    sys.exit("\n".join(problems(read_graph(CHECKOUT))) or None)
