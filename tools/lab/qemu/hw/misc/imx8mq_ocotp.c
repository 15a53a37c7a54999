/*
 * i.MX8MQ fuses: an open part with no MAC address, which cannot be programmed
 *
 * Sources: Linux 5.10 imx-ocotp.c, soc-imx8m.c and imx-cpufreq-dt.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_system.h"

#define OCOTP_CTRL_END 0x010
#define OCOTP_FUSES 0x400
#define FUSE_UID_LOW 0x410
#define FUSE_UID_HIGH 0x420
#define FUSE_GRADES 0x440

#define CTRL_BUSY BIT(8)
#define CTRL_RELOAD_SHADOWS BIT(10)
#define GRADES_CONSUMER_1500MHZ 0x200

static void ocotp_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    if (offset < OCOTP_CTRL_END) {
        imx8mq_regs_store_aliased(s, offset,
                                  value & ~(CTRL_BUSY | CTRL_RELOAD_SHADOWS));
    } else if (offset < OCOTP_FUSES) {
        IMX8MQ_REG(s, offset) = value;
    }
}

static void ocotp_reset(Imx8mqRegs *s)
{
    IMX8MQ_REG(s, FUSE_UID_LOW) = 0x554d4551; /* "QEMU" */
    IMX8MQ_REG(s, FUSE_UID_HIGH) = 1;
    IMX8MQ_REG(s, FUSE_GRADES) = GRADES_CONSUMER_1500MHZ;
}

static void ocotp_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = ocotp_reset;
    rc->write = ocotp_write;
}

static const TypeInfo ocotp_types[] = { {
    .name = TYPE_IMX8MQ_OCOTP,
    .parent = TYPE_IMX8MQ_REGS,
    .class_init = ocotp_class_init,
} };

DEFINE_TYPES(ocotp_types)
