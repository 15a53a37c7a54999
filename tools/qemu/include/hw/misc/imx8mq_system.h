/*
 * The i.MX8MQ blocks for resets, power, clocks, time and fuses
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_SYSTEM_H
#define HW_MISC_IMX8MQ_SYSTEM_H

#include "hw/misc/imx8mq_regs.h"

#define IMX8MQ_CORES 4

/* Input "core-power", one for each core. */
#define TYPE_IMX8MQ_SRC "imx8mq-src"
bool imx8mq_src_m4_running(Imx8mqRegs *src);

/* Output "core-power", one for each core. */
#define TYPE_IMX8MQ_GPC "imx8mq-gpc"

#define TYPE_IMX8MQ_ANATOP "imx8mq-anatop"
/* The rate in Hz of system PLL 1 or 2's output through a fixed divider. */
uint32_t imx8mq_anatop_sys_pll_rate(Imx8mqRegs *anatop, unsigned pll,
                                    unsigned divider);

/* Outputs "enet-clock", "enet-ref-clock" and "counter-clock". */
#define TYPE_IMX8MQ_CCM "imx8mq-ccm"
void imx8mq_ccm_connect_plls(Imx8mqRegs *s, Imx8mqRegs *anatop);

/* The read, compare and control frames. Input "clock". */
#define TYPE_IMX8MQ_SCTR "imx8mq-sctr"
#define IMX8MQ_COUNTER_HZ 8333333
void imx8mq_sctr_force_stop(Imx8mqRegs *sctr, bool stop);
bool imx8mq_sctr_forced_to_stop(Imx8mqRegs *sctr);

/* Input "clock". Property "file" keeps the fuses. */
#define TYPE_IMX8MQ_OCOTP "imx8mq-ocotp"

/* Inputs "clock" and "power-lost". */
#define TYPE_IMX8MQ_SNVS_GPR "imx8mq-snvs-gpr"

#define TYPE_IMX8MQ_WDOG "imx8mq-wdog"

#endif
