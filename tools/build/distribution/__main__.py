# SPDX-License-Identifier: BSD-3-Clause
"""Gather the firmware, the drivers, the package and their licences in one folder."""

import argparse
import hashlib
import os
import shutil
import sys
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

from build import cli, firmware, module, pins, sbom, uboot
from build.distribution import upstream_list
from build.paths import CHECKOUT
from build.sbom import binaries, compiled, notices, spdx
from build.sbom.part import Part
from build.sources import download
from build.step import BuildError, say
from build.trees import files_under, write_if_changed
from cna import __version__, config

NAME = f"cna-{__version__}"
CHECKSUMS = "SHA256SUMS"
UPSTREAM = "UPSTREAM.md"
FIRMWARE = Path("firmware", firmware.PLATFORM)


def add_firmware(release: Path, config_file: Path, service: str) -> None:
    chosen = config.load(config_file)
    built = firmware.firmware(chosen, service=service)
    folder, u_boot = release / FIRMWARE, uboot.build()
    write_if_changed(folder / "bl31.bin", built.bin.read_bytes())
    write_if_changed(folder / "u-boot.bin", u_boot.bin.read_bytes())
    write_if_changed(folder / "cna.toml", config_file.read_bytes())
    write_if_changed(folder / "service.txt", f"{Path(service).resolve().name}\n")
    for key in chosen.unfit_to_ship():
        say(f"warning: {key} is on. Never ship this image.")

    trees = [*compiled.in_bl31(chosen, service), compiled.in_u_boot(u_boot.elf)]
    for used in trees:
        text = notices.document(used.tree, used.files)
        write_if_changed(release / f"licenses/{used.pin.package}.txt", text)
    write_if_changed(release / UPSTREAM, upstream_list.document(trees))
    for tarball in download(pins.U_BOOT).glob("*.tar.*"):
        write_if_changed(release / "sources" / tarball.name, tarball.read_bytes())


def add_bill_of_materials(release: Path, config_file: Path, service: str) -> None:
    built = binaries.bl31(config.load(config_file), service), binaries.u_boot()
    parts = [replace(part, file_name=f"./{FIRMWARE}/{part.name}") for part in built]
    top = Part("cna", __version__, purpose="ARCHIVE", parts=parts)
    files = {str(name): (release / name).read_bytes() for name in files_under(release)}
    write_if_changed(release / f"{NAME}{sbom.SUFFIX}", spdx.text(top, files))


def add_package(release: Path) -> Path:
    """Returns the sdist."""
    folder = release / "python"
    [sdist], _ = (
        list(builder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"]))
        for builder in (SdistBuilder, WheelBuilder)
    )
    return Path(sdist)


def add_sources(release: Path, sdist: Path) -> None:
    """From the sdist, which has no stray file of the checkout."""
    with tarfile.open(sdist) as archive:
        for member in archive:
            place = place_of(Path(member.name).relative_to(NAME))
            if place and (content := archive.extractfile(member)):
                write_if_changed(release / place, content.read())


def place_of(name: Path) -> Path | None:
    top = name.parts[0]
    if top == "boot" or name.match("linux*.patch"):
        return "patches" / name
    if CHECKOUT / name in uboot.INTERFACES:
        return Path("patches/boot/u-boot", uboot.INTERFACE_IN_TREE).with_name(name.name)
    if top == "LICENSE":
        return Path("licenses/cna.txt")
    if top == "LICENSES" and name.suffix == ".txt":
        return Path("licenses", name.name)
    return None


def add_module(release: Path) -> None:
    source = module.source()
    for name in files_under(source):
        write_if_changed(release / "module" / name, (source / name).read_bytes())


def add_checksums(release: Path) -> None:
    lines = (
        f"{hashlib.sha256((release / name).read_bytes()).hexdigest()}  {name}\n"
        for name in files_under(release)
    )
    write_if_changed(release / CHECKSUMS, "".join(lines))


def remove_earlier(release: Path) -> None:
    """A failed build must not leave an older release where it could be shipped."""
    if not release.exists():
        return
    if not all((release / name).is_file() for name in (CHECKSUMS, UPSTREAM)):
        raise BuildError(f"{release} is in the way, and `make dist` did not write it")
    shutil.rmtree(release)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make dist", description=__doc__)
    parser.add_argument("--config", type=Path, required=True)
    parser.add_argument("--service", required=True)
    parser.add_argument("--output", type=Path, default=CHECKOUT / "dist")
    arguments = parser.parse_args()

    if os.environ.get("CNA_TFA_SRC"):
        raise BuildError("TFA_SRC: a release is built only on Debian's TF-A")
    if os.environ.get("CNA_UBOOT_SRC"):
        raise BuildError("UBOOT_SRC: a release is built only on Debian's U-Boot")
    release = arguments.output / NAME
    remove_earlier(release)
    arguments.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.output) as scratch:
        draft = Path(scratch, NAME).absolute()
        add_sources(draft, add_package(draft))
        add_module(draft)
        add_firmware(draft, arguments.config, arguments.service)
        add_bill_of_materials(draft, arguments.config, arguments.service)
        add_checksums(draft)
        draft.rename(release)
    print(f"{os.path.relpath(release)}: {len(files_under(release))} files")


if __name__ == "__main__":
    sys.exit(cli.run("dist", main, status_if_stopped=130))
