# SPDX-License-Identifier: BSD-3-Clause
"""Build cna.ko, for the lab's kernel, for Debian's, or for a kernel's build folder."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from build import cli, linux
from build.cache import cached, scratch_step
from build.debian.kernel import DebianKernel
from build.debian.kernel import kernel as debian_kernel
from build.paths import BUILD, CHECKOUT
from build.step import CROSS_COMPILE, JOBS, BuildError, Step
from build.trees import write_if_changed

FOLDER = CHECKOUT / "linux"
FIRMWARE_HEADERS = CHECKOUT / "services/include"
NAME = "cna.ko"


def source() -> Path:
    """The source package, which needs nothing else of this checkout."""

    def produce(step: Step) -> None:
        step.run(["make", "-C", FOLDER, "source"], env={"DESTDIR": f"{step.out}/cna"})

    return cached("cna-source", [FOLDER, FIRMWARE_HEADERS], produce) / "cna"


def cna_module(kernel: DebianKernel | None = None) -> Path:
    """For the lab's kernel, or for one of Debian's."""
    build = kernel.build_module if kernel else linux.module
    return build(source()) / NAME


def store_helper() -> Path:
    """A root tree with cna-store and its unit. It needs Debian 12's glibc or later."""
    package = source()

    def produce(step: Step) -> None:
        shutil.copytree(package, step.out / "source")
        make = ["make", "-C", "source/store", f"CROSS_COMPILE={CROSS_COMPILE}"]
        flags = ["CFLAGS=-O2 -Wall -Wextra -Werror", "LDFLAGS=-s", "PREFIX=/usr"]
        step.run([*make, *flags, "install"], env={"DESTDIR": f"{step.out}/root"})
        shutil.rmtree(step.out / "source")

    return cached("cna-store", [package], produce) / "root"


def built_against(kdir: Path) -> bytes:
    """For a user's kernel. Its tree is too large to hash, so nothing is cached."""
    config = kdir / "include/config/auto.conf"
    if not config.is_file():
        raise BuildError(
            f"KDIR: {kdir} has no {config.relative_to(kdir)}. "
            "Name a kernel's headers, or the folder in which it was built."
        )
    options = {line.partition("=")[0] for line in config.read_text().splitlines()}
    needed = {"CONFIG_ARM64", "CONFIG_MODULES", "CONFIG_PHYLIB", "CONFIG_CRC32"}
    if missing := sorted(needed - options):
        raise BuildError(f"KDIR: that kernel lacks {', '.join(missing)}")
    with scratch_step("module") as step:
        shutil.copytree(source(), step.out, dirs_exist_ok=True)
        make = ["make", f"-j{JOBS}", "ARCH=arm64", f"CROSS_COMPILE={CROSS_COMPILE}"]
        step.run(make, env={"KDIR": str(kdir)})
        return (step.out / NAME).read_bytes()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m build.module", description=__doc__)
    parser.add_argument("--kdir", type=Path)
    parser.add_argument("--debian", metavar="SERIES")
    parser.add_argument("--output", type=Path, default=BUILD / "module")
    arguments = parser.parse_args()
    output = arguments.output.expanduser() / NAME
    # A failed build must not leave a module for some other kernel.
    output.unlink(missing_ok=True)
    ways = {
        "KDIR": arguments.kdir,
        "DEBIAN": arguments.debian,
        "LINUX and LINUX_SRC": any(map(os.environ.get, ("CNA_LINUX", "CNA_LINUX_SRC"))),
    }
    if len(given := [name for name in ways if ways[name]]) > 1:
        raise BuildError(f"{given[0]} names the kernel, so leave out {given[1]}")
    if arguments.kdir:
        built = built_against(arguments.kdir.expanduser().resolve())
    elif arguments.debian:
        kernel = debian_kernel(arguments.debian)
        built = cna_module(kernel).read_bytes()
        link = output.with_name("kernel")
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(kernel.tree)
    else:
        built = cna_module().read_bytes()
    write_if_changed(output, built)
    print(output)


if __name__ == "__main__":
    sys.exit(cli.run("module", main, status_if_stopped=130))
