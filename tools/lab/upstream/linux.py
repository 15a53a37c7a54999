# SPDX-License-Identifier: BSD-3-Clause
"""The lab's kernel, and the modules and device trees built against it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from lab.upstream import pins
from lab.upstream.cache import cached, workspace
from lab.upstream.paths import CHECKOUT
from lab.upstream.sources import apply_patch, source_tree
from lab.upstream.step import CROSS_COMPILE, JOBS, BuildError, Step
from lab.upstream.trees import overlay

OPTIONS = Path(__file__).with_name("linux.config")
DRIVER_PATCH = CHECKOUT / "linux-fec-smc.patch"
DRIVER_FOLDER = "drivers/net/ethernet/freescale"
# All that the patch may change.
PATCHED_FOLDERS = (DRIVER_FOLDER, "Documentation/devicetree/bindings/net")
STOCK_DEVICE_TREE = "arch/arm64/boot/dts/freescale/imx8mq-nitrogen.dts"

KBUILD_VARIABLES = (
    "ARCH=arm64",
    f"CROSS_COMPILE={CROSS_COMPILE}",
    "KBUILD_BUILD_USER=cna",
    "KBUILD_BUILD_HOST=lab",
    "KBUILD_BUILD_VERSION=1",
    "KBUILD_BUILD_TIMESTAMP=@0",
)
# What an out-of-tree module's build reads, and vmlinux for a debugger.
KEPT_FILES = (".config", "Makefile", "Module.symvers", "System.map", "vmlinux")
KEPT_FOLDERS = ("include", "arch/arm64/include", "scripts")


def source() -> Path:
    return source_tree(pins.LINUX)


def kernel() -> Path:
    """The uncompressed arm64 Image."""
    return kernel_build() / "Image"


def kernel_build() -> Path:
    """The folder with Image, vmlinux, modules/ and the generated headers."""
    tree = source()
    options = _wanted_options()

    def produce(step: Step) -> None:
        with workspace("linux", [tree]) as objects:
            make = _make(tree, f"O={objects}")
            step.run([*make, f"KCONFIG_ALLCONFIG={OPTIONS}", "allnoconfig"])
            _check_options(options, objects / ".config")
            step.run([*make, "Image", "modules"])
            _keep_results(objects, step.out)

    return cached("linux", [tree, *options, *KBUILD_VARIABLES], produce)


def fec_module(patched: bool) -> Path:
    """fec.ko, as released or with the SMC patch."""

    def lay_out(step: Step) -> Path:
        copy_patched_folders(step.out)
        if patched:
            apply_patch(step, DRIVER_PATCH, step.out)
        return step.out / DRIVER_FOLDER

    build = kernel_build()
    name = "fec-smc" if patched else "fec-stock"
    inputs = [build, DRIVER_PATCH] if patched else [build]
    entry = cached(name, inputs, lambda step: _make_modules(step, build, lay_out(step)))
    return entry / DRIVER_FOLDER / "fec.ko"


def module(folder: Path, include_dirs: Sequence[Path] = ()) -> Path:
    """Build a copy of an out-of-tree module. Returns the folder with its .ko."""
    build = kernel_build()

    def produce(step: Step) -> None:
        overlay(folder, step.out)
        for include_dir in include_dirs:
            overlay(include_dir, step.out / "include")
        _make_modules(step, build, step.out, f"-I{step.out}/include")

    return cached(f"module-{folder.name}", [build, folder, *include_dirs], produce)


def device_tree(dts: Path, include_dirs: Sequence[Path] = ()) -> Path:
    """Compile a .dts, which may include its neighbours and the kernel's files."""
    tree = source()
    dts = dts.resolve()
    own_folders = [dts.parent, *(folder.resolve() for folder in include_dirs)]
    search = [*own_folders, (tree / STOCK_DEVICE_TREE).parent, tree / "include"]
    dtb = f"{dts.stem}.dtb"

    def produce(step: Step) -> None:
        cpp = ["cpp", "-nostdinc", "-undef", "-D__DTS__", "-x", "assembler-with-cpp"]
        step.run([*cpp, *(f"-I{folder}" for folder in search), dts, "-o", "whole.dts"])
        step.run(["dtc", "--quiet", "--out", dtb, "whole.dts"])

    return cached(f"dtb-{dts.stem}", [tree, dts, *own_folders], produce) / dtb


def stock_device_tree() -> Path:
    return device_tree(source() / STOCK_DEVICE_TREE)


def copy_patched_folders(target: Path) -> None:
    """Copy, unpatched, the part of the kernel that the patch applies to."""
    for folder in PATCHED_FOLDERS:
        shutil.copytree(source() / folder, target / folder)


def _make(tree: Path, *variables: str) -> list[str | Path]:
    return ["make", f"-j{JOBS}", "-C", tree, *KBUILD_VARIABLES, *variables]


def _make_modules(step: Step, build: Path, folder: Path, flags: str = "") -> None:
    variables = (f"O={build}", f"M={folder}", f"KCFLAGS=-Werror {flags}")
    step.run([*_make(source(), *variables), "modules"])


def _wanted_options() -> list[str]:
    lines = OPTIONS.read_text().splitlines()
    return sorted(line for line in lines if line.startswith("CONFIG_"))


def _check_options(wanted: list[str], config: Path) -> None:
    # Kconfig drops an option in silence when its dependencies are unmet.
    if dropped := sorted(set(wanted) - set(config.read_text().splitlines())):
        raise BuildError(
            f"{OPTIONS}: Kconfig did not accept {', '.join(dropped)}. "
            "Check the spelling, and add what each depends on."
        )


def _keep_results(objects: Path, out: Path) -> None:
    shutil.copy(objects / "arch/arm64/boot/Image", out)
    for name in KEPT_FILES:
        shutil.copy2(objects / name, out)
    for name in KEPT_FOLDERS:
        shutil.copytree(objects / name, out / name, symlinks=True)
    (out / "modules").mkdir()
    for name in (objects / "modules.order").read_text().split():
        shutil.copy(objects / name, out / "modules")
