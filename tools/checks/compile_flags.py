# SPDX-License-Identifier: BSD-3-Clause
"""The preprocessor flags that each of our C files is really compiled with."""

import json
import shlex
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from build import baseline, firmware, linux, qemu, service, uboot
from build.cache import scratch_step
from build.paths import BUILD, CHECKOUT
from build.step import BuildError
from build.trees import write_if_changed
from cna import config
from cna.config.model import AGENT_SECURE_MIB

ARM64 = "--target=aarch64-linux-gnu"
PATH_OPTIONS = ("-isystem", "-iquote", "-include", "-I")
# The rest steer GCC's code generation and warnings, and clang rejects many.
PORTABLE_PREFIXES = ("-D", "-U", "-std=", "-nostdinc", "-ffreestanding", "-O")
# The last one skips a size check against offsets generated for U-Boot proper.
SPL_FLAGS = ("-DCONFIG_XPL_BUILD", "-DCONFIG_SPL_BUILD", "-DDO_DEPS_ONLY")
DRY_RUN = ("--dry-run", "--always-make", "--jobs=1", "V=1")
BL31_SOURCE = "bl31/bl31_main.c"
FIRMWARE_FOLDERS = ("apps", "services", "tf-a-plat")
# Only the firmware of a sandboxed service has these.
SANDBOX_FOLDERS = ("sandbox", "secrets")


def flags_for(file: Path) -> list[str]:
    if file.is_relative_to(CHECKOUT / "sdk"):
        return [*_service_flags(CHECKOUT / "apps/echo"), f"-I{CHECKOUT}/apps/echo"]
    for folder in file.relative_to(CHECKOUT).parents:
        if (CHECKOUT / folder / "service.mk").exists():
            return _service_flags(CHECKOUT / folder)
    if file.relative_to(CHECKOUT).parts[0] in FIRMWARE_FOLDERS:
        if file.parent.name in SANDBOX_FOLDERS:
            return _firmware_flags(CHECKOUT / "apps/echo")
        for plat in firmware.platforms():
            if file.is_relative_to(CHECKOUT / "tf-a-plat" / plat):
                return _firmware_flags(plat=plat)
        return _firmware_flags()
    if file.is_relative_to(baseline.PLATFORM_DIR):
        return _baseline_flags()
    if file.is_relative_to(qemu.OVERLAY):
        return _qemu_flags(file.relative_to(qemu.OVERLAY))
    if file.is_relative_to(uboot.OVERLAY):
        return [*_u_boot_flags(), *(SPL_FLAGS if file.name.startswith("spl") else [])]
    for folder in file.parents:
        listed = folder / "compile_flags.txt"
        if (folder / "Kbuild").exists():
            includes = (folder / "include", CHECKOUT / "services/include")
            # For the tests' camera, which the lab's kernel cannot load.
            media = "-DCONFIG_MEDIA_CONTROLLER"
            return [*_module_flags(), media, *(f"-I{each}" for each in includes)]
        if listed.exists():
            return _portable([_config_flag(), *listed.read_text().splitlines()], folder)
    raise BuildError(f"{file}: add a compile_flags.txt beside it, for clang-tidy")


def _portable(words: Sequence[str], folder: Path) -> list[str]:
    """The flags that clang needs from a command that runs in `folder`."""
    return list(_portable_words(iter(words), folder))


def _portable_words(words: Iterator[str], folder: Path) -> Iterator[str]:
    for word in words:
        option = next((name for name in PATH_OPTIONS if word.startswith(name)), None)
        if option:
            yield option
            yield str(folder / (word.removeprefix(option) or next(words)))
        elif word.startswith(PORTABLE_PREFIXES):
            yield word


@cache
def _config_flag() -> str:
    write_if_changed(BUILD / "lint/cna_config.h", config.c_header(config.load()))
    return f"-I{BUILD}/lint"


@cache
def _firmware_flags(
    chosen: str | Path = service.LINKED, plat: str = firmware.PLATFORM
) -> list[str]:
    return _with_assertions(_recipe_flags(chosen, plat, "bl31", BL31_SOURCE))


@cache
def _service_flags(folder: Path) -> list[str]:
    return _recipe_flags(folder, firmware.PLATFORM, "service", "service/")


def _recipe_flags(chosen: str | Path, plat: str, target: str, source: str) -> list[str]:
    roomy = config.load().derive({"memory.secure_mib": AGENT_SECURE_MIB})
    recipe = firmware.recipe_for(roomy, CHECKOUT, chosen, plat, for_a_device=False)
    with scratch_step("firmware-flags") as step, firmware.laid_out(recipe) as build:
        # For the header that gives the service's sizes.
        step.run([*build.make, "service"])
        commands = step.run([*build.make, *DRY_RUN, target])
        flags = _compiling(source, commands, build.tree(target))
        # Findings should name our files, not their copies.
        flags = [str(build.original(Path(f))) if f[0] == "/" else f for f in flags]
    return [_config_flag(), *flags]


@cache
def _baseline_flags() -> list[str]:
    with scratch_step("baseline-flags") as step, baseline.laid_out() as tree:
        commands = step.run([*baseline.MAKE, *DRY_RUN, "bl31"], cwd=tree)
    return _with_assertions(_compiling(BL31_SOURCE, commands, tree))


def _compiling(source: str, commands: str, tree: Path) -> list[str]:
    command = next(line for line in commands.splitlines() if f" -c {source}" in line)
    return [ARM64, *_portable(shlex.split(command), tree)]


def _with_assertions(flags: list[str]) -> list[str]:
    return [*flags, "-UENABLE_ASSERTIONS", "-DENABLE_ASSERTIONS=1"]


@cache
def _qemu_commands() -> list[dict[str, str]]:
    database = qemu.build_folder() / "compile_commands.json"
    return list(json.loads(database.read_text()))


def _qemu_flags(name: Path) -> list[str]:
    for entry in _qemu_commands():
        if entry["file"].endswith(f"/{name}"):
            flags = _portable(shlex.split(entry["command"]), Path(entry["directory"]))
            # Our copy of a file must still find the headers beside QEMU's copy.
            neighbours = Path(entry["directory"], entry["file"]).parent
            return [f"-iquote{qemu.OVERLAY}/include", f"-iquote{neighbours}", *flags]
    raise BuildError(f"{qemu.OVERLAY / name}: QEMU's build does not compile it")


@cache
def _u_boot_flags() -> list[str]:
    # SPL and a release's U-Boot are built in the same tree, with other options and
    # other versions of our headers. So ours, and the kept ones, come first.
    kept = uboot.generated_headers()
    own = (kept, uboot.OVERLAY / "include", CHECKOUT / "services/include")
    flags = _kbuild_flags(kept / uboot.COMMAND_RECORD, uboot.build_folder())
    return [*(f"-I{folder}" for folder in own), *flags]


@cache
def _module_flags() -> list[str]:
    record = linux.fec_module(patched=False).with_name(".fec_main.o.cmd")
    return _kbuild_flags(record, linux.kernel_build())


def _kbuild_flags(record: Path, folder: Path) -> list[str]:
    command = record.read_text().splitlines()[0]
    return [ARM64, *_portable(shlex.split(command), folder)]
