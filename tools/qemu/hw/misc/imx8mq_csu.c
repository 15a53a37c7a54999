/*
 * i.MX8MQ Central Security Unit
 *
 * Source: TF-A 2.12 imx8m_csu.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_security.h"

#define CSU_CSL_END 0x100
#define CSU_SA 0x218

#define CSL_LOCK BIT(8)
#define CSL_BITS 0x1ffU
#define CSL_SECURE_ONLY 0x33U

/* The other registers hold two bits a master: a setting, then its lock. */
#define MASTER_LOCKS 0xaaaaaaaaU

bool imx8mq_csu_allows(Imx8mqRegs *csu, unsigned slave, Imx8mqAccess access)
{
    uint32_t level = IMX8MQ_REG(csu, slave / 2 * 4) >> (slave % 2 * 16);
    unsigned bit = access.write * 4 + !access.secure * 2 + !access.user;

    return level & BIT(bit);
}

bool imx8mq_csu_master_is_secure(Imx8mqRegs *csu, unsigned master)
{
    return !(IMX8MQ_REG(csu, CSU_SA + master / 16 * 4) & BIT(master % 16 * 2));
}

static uint32_t csl_locked_bits(uint32_t level)
{
    return level & CSL_LOCK ? 0xffff : 0xffff & ~CSL_BITS;
}

static void csu_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t old = IMX8MQ_REG(s, offset);
    uint32_t locked;

    if (offset < CSU_CSL_END) {
        locked = csl_locked_bits(old) | csl_locked_bits(old >> 16) << 16;
    } else {
        locked = (old & MASTER_LOCKS) | (old & MASTER_LOCKS) >> 1;
    }
    imx8mq_regs_store(s, offset, value, locked);
}

static void csu_reset(Imx8mqRegs *s)
{
    for (hwaddr offset = 0; offset < CSU_CSL_END; offset += 4) {
        IMX8MQ_REG(s, offset) = CSL_SECURE_ONLY << 16 | CSL_SECURE_ONLY;
    }
}

static void csu_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = csu_reset;
    rc->write = csu_write;
}

static const TypeInfo csu_types[] = { {
    .name = TYPE_IMX8MQ_CSU,
    .parent = TYPE_IMX8MQ_REGS,
    .class_init = csu_class_init,
} };

DEFINE_TYPES(csu_types)
