/*
 * i.MX8MQ ENET: fault switches and counters for tests, as QOM properties
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"
#include "qapi/error.h"
#include "qapi/visitor.h"

static void get_starved_ring(Object *obj, Visitor *v, const char *name,
                             void *opaque, Error **errp)
{
    int64_t ring = IMX8MQ_ENET(obj)->starved_ring;

    visit_type_int(v, name, &ring, errp);
}

static void set_starved_ring(Object *obj, Visitor *v, const char *name,
                             void *opaque, Error **errp)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);
    int64_t ring;

    if (!visit_type_int(v, name, &ring, errp)) {
        return;
    }
    if (ring < -1 || ring >= ENET_RINGS) {
        error_setg(errp, "%s must be 0, 1, 2, or -1 for none", name);
        return;
    }
    enet_catch_up(s);
    s->starved_ring = ring;
    enet_settle(s);
}

static void get_partner_speed(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    visit_type_uint32(v, name, &IMX8MQ_ENET(obj)->phy.partner_speed, errp);
}

static void set_partner_speed(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);
    uint32_t speed;

    if (!visit_type_uint32(v, name, &speed, errp)) {
        return;
    }
    if (speed != 0 && speed != 10 && speed != 100 && speed != 1000) {
        error_setg(errp, "%s must be 10, 100, 1000, or 0 for no cable", name);
        return;
    }
    enet_catch_up(s);
    rgmii_phy_set_partner_speed(&s->phy, speed);
    enet_settle(s);
}

static char *get_phy(Object *obj, Error **errp)
{
    return g_strdup(IMX8MQ_ENET(obj)->phy.chip->name);
}

static void set_phy(Object *obj, const char *name, Error **errp)
{
    static const RgmiiPhyChip *const chips[] = { &ar8035, &ksz9031_at_4,
                                                 &ksz9031_at_7 };
    Imx8mqEnetState *s = IMX8MQ_ENET(obj);

    for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
        if (g_str_equal(name, chips[i]->name)) {
            enet_catch_up(s);
            s->phy.chip = chips[i];
            rgmii_phy_reset(&s->phy);
            enet_settle(s);
            return;
        }
    }
    error_setg(errp, "phy is ar8035, ksz9031-at-4 or ksz9031-at-7");
}

static bool get_force_tdar_race(Object *obj, Error **errp)
{
    return IMX8MQ_ENET(obj)->force_tdar_race;
}

static void set_force_tdar_race(Object *obj, bool force, Error **errp)
{
    IMX8MQ_ENET(obj)->force_tdar_race = force;
}

static void clear_counters(Object *obj, bool clear, Error **errp)
{
    if (clear) {
        IMX8MQ_ENET(obj)->counters = (EnetCounters){ .dma_lowest = UINT32_MAX };
    }
}

static void add_counter(Object *obj, const char *name, const uint64_t *counter)
{
    object_property_add_uint64_ptr(obj, name, counter, OBJ_PROP_FLAG_READ);
}

static void add_counters(Object *obj, const EnetCounters *counters)
{
    add_counter(obj, "register-reads", &counters->register_reads);
    add_counter(obj, "register-writes", &counters->register_writes);
    add_counter(obj, "rx-dropped", &counters->rx_dropped);
    add_counter(obj, "rx-filtered", &counters->rx_filtered);
    add_counter(obj, "link-lost", &counters->link_lost);
    add_counter(obj, "stalls", &counters->stalls);
    add_counter(obj, "restarts", &counters->restarts);
    add_counter(obj, "tx-hangs", &counters->tx_hangs);
    add_counter(obj, "dma-errors", &counters->dma_errors);
    add_counter(obj, "dma-lowest", &counters->dma_lowest);
    add_counter(obj, "dma-highest", &counters->dma_highest);
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        g_autofree char *tx = g_strdup_printf("tx-frames%d", ring);
        g_autofree char *rx = g_strdup_printf("rx-frames%d", ring);

        add_counter(obj, tx, &counters->tx_frames[ring]);
        add_counter(obj, rx, &counters->rx_frames[ring]);
    }
}

void enet_add_switches(Imx8mqEnetState *s)
{
    Object *obj = OBJECT(s);

    s->starved_ring = -1;
    clear_counters(obj, true, NULL);

    object_property_add(obj, "starve-ring", "int", get_starved_ring,
                        set_starved_ring, NULL, NULL);
    object_property_add(obj, "partner-speed", "uint32", get_partner_speed,
                        set_partner_speed, NULL, NULL);
    object_property_add_str(obj, "phy", get_phy, set_phy);
    object_property_add_bool(obj, "force-tdar-race", get_force_tdar_race,
                             set_force_tdar_race);
    object_property_add_bool(obj, "clear-counters", NULL, clear_counters);
    object_property_add_uint32_ptr(obj, "link-speed", &s->phy.speed,
                                   OBJ_PROP_FLAG_READ);
    add_counters(obj, &s->counters);
}
