/*
 * The i.MX8MQ blocks for resets, power, pads, clocks and time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_SYSTEM_H
#define HW_MISC_IMX8MQ_SYSTEM_H

#include "hw/misc/imx8mq_regs.h"

#define IMX8MQ_CORES 4
#define IMX8MQ_WDOGS 3

/* Input "core-power", one for each core. */
#define TYPE_IMX8MQ_SRC "imx8mq-src"
bool imx8mq_src_m4_running(Imx8mqRegs *src);
/* Whether it holds any part of the DDR controller or its PHY in reset. */
bool imx8mq_src_holds_ddr(Imx8mqRegs *src);
/* Before each reset: whether it is WDOG1's, from within, and not POR_B's. */
void imx8mq_src_note_reset(Imx8mqRegs *src, bool by_wdog1);

/* By their bit in the GPC's requests. */
enum {
    IMX8MQ_DOMAIN_DSI = 0,
    IMX8MQ_DOMAIN_PCIE1 = 1,
    IMX8MQ_DOMAIN_DDR = 5,
    IMX8MQ_DOMAIN_GPU = 7,
    IMX8MQ_DOMAIN_VPU = 8,
    IMX8MQ_DOMAIN_DISPLAY = 10,
    IMX8MQ_DOMAIN_CSI1 = 11,
    IMX8MQ_DOMAIN_CSI2 = 12,
    IMX8MQ_DOMAIN_PCIE2 = 13,
    IMX8MQ_DOMAINS,
};

/*
 * Output "core-power", one for each core. Property "powered" has a bit for each
 * domain that is on. A request for one in "stuck" never ends.
 */
#define TYPE_IMX8MQ_GPC "imx8mq-gpc"
void imx8mq_gpc_connect(Imx8mqRegs *s, Imx8mqRegs *ccm);
/* Whether it has power, has left its reset, and is joined to the bus. */
bool imx8mq_gpc_domain_works(Imx8mqRegs *s, unsigned domain);

#define TYPE_IMX8MQ_ANATOP "imx8mq-anatop"
/* The number of a system PLL's output: 0 for /1, up to 8 for /20. */
unsigned imx8mq_anatop_sys_pll_output(unsigned divider);
/* The rate in Hz of system PLL 1 or 2's output through a fixed divider. */
uint64_t imx8mq_anatop_sys_pll_rate(Imx8mqRegs *anatop, uint32_t oscillator_hz,
                                    unsigned pll, unsigned divider);
uint64_t imx8mq_anatop_dram_pll_rate(Imx8mqRegs *anatop,
                                     uint32_t oscillator_hz);

/* Passes each core's IRQ and FIQ on while its input "clock" is high. */
#define TYPE_IMX8MQ_GIC_GATE "imx8mq-gic-gate"

typedef enum Imx8mqPadState {
    IMX8MQ_PAD_LOW,
    IMX8MQ_PAD_HIGH,
    IMX8MQ_PAD_PULLED_UP,
    IMX8MQ_PAD_FLOATS,
} Imx8mqPadState;

/*
 * Input "wdog-b", one for each watchdog. Outputs "mdio-out", "mdio-in",
 * "enet-tx" and "enet-rx" are high while ENET has those pads. "gpio1-io02" and
 * "gpio1-io09" carry an Imx8mqPadState. Bit n of "enet-rx-levels" is set while
 * GPIO1 drives the RX pad GPIO1_IO(24 + n) high.
 */
#define TYPE_IMX8MQ_IOMUXC "imx8mq-iomuxc"
void imx8mq_iomuxc_connect(Imx8mqRegs *iomuxc, DeviceState *gpio1,
                           Imx8mqRegs *gpr);

/* The read, compare and control frames. Input "clock". */
#define TYPE_IMX8MQ_SCTR "imx8mq-sctr"
#define IMX8MQ_COUNTER_HZ 8333333
void imx8mq_sctr_force_stop(Imx8mqRegs *sctr, bool stop);
bool imx8mq_sctr_forced_to_stop(Imx8mqRegs *sctr);

/*
 * Input "clock". Output "wdog-b" is high while WDOG_B is asserted. "timeout"
 * and "software-reset" pulse to ask for the SoC's internal reset.
 */
#define TYPE_IMX8MQ_WDOG "imx8mq-wdog"

#endif
