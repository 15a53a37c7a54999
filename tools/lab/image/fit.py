# SPDX-License-Identifier: BSD-3-Clause
"""The two FITs: the firmware that SPL loads, and the Linux that U-Boot loads."""

from dataclasses import dataclass
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from lab.image import layout
from lab.image.files import read_input, run_tool
from lab.upstream import uboot
from lab.upstream.paths import CHECKOUT
from lab.upstream.step import BuildError

# Documentation/arm64/booting.rst in Linux.
KERNEL_MAGIC = b"ARM\x64"
KERNEL_MAGIC_OFFSET = 0x38
DTB_MAGIC = b"\xd0\x0d\xfe\xed"


@dataclass(frozen=True)
class Linux:
    """All that a boot slot holds."""

    kernel: Path
    dtb: Path
    initramfs: Path
    bootargs: str


def firmware_fit(bl31: Path, bl31_address: int) -> bytes:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "bl31.bin").write_bytes(read_input(bl31, "BL31"))
        (folder / "u-boot.bin").symlink_to(uboot.build().bin)
        return _make_fit(
            "firmware.its",
            folder,
            u_boot_address=layout.U_BOOT_ADDRESS,
            bl31_address=bl31_address,
        )


def linux_fit(linux: Linux) -> bytes:
    kernel = read_input(linux.kernel, "the kernel")
    if not kernel.startswith(KERNEL_MAGIC, KERNEL_MAGIC_OFFSET):
        raise BuildError(f"{linux.kernel} is not an uncompressed arm64 Image")
    dtb = read_input(linux.dtb, "the device tree")
    if not dtb.startswith(DTB_MAGIC):
        raise BuildError(f"{linux.dtb} is not a compiled device tree")
    initramfs = read_input(linux.initramfs, "the initramfs")

    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "Image").write_bytes(kernel)
        (folder / "board.dtb").write_bytes(dtb)
        (folder / "initramfs").write_bytes(initramfs)
        # Here and not in U-Boot's environment, so that the FIT's hash covers it.
        setting = ["board.dtb", "/chosen", "bootargs", linux.bootargs]
        run_tool(["fdtput", "--auto-path", "--type=s", "--", *setting], folder)
        return _make_fit("linux.its", folder, kernel_address=layout.KERNEL_ADDRESS)


def _make_fit(source: str, folder: Path, **addresses: int) -> bytes:
    template = Template((CHECKOUT / "boot" / source).read_text())
    values = {name: hex(address) for name, address in addresses.items()}
    (folder / source).write_text(template.substitute(values))
    run_tool([uboot.build().mkimage, "-f", source, "image.fit"], folder)
    return (folder / "image.fit").read_bytes()
