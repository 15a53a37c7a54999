# SPDX-License-Identifier: BSD-3-Clause
"""Where things are on the eMMC and in memory: docs/reference/memory-map.md."""

from dataclasses import dataclass

from cna import boot, firmware_image, firmware_parts

KIB = 1 << 10
MIB = 1 << 20
SECTOR = 512

# The boot ROM reads flash.bin from the eMMC's boot partition 1, and SPL reads
# the FIT at sector 0x300 of it (imx8mq-u-boot.dtsi in U-Boot).
BOOT_PARTITION_SIZE = 4 * MIB
FLASH_OFFSET = 33 * KIB
FLASH_FIT_OFFSET = 0x300 * SECTOR - FLASH_OFFSET

SPL_ADDRESS = 0x7E1000
U_BOOT_ADDRESS = firmware_parts.U_BOOT_ADDRESS

# Version 2 of the user area has two firmware slots in what version 1 left free.
# SPL finds them without the partition table, which Linux can rewrite.
FIRMWARE_SLOT_SIZE = firmware_image.MAX_BYTES
FIRMWARE_SLOTS = (512 * KIB, 512 * KIB + FIRMWARE_SLOT_SIZE)

# The partitions are as in version 1, which the slots' type carries: U-Boot's
# slot.c loads no other.
SLOT_TYPE = "c4a0b007-0001-4e41-9d3f-6b1c52e7a8d0"
ARM64_ROOT_TYPE = "b921b045-1df0-41c3-af44-4c6f280d3fae"


@dataclass(frozen=True)
class Partition:
    name: str
    type: str
    offset: int
    size: int | None  # None: the rest of the disk


SLOT_SIZE = boot.IMAGE_MAX
SLOT_A = Partition("boot_a", SLOT_TYPE, 8 * MIB, SLOT_SIZE)
SLOT_B = Partition("boot_b", SLOT_TYPE, SLOT_A.offset + SLOT_SIZE, SLOT_SIZE)
ROOT = Partition("root", ARM64_ROOT_TYPE, SLOT_B.offset + SLOT_SIZE, None)
PARTITIONS = (SLOT_A, SLOT_B, ROOT)
