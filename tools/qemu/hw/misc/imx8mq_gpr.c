/*
 * i.MX8MQ IOMUXC general purpose registers
 *
 * Sources: NXP SDK MIMX8MQ6_cm4.h, Linux 6.12 imx8mq.dtsi.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_security.h"
#include "hw/registerfields.h"
#include "qemu/units.h"

REG32(GPR1, 0x04)
FIELD(GPR1, ENET_CLOCK_FROM_PAD, 13, 1)
FIELD(GPR1, TZASC_BOOT_LOCK, 23, 1)
REG32(GPR4, 0x10)
FIELD(GPR4, ENET_STOP, 3, 1)
FIELD(GPR4, ENET_STOP_ACK, 19, 1)
REG32(GPR5, 0x14)
REG32(GPR10, 0x28)
FIELD(GPR10, TZASC_EN, 0, 1)
REG32(GPR11, 0x2c)
FIELD(GPR11, OCRAM_EN, 0, 1)
FIELD(GPR11, OCRAM_START, 1, 5)
FIELD(GPR11, OCRAM_S_EN, 10, 1)
FIELD(GPR11, OCRAM_S_START, 11, 3)

#define OCRAM_UNIT (4 * KiB)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqGpr, IMX8MQ_GPR)

struct Imx8mqGpr {
    Imx8mqRegs parent_obj;

    qemu_irq tzasc_boot_lock;
    qemu_irq enet_clock_from_ccm;
    qemu_irq enet_awake;
};

bool imx8mq_gpr_masks_wdog(Imx8mqRegs *gpr, unsigned wdog)
{
    static const uint8_t bits[] = { 6, 7, 20 };

    return IMX8MQ_REG(gpr, A_GPR5) & BIT(bits[wdog]);
}

bool imx8mq_gpr_tzasc_enabled(Imx8mqRegs *gpr)
{
    return FIELD_EX32(IMX8MQ_REG(gpr, A_GPR10), GPR10, TZASC_EN);
}

uint32_t imx8mq_gpr_ocram_secure_from(Imx8mqRegs *gpr)
{
    uint32_t gpr11 = IMX8MQ_REG(gpr, A_GPR11);

    if (!FIELD_EX32(gpr11, GPR11, OCRAM_EN)) {
        return UINT32_MAX;
    }
    return FIELD_EX32(gpr11, GPR11, OCRAM_START) * OCRAM_UNIT;
}

uint32_t imx8mq_gpr_ocram_s_secure_from(Imx8mqRegs *gpr)
{
    uint32_t gpr11 = IMX8MQ_REG(gpr, A_GPR11);

    if (!FIELD_EX32(gpr11, GPR11, OCRAM_S_EN)) {
        return UINT32_MAX;
    }
    return FIELD_EX32(gpr11, GPR11, OCRAM_S_START) * OCRAM_UNIT;
}

static void gpr_update(Imx8mqRegs *s)
{
    Imx8mqGpr *gpr = IMX8MQ_GPR(s);
    uint32_t gpr1 = IMX8MQ_REG(s, A_GPR1);
    uint32_t *gpr4 = &IMX8MQ_REG(s, A_GPR4);
    bool stop = FIELD_EX32(*gpr4, GPR4, ENET_STOP);

    *gpr4 = FIELD_DP32(*gpr4, GPR4, ENET_STOP_ACK, stop);
    qemu_set_irq(gpr->enet_awake, !stop);
    qemu_set_irq(gpr->enet_clock_from_ccm,
                 !FIELD_EX32(gpr1, GPR1, ENET_CLOCK_FROM_PAD));
    qemu_set_irq(gpr->tzasc_boot_lock, FIELD_EX32(gpr1, GPR1, TZASC_BOOT_LOCK));
}

static void gpr_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t locked = 0;

    if (offset == A_GPR10 || offset == A_GPR11) {
        /* Bit n + 16 locks bit n, and itself. */
        uint32_t locks = IMX8MQ_REG(s, offset) >> 16;

        locked = locks << 16 | locks;
    }
    imx8mq_regs_store(s, offset, value, locked);
    gpr_update(s);
}

static void gpr_init(Object *obj)
{
    Imx8mqGpr *gpr = IMX8MQ_GPR(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_out_named(dev, &gpr->tzasc_boot_lock, "tzasc-boot-lock", 1);
    qdev_init_gpio_out_named(dev, &gpr->enet_clock_from_ccm,
                             "enet-clock-from-ccm", 1);
    qdev_init_gpio_out_named(dev, &gpr->enet_awake, "enet-awake", 1);
}

static void gpr_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = gpr_update;
    rc->write = gpr_write;
}

static const TypeInfo gpr_types[] = { {
    .name = TYPE_IMX8MQ_GPR,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqGpr),
    .instance_init = gpr_init,
    .class_init = gpr_class_init,
} };

DEFINE_TYPES(gpr_types)
