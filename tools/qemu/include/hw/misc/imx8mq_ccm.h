/*
 * i.MX8MQ Clock Control Module, and the clocks that it makes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_CCM_H
#define HW_MISC_IMX8MQ_CCM_H

#include "hw/misc/imx8mq_regs.h"
#include "hw/registerfields.h"

#define CCM_GATE_STRIDE 0x10
#define CCM_PLL_GATE(n) (0x800 + CCM_GATE_STRIDE * (n))
#define CCM_PLL_GATES 39
#define CCM_GATE(n) (0x4000 + CCM_GATE_STRIDE * (n))
#define CCM_GATES 191
#define CCM_GATE_ENET1 10
#define CCM_GATE_I2C1 23
#define CCM_GATE_OCOTP 34
#define CCM_GATE_SCTR 57
#define CCM_GATE_SIM_ENET 64
#define CCM_GATE_SNVS 71
#define CCM_GATE_UART1 73
#define CCM_GATE_USDHC1 81
#define CCM_GATE_WDOG1 83
#define CCM_GATE_GIC 92
#define CCM_GATE_TSENSOR 98

#define CCM_ROOT_STRIDE 0x80
#define CCM_ROOT(n) (0x8000 + CCM_ROOT_STRIDE * (n))
#define CCM_ROOTS 142
#define CCM_ROOT_ENET_AXI 17
#define CCM_ROOT_DRAM_SELECT 48
#define CCM_ROOT_DRAM_ALT 64
#define CCM_ROOT_ENET_REF 83
#define CCM_ROOT_ENET_TIMER 84
#define CCM_ROOT_GIC 100
#define CCM_ROOT_WDOG 114
FIELD(ROOT, POST_DIVIDER, 0, 6)
FIELD(ROOT, PRE_DIVIDER, 16, 3)
FIELD(ROOT, SOURCE, 24, 3)
FIELD(ROOT, ENABLE, 28, 1)

/* What only a board can tell, and what tests can read. No reset changes it. */
typedef struct Imx8mqCcmSwitches {
    bool gate_holds;
    bool root_holds;
    bool refused_root_faults;
    uint64_t
        orphaned_clocks; /* gates that closed as the cores changed domain */
} Imx8mqCcmSwitches;

#define TYPE_IMX8MQ_CCM "imx8mq-ccm"
void imx8mq_ccm_connect(Imx8mqRegs *s, Imx8mqRegs *rdc,
                        Imx8mqCcmSwitches *switches);
/* @gate is a CCM_GATE() or a CCM_PLL_GATE(). */
bool imx8mq_ccm_gate_is_open(Imx8mqRegs *s, hwaddr gate);

/*
 * Outputs, high while the clock runs: "enet", "enet-ref", "enet-timer",
 * "counter", "ocotp", "snvs", "gic", and "wdog" for each watchdog.
 * "enet-ref-exact" is high at 125 MHz.
 */
#define TYPE_IMX8MQ_CLOCKS "imx8mq-clocks"
void imx8mq_clocks_connect(DeviceState *clocks, Imx8mqRegs *ccm,
                           Imx8mqRegs *anatop, Imx8mqRegs *xtalosc);
/* How many transfers a second the DRAM's clock makes. */
uint64_t imx8mq_clocks_dram_transfers(DeviceState *clocks);

#endif
