# SPDX-License-Identifier: BSD-3-Clause
"""BL31, U-Boot and SPL as parts, each with all that is in it."""

from pathlib import Path

from build import firmware, uboot
from build.paths import CHECKOUT
from build.sbom import compiled, toolchain, upstream
from build.sbom.part import Part, sha256
from build.service import find
from cna import __version__
from cna.config import Config


def bl31(config: Config, service: str | Path) -> Part:
    built = firmware.firmware(config, service=service)
    parts = [_ours("cna-monitor", "BSD-3-Clause"), _service(service)]
    parts += map(upstream.part_for, compiled.in_bl31(config, service))
    if built.service_elf.exists():
        parts += toolchain.libgcc_in(built.service_elf)
    return _binary(built.bin, built.elf, parts)


def u_boot() -> Part:
    built = uboot.build()
    note = "As compiled. In an image, its device tree also has the version and keys."
    return _of_u_boot(built.bin, built.elf, note)


def spl(binary: Path) -> Part:
    note = "As compiled. In flash.bin, it also has the firmware's keys."
    return _of_u_boot(binary, binary.with_suffix(""), note)


def vendor_file(file: Path) -> Part:
    digest = sha256(file.read_bytes())
    is_blob = file.suffix == ".bin"
    return Part(
        file.name,
        f"sha256:{digest}",
        "NXP" if is_blob else "Boundary Devices",
        purpose="FIRMWARE" if is_blob else "SOURCE",
        sha256=digest,
        origin="The builder's file of this name. Only its hash identifies it.",
    )


def _of_u_boot(binary: Path, elf: Path, note: str) -> Part:
    board = _ours("cna-u-boot-board", "GPL-2.0-or-later", "It also patches U-Boot.")
    parts = [board, upstream.part_for(compiled.in_u_boot(elf))]
    return _binary(binary, elf, parts + toolchain.libgcc_in(elf), note)


def _binary(file: Path, elf: Path, parts: list[Part], note: str | None = None) -> Part:
    return Part(
        file.name,
        __version__,
        purpose="FIRMWARE",
        sha256=sha256(file.read_bytes()),
        comment=note,
        parts=parts,
        compiler=toolchain.compiler(elf),
    )


def _service(service: str | Path) -> Part:
    folder = find(service)
    if folder.parent == (CHECKOUT / "apps").resolve():
        return _ours(f"cna-{folder.name}", "BSD-3-Clause")
    note = "The builder's own service. A library in its folder is not listed."
    return Part(folder.name, "unknown", None, purpose="APPLICATION", comment=note)


def _ours(name: str, licence: str, note: str | None = None) -> Part:
    purl = f"pkg:generic/{name}@{__version__}"
    return Part(name, __version__, licence=licence, purl=purl, comment=note)
