# SPDX-License-Identifier: BSD-3-Clause
"""Which upstream files go into a firmware, as the compiler reports them."""

from collections import defaultdict
from pathlib import Path

from build import firmware, pins, service
from build.cache import scratch_step
from build.paths import CHECKOUT
from build.pins import Pin
from build.sources import source_tree
from build.step import JOBS
from cna.config import Config

# The text of each file, by its name in the upstream tree.
Files = dict[str, str]

# Where the build trees put each project, and what that place is in its own tree.
PLACES = {
    "tf-a": (pins.TF_A, Path()),
    "newlib": (pins.NEWLIB, Path(pins.NEWLIB_MEMCPY).parent),
    **{place: (pin, Path()) for place, pin in service.UPSTREAM.values()},
}


def upstream_files(config: Config, chosen: str) -> dict[Pin, Files]:
    found: dict[Pin, Files] = defaultdict(dict)

    def add(tree: Path, name: Path, placed: Path) -> None:
        if placed.parts[0] in PLACES:
            pin, folder = PLACES[placed.parts[0]]
            text = (tree / name).read_text(errors="replace")
            found[pin][str(folder.joinpath(*placed.parts[1:]))] = text

    # The firmware may have come from the cache, so bring each tree up to date.
    with scratch_step("dist") as step:
        recipe = firmware.cna_recipe(config, CHECKOUT, chosen)
        tf_a = source_tree(pins.TF_A)
        with firmware.laid_out(recipe) as tree:
            step.run([*recipe.make(), f"-j{JOBS}", "bl31"], cwd=tree)
            for name in _prerequisites(tree / "build"):
                add(tree, name, "tf-a" / name if (tf_a / name).exists() else name)
        if chosen != service.LINKED:
            with service.laid_out(config, service.find(chosen), CHECKOUT) as tree:
                step.run([*service.MAKE, f"-j{JOBS}"], cwd=tree)
                for name in _prerequisites(tree / "out"):
                    add(tree, name, name)
    return found


def _prerequisites(objects: Path) -> set[Path]:
    words = {
        word
        for file in objects.rglob("*.d")
        for word in file.read_text(errors="replace").split()
    }
    return {Path(word) for word in words if word != "\\" and not word.endswith(":")}
