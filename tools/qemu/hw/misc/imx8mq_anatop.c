/*
 * i.MX8MQ PLLs (ANATOP). A powered PLL locks at once.
 *
 * Sources: U-Boot 2025.01 clock_imx8mq.c and .h, Linux 5.10 clk-frac-pll.c,
 * NXP SDK fsl_clock.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/registerfields.h"

/* Six fractional PLLs of two registers, then five SSCG PLLs of three. */
#define FRAC_STRIDE 0x08
#define SSCG_FIRST 0x30
#define SSCG_STRIDE 0x0c
#define SSCG_CFG0(n) (SSCG_FIRST + (n)*SSCG_STRIDE)
#define SSCG_CFG1(n) (SSCG_CFG0(n) + 4)
#define SSCG_CFG2(n) (SSCG_CFG0(n) + 8)
#define SSCG_DRAM 4
#define SSCG_PLLS 5
#define ANATOP_DIGPROG 0x6c

#define PLL_LOCK BIT(31)
#define FRAC_OUTPUT BIT(21)
#define FRAC_POWER_DOWN BIT(19)
#define FRAC_NEW_DIVIDER BIT(12)
#define FRAC_NEW_DIVIDER_ACK BIT(11)
#define FRAC_CFG1_800MHZ 7 /* 25 MHz * 8 * (7 + 1) / 2 */
#define SSCG_EVERY_OUTPUT 0x02aaaa00
#define SSCG_POWER_DOWN BIT(7)
#define SSCG_OUTPUT(n) BIT(25 - 2 * (n))
#define SSCG_DRAM_OUTPUT BIT(9)
#define SSCG_BYPASS_FIRST_STAGE BIT(5)
#define SSCG_BYPASS_BOTH_STAGES BIT(4)
#define SSCG_REFERENCE 0x3
#define SSCG_CFG1_SPREAD BIT(0)
FIELD(CFG2, Q, 1, 6)
FIELD(CFG2, F2, 7, 6)
FIELD(CFG2, F1, 13, 6)
FIELD(CFG2, R2, 19, 6)
FIELD(CFG2, R1, 25, 3)
#define FACTOR(cfg2, field) (FIELD_EX32(cfg2, CFG2, field) + 1ULL)

/* 25 MHz * 2 * (f1 + 1) / (r2 + 1) * (f2 + 1) / (q + 1) */
#define SSCG_DIVIDERS(f1, r2, f2, q) \
    ((r2) << 19 | (f1) << 13 | (f2) << 7 | (q) << 1)
#define SSCG_800MHZ SSCG_DIVIDERS(35, 26, 11, 0)
#define SSCG_1000MHZ SSCG_DIVIDERS(35, 26, 14, 0)

#define DIGPROG_IMX8MQ 0x00824010

unsigned imx8mq_anatop_sys_pll_output(unsigned divider)
{
    static const uint8_t outputs[] = {
        [1] = 0, [2] = 1, [3] = 2,  [4] = 3,  [5] = 4,
        [6] = 5, [8] = 6, [10] = 7, [20] = 8,
    };

    return outputs[divider];
}

static uint64_t sscg_rate(uint32_t oscillator_hz, uint32_t cfg0, uint32_t cfg1,
                          uint32_t cfg2)
{
    /* Two oscillators, the HDMI PHY's clock, and a pad with nothing on it. */
    const uint32_t references[] = { oscillator_hz, 27000000, 27000000, 0 };
    uint64_t rate = references[cfg0 & SSCG_REFERENCE];
    uint64_t divisor = FACTOR(cfg2, R1) * FACTOR(cfg2, Q);

    if (cfg0 & SSCG_BYPASS_BOTH_STAGES) {
        return rate;
    }
    if (!(cfg0 & SSCG_BYPASS_FIRST_STAGE)) {
        rate *= (cfg1 & SSCG_CFG1_SPREAD ? 8 : 2) * FACTOR(cfg2, F1);
        divisor *= FACTOR(cfg2, R2);
    }
    return rate * FACTOR(cfg2, F2) / divisor;
}

static uint64_t sscg_output_rate(Imx8mqRegs *s, uint32_t oscillator_hz,
                                 unsigned n, uint32_t output)
{
    uint32_t cfg0 = IMX8MQ_REG(s, SSCG_CFG0(n));

    if ((cfg0 & SSCG_POWER_DOWN) || !(cfg0 & output)) {
        return 0;
    }
    return sscg_rate(oscillator_hz, cfg0, IMX8MQ_REG(s, SSCG_CFG1(n)),
                     IMX8MQ_REG(s, SSCG_CFG2(n)));
}

uint64_t imx8mq_anatop_sys_pll_rate(Imx8mqRegs *anatop, uint32_t oscillator_hz,
                                    unsigned pll, unsigned divider)
{
    uint32_t output = SSCG_OUTPUT(imx8mq_anatop_sys_pll_output(divider));

    return sscg_output_rate(anatop, oscillator_hz, pll - 1, output) / divider;
}

uint64_t imx8mq_anatop_dram_pll_rate(Imx8mqRegs *anatop, uint32_t oscillator_hz)
{
    return sscg_output_rate(anatop, oscillator_hz, SSCG_DRAM, SSCG_DRAM_OUTPUT);
}

static void anatop_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    if (offset < SSCG_FIRST && offset % FRAC_STRIDE == 0) {
        value &= ~(PLL_LOCK | FRAC_NEW_DIVIDER_ACK);
        value |= value & FRAC_POWER_DOWN ? 0 : PLL_LOCK;
        value |= value & FRAC_NEW_DIVIDER ? FRAC_NEW_DIVIDER_ACK : 0;
    } else if (offset >= SSCG_FIRST && offset < SSCG_CFG0(SSCG_PLLS) &&
               (offset - SSCG_FIRST) % SSCG_STRIDE == 0) {
        value &= ~PLL_LOCK;
        value |= value & SSCG_POWER_DOWN ? 0 : PLL_LOCK;
    } else if (offset == ANATOP_DIGPROG) {
        return;
    }
    IMX8MQ_REG(s, offset) = value;
}

static void anatop_reset(Imx8mqRegs *s)
{
    for (hwaddr cfg0 = 0; cfg0 < SSCG_FIRST; cfg0 += FRAC_STRIDE) {
        IMX8MQ_REG(s, cfg0) = PLL_LOCK | FRAC_OUTPUT;
        IMX8MQ_REG(s, cfg0 + 4) = FRAC_CFG1_800MHZ;
    }
    for (unsigned n = 0; n < SSCG_PLLS; n++) {
        IMX8MQ_REG(s, SSCG_CFG0(n)) = PLL_LOCK | SSCG_EVERY_OUTPUT;
        IMX8MQ_REG(s, SSCG_CFG2(n)) = n == 1 ? SSCG_1000MHZ : SSCG_800MHZ;
    }
    IMX8MQ_REG(s, ANATOP_DIGPROG) = DIGPROG_IMX8MQ;
}

static void anatop_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = anatop_reset;
    rc->write = anatop_write;
}

static const TypeInfo anatop_types[] = { {
    .name = TYPE_IMX8MQ_ANATOP,
    .parent = TYPE_IMX8MQ_REGS,
    .class_init = anatop_class_init,
} };

DEFINE_TYPES(anatop_types)
