/*
 * i.MX8MQ IOMUXC: the pads of ENET, GPIO1_IO09 and the watchdogs
 *
 * Sources: Linux 5.10 imx8mq-pinfunc.h, NXP SDK MIMX8MQ6_cm4.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/gpio/imx_gpio.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_security.h"
#include "hw/misc/imx8mq_system.h"

/* Pads, by their number in GPIO1. */
#define PAD_WDOG 2
#define PAD_IO09 9
#define PAD_MDC 16
#define PAD_MDIO 17
#define PAD_TX_FIRST 18
#define PAD_TX_LAST 23
#define PAD_RX_FIRST 24
#define PAD_RX_LAST 29

#define MUX(pad) (0x028 + 4 * (pad))
#define MUX_MODE 0x7
#define MODE_GPIO 0 /* up to GPIO1_IO15 */
#define MODE_WDOG_B 1
#define MODE_WDOG_ANY 5
#define MODE_SDMA_EVENT 5
#define MODE_ENET 0
#define MODE_ENET_AS_GPIO 5

#define CONTROL(pad) (0x290 + 4 * (pad))
#define CONTROL_DRIVE 0x7
#define CONTROL_OPEN_DRAIN BIT(5)
#define CONTROL_PULL_UP BIT(6)
#define CONTROL_AT_RESET 0x16

#define MDIO_SELECT_INPUT 0x4c0
#define SELECT_INPUT 0x3
#define SELECT_ENET_MDIO 1

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqIomuxc, IMX8MQ_IOMUXC)

struct Imx8mqIomuxc {
    Imx8mqRegs parent_obj;

    IMXGPIOState *gpio1;
    Imx8mqRegs *gpr;
    Notifier changed;
    Notifier gpr_changed;
    bool wdog_b[IMX8MQ_WDOGS];
    qemu_irq mdio_out;
    qemu_irq mdio_in;
    qemu_irq enet_tx;
    qemu_irq enet_rx;
    qemu_irq enet_rx_levels;
    qemu_irq io09;
    qemu_irq io02;
};

static unsigned pad_mode(Imx8mqIomuxc *s, unsigned pad)
{
    return IMX8MQ_REG(IMX8MQ_REGS(s), MUX(pad)) & MUX_MODE;
}

static bool pad_has(Imx8mqIomuxc *s, unsigned pad, uint32_t control)
{
    return IMX8MQ_REG(IMX8MQ_REGS(s), CONTROL(pad)) & control;
}

static bool enet_has_pads(Imx8mqIomuxc *s, unsigned first, unsigned last,
                          bool driven)
{
    for (unsigned pad = first; pad <= last; pad++) {
        if (pad_mode(s, pad) != MODE_ENET ||
            (driven && !pad_has(s, pad, CONTROL_DRIVE))) {
            return false;
        }
    }
    return true;
}

static Imx8mqPadState pad_undriven(Imx8mqIomuxc *s, unsigned pad)
{
    return pad_has(s, pad, CONTROL_PULL_UP) ? IMX8MQ_PAD_PULLED_UP :
                                              IMX8MQ_PAD_FLOATS;
}

static Imx8mqPadState pad_driven(Imx8mqIomuxc *s, unsigned pad, bool high)
{
    if (!pad_has(s, pad, CONTROL_DRIVE) ||
        (high && pad_has(s, pad, CONTROL_OPEN_DRAIN))) {
        return pad_undriven(s, pad);
    }
    return high ? IMX8MQ_PAD_HIGH : IMX8MQ_PAD_LOW;
}

static Imx8mqPadState pad_as_gpio(Imx8mqIomuxc *s, unsigned pad)
{
    if (s->gpio1->gdir & BIT(pad)) {
        return pad_driven(s, pad, s->gpio1->dr & BIT(pad));
    }
    return pad_undriven(s, pad);
}

static int rx_levels(Imx8mqIomuxc *s)
{
    int levels = 0;

    for (unsigned pad = PAD_RX_FIRST; pad <= PAD_RX_LAST; pad++) {
        if (pad_mode(s, pad) == MODE_ENET_AS_GPIO &&
            pad_as_gpio(s, pad) == IMX8MQ_PAD_HIGH) {
            levels |= 1 << (pad - PAD_RX_FIRST);
        }
    }
    return levels;
}

static Imx8mqPadState io09_state(Imx8mqIomuxc *s)
{
    switch (pad_mode(s, PAD_IO09)) {
    case MODE_GPIO:
        return pad_as_gpio(s, PAD_IO09);
    case MODE_SDMA_EVENT:
        return pad_undriven(s, PAD_IO09);
    default:
        /* The other functions are outputs, taken to be idle. */
        return pad_driven(s, PAD_IO09, false);
    }
}

