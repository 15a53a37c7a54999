/*
 * i.MX8MQ Resource Domain Controller
 *
 * Source: TF-A 2.12 imx_rdc.h. Memory regions lock, but filter nothing.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_security.h"

#define RDC_MDA 0x200
#define RDC_PDAP 0x400
#define RDC_PDAP_END 0x600
#define RDC_REGIONS 0x800
#define REGION_CONTROL 0x8

#define RDC_LOCK BIT(31)
#define MDA_DOMAIN 0x3
#define PDAP_EVERY_DOMAIN 0xff

unsigned imx8mq_rdc_domain(Imx8mqRegs *rdc, unsigned master)
{
    return IMX8MQ_REG(rdc, RDC_MDA + master * 4) & MDA_DOMAIN;
}

bool imx8mq_rdc_allows(Imx8mqRegs *rdc, unsigned master, unsigned slave,
                       bool write)
{
    unsigned domain = imx8mq_rdc_domain(rdc, master);

    return IMX8MQ_REG(rdc, RDC_PDAP + slave * 4) & BIT(domain * 2 + !write);
}

static void rdc_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    /* A memory region's control register also locks its bounds. */
    hwaddr lock =
        offset < RDC_REGIONS ? offset : (offset & ~0xf) + REGION_CONTROL;

    if (offset < RDC_MDA || !(IMX8MQ_REG(s, lock) & RDC_LOCK)) {
        IMX8MQ_REG(s, offset) = value;
    }
}

static void rdc_reset(Imx8mqRegs *s)
{
    for (hwaddr offset = RDC_PDAP; offset < RDC_PDAP_END; offset += 4) {
        IMX8MQ_REG(s, offset) = PDAP_EVERY_DOMAIN;
    }
}

static void rdc_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = rdc_reset;
    rc->write = rdc_write;
}

static const TypeInfo rdc_types[] = { {
    .name = TYPE_IMX8MQ_RDC,
    .parent = TYPE_IMX8MQ_REGS,
    .class_init = rdc_class_init,
} };

DEFINE_TYPES(rdc_types)
