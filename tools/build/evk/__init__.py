# SPDX-License-Identifier: BSD-3-Clause
"""What the emulated EVK has in its memory as it starts. It has no boot ROM."""

import struct
from pathlib import Path

import libfdt

from build import initramfs, linux
from build.cache import cached
from build.step import CROSS_COMPILE, Step
from build.system import KERNEL_ARGUMENTS
from cna import boot
from cna.config import Config

PLAT = "imx8mp_evk"
DEVICE_TREE = Path(__file__).with_name("imx8mp-qemu-cna.dts")
LOADER = Path(__file__).with_name("loader.S")

DRAM_ADDRESS = 0x4000_0000
BL33_ADDRESS = 0x4020_0000
KERNEL_ADDRESS = 0x4040_0000
DTB_ADDRESS = 0x4800_0000
INITRAMFS_ADDRESS = 0x4820_0000

_ROOM_FOR_SETTINGS = 1024


def assemble(source: Path) -> Path:
    """A flat image of a program in one position-independent assembly file."""
    defines = [
        f"-DKERNEL_ADDRESS={KERNEL_ADDRESS}",
        f"-DDTB_ADDRESS={DTB_ADDRESS}",
        f"-DBOOT_CLOSE={boot.CLOSE}",
    ]

    def produce(step: Step) -> None:
        step.run([f"{CROSS_COMPILE}gcc", *defines, "-c", source, "-o", "bl33.o"])
        step.run([f"{CROSS_COMPILE}objcopy", "-O", "binary", "bl33.o", "bl33.bin"])

    return cached("evk-bl33", [source, *defines], produce) / "bl33.bin"


def linux_images(folder: Path, config: Config) -> dict[int, Path]:
    """Linux and its loader, by address. What is not cached goes in `folder`."""
    root = initramfs.build(folder / "initramfs.cpio", config)
    tree = libfdt.Fdt(linux.device_tree(DEVICE_TREE).read_bytes())
    tree.resize(tree.totalsize() + _ROOM_FOR_SETTINGS)
    linux_ram = struct.pack(">II", DRAM_ADDRESS, config.secure_base - DRAM_ADDRESS)
    tree.setprop(tree.path_offset("/memory"), "reg", linux_ram)
    chosen = tree.path_offset("/chosen")
    tree.setprop_str(chosen, "bootargs", KERNEL_ARGUMENTS)
    tree.setprop_u32(chosen, "linux,initrd-start", INITRAMFS_ADDRESS)
    end = INITRAMFS_ADDRESS + root.stat().st_size
    tree.setprop_u32(chosen, "linux,initrd-end", end)
    dtb = folder / "linux.dtb"
    dtb.write_bytes(tree.as_bytearray())
    return {
        BL33_ADDRESS: assemble(LOADER),
        KERNEL_ADDRESS: linux.kernel(),
        DTB_ADDRESS: dtb,
        INITRAMFS_ADDRESS: root,
    }
