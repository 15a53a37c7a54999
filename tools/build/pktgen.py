# SPDX-License-Identifier: BSD-3-Clause
"""Build tools/pktgen. Run as a program, put both builds in build/pktgen/."""

import shutil
import sys
from pathlib import Path

from build.cache import cached
from build.paths import BUILD, CHECKOUT
from build.step import CROSS_COMPILE, BuildError, Step

SOURCES = CHECKOUT / "tools/pktgen"
PROTOCOL = CHECKOUT / "apps/echo/echo_bench.h"
FLAGS = (
    "-std=c11",
    "-D_GNU_SOURCE",
    "-O2",
    "-Wall",
    "-Wextra",
    "-Wconversion",
    "-Wshadow",
    "-Werror",
)


def build_host(*extra_flags: str) -> Path:
    return _build("pktgen-host", ["gcc", *extra_flags])


def build_board() -> Path:
    """Static, so that it runs on any arm64 root file system."""
    return _build("pktgen-arm64", [f"{CROSS_COMPILE}gcc", "-static", "-s"])


def _build(name: str, compiler: list[str]) -> Path:
    def produce(step: Step) -> None:
        sources = sorted(SOURCES.glob("*.c"))
        step.run([*compiler, *FLAGS, f"-I{PROTOCOL.parent}", *sources, "-o", "pktgen"])

    return cached(name, [SOURCES, PROTOCOL, *compiler, *FLAGS], produce) / "pktgen"


def main() -> None:
    try:
        programs = {"host": build_host(), "arm64": build_board()}
    except BuildError as error:
        sys.exit(str(error))
    for machine, program in programs.items():
        folder = BUILD / "pktgen" / machine
        folder.mkdir(parents=True, exist_ok=True)
        print(shutil.copy(program, folder))


if __name__ == "__main__":
    main()
