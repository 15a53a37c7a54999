# SPDX-License-Identifier: BSD-3-Clause
"""Build BL31: one of our platform folders, laid over an unmodified TF-A."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from build import pins
from build.cache import Input, cached, workspace
from build.paths import CHECKOUT
from build.service import AGENT, LINKED, build, find
from build.sources import source_tree
from build.step import CROSS_COMPILE, JOBS, BuildError, Step
from build.supplied import TF_A, supplied
from build.trees import files_under, mirror, write_if_changed
from cna import __version__
from cna.config import Config, c_header

PLATFORM = "nitrogen8m"
# tf-a-plat/common/compat/compat.mk has the differences. 2.8 includes NXP's lf_v2.8.
SUPPORTED = ("2.8", "2.12")
# Left alone, TF-A would stamp each build with the time and a git revision.
REPEATABLE = {
    "BUILD_STRING": f"cna-{__version__}",
    "BUILD_MESSAGE_TIMESTAMP": '"reproducibly"',
}
TOO_LARGE = re.compile("BL31 image has exceeded its limit|region `RAM' overflowed")


@dataclass(frozen=True)
class Firmware:
    bin: Path
    elf: Path


@dataclass(frozen=True)
class Recipe:
    """What to put in TF-A's tree, by relative path, and how to call make.

    Our sources are copied in, so that no path of this machine reaches the
    image, and so that a build from another source root is incremental too.
    """

    upstream: Path
    plat: str
    variables: Mapping[str, str]
    folders: Mapping[str, Path]
    files: Mapping[str, str] = field(default_factory=dict)

    def make(self) -> list[str]:
        variables = {"PLAT": self.plat, "CROSS_COMPILE": CROSS_COMPILE, **REPEATABLE}
        variables.update(self.variables)
        return ["make", *(f"{name}={value}" for name, value in variables.items())]

    def inputs(self) -> list[Input]:
        placed: list[tuple[str, Input]] = [*self.folders.items(), *self.files.items()]
        return [
            self.upstream,
            *self.make(),
            *(part for item in placed for part in item),
        ]


def firmware(
    config: Config,
    source_root: Path = CHECKOUT,
    service: str | Path = LINKED,
    plat: str = PLATFORM,
) -> Firmware:
    """CNA's BL31, from the services/, apps/ and tf-a-plat/ in `source_root`."""
    recipe = cna_recipe(config, source_root, service, plat)
    try:
        return _build(recipe)
    except BuildError as error:
        if not TOO_LARGE.search(str(error)):
            raise
        mib = config.memory.secure_mib
        raise BuildError(
            f"the monitor and the service {str(service)!r} do not fit in "
            f"memory.secure_mib = {mib}. Set it to {2 * mib} or more."
        ) from error


def build_bl31(platform_dir: Path, plat: str) -> Firmware:
    """BL31 for any other platform folder, which becomes plat/cna/`plat`."""
    return _build(platform_recipe(platform_dir, plat))


def platform_recipe(platform_dir: Path, plat: str) -> Recipe:
    return Recipe(source_tree(pins.TF_A), plat, {}, {f"plat/cna/{plat}": platform_dir})


def platforms(source_root: Path = CHECKOUT) -> list[str]:
    found = (source_root / "tf-a-plat").glob("*/platform.mk")
    return sorted(makefile.parent.name for makefile in found)


def check_platform(plat: str, source_root: Path = CHECKOUT) -> None:
    if plat not in (known := platforms(source_root)):
        raise BuildError(f"PLAT: there is no {plat!r}. Choose from {', '.join(known)}.")


def cna_recipe(
    config: Config, source_root: Path, service: str | Path, plat: str = PLATFORM
) -> Recipe:
    check_platform(plat, source_root)
    users_tree = supplied(TF_A, SUPPORTED)
    # A mutated copy need not bring the apps along.
    apps = source_root / "apps"
    apps = apps if apps.is_dir() else CHECKOUT / "apps"
    if service == LINKED:
        config.check_echo()
        chosen = {"CNA_SERVICE": LINKED}
        service_files = {f"cna/apps/{LINKED}": apps / LINKED}
    else:
        folder = find(service, apps)
        if folder == (apps / AGENT).resolve():
            config.check_agent()
        mbedtls = source_tree(pins.MBED_TLS)
        chosen = {"CNA_SANDBOXED": "service", "CNA_MBEDTLS": "mbedtls"}
        service_files = {
            "service": build(config, folder, source_root),
            "mbedtls/include": mbedtls / "include",
            "mbedtls/library": mbedtls / "library",
        }
    memcpy = source_tree(pins.NEWLIB) / pins.NEWLIB_MEMCPY
    return Recipe(
        upstream=users_tree.source if users_tree else source_tree(pins.TF_A),
        plat=plat,
        variables={
            "ENABLE_LTO": "1",
            "CNA_ROOT": "cna",
            **chosen,
            "CNA_CONFIG_DIR": "generated",
            "CNA_MEMCPY": "newlib/memcpy.S",
        },
        folders={
            "plat/cna/common": source_root / "tf-a-plat/common",
            f"plat/cna/{plat}": source_root / "tf-a-plat" / plat,
            "cna/services": source_root / "services",
            **service_files,
            "newlib": memcpy.parent,
        },
        files={"generated/cna_config.h": c_header(config)},
    )


@contextmanager
def laid_out(recipe: Recipe) -> Iterator[Path]:
    """Lock a TF-A tree that is ready for `recipe.make()`."""
    # Make's dependency files go stale when a source moves or a variable changes.
    names = [
        str(name) for path in recipe.folders.values() for name in files_under(path)
    ]
    key: list[Input] = [recipe.upstream, *recipe.make(), *names]
    with workspace(f"tf-a-{recipe.plat}", key, lambda t: _link(recipe, t)) as tree:
        for place, folder in recipe.folders.items():
            mirror(folder, tree / place)
        for place, text in recipe.files.items():
            write_if_changed(tree / place, text)
        yield tree


def _link(recipe: Recipe, tree: Path) -> None:
    """Link all but the folders that we fill, which a user's tree may have too."""
    ours = {Path(place).parts[0] for place in [*recipe.folders, *recipe.files]}
    (tree / "plat").mkdir()
    for folder, skipped in ((".", ours), ("plat", {"cna"})):
        for path in (recipe.upstream / folder).iterdir():
            if path.name not in skipped:
                (tree / folder / path.name).symlink_to(path)


def _build(recipe: Recipe) -> Firmware:
    def produce(step: Step) -> None:
        with laid_out(recipe) as tree:
            step.run([*recipe.make(), f"-j{JOBS}", "bl31"], cwd=tree)
            for result in ("bl31.bin", "bl31/bl31.elf", "bl31/bl31.map"):
                shutil.copy(next(tree.glob(f"build/*/*/{result}")), step.out)

    entry = cached(f"bl31-{recipe.plat}", recipe.inputs(), produce)
    return Firmware(entry / "bl31.bin", entry / "bl31.elf")
