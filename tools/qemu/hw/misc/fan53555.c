/*
 * FAN53555 voltage regulator. Its output follows a setting at once.
 *
 * Source: Linux 5.10 fan53555.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/i2c/i2c.h"
#include "hw/irq.h"
#include "hw/misc/fan53555.h"
#include "hw/misc/switch_flag.h"

enum {
    VSEL0,
    VSEL1,
    CONTROL,
    ID1,
    ID2,
    MONITOR,
    REGISTERS
};

#define VSEL_ENABLE BIT(7)
#define VSEL_STEPS 0x3f
#define LOWEST_MILLIVOLTS 600
#define STEP_MILLIVOLTS 10
#define CHIP_ID 1 /* one of those with that range */

/* No source gives it. It is no rail's setting, so each write shows. */
#define MILLIVOLTS_AT_RESET 950

OBJECT_DECLARE_SIMPLE_TYPE(Fan53555, FAN53555)

struct Fan53555 {
    I2CSlave parent_obj;

    uint8_t regs[REGISTERS];
    uint8_t pointer;
    bool wants_pointer;
    bool vsel;
    uint16_t millivolts;
    qemu_irq output;

    bool absent;
};

static void fan53555_update(Fan53555 *s)
{
    uint8_t setting = s->regs[s->vsel ? VSEL1 : VSEL0];

    s->millivolts =
        setting & VSEL_ENABLE ?
            LOWEST_MILLIVOLTS + (setting & VSEL_STEPS) * STEP_MILLIVOLTS :
            0;
    qemu_set_irq(s->output, s->millivolts);
}

void fan53555_set(DeviceState *dev, unsigned millivolts)
{
    Fan53555 *s = FAN53555(dev);

    s->regs[VSEL0] = s->regs[VSEL1] =
        VSEL_ENABLE | (millivolts - LOWEST_MILLIVOLTS) / STEP_MILLIVOLTS;
    fan53555_update(s);
}

static int fan53555_event(I2CSlave *i2c, enum i2c_event event)
{
    Fan53555 *s = FAN53555(i2c);

    s->wants_pointer = event == I2C_START_SEND;
    return s->absent ? -1 : 0;
}

static int fan53555_send(I2CSlave *i2c, uint8_t byte)
{
    Fan53555 *s = FAN53555(i2c);

    if (s->wants_pointer) {
        s->wants_pointer = false;
        s->pointer = byte;
    } else if (s->pointer <= CONTROL) {
        s->regs[s->pointer] = byte;
        fan53555_update(s);
    }
    return 0;
}

static uint8_t fan53555_recv(I2CSlave *i2c)
{
    Fan53555 *s = FAN53555(i2c);

    return s->pointer < REGISTERS ? s->regs[s->pointer] : 0xff;
}

static void fan53555_set_vsel(void *opaque, int line, int level)
{
    FAN53555(opaque)->vsel = level;
    fan53555_update(opaque);
}

static void fan53555_reset(DeviceState *dev)
{
    Fan53555 *s = FAN53555(dev);

    memset(s->regs, 0, sizeof(s->regs));
    s->regs[ID1] = CHIP_ID;
    s->vsel = false;
    fan53555_set(dev, MILLIVOLTS_AT_RESET);
}

static void fan53555_init(Object *obj)
{
    Fan53555 *s = FAN53555(obj);

    qdev_init_gpio_in_named(DEVICE(obj), fan53555_set_vsel, "vsel", 1);
    qdev_init_gpio_out_named(DEVICE(obj), &s->output, "millivolts", 1);
    object_property_add_uint16_ptr(obj, "millivolts", &s->millivolts,
                                   OBJ_PROP_FLAG_READ);
    object_property_add_uint8_ptr(obj, "vsel0", &s->regs[VSEL0],
                                  OBJ_PROP_FLAG_READ);
    object_property_add_uint8_ptr(obj, "vsel1", &s->regs[VSEL1],
                                  OBJ_PROP_FLAG_READ);
    switch_flag_add(obj, "absent", &s->absent, false);
}

static void fan53555_class_init(ObjectClass *oc, void *data)
{
    I2CSlaveClass *sc = I2C_SLAVE_CLASS(oc);

    device_class_set_legacy_reset(DEVICE_CLASS(oc), fan53555_reset);
    sc->event = fan53555_event;
    sc->send = fan53555_send;
    sc->recv = fan53555_recv;
}

static const TypeInfo fan53555_types[] = { {
    .name = TYPE_FAN53555,
    .parent = TYPE_I2C_SLAVE,
    .instance_size = sizeof(Fan53555),
    .instance_init = fan53555_init,
    .class_init = fan53555_class_init,
} };

DEFINE_TYPES(fan53555_types)
