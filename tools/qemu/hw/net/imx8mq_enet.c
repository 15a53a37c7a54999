/*
 * i.MX8MQ ENET: the device, and its progress through virtual time
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_stall.h"
#include "hw/qdev-properties.h"
#include "imx8mq_enet_internal.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "system/cpu-timers.h"
#include "system/qtest.h"

/* When virtual time is the host's, a timer for each frame costs too much. */
#define BURST_NS (100 * SCALE_US)

/* A host too slow for the wire loses wire time instead of falling behind. */
#define MAX_BACKDATED_EVENTS 4096

bool enet_time_is_exact(void)
{
    return icount_enabled() || qtest_driver();
}

static int64_t next_event(Imx8mqEnetState *s)
{
    int64_t next = enet_wire_deadline(s);

    next = MIN(next, enet_tx_deadline(s));
    next = MIN(next, s->mdio_done_at);
    return MIN(next, enet_coalescing_deadline(s));
}

void enet_catch_up(Imx8mqEnetState *s)
{
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    unsigned events = 0;

    for (int64_t at = next_event(s); at <= now; at = next_event(s)) {
        s->now = events++ < MAX_BACKDATED_EVENTS ? MAX(s->now, at) : now;
        enet_coalescing_run(s);
        enet_mdio_run(s);
        enet_wire_run(s);
        enet_tx_run(s);
    }
    s->now = now;
    enet_ptp_now(s);
}

void enet_settle(Imx8mqEnetState *s)
{
    int64_t next;

    enet_tx_run(s);
    enet_update_irqs(s);

    next = MIN(next_event(s), enet_ptp_deadline(s));
    if (next != ENET_NEVER) {
        if (!enet_time_is_exact()) {
            next = MAX(next, s->now + BURST_NS);
        }
        timer_mod_anticipate_ns(s->timer, next);
    }
    enet_wire_resume_host(s);
}

static void enet_timer_expired(void *opaque)
{
    enet_catch_up(opaque);
    enet_settle(opaque);
}

static void enet_set_input(void *opaque, int line, int level)
{
    EnetInput *input = opaque;
    Imx8mqEnetState *s = input->enet;

    if (input->high == level) {
        return;
    }
    enet_catch_up(s);
    input->high = level;
    enet_settle(s);
    if (ENET_HAS(s, BUS_CLOCK)) {
        imx8mq_stall_end();
    }
}

static void enet_init_inputs(Imx8mqEnetState *s)
{
    static const char *const names[ENET_INPUTS] = {
        [ENET_BUS_CLOCK] = "clock",
        [ENET_REF_CLOCK] = "ref-clock",
        [ENET_REF_EXACT] = "ref-clock-exact",
        [ENET_REF_SELECTED] = "ref-clock-selected",
        [ENET_TIMER_CLOCK] = "timer-clock",
        [ENET_AWAKE] = "awake",
        [ENET_MDIO_OUT] = "mdio-out",
        [ENET_MDIO_IN] = "mdio-in",
        [ENET_TX_PADS] = "tx-pads",
        [ENET_RX_PADS] = "rx-pads",
    };

    for (int i = 0; i < ENET_INPUTS; i++) {
        s->inputs[i] = (EnetInput){ .enet = s, .high = true };
        qdev_init_gpio_in_named_with_opaque(DEVICE(s), enet_set_input,
                                            &s->inputs[i], names[i], 1);
    }
}

static void enet_set_phy_straps(void *opaque, int line, int levels)
{
    IMX8MQ_ENET(opaque)->phy_straps = levels;
}

static void enet_set_phy_reset(void *opaque, int line, int level)
{
    Imx8mqEnetState *s = opaque;

    enet_catch_up(s);
    rgmii_phy_hold_in_reset(&s->phy, !level, s->phy_straps);
    enet_settle(s);
}

static void enet_reset_enter(Object *obj, ResetType type)
{
    enet_reset_registers(IMX8MQ_ENET(obj));
}

/* The GPIO controller has been reset by now, and keeps the PHY's level. */
static void enet_reset_exit(Object *obj, ResetType type)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);

    rgmii_phy_reset(&s->phy);
    enet_update_irqs(s);
}

static void enet_realize(DeviceState *dev, Error **errp)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(dev);

    if (!s->dma_mr) {
        error_setg(errp, TYPE_IMX8MQ_ENET ": 'dma-mr' is not set");
        return;
    }
    address_space_init(&s->dma_as, s->dma_mr, "enet-dma");

    qemu_macaddr_default_if_unset(&s->conf.macaddr);
    s->nic = qemu_new_nic(&enet_net_info, &s->conf, TYPE_IMX8MQ_ENET, dev->id,
                          &dev->mem_reentrancy_guard, s);
    qemu_format_nic_info_str(qemu_get_queue(s->nic), s->conf.macaddr.a);
}

static void enet_init(Object *obj)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);
    DeviceState *dev = DEVICE(obj);

    memory_region_init_io(&s->mmio, obj, &enet_mmio_ops, s, TYPE_IMX8MQ_ENET,
                          IMX8MQ_ENET_MMIO_SIZE);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->mmio);
    for (int i = 0; i < IMX8MQ_ENET_NUM_IRQS; i++) {
        sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->irq[i]);
    }
    enet_init_inputs(s);
    qdev_init_gpio_in_named(dev, enet_set_phy_straps, "phy-straps", 1);
    qdev_init_gpio_in_named(dev, enet_set_phy_reset, "phy-reset", 1);
    qdev_init_gpio_out_named(dev, &s->phy.irq, "phy-irq", 1);

    s->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, enet_timer_expired, s);
    rgmii_phy_init(&s->phy);
    enet_add_switches(s);
    enet_reset_registers(s);
}

static void enet_finalize(Object *obj)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);

    rgmii_phy_finalize(&s->phy);
    timer_free(s->timer);
    g_queue_clear_full(&s->wire.incoming, g_free);
}

static const VMStateDescription enet_vmstate = {
    .name = TYPE_IMX8MQ_ENET,
    .unmigratable = true,
};

static const Property enet_properties[] = {
    DEFINE_NIC_PROPERTIES(Imx8mqEnetState, conf),
    DEFINE_PROP_LINK("dma-mr", Imx8mqEnetState, dma_mr, TYPE_MEMORY_REGION,
                     MemoryRegion *),
};

static void enet_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    ResettableClass *rc = RESETTABLE_CLASS(klass);

    dc->desc = "i.MX8MQ ENET Ethernet controller";
    dc->realize = enet_realize;
    dc->vmsd = &enet_vmstate;
    rc->phases.enter = enet_reset_enter;
    rc->phases.exit = enet_reset_exit;
    device_class_set_props(dc, enet_properties);
    set_bit(DEVICE_CATEGORY_NETWORK, dc->categories);
}

static const TypeInfo enet_types[] = {
    {
        .name = TYPE_IMX8MQ_ENET,
        .parent = TYPE_SYS_BUS_DEVICE,
        .instance_size = sizeof(Imx8mqEnetState),
        .instance_init = enet_init,
        .instance_finalize = enet_finalize,
        .class_init = enet_class_init,
    },
};

DEFINE_TYPES(enet_types)
