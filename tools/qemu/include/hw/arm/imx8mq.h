/*
 * The NXP i.MX8MQ SoC
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_IMX8MQ_H
#define HW_ARM_IMX8MQ_H

#include "hw/arm/imx8mq_bus.h"
#include "hw/boards.h"
#include "hw/misc/imx8mq_ccm.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/imx8mq_system.h"

#define IMX8MQ_GPIO_BASE(n) (0x30200000 + 0x10000 * (n))
#define IMX8MQ_WDOG_BASE(n) (0x30280000 + 0x10000 * (n))
#define IMX8MQ_IOMUXC_BASE 0x30330000
#define IMX8MQ_GPR_BASE 0x30340000
#define IMX8MQ_ANATOP_BASE 0x30360000
#define IMX8MQ_SNVS_BASE 0x30370000
#define IMX8MQ_CCM_BASE 0x30380000
#define IMX8MQ_SRC_BASE 0x30390000
#define IMX8MQ_GPC_BASE 0x303a0000
#define IMX8MQ_SCTR_BASE 0x306a0000
#define IMX8MQ_TZASC_BASE 0x32f80000

/* Every block is a child of the machine; these are the ones a board needs. */
typedef struct Imx8mq {
    /* Set before imx8mq_create(). */
    Imx8mqPart part;
    char *fuses_file; /* or NULL */
    uint8_t dram_ignored_bit; /* or 0 */
    bool boot_rom; /* whether software has to start DRAM */
    Imx8mqCcmSwitches ccm_switches;

    MachineState *machine;
    Imx8mqBus *bus;
    MemoryRegion srams[3];
    DeviceState *gic;
    DeviceState *gic_gate;
    DeviceState *clocks;
    DeviceState *wdog1;
    DeviceState *gpio1;
    DeviceState *gpio2;
    DeviceState *gpio3;
    I2CBus *i2c1;
    DeviceState *usdhc1;
    DeviceState *enet;
    DeviceState *snvs;
    DeviceState *caam;
    DeviceState *rom;
    Imx8mqRegs *ddrphy; /* with boot_rom */
    Imx8mqRegs *ocotp;
    Imx8mqRegs *gpc;
    Imx8mqRegs *src;
    Imx8mqRegs *rdc;
    Imx8mqRegs *gpr;
    Imx8mqRegs *iomuxc;
    Imx8mqRegs *sctr;

    /* qtest has no CPU to take a security state from, so it picks a master. */
    MemoryRegion qtest_root;
    MemoryRegion qtest_views[IMX8MQ_MASTERS];
} Imx8mq;

void imx8mq_create(Imx8mq *soc, MachineState *machine, MemoryRegion *dram,
                   unsigned enet_sa_index);
bool imx8mq_set_qtest_master(Imx8mq *soc, const char *name);

#endif
