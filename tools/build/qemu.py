# SPDX-License-Identifier: BSD-3-Clause
"""QEMU with the nitrogen8m machine: Debian's tree, our patch and our files."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from build import pins
from build.cache import cached, workspace
from build.paths import CHECKOUT, cache_root
from build.sources import apply_patch, unpack
from build.step import JOBS, BuildError, Step
from build.trees import overlay, write_if_changed

OVERLAY = CHECKOUT / "tools/qemu"
PATCH = "upstream.patch"
COMPILER = Path(__file__).with_name("qemu-cc.sh")
PROGRAM = "qemu-system-aarch64"
MESON_FILE = "hw/arm/meson.build"
FIRST_HEADER = "qemu/osdep.h"
# The libraries with the most files, and the levels that COMPILER gives those.
HEADER_VARIANTS = (
    ("libqemuutil.a", "-O0"),
    ("libqemuutil.a", "-O2"),
    ("libcommon.a", "-O2"),
)

# Our files hang on imx8mp-evk's symbol, which selects the devices they reuse.
DEVICES = "CONFIG_FSL_IMX8MP_EVK=y\nCONFIG_GENERIC_LOADER=y\n"
# QEMU's I2C multiplexer, which that symbol does not select.
BORROWED = ("hw/i2c/i2c_mux_pca954x.c", "hw/i2c/smbus_slave.c")
OPTIONS = (
    "--target-list=aarch64-softmmu",
    "--without-default-features",
    "--without-default-devices",
    "--with-devices-aarch64=lab",
    "--enable-tcg",
    "--enable-fdt=system",
    "--enable-slirp",
    "--disable-download",
    "--disable-install-blobs",
    "--disable-debug-info",
    "--disable-qom-cast-debug",
    "--disable-werror",
    "--extra-cflags=-Wno-invalid-pch",
)
TREE_INPUTS = (repr(pins.QEMU), DEVICES, COMPILER, *OPTIONS)


def qemu(sources: Path = OVERLAY) -> Path:
    """The emulator. After the first build, only what changed is compiled."""

    def produce(step: Step) -> None:
        with workspace("qemu", TREE_INPUTS, lambda new: _configure(step, new)) as work:
            _update_tree(step, work, sources)
            step.run(["ninja", f"-j{JOBS}", PROGRAM], cwd=work / "build")
            shutil.copy(work / "build" / PROGRAM, step.out)

    return cached("qemu", [*TREE_INPUTS, sources, Path(__file__)], produce) / PROGRAM


def build_folder() -> Path:
    """Where the emulator was compiled; it holds compile_commands.json."""
    qemu()
    with workspace("qemu", TREE_INPUTS, _missing) as work:
        return work / "build"


def _missing(work: Path) -> None:
    raise BuildError(f"QEMU is cached, but {work} is gone. Delete the whole cache.")


def _configure(step: Step, work: Path) -> None:
    tree = work / "src"
    unpack(pins.QEMU, step, tree)
    # Debian strips the firmware blobs that this file lists.
    (tree / "pc-bios/meson.build").write_text("roms = []\n")
    (tree / "configs/devices/aarch64-softmmu/lab.mak").write_text(DEVICES)
    (work / "build").mkdir()
    python = cache_root() / "venv/bin/python"
    tools = (f"--python={python}", f"--cc={shutil.copy(COMPILER, work)}")
    step.run([tree / "configure", *tools, *OPTIONS], cwd=work / "build")
    _precompile(step, work / "build")


def _precompile(step: Step, build: Path) -> None:
    """Most of QEMU's files take less time than the header that they all start with.

    GCC takes the variant that fits a file's options, or else the header itself.
    """
    step.run(["ninja", "config-poison.h"], cwd=build)
    commands = json.loads((build / "compile_commands.json").read_text())
    variants = build / f"{FIRST_HEADER}.gch"
    variants.mkdir(parents=True)
    for library, level in HEADER_VARIANTS:
        entry = next(e for e in commands if e["output"].startswith(library))
        words = shlex.split(entry["command"])
        compiler = words[: words.index("-MD")]
        header = f"../src/include/{FIRST_HEADER}"
        output = variants / f"{library}{level}"
        step.run([*compiler, level, header, "-o", output], cwd=build)


def _update_tree(step: Step, work: Path, sources: Path) -> None:
    """Patch copies of the originals, so that ninja sees only real changes."""
    tree, originals = work / "src", work / "originals"
    patched = re.findall(r"^--- a/(\S+)", (sources / PATCH).read_text(), re.MULTILINE)
    for name in (*patched, MESON_FILE):
        if not (originals / name).exists():
            write_if_changed(originals / name, (tree / name).read_bytes())

    with TemporaryDirectory() as scratch:
        staged = Path(scratch)
        overlay(originals, staged)
        apply_patch(step, sources / PATCH, staged)
        for folder in ("hw", "include", "target"):
            overlay(sources / folder, staged / folder)
        meson = (staged / MESON_FILE).read_text() + _meson_rule(sources)
        (staged / MESON_FILE).write_text(meson)
        overlay(staged, tree)


def _meson_rule(sources: Path) -> str:
    names = sorted(path.relative_to(sources) for path in sources.glob("hw/*/*.c"))
    files = "".join(f"  '../../{name}',\n" for name in (*names, *BORROWED))
    return f"arm_ss.add(when: 'CONFIG_FSL_IMX8MP_EVK', if_true: files(\n{files}))\n"


if __name__ == "__main__":
    try:
        print(qemu(Path(sys.argv[1]).resolve() if sys.argv[1:] else OVERLAY))
    except BuildError as error:
        sys.exit(str(error))
