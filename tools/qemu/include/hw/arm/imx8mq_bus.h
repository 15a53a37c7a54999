/*
 * The i.MX8MQ interconnect: what each master may reach
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_IMX8MQ_BUS_H
#define HW_ARM_IMX8MQ_BUS_H

#include "hw/misc/imx8mq_security.h"
#include "qemu/units.h"

#define IMX8MQ_ROM_BASE 0x00000000
#define IMX8MQ_ROM_SIZE (128 * KiB)
#define IMX8MQ_OCRAM_S_BASE 0x00180000
#define IMX8MQ_OCRAM_S_SIZE (32 * KiB)
#define IMX8MQ_TCM_BASE 0x007e0000
#define IMX8MQ_TCM_SIZE (256 * KiB)
#define IMX8MQ_OCRAM_BASE 0x00900000
#define IMX8MQ_OCRAM_SIZE (128 * KiB)
#define IMX8MQ_DRAM_BASE 0x40000000
#define IMX8MQ_DRAM_WINDOW (4 * GiB)

typedef enum Imx8mqMaster {
    IMX8MQ_MASTER_CPU_SECURE,
    IMX8MQ_MASTER_CPU,
    IMX8MQ_MASTER_USDHC1,
    IMX8MQ_MASTER_ENET,
    IMX8MQ_MASTER_CAAM, /* secure only in a transaction that asks to be */
    IMX8MQ_MASTERS,
} Imx8mqMaster;

typedef struct Imx8mqGuards {
    Imx8mqRegs *csu;
    Imx8mqRegs *rdc;
    Imx8mqRegs *gpr;
    Imx8mqRegs *tzasc;
} Imx8mqGuards;

#define IMX8MQ_ENET_SA_INDEX 8

typedef struct Imx8mqBus Imx8mqBus;

/* The slaves are whatever is mapped in system memory, which nothing guards. */
Imx8mqBus *imx8mq_bus_new(Object *owner, Imx8mqGuards guards,
                          unsigned enet_sa_index);
MemoryRegion *imx8mq_bus_view(Imx8mqBus *bus, Imx8mqMaster master);

#endif
