/*
 * An eMMC's boot configuration, and the protection of it and its partitions
 *
 * Property "file" keeps the non-volatile part.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_SD_EMMC_BOOT_H
#define HW_SD_EMMC_BOOT_H

#include "hw/sd/emmc_writes.h"

#define TYPE_EMMC_BOOT "emmc-boot"
OBJECT_DECLARE_SIMPLE_TYPE(EmmcBoot, EMMC_BOOT)

/* Puts this part's fields in @ext_csd. PARTITION_ACCESS stays as it is. */
void emmc_boot_show(EmmcBoot *s, uint8_t *ext_csd);

/* CMD6: gives a byte of @ext_csd a value. False means SWITCH_ERROR. */
bool emmc_boot_switch(EmmcBoot *s, uint8_t *ext_csd, uint8_t index,
                      uint8_t value);

bool emmc_boot_protects(EmmcBoot *s, EmmcArea area);

/* Where a boot ROM finds its image. */
EmmcArea emmc_boot_area(EmmcBoot *s);

bool emmc_boot_obeys_rst_n(EmmcBoot *s);

/* What a power cycle and RST_n do, and CMD0 does not. */
void emmc_boot_end_power_on_period(EmmcBoot *s);

#endif
