/*
 * i.MX8MQ DDR controller: the steps after which DRAM answers
 *
 * Timings and the address map only read back.
 * Source: U-Boot 2025.01 ddr_init.c and arch-imx8m/ddr.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/arm/imx8mq_bus.h"
#include "hw/misc/imx8mq_ddr.h"
#include "hw/misc/imx8mq_stall.h"

#define DDRC_STAT 0x004
#define DDRC_PWRCTL 0x030
#define DDRC_DFIMISC 0x1b0
#define DDRC_DFISTAT 0x1bc
#define DDRC_SWCTL 0x320
#define DDRC_SWSTAT 0x324
#define DDRC_PCTRL 0x490

#define STAT_INIT 0
#define STAT_NORMAL 1
#define STAT_SELF_REFRESH 3
#define PWRCTL_SELF_REFRESH BIT(5)
#define DFIMISC_COMPLETE_ENABLE BIT(0)
#define DFIMISC_START BIT(5)
#define SWCTL_DONE BIT(0)
#define PCTRL_ENABLE BIT(0)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqDdrc, IMX8MQ_DDRC)

struct Imx8mqDdrc {
    Imx8mqRegs parent_obj;

    Imx8mqRegs *phy;
    Notifier phy_changed;
    MemoryRegion silence;
    bool phy_started;
};

static uint32_t ddrc_mode(Imx8mqRegs *s)
{
    if (!IMX8MQ_DDRC(s)->phy_started ||
        !(IMX8MQ_REG(s, DDRC_DFIMISC) & DFIMISC_COMPLETE_ENABLE)) {
        return STAT_INIT;
    }
    return IMX8MQ_REG(s, DDRC_PWRCTL) & PWRCTL_SELF_REFRESH ?
               STAT_SELF_REFRESH :
               STAT_NORMAL;
}

static void ddrc_update(Imx8mqRegs *s)
{
    Imx8mqDdrc *ddrc = IMX8MQ_DDRC(s);
    bool start = IMX8MQ_REG(s, DDRC_DFIMISC) & DFIMISC_START;
    bool answers;

    ddrc->phy_started =
        imx8mq_ddrphy_is_trained(ddrc->phy) && (ddrc->phy_started || start);
    IMX8MQ_REG(s, DDRC_DFISTAT) = ddrc->phy_started;
    IMX8MQ_REG(s, DDRC_SWSTAT) = IMX8MQ_REG(s, DDRC_SWCTL) & SWCTL_DONE;
    IMX8MQ_REG(s, DDRC_STAT) = ddrc_mode(s);

    answers = ddrc_mode(s) == STAT_NORMAL &&
              (IMX8MQ_REG(s, DDRC_PCTRL) & PCTRL_ENABLE);
    if (ddrc->silence.enabled == answers) {
        memory_region_set_enabled(&ddrc->silence, !answers);
        imx8mq_stall_end();
    }
}

static void ddrc_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    IMX8MQ_REG(s, offset) = value;
    ddrc_update(s);
}

static void ddrc_on_phy_change(Notifier *notifier, void *unused)
{
    ddrc_update(&container_of(notifier, Imx8mqDdrc, phy_changed)->parent_obj);
}

void imx8mq_ddrc_connect(Imx8mqRegs *s, Imx8mqRegs *phy)
{
    Imx8mqDdrc *ddrc = IMX8MQ_DDRC(s);

    ddrc->phy = phy;
    ddrc->phy_changed.notify = ddrc_on_phy_change;
    notifier_list_add(&phy->changed, &ddrc->phy_changed);
}

static void ddrc_reset(Imx8mqRegs *s)
{
    IMX8MQ_DDRC(s)->phy_started = false;
    ddrc_update(s);
}

static void ddrc_init(Object *obj)
{
    MemoryRegion *silence = &IMX8MQ_DDRC(obj)->silence;

    imx8mq_stall_region_init(silence, obj, IMX8MQ_DRAM_WINDOW);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), silence);
}

static void ddrc_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = ddrc_reset;
    rc->write = ddrc_write;
}

static const TypeInfo ddrc_types[] = { {
    .name = TYPE_IMX8MQ_DDRC,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqDdrc),
    .instance_init = ddrc_init,
    .class_init = ddrc_class_init,
} };

DEFINE_TYPES(ddrc_types)
