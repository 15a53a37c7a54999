# SPDX-License-Identifier: BSD-3-Clause
"""UPSTREAM.md: the versions that a release was made from, and their licences."""

import hashlib
import subprocess
from collections.abc import Mapping

from build import pins
from build.distribution import notices
from build.distribution.compiled import Files
from build.pins import Pin
from build.sources import download
from build.step import CROSS_COMPILE

# Each project's own, by Debian's name for it. Single files may add others.
LICENCES = {
    "arm-trusted-firmware": "BSD-3-Clause",
    "linux": "GPL-2.0-only",
    "lwip": "BSD-3-Clause",
    "mbedtls": "Apache-2.0 OR GPL-2.0-or-later",
    "newlib": "BSD-3-Clause",
    "qemu": "GPL-2.0-only",
    "u-boot": "GPL-2.0-or-later",
}

TEMPLATE = """\
# Upstream versions and licences

## In the firmware

Ship `licenses/` with `bl31.bin`. It has CNA's licence, and for each project here
the licence texts and the notices of every file that was compiled. Where a file
offers a choice, the firmware takes the licence that is not the GPL.

| Project | Built from | Licences |
|---|---|---|
{built}

The compiler was {compiler}.
A sandboxed service may hold routines of its libgcc, under GPL-3.0-or-later WITH
GCC-exception-3.1, which asks nothing of the binary.

## Not in the firmware

The patches, and the demo that the package builds, are made for these.

| Project | Debian's version | Licence |
|---|---|---|
{others}
"""


def document(compiled: Mapping[Pin, Files]) -> str:
    every_pin = [pin for pin in vars(pins).values() if isinstance(pin, Pin)]
    built = {pin.package for pin in compiled}
    return TEMPLATE.format(
        built="\n".join(sorted(_built_row(*item) for item in compiled.items())),
        compiler=_compiler(),
        others="\n".join(
            f"| {pin.package} | {pin.version} | {LICENCES[pin.package]} |"
            for pin in every_pin
            if pin.package not in built
        ),
    )


def _built_row(pin: Pin, files: Files) -> str:
    own = LICENCES[pin.package]
    licences = [own, *sorted(notices.licences(files) - {own})]
    return f"| {pin.package} | {_origin(pin)} | {'; '.join(licences)} |"


def _origin(pin: Pin) -> str:
    """The files themselves, since another release stands in for a pin that is gone."""
    return "; ".join(
        f"`{file.name}`, SHA-256 {hashlib.sha256(file.read_bytes()).hexdigest()}"
        for file in sorted(download(pin).glob("*.tar.*"))
    )


def _compiler() -> str:
    command = [f"{CROSS_COMPILE}gcc", "--version"]
    return subprocess.check_output(command, text=True).splitlines()[0]
