/*
 * i.MX8MQ General Power Controller
 *
 * Sources: TF-A 2.12 gpc_common.c and gpc_reg.h, Linux 5.10 gpcv2.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_system.h"

#define GPC_LPCR_A53_AD 0x004
#define GPC_CPU_POWER_UP 0x0f0
#define GPC_PU_POWER_UP 0x0f8
#define GPC_CPU_POWER_DOWN 0x0fc
#define GPC_PU_POWER_DOWN 0x104
#define GPC_CORE_PGC(core) (0x800 + 0x40 * (core))

#define PGC_SWITCHABLE BIT(0)

static const unsigned wfi_power_down_bit[IMX8MQ_CORES] = { 0, 2, 16, 18 };

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqGpc, IMX8MQ_GPC)

struct Imx8mqGpc {
    Imx8mqRegs parent_obj;

    qemu_irq core_power[IMX8MQ_CORES];
};

static void gpc_switch_cores(Imx8mqRegs *s, uint32_t cores, bool on)
{
    for (unsigned core = 0; core < IMX8MQ_CORES; core++) {
        if ((cores & BIT(core)) &&
            (IMX8MQ_REG(s, GPC_CORE_PGC(core)) & PGC_SWITCHABLE)) {
            qemu_set_irq(IMX8MQ_GPC(s)->core_power[core], on);
        }
    }
}

/*
 * QEMU does not tell a device of a WFI. A core that waits to be powered down
 * does nothing else, so it is enough to catch up before a setting changes.
 * When another core disarms it, it counts as having reached its WFI: silicon
 * needs microseconds for that, but the host may have descheduled its thread.
 */
static void gpc_power_down_waiting_cores(Imx8mqRegs *s, uint32_t disarming)
{
    CPUState *cs;

    CPU_FOREACH(cs) {
        uint32_t armed = BIT(wfi_power_down_bit[cs->cpu_index]);
        bool waiting = cs->halted || (cs != current_cpu && (disarming & armed));

        if (waiting && (IMX8MQ_REG(s, GPC_LPCR_A53_AD) & armed)) {
            gpc_switch_cores(s, BIT(cs->cpu_index), false);
        }
    }
}

static void gpc_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    gpc_power_down_waiting_cores(s, offset == GPC_LPCR_A53_AD ? ~value : 0);

    /* A request completes at once, so its bit always reads as clear. */
    switch (offset) {
    case GPC_CPU_POWER_UP:
    case GPC_CPU_POWER_DOWN:
        gpc_switch_cores(s, value, offset == GPC_CPU_POWER_UP);
        break;
    case GPC_PU_POWER_UP:
    case GPC_PU_POWER_DOWN:
        break;
    default:
        IMX8MQ_REG(s, offset) = value;
        break;
    }
}

static void gpc_init(Object *obj)
{
    qdev_init_gpio_out_named(DEVICE(obj), IMX8MQ_GPC(obj)->core_power,
                             "core-power", IMX8MQ_CORES);
}

static void gpc_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->write = gpc_write;
}

static const TypeInfo gpc_types[] = { {
    .name = TYPE_IMX8MQ_GPC,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqGpc),
    .instance_init = gpc_init,
    .class_init = gpc_class_init,
} };

DEFINE_TYPES(gpc_types)
