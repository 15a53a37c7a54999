# SPDX-License-Identifier: BSD-3-Clause
"""The lab's kernel, and the modules and device trees built against it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from build import kernels
from build.cache import cached, workspace
from build.driver_source import DRIVER_FOLDER, driver_source
from build.kernels import Kernel
from build.step import CROSS_COMPILE, JOBS, BuildError, Step
from build.trees import mirror, overlay

OPTIONS = Path(__file__).with_name("linux.config")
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
    return kernels.chosen().source


def kernel() -> Path:
    """The uncompressed arm64 Image."""
    return kernel_build() / "Image"


def kernel_build() -> Path:
    """The folder with Image, vmlinux, modules/ and the generated headers."""
    chosen = kernels.chosen()
    options = _wanted_options(chosen)

    def produce(step: Step) -> None:
        # A patch that does not fit should fail now, not in some minutes.
        driver_source(chosen, patched=True)
        with _build_folders(chosen) as (tree, objects):
            wanted = objects / "wanted.config"
            wanted.write_text("".join(f"{option}\n" for option in options))
            make = _make(tree, f"O={objects}")
            step.run([*make, f"KCONFIG_ALLCONFIG={wanted}", "allnoconfig"])
            _check_options(options, objects / ".config")
            # Tracking macros serves only error messages, and takes a tenth of the time.
            step.run([*make, "KCFLAGS=-ftrack-macro-expansion=0", "Image", "modules"])
            _keep_results(objects, step.out)

    return cached("linux", [chosen.source, *options, *KBUILD_VARIABLES], produce)


def fec_module(patched: bool) -> Path:
    """fec.ko, as released or with the SMC patch."""
    driver = driver_source(kernels.chosen(), patched)
    build = kernel_build()

    def produce(step: Step) -> None:
        shutil.copytree(driver, step.out / DRIVER_FOLDER)
        _make_modules(step, build, step.out / DRIVER_FOLDER)

    entry = cached("fec-smc" if patched else "fec-stock", [build, driver], produce)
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


@contextmanager
def _build_folders(chosen: Kernel) -> Iterator[tuple[Path, Path]]:
    """The sources to compile, and a folder for the objects."""
    if not chosen.users_tree:
        with workspace("linux", [chosen.source]) as objects:
            yield chosen.source, objects
        return

    def prepare(folder: Path) -> None:
        shutil.copytree(chosen.source, folder / "source", symlinks=True)
        (folder / "objects").mkdir()

    # Each edit makes a snapshot with a new path, where Kbuild would start afresh.
    identity = [str(chosen.users_tree.origin), chosen.series.name]
    with workspace("linux-supplied", identity, prepare) as folder:
        mirror(chosen.source, folder / "source")
        yield folder / "source", folder / "objects"


def _make(tree: Path, *variables: str) -> list[str | Path]:
    return ["make", f"-j{JOBS}", "-C", tree, *KBUILD_VARIABLES, *variables]


def _make_modules(step: Step, build: Path, folder: Path, flags: str = "") -> None:
    variables = (f"O={build}", f"M={folder}", f"KCFLAGS=-Werror {flags}")
    step.run([*_make(source(), *variables), "modules"])


def _wanted_options(chosen: Kernel) -> list[str]:
    files = (OPTIONS, OPTIONS.with_stem(f"linux-{chosen.series.name}"))
    lines = (line for file in files for line in file.read_text().splitlines())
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
    # Linux 5.10 lists each module's .ko, and 6.12 its .o.
    for name in (objects / "modules.order").read_text().split():
        shutil.copy((objects / name).with_suffix(".ko"), out / "modules")
