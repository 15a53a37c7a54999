/*
 * SNVS's four general-purpose registers, which no reset clears
 *
 * Source: Linux 5.10 snvs_lpgpr.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_system.h"

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqSnvsGpr, IMX8MQ_SNVS_GPR)

struct Imx8mqSnvsGpr {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    uint32_t words[4];
    bool clocked;
    bool power_lost;
};

static uint64_t snvs_gpr_read(void *opaque, hwaddr offset, unsigned size)
{
    Imx8mqSnvsGpr *s = opaque;

    return s->clocked ? s->words[offset / 4] : 0;
}

static void snvs_gpr_write(void *opaque, hwaddr offset, uint64_t value,
                           unsigned size)
{
    Imx8mqSnvsGpr *s = opaque;

    if (s->clocked && !s->power_lost) {
        s->words[offset / 4] = value;
    }
}

static const MemoryRegionOps snvs_gpr_ops = {
    .read = snvs_gpr_read,
    .write = snvs_gpr_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
};

static void snvs_gpr_set_clock(void *opaque, int line, int level)
{
    IMX8MQ_SNVS_GPR(opaque)->clocked = level;
}

static void snvs_gpr_set_power_lost(void *opaque, int line, int level)
{
    Imx8mqSnvsGpr *s = opaque;

    s->power_lost = level;
    if (level) {
        memset(s->words, 0, sizeof(s->words));
    }
}

static void snvs_gpr_init(Object *obj)
{
    Imx8mqSnvsGpr *s = IMX8MQ_SNVS_GPR(obj);

    memory_region_init_io(&s->iomem, obj, &snvs_gpr_ops, s,
                          TYPE_IMX8MQ_SNVS_GPR, sizeof(s->words));
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->iomem);
    qdev_init_gpio_in_named(DEVICE(obj), snvs_gpr_set_clock, "clock", 1);
    qdev_init_gpio_in_named(DEVICE(obj), snvs_gpr_set_power_lost, "power-lost",
                            1);
}

static const TypeInfo snvs_gpr_types[] = { {
    .name = TYPE_IMX8MQ_SNVS_GPR,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqSnvsGpr),
    .instance_init = snvs_gpr_init,
} };

DEFINE_TYPES(snvs_gpr_types)
