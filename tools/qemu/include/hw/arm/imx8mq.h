/*
 * The NXP i.MX8MQ SoC
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_IMX8MQ_H
#define HW_ARM_IMX8MQ_H

#include "hw/arm/imx8mq_bus.h"
#include "hw/boards.h"
#include "hw/misc/imx8mq_system.h"

#define IMX8MQ_GPR_BASE 0x30340000
#define IMX8MQ_CCM_BASE 0x30380000
#define IMX8MQ_SCTR_BASE 0x306a0000
#define IMX8MQ_TZASC_BASE 0x32f80000

/* Every block is a child of the machine; these are the ones a board needs. */
typedef struct Imx8mq {
    char *fuses_file; /* NULL, or set before imx8mq_create() */
    MachineState *machine;
    Imx8mqBus *bus;
    MemoryRegion srams[3];
    DeviceState *gic;
    DeviceState *gpio1;
    DeviceState *gpio2;
    DeviceState *usdhc1;
    DeviceState *enet;
    DeviceState *snvs_gpr;
    Imx8mqRegs *src;
    Imx8mqRegs *ccm;
    Imx8mqRegs *sctr;

    /* qtest has no CPU to take a security state from, so it picks a master. */
    MemoryRegion qtest_root;
    MemoryRegion qtest_views[IMX8MQ_MASTERS];
} Imx8mq;

/* @gpio1_pull_downs are the pins that the board holds low while undriven. */
void imx8mq_create(Imx8mq *soc, MachineState *machine, MemoryRegion *dram,
                   unsigned enet_sa_index, uint32_t gpio1_pull_downs);
bool imx8mq_set_qtest_master(Imx8mq *soc, const char *name);

#endif
