# SPDX-License-Identifier: BSD-3-Clause
"""Which upstream files go into a firmware, as the compiler reports them."""

from collections import defaultdict
from pathlib import Path

from build import firmware
from build.cache import scratch_step
from build.firmware_sources import BY_VARIABLE
from build.paths import CHECKOUT
from build.pins import Pin
from cna.config import Config

# The text of each file, by its name in the upstream tree.
Files = dict[str, str]


def upstream_files(config: Config, chosen: str) -> dict[Pin, Files]:
    recipe = firmware.recipe_for(config, CHECKOUT, chosen)
    objects = "build/{PLAT}-{SECURE_MIB}-{QUEUE_KIB}".format(**recipe.variables)
    # The firmware may have come from the cache, so bring the trees up to date.
    with scratch_step("dist") as step, firmware.laid_out(recipe) as build:
        step.run(build.make)
        used = _prerequisites(build.tree("bl31"), objects)
        used |= _prerequisites(build.tree("service"), "out")

    found: dict[Pin, Files] = defaultdict(dict)
    for variable, tree in recipe.trees.items():
        pin, top = BY_VARIABLE[variable].pin, tree.resolve()
        for file in sorted(file for file in used if file.is_relative_to(top)):
            found[pin][str(file.relative_to(top))] = file.read_text(errors="replace")
    return found


def _prerequisites(tree: Path, objects: str) -> set[Path]:
    words = {
        word
        for file in (tree / objects).rglob("*.d")
        for word in file.read_text(errors="replace").split()
    }
    names = (word for word in words if word != "\\" and not word.endswith(":"))
    return {(tree / name).resolve() for name in names}
