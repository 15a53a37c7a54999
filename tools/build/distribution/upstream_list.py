# SPDX-License-Identifier: BSD-3-Clause
"""UPSTREAM.md: the versions that a release was made from, and their licences."""

import hashlib
import subprocess
from collections.abc import Sequence

from build import pins
from build.pins import Pin
from build.sbom import notices
from build.sbom.compiled import Used
from build.sbom.projects import PROJECTS
from build.sources import download
from build.step import CROSS_COMPILE

TEMPLATE = """\
# Upstream versions and licences

## In the firmware

Ship `licenses/` with the firmware. It has CNA's licence, and for each project here
the licence texts and the notices of the files that were compiled. Where a file
offers a choice, `bl31.bin` takes the licence that is not the GPL.

`u-boot.bin` is under the GPL, so its source must go with it. That is Debian's two
tarballs in `sources/`, with CNA's changes and build scripts in the sdist in `python/`.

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


def document(compiled: Sequence[Used]) -> str:
    every_pin = [pin for pin in vars(pins).values() if isinstance(pin, Pin)]
    built = {used.pin.package for used in compiled}
    return TEMPLATE.format(
        built="\n".join(sorted(map(_built_row, compiled))),
        compiler=_compiler(),
        others="\n".join(
            f"| {pin.package} | {pin.version} | {PROJECTS[pin.package].licence} |"
            for pin in every_pin
            if pin.package not in built
        ),
    )


def _built_row(used: Used) -> str:
    pin = used.pin
    own = PROJECTS[pin.package].licence
    licences = [own, *sorted(notices.licences(used.files) - {own})]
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
