# SPDX-License-Identifier: BSD-3-Clause
"""flash.bin: what the boot ROM loads, and then the FIT that SPL loads."""

from pathlib import Path
from tempfile import TemporaryDirectory

from build import uboot
from build.image import layout
from build.image.files import padded, run_tool
from build.image.vendor import DDR_FIRMWARE, HDMI_FIRMWARE, VendorFiles
from build.step import BuildError
from cna import fdt


def flash_bin(loader: bytes, firmware_fit: bytes) -> bytes:
    if len(loader) > layout.FLASH_FIT_OFFSET:
        raise BuildError(
            f"SPL and NXP's firmware take {len(loader)} bytes, "
            f"but the FIT starts at {layout.FLASH_FIT_OFFSET}"
        )
    image = loader.ljust(layout.FLASH_FIT_OFFSET, b"\0") + firmware_fit
    room = layout.BOOT_PARTITION_SIZE - layout.FLASH_OFFSET
    if len(image) > room:
        raise BuildError(
            f"flash.bin would take {len(image)} bytes, "
            f"but the eMMC's boot partition has room for {room}"
        )
    return image


def fit_of(flash: bytes) -> bytes:
    """Without what HAB appends. A device reports the SHA-256 of these bytes."""
    rest = flash[layout.FLASH_FIT_OFFSET :]
    return rest[: fdt.total_size(rest)]


def rom_loader(spl: bytes, vendor: VendorFiles) -> bytes:
    """The HDMI firmware, then SPL with the DDR firmware, in the ROM's format."""
    program = padded(spl, 4)
    for name, space in DDR_FIRMWARE.items():
        program += vendor.read(name).ljust(space, b"\0")

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "hdmi.bin").write_bytes(vendor.read(HDMI_FIRMWARE))
        (folder / "spl.bin").write_bytes(program)
        (folder / "loader.cfg").write_text(
            "BOOT_FROM sd\n"
            "SIGNED_HDMI hdmi.bin\n"
            f"LOADER spl.bin {layout.SPL_ADDRESS:#x}\n"
        )
        options = ["-T", "imx8mimage", "-n", "loader.cfg", "-d", "spl.bin"]
        run_tool([uboot.build().mkimage, *options, "loader.bin"], folder)
        return (folder / "loader.bin").read_bytes()
