# SPDX-License-Identifier: BSD-3-Clause
"""Bills of materials, from what was really built: docs/guide/installing.md."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from build.sbom import binaries, spdx
from build.sbom.part import Part, sha256
from build.trees import write_if_changed
from cna import fdt
from cna.config import Config

SUFFIX = ".spdx.json"
# The package whose version and SHA-256 are those in a device's status.
FIRMWARE = "cna-firmware"


@dataclass(frozen=True)
class Loader:
    """What flash.bin has before the firmware's FIT."""

    fit_offset: int
    # As uboot.build_spl() returned it.
    spl: Path
    vendor_files: Sequence[Path]


def write_beside(
    image: Path,
    config: Config,
    service: str | Path,
    *,
    version: str,
    loader: Loader | None = None,
) -> Path:
    """For a firmware image, or with `loader` for flash.bin. Returns the new file."""
    measured = content = image.read_bytes()
    if loader:
        fit = content[loader.fit_offset :]
        measured = fit[: fdt.total_size(fit)]
    top = Part(
        FIRMWARE,
        version,
        purpose="FIRMWARE",
        sha256=sha256(measured),
        comment="A device that runs this firmware reports this version and SHA-256.",
        parts=[binaries.bl31(config, service), binaries.u_boot()],
    )
    if loader:
        vendors = map(binaries.vendor_file, loader.vendor_files)
        parts = [top, binaries.spl(loader.spl), *vendors]
        top = Part(
            "flash.bin",
            version,
            purpose="FIRMWARE",
            sha256=sha256(content),
            parts=parts,
        )
    output = image.with_name(image.name + SUFFIX)
    write_if_changed(output, spdx.text(replace(top, file_name=image.name)))
    return output
