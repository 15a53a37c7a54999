/*
 * The i.MX8MQ's DDR controller and its PHY
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_DDR_H
#define HW_MISC_IMX8MQ_DDR_H

#include "hw/misc/imx8mq_regs.h"

/* Input "dram-millivolts" carries the DRAM's supply voltage. */
#define TYPE_IMX8MQ_DDRPHY "imx8mq-ddrphy"
void imx8mq_ddrphy_connect(Imx8mqRegs *s, Imx8mqRegs *src, Imx8mqRegs *gpc,
                           DeviceState *clocks);
bool imx8mq_ddrphy_is_trained(Imx8mqRegs *s);

/* Its second region lies over DRAM, and stalls whoever comes too early. */
#define TYPE_IMX8MQ_DDRC "imx8mq-ddrc"
void imx8mq_ddrc_connect(Imx8mqRegs *s, Imx8mqRegs *phy);

#endif
