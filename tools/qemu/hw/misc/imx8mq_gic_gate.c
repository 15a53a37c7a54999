/*
 * The lines from the GIC to the cores, which are low while it has no clock
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_system.h"

#define LINES (2 * IMX8MQ_CORES)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqGicGate, IMX8MQ_GIC_GATE)

struct Imx8mqGicGate {
    SysBusDevice parent_obj;

    qemu_irq outputs[LINES];
    bool levels[LINES];
    bool clocked;
};

static void gic_gate_set_line(void *opaque, int line, int level)
{
    Imx8mqGicGate *s = opaque;

    s->levels[line] = level;
    qemu_set_irq(s->outputs[line], level && s->clocked);
}

static void gic_gate_set_clock(void *opaque, int unused, int level)
{
    Imx8mqGicGate *s = opaque;

    if (s->clocked != level) {
        s->clocked = level;
        for (int line = 0; line < LINES; line++) {
            gic_gate_set_line(s, line, s->levels[line]);
        }
    }
}

static void gic_gate_reset_enter(Object *obj, ResetType type)
{
    Imx8mqGicGate *s = IMX8MQ_GIC_GATE(obj);

    memset(s->levels, 0, sizeof(s->levels));
}

static void gic_gate_init(Object *obj)
{
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_in(dev, gic_gate_set_line, LINES);
    qdev_init_gpio_out(dev, IMX8MQ_GIC_GATE(obj)->outputs, LINES);
    qdev_init_gpio_in_named(dev, gic_gate_set_clock, "clock", 1);
}

static void gic_gate_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.enter = gic_gate_reset_enter;
}

static const TypeInfo gic_gate_types[] = { {
    .name = TYPE_IMX8MQ_GIC_GATE,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqGicGate),
    .instance_init = gic_gate_init,
    .class_init = gic_gate_class_init,
} };

DEFINE_TYPES(gic_gate_types)
