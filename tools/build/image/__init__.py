# SPDX-License-Identifier: BSD-3-Clause
"""Assemble boot images, for the lab's board and for a real one."""

from pathlib import Path

from build.image import layout
from build.image.emmc import write_at, write_root, write_user_area
from build.image.fit import firmware_fit
from build.image.flash import flash_bin
from build.image.rootfs import check as check_rootfs
from build.image.trust import Trust
from build.paths import CHECKOUT

# QEMU wants a power of two, and above 2 GiB it addresses sectors as the board's does.
LAB_EMMC_SIZE = 4096 * layout.MIB
LAB_USER_AREA = 2 * layout.BOOT_PARTITION_SIZE
# The last MiB is for the backup partition table.
LAB_ROOT_SIZE = LAB_EMMC_SIZE - LAB_USER_AREA - layout.ROOT.offset - layout.MIB


def check_lab_rootfs(rootfs: Path) -> None:
    check_rootfs(rootfs, LAB_ROOT_SIZE)


def lab_emmc(
    slot: bytes,
    *,
    bl31: Path,
    bl31_address: int,
    output: Path,
    trust: Trust | None = None,
    root: Path = CHECKOUT,
    rootfs: Path | None = None,
    flash: bytes | None = None,
) -> Path:
    """Write a whole eMMC, as a sparse file: two boot partitions and the user area.

    `flash` is a whole flash.bin, which has its own BL31 and U-Boot.
    """
    # The quick start stands in for the boot ROM and SPL, so it needs no loader.
    flash = flash or flash_bin(b"", firmware_fit(bl31, bl31_address, trust, root))
    with output.open("wb") as image:
        write_at(image, layout.FLASH_OFFSET, flash)
        write_user_area(image, LAB_USER_AREA, LAB_EMMC_SIZE - LAB_USER_AREA, slot)
        if rootfs:
            check_lab_rootfs(rootfs)
            write_root(image, LAB_USER_AREA, rootfs)
    return output
