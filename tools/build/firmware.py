# SPDX-License-Identifier: BSD-3-Clause
"""Run tf-a-plat/Makefile in the cache, and put a manifest in what it builds."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from build.cache import Input, cached, workspace
from build.firmware_sources import BY_VARIABLE
from build.paths import CHECKOUT
from build.service import AGENT, LINKED, find
from build.sources import source_tree
from build.step import CROSS_COMPILE, JOBS, BuildError, Step, say
from build.supplied import TF_A, supplied
from build.trees import files_under, mirror, write_if_changed
from cna.config import Config, c_header, manifest, slot

PLATFORM = "nitrogen8m"
# tf-a-plat/common/compat/compat.mk has the differences. 2.8 includes NXP's lf_v2.8.
SUPPORTED = ("2.8", "2.12")
OUR_FOLDERS = ("tf-a-plat", "services", "sdk", f"apps/{LINKED}")
VERSION_FILE = "tools/cna/__init__.py"
USERS_SERVICE = "apps/service"
IMAGES = ("bl31.bin", "bl31.elf")
SERVICE_ELF = "service.elf"
WARNING = re.compile(r"^service/.*\bwarning: .*", re.MULTILINE)
TOO_LARGE = re.compile("BL31 image has exceeded its limit|region `RAM' overflowed")


@dataclass(frozen=True)
class Firmware:
    bin: Path
    elf: Path

    @property
    def service_elf(self) -> Path:
        """Only a sandboxed service has one."""
        return self.elf.with_name(SERVICE_ELF)


@dataclass(frozen=True)
class Recipe:
    """All that the compiler's output depends on."""

    # Ours and the service's, by their place in a checkout.
    folders: Mapping[str, Path]
    # The upstream trees and the other variables, by their names for make.
    trees: Mapping[str, Path]
    variables: Mapping[str, str]
    # cna_config.h, or empty unless the service includes it.
    header: str

    def inputs(self) -> list[Input]:
        named = (self.folders, self.trees, self.variables)
        parts = (part for table in named for item in table.items() for part in item)
        return [CHECKOUT / VERSION_FILE, self.header, *parts]


@dataclass(frozen=True)
class Build:
    """A copy of a recipe's folders, so that another checkout's build is incremental."""

    recipe: Recipe
    root: Path

    @property
    def out(self) -> Path:
        return self.root / "out"

    @property
    def make(self) -> list[str]:
        variables = {
            **self.recipe.variables,
            **self.recipe.trees,
            "O": self.out,
            "CONFIG_H": self.root / "cna_config.h" if self.recipe.header else "",
            # Whatever the environment holds.
            "MANIFEST": "",
        }
        words = (f"{name}={value}" for name, value in variables.items())
        return ["make", f"-j{JOBS}", "-C", str(self.root / "tf-a-plat"), *words]

    def tree(self, target: str) -> Path:
        """Where the compiler runs for the target `bl31` or `service`."""
        return self.out / "cna-work" / target

    def original(self, path: Path) -> Path:
        """What a path in one of those trees is a link to, or a copy of."""
        path = path.resolve()
        for place, folder in self.recipe.folders.items():
            if path.is_relative_to(copy := self.root.resolve() / place):
                return folder / path.relative_to(copy)
        return path


def firmware(
    config: Config,
    source_root: Path = CHECKOUT,
    service: str | Path = LINKED,
    plat: str = PLATFORM,
) -> Firmware:
    """CNA's BL31, from the services/, apps/ and tf-a-plat/ in `source_root`."""
    recipe = recipe_for(config, source_root, service, plat)
    try:
        compiled = _compile(recipe)
    except BuildError as error:
        if not TOO_LARGE.search(str(error)):
            raise
        mib = config.memory.secure_mib
        raise BuildError(
            f"the monitor and the service {str(service)!r} do not fit in "
            f"memory.secure_mib = {mib}. Set it to {2 * mib} or more."
        ) from error
    is_agent = recipe.variables["SERVICE"] == AGENT
    blob = manifest.compile_config(config, "agent" if is_agent else "another")

    def embed(step: Step) -> None:
        shutil.copytree(compiled, step.out, dirs_exist_ok=True)
        for image in (step.out / name for name in IMAGES):
            image.write_bytes(slot.embed(image.read_bytes(), blob))

    entry = cached("manifest", [compiled, blob], embed)
    return Firmware(*(entry / name for name in IMAGES))


def platforms(source_root: Path = CHECKOUT) -> list[str]:
    found = (source_root / "tf-a-plat").glob("*/platform.mk")
    return sorted(makefile.parent.name for makefile in found)


def check_platform(plat: str, source_root: Path = CHECKOUT) -> None:
    if plat not in (known := platforms(source_root)):
        raise BuildError(f"PLAT: there is no {plat!r}. Choose from {', '.join(known)}.")


def recipe_for(
    config: Config,
    source_root: Path,
    service: str | Path,
    plat: str = PLATFORM,
    for_a_device: bool = True,
) -> Recipe:
    def ours(place: str) -> Path:
        """A changed copy need not bring every folder along."""
        return (source_root if (source_root / place).is_dir() else CHECKOUT) / place

    check_platform(plat, source_root)
    folders = {place: ours(place) for place in OUR_FOLDERS}
    needed = ["TFA_SRC", "NEWLIB_SRC"]
    if service == LINKED:
        config.check_echo()
        place = f"apps/{LINKED}"
    else:
        folder, place = find(service, ours("apps")), USERS_SERVICE
        if folder == (ours("apps") / AGENT).resolve():
            if for_a_device:
                config.check_agent()
            place = f"apps/{AGENT}"
        folders[place] = folder
        needed += ["LIBC_SRC", "MBEDTLS_SRC"]
        needed += ["LWIP_SRC"] if _mentions(folder, b"LWIP_DIR") else []

    trees = {variable: source_tree(BY_VARIABLE[variable].pin) for variable in needed}
    if users_tree := supplied(TF_A, SUPPORTED):
        trees["TFA_SRC"] = users_tree.source
    variables = {
        "PLAT": plat,
        "SERVICE": Path(place).name,
        "SECURE_MIB": str(config.memory.secure_mib),
        "QUEUE_KIB": str(config.memory.queue_kib),
        "CROSS_COMPILE": CROSS_COMPILE,
    }
    has_header = _mentions(folders[place], b"cna_config.h")
    return Recipe(folders, trees, variables, c_header(config) if has_header else "")


def _mentions(folder: Path, text: bytes) -> bool:
    return any(text in (folder / name).read_bytes() for name in files_under(folder))


@contextmanager
def laid_out(recipe: Recipe) -> Iterator[Build]:
    """Lock a folder that is ready for `make`."""
    service = recipe.variables["SERVICE"]
    # Services of different files would only undo each other's builds.
    names = map(str, files_under(recipe.folders[f"apps/{service}"]))
    with workspace(f"bl31-{service}", [*recipe.trees.values(), *names]) as root:
        for place, folder in recipe.folders.items():
            mirror(folder, root / place)
        write_if_changed(root / VERSION_FILE, (CHECKOUT / VERSION_FILE).read_bytes())
        write_if_changed(root / "cna_config.h", recipe.header)
        yield Build(recipe, root)


def _compile(recipe: Recipe) -> Path:
    def produce(step: Step) -> None:
        with laid_out(recipe) as build:
            for warning in WARNING.findall(step.run(build.make)):
                say(warning)
            for result in filter(Path.is_file, build.out.iterdir()):
                shutil.copy(result, step.out)

    return cached(f"bl31-{recipe.variables['PLAT']}", recipe.inputs(), produce)
