/*
 * i.MX8MQ watchdog
 *
 * It has the registers of imx2.wdt, but that model disables itself at the
 * second write to WCR, which every driver makes.
 * Sources: Linux 5.10 imx2_wdt.c, TF-A 2.12 imx8m_psci_common.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/watchdog/wdt_imx2.h"
#include "qemu/timer.h"
#include "system/watchdog.h"

#define HALF_SECOND_MS 500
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
};

static void wdog_expire(void *opaque)
{
    watchdog_perform_action();
}

static void wdog_reload(Imx8mqWdog *s)
{
    uint16_t wcr = s->regs[IMX2_WDT_WCR / 2];
    int64_t timeout = (((wcr & IMX2_WDT_WCR_WT) >> 8) + 1) * HALF_SECOND_MS;

    if (wcr & IMX2_WDT_WCR_WDE) {
        timer_mod(&s->timer, qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + timeout);
    }
}

static void wdog_write_wcr(Imx8mqWdog *s, uint16_t value)
{
    uint16_t old = s->regs[IMX2_WDT_WCR / 2];
    uint16_t locked = old & WCR_SET_ONCE;

    if (s->wcr_written) {
        locked |= IMX2_WDT_WCR_LOCK_MASK;
    }
    s->wcr_written = true;
    s->regs[IMX2_WDT_WCR / 2] = (old & locked) | (value & ~locked);

    if ((value & WCR_NO_RESET) != WCR_NO_RESET) {
        watchdog_perform_action();
    } else if (!(old & IMX2_WDT_WCR_WDE)) {
        wdog_reload(s);
    }
}

static uint64_t wdog_read(void *opaque, hwaddr offset, unsigned size)
{
    return IMX8MQ_WDOG(opaque)->regs[offset / 2];
}

static void wdog_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Imx8mqWdog *s = opaque;

    if (offset == IMX2_WDT_WCR) {
        wdog_write_wcr(s, value);
        return;
    }
    if (offset == IMX2_WDT_WSR && s->regs[offset / 2] == IMX2_WDT_SEQ1 &&
        value == IMX2_WDT_SEQ2) {
        wdog_reload(s);
    }
    if (offset != IMX2_WDT_WRSR) {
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
    s->wcr_written = false;
}

static void wdog_init(Object *obj)
{
    Imx8mqWdog *s = IMX8MQ_WDOG(obj);

    timer_init_ms(&s->timer, QEMU_CLOCK_VIRTUAL, wdog_expire, s);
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
