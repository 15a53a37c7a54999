# SPDX-License-Identifier: BSD-3-Clause
"""Each thing that U-Boot does about the eMMC's write protection, left out."""

from control import Control

BOARD = "boot/u-boot/board/boundary/nitrogen8m"
PROTECT = f"{BOARD}/emmc_protect.c"
TESTS = "tests/updates/test_boot_protection.py::TestWithUpdates"
UPDATE = f"{TESTS}::test_linux_cannot_write_protect_against_an_update"

CONTROLS = [
    Control(
        name="boot-partitions-writable",
        file=PROTECT,
        old="if (!boot_areas_are_protected(ext_csd))\n\t\tset_ext_csd(",
        new="if (false)\n\t\tset_ext_csd(",
        test=f"{TESTS}::test_linux_cannot[overwrite]",
    ),
    Control(
        name="boot-configuration-unlocked",
        file=PROTECT,
        old="if (!boot_config_is_locked(ext_csd))\n\t\tset_ext_csd(",
        new="if (false)\n\t\tset_ext_csd(",
        test=f"{TESTS}::test_linux_cannot[boot_from_user_area]",
    ),
    Control(
        name="slots-protected-until-power-off",
        file=PROTECT,
        old="if (!(ext_csd[EXT_CSD_USER_WP] & US_PWR_WP_DIS))\n\t\tset_ext_csd(",
        new="if (false)\n\t\tset_ext_csd(",
        test=UPDATE,
    ),
    Control(
        name="slot-stays-protected",
        file=f"{BOARD}/update_slot.c",
        old="emmc_unprotect_sectors(SLOT_SECTOR(slot), count);",
        new="",
        test=UPDATE,
    ),
    Control(
        name="card-stays-protected",
        file=f"{BOARD}/late_init.c",
        old="emmc_unprotect_card();",
        new="",
        test=UPDATE,
    ),
]
