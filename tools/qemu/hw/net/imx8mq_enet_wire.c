/*
 * i.MX8MQ ENET: the cable
 *
 * Frames from the host queue up at the link partner, which sends them at line
 * rate whether or not the MAC can take them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

/* Also the longest burst with which the model catches up on the receiver. */
#define PARTNER_QUEUE_FRAMES 64

typedef struct IncomingFrame {
    int64_t arrives_at;
    size_t length;
    uint8_t data[];
} IncomingFrame;

bool enet_wire_has_room(const Imx8mqEnetState *s)
{
    return s->wire.incoming.length < PARTNER_QUEUE_FRAMES;
}

/* Queues a frame at the link partner, and returns when its first bit leaves. */
int64_t enet_wire_inject(Imx8mqEnetState *s, const uint8_t *frame,
                         size_t length, int64_t not_before)
{
    int64_t start = MAX(not_before, s->wire.free_at);
    size_t padded = MAX(length, ETH_ZLEN);
    unsigned speed = s->phy.speed;
    IncomingFrame *incoming;

    if (speed == 0 || length > ENET_MAX_FRAME) {
        s->counters.link_lost++;
        return start;
    }
    incoming = g_malloc0(sizeof(*incoming) + padded);
    memcpy(incoming->data, frame, length);
    incoming->length = padded;
    incoming->arrives_at =
        start +
        enet_bytes_to_ns(ENET_PREAMBLE_BYTES + padded + ETH_FCS_LEN, speed);
    s->wire.free_at =
        incoming->arrives_at + enet_bytes_to_ns(ENET_GAP_BYTES, speed);
    g_queue_push_tail(&s->wire.incoming, incoming);
    return start;
}

int64_t enet_wire_deadline(Imx8mqEnetState *s)
{
    IncomingFrame *next = g_queue_peek_head(&s->wire.incoming);

    return next ? next->arrives_at : ENET_NEVER;
}

static bool attached_to_phy(const Imx8mqEnetState *s)
{
    return ENET_FIELD(s, RCR, RGMII_EN) && !ENET_FIELD(s, RCR, LOOP);
}

static bool reaches_phy(const Imx8mqEnetState *s)
{
    return attached_to_phy(s) && ENET_HAS(s, TX_PADS) && ENET_HAS(s, REF_EXACT);
}

/* The PHY supplies the receive clock, so the reference plays no part. */
static bool hears_phy(const Imx8mqEnetState *s)
{
    return attached_to_phy(s) && ENET_HAS(s, RX_PADS);
}

void enet_wire_run(Imx8mqEnetState *s)
{
    while (enet_wire_deadline(s) <= s->now) {
        g_autofree IncomingFrame *frame = g_queue_pop_head(&s->wire.incoming);

        if (hears_phy(s) && rgmii_phy_receives(&s->phy, enet_mac_speed(s))) {
            enet_rx_frame(s, frame->data, frame->length);
        } else {
            s->counters.link_lost++;
        }
    }
}

void enet_wire_send(Imx8mqEnetState *s, const uint8_t *frame, size_t length)
{
    EnetWire *wire = &s->wire;
    RgmiiPhyPath path = reaches_phy(s) ?
                            rgmii_phy_tx_path(&s->phy, enet_mac_speed(s)) :
                            RGMII_PHY_PATH_NONE;

    if (ENET_FIELD(s, RCR, LOOP) ||
        (path == RGMII_PHY_PATH_LOOPBACK && hears_phy(s))) {
        enet_rx_frame(s, frame, length);
    } else if (path == RGMII_PHY_PATH_NONE || path == RGMII_PHY_PATH_LOOPBACK) {
        s->counters.link_lost++;
    } else if (!wire->tap ||
               !wire->tap(wire->tap_opaque, frame, length, s->now)) {
        qemu_send_packet(qemu_get_queue(s->nic), frame, length);
    }
}

void enet_wire_resume_host(Imx8mqEnetState *s)
{
    if (s->wire.host_waits && enet_wire_has_room(s)) {
        s->wire.host_waits = false;
        qemu_flush_queued_packets(qemu_get_queue(s->nic));
    }
}

/* Only queues: a backend may call this from within qemu_send_packet(). */
static ssize_t enet_receive(NetClientState *nc, const uint8_t *frame,
                            size_t length)
{
    Imx8mqEnetState *s = qemu_get_nic_opaque(nc);

    if (!enet_wire_has_room(s)) {
        s->wire.host_waits = true;
        return 0;
    }
    enet_wire_inject(s, frame, length, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL));
    if (s->wire.incoming.length == 1) {
        timer_mod_anticipate_ns(s->timer, enet_wire_deadline(s));
    }
    return length;
}

NetClientInfo enet_net_info = {
    .type = NET_CLIENT_DRIVER_NIC,
    .size = sizeof(NICState),
    .receive = enet_receive,
};
