/*
 * The parts of the Nitrogen8M machine
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_NITROGEN8M_H
#define HW_ARM_NITROGEN8M_H

#include "exec/memory.h"
#include "hw/arm/imx8mq.h"
#include "qemu/units.h"

#define NITROGEN8M_DRAM_SIZE (2 * GiB)
#define NITROGEN8M_BOOT_PARTITION_SIZE (4 * MiB)

/* By their channel of the I2C multiplexer. */
enum {
    NITROGEN8M_RAIL_ARM,
    NITROGEN8M_RAIL_DRAM,
    NITROGEN8M_RAIL_SOC,
    NITROGEN8M_RAILS,
};

/* Fills in @regulators, one for each rail. */
void nitrogen8m_power_create(Imx8mq *soc, DeviceState **regulators);

/* Fills RAM with noise that depends on @seed alone. */
void nitrogen8m_scramble(MemoryRegion *ram, uint32_t seed);

/* Leaves the board as the boot ROM and SPL do. */
void nitrogen8m_spl_set_up(DeviceState **regulators);

/* Loads the FIT in the partition at @base, and finds where BL31 starts. */
bool nitrogen8m_spl_load(BlockBackend *emmc, uint64_t base, hwaddr *entry,
                         Error **errp);

#endif
