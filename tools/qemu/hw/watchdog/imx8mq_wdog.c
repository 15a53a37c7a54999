/*
 * i.MX8MQ watchdog
 *
 * It has the registers of imx2.wdt, but that model disables itself at the
 * second write to WCR, which every driver makes.
 * Sources: Linux 5.10 imx2_wdt.c, TF-A 2.12 imx8m_psci_common.c, NXP SDK
 * MIMX8MQ6_cm4.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/watchdog/wdt_imx2.h"
#include "qemu/timer.h"

#define HALF_SECOND_NS (NANOSECONDS_PER_SECOND / 2)
#define WMCR_POWER_DOWN_COUNTER BIT(0)
#define WCR_SET_ONCE (IMX2_WDT_WCR_WDE | IMX2_WDT_WCR_WDT)
/* Clearing WDA asserts WDOG_B; clearing SRS resets the SoC from within. */
#define WCR_NO_RESET (IMX2_WDT_WCR_WDA | IMX2_WDT_WCR_SRS)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqWdog, IMX8MQ_WDOG)

struct Imx8mqWdog {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    QEMUTimer timer;
    uint16_t regs[IMX2_WDT_MMIO_SIZE / 2];
    bool wcr_written;
    bool clocked;
    bool timed_out;
    int64_t left; /* nanoseconds, as the count last started or paused */
    qemu_irq wdog_b;
    qemu_irq timeout;
    qemu_irq software_reset;
};

static void wdog_update_wdog_b(Imx8mqWdog *s)
{
    uint16_t wcr = s->regs[IMX2_WDT_WCR / 2];

    qemu_set_irq(s->wdog_b, !(wcr & IMX2_WDT_WCR_WDA) ||
                                (s->timed_out && (wcr & IMX2_WDT_WCR_WDT)));
}

static void wdog_expire(void *opaque)
{
    Imx8mqWdog *s = opaque;

    s->timed_out = true;
    wdog_update_wdog_b(s);
    qemu_irq_pulse(s->timeout);
}

static void wdog_count(Imx8mqWdog *s)
{
    if ((s->regs[IMX2_WDT_WCR / 2] & IMX2_WDT_WCR_WDE) && !s->timed_out) {
        timer_mod(&s->timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + s->left);
    }
}

static void wdog_reload(Imx8mqWdog *s)
{
    uint16_t wcr = s->regs[IMX2_WDT_WCR / 2];

    s->left = (((wcr & IMX2_WDT_WCR_WT) >> 8) + 1) * HALF_SECOND_NS;
    wdog_count(s);
}

static void wdog_set_clock(void *opaque, int line, int level)
{
    Imx8mqWdog *s = opaque;

    if (level && !s->clocked) {
        wdog_count(s);
    } else if (!level && timer_pending(&s->timer)) {
        s->left = timer_expire_time_ns(&s->timer) -
                  qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
        timer_del(&s->timer);
    }
    s->clocked = level;
}

static void wdog_write_wcr(Imx8mqWdog *s, uint16_t value)
{
    uint16_t old = s->regs[IMX2_WDT_WCR / 2];
    uint16_t locked = old & WCR_SET_ONCE;

    if (s->wcr_written) {
        locked |= IMX2_WDT_WCR_LOCK_MASK;
    }
    s->wcr_written = true;
    s->regs[IMX2_WDT_WCR / 2] =
        (old & locked) | (value & ~locked) | IMX2_WDT_WCR_SRS;

    wdog_update_wdog_b(s);
    if (!(value & IMX2_WDT_WCR_SRS)) {
        qemu_irq_pulse(s->software_reset);
    }
    if (!(old & IMX2_WDT_WCR_WDE)) {
        wdog_reload(s);
    }
}

static uint64_t wdog_read(void *opaque, hwaddr offset, unsigned size)
{
    Imx8mqWdog *s = opaque;

    return s->clocked ? s->regs[offset / 2] : 0;
}

static void wdog_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Imx8mqWdog *s = opaque;

    if (!s->clocked) {
        return;
    }
    if (offset == IMX2_WDT_WCR) {
        wdog_write_wcr(s, value);
        return;
    }
    if (offset == IMX2_WDT_WSR && s->regs[offset / 2] == IMX2_WDT_SEQ1 &&
        value == IMX2_WDT_SEQ2) {
        wdog_reload(s);
    }
    if (offset == IMX2_WDT_WMCR) {
        s->regs[offset / 2] &= value;
    } else if (offset != IMX2_WDT_WRSR) {
        s->regs[offset / 2] = value;
    }
}

static const MemoryRegionOps wdog_ops = {
    .read = wdog_read,
    .write = wdog_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 2,
    .valid.max_access_size = 2,
};

static void wdog_reset(DeviceState *dev)
{
    Imx8mqWdog *s = IMX8MQ_WDOG(dev);

    timer_del(&s->timer);
    memset(s->regs, 0, sizeof(s->regs));
    s->regs[IMX2_WDT_WCR / 2] = WCR_NO_RESET;
    s->regs[IMX2_WDT_WICR / 2] = IMX2_WDT_WICR_WICT_DEF;
    s->regs[IMX2_WDT_WMCR / 2] = WMCR_POWER_DOWN_COUNTER;
    s->wcr_written = false;
    s->timed_out = false;
    wdog_update_wdog_b(s);
}

static void wdog_init(Object *obj)
{
    Imx8mqWdog *s = IMX8MQ_WDOG(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_in_named(dev, wdog_set_clock, "clock", 1);
    qdev_init_gpio_out_named(dev, &s->wdog_b, "wdog-b", 1);
    qdev_init_gpio_out_named(dev, &s->timeout, "timeout", 1);
    qdev_init_gpio_out_named(dev, &s->software_reset, "software-reset", 1);
    timer_init_ns(&s->timer, QEMU_CLOCK_VIRTUAL, wdog_expire, s);
    memory_region_init_io(&s->iomem, obj, &wdog_ops, s, TYPE_IMX8MQ_WDOG,
                          IMX2_WDT_MMIO_SIZE);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->iomem);
}

static void wdog_class_init(ObjectClass *oc, void *data)
{
    device_class_set_legacy_reset(DEVICE_CLASS(oc), wdog_reset);
}

static const TypeInfo wdog_types[] = { {
    .name = TYPE_IMX8MQ_WDOG,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqWdog),
    .instance_init = wdog_init,
    .class_init = wdog_class_init,
} };

DEFINE_TYPES(wdog_types)