static Imx8mqPadState io02_state(Imx8mqIomuxc *s)
{
    bool any = false;

    switch (pad_mode(s, PAD_WDOG)) {
    case MODE_GPIO:
        return pad_as_gpio(s, PAD_WDOG);
    case MODE_WDOG_B:
        return pad_driven(s, PAD_WDOG, !s->wdog_b[0]);
    case MODE_WDOG_ANY:
        for (unsigned n = 0; n < IMX8MQ_WDOGS; n++) {
            any |= s->wdog_b[n] && !imx8mq_gpr_masks_wdog(s->gpr, n);
        }
        return pad_driven(s, PAD_WDOG, !any);
    default:
        return pad_undriven(s, PAD_WDOG);
    }
}

static void iomuxc_update(Imx8mqIomuxc *s)
{
    uint32_t input = IMX8MQ_REG(IMX8MQ_REGS(s), MDIO_SELECT_INPUT);

    qemu_set_irq(s->mdio_out, enet_has_pads(s, PAD_MDC, PAD_MDIO, true));
    qemu_set_irq(s->mdio_in, (input & SELECT_INPUT) == SELECT_ENET_MDIO);
    qemu_set_irq(s->enet_tx, enet_has_pads(s, PAD_TX_FIRST, PAD_TX_LAST, true));
    qemu_set_irq(s->enet_rx,
                 enet_has_pads(s, PAD_RX_FIRST, PAD_RX_LAST, false));
    qemu_set_irq(s->enet_rx_levels, rx_levels(s));
    qemu_set_irq(s->io09, io09_state(s));
    /* The blocks behind this pad are reset one after another. */
    if (!device_is_in_reset(DEVICE(s))) {
        qemu_set_irq(s->io02, io02_state(s));
    }
}

static void iomuxc_on_change(Notifier *notifier, void *unused)
{
    iomuxc_update(container_of(notifier, Imx8mqIomuxc, changed));
}

static void iomuxc_on_gpr_change(Notifier *notifier, void *unused)
{
    iomuxc_update(container_of(notifier, Imx8mqIomuxc, gpr_changed));
}

static void iomuxc_on_gpio(void *opaque, int line, int level)
{
    iomuxc_update(opaque);
}

static void iomuxc_set_wdog_b(void *opaque, int wdog, int asserted)
{
    IMX8MQ_IOMUXC(opaque)->wdog_b[wdog] = asserted;
    iomuxc_update(opaque);
}

void imx8mq_iomuxc_connect(Imx8mqRegs *iomuxc, DeviceState *gpio1,
                           Imx8mqRegs *gpr)
{
    Imx8mqIomuxc *s = IMX8MQ_IOMUXC(iomuxc);
    qemu_irq on_gpio = qemu_allocate_irq(iomuxc_on_gpio, s, 0);

    s->gpio1 = IMX_GPIO(gpio1);
    /* This has the controller call at each write to DR or GDIR. */
    s->gpio1->pull_downs |= BIT(PAD_IO09);
    qdev_connect_gpio_out(gpio1, PAD_IO09, on_gpio);
    qdev_connect_gpio_out(gpio1, PAD_WDOG, on_gpio);

    s->gpr = gpr;
    s->changed.notify = iomuxc_on_change;
    s->gpr_changed.notify = iomuxc_on_gpr_change;
    notifier_list_add(&iomuxc->changed, &s->changed);
    notifier_list_add(&gpr->changed, &s->gpr_changed);
}

static void iomuxc_reset(Imx8mqRegs *s)
{
    for (unsigned pad = 0; pad <= PAD_RX_LAST; pad++) {
        IMX8MQ_REG(s, MUX(pad)) = pad < PAD_MDC ? MODE_GPIO : MODE_ENET_AS_GPIO;
        IMX8MQ_REG(s, CONTROL(pad)) = CONTROL_AT_RESET;
    }
}

static void iomuxc_init(Object *obj)
{
    Imx8mqIomuxc *s = IMX8MQ_IOMUXC(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_in_named(dev, iomuxc_set_wdog_b, "wdog-b", IMX8MQ_WDOGS);
    qdev_init_gpio_out_named(dev, &s->mdio_out, "mdio-out", 1);
    qdev_init_gpio_out_named(dev, &s->mdio_in, "mdio-in", 1);
    qdev_init_gpio_out_named(dev, &s->enet_tx, "enet-tx", 1);
    qdev_init_gpio_out_named(dev, &s->enet_rx, "enet-rx", 1);
    qdev_init_gpio_out_named(dev, &s->enet_rx_levels, "enet-rx-levels", 1);
    qdev_init_gpio_out_named(dev, &s->io09, "gpio1-io09", 1);
    qdev_init_gpio_out_named(dev, &s->io02, "gpio1-io02", 1);
}

static void iomuxc_class_init(ObjectClass *oc, void *data)
{
    IMX8MQ_REGS_CLASS(oc)->reset = iomuxc_reset;
}

static const TypeInfo iomuxc_types[] = { {
    .name = TYPE_IMX8MQ_IOMUXC,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqIomuxc),
    .instance_init = iomuxc_init,
    .class_init = iomuxc_class_init,
} };

DEFINE_TYPES(iomuxc_types)
