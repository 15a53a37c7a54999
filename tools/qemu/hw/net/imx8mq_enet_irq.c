/*
 * i.MX8MQ ENET: interrupt lines and coalescing
 *
 * A coalesced frame event reaches EIR after ICFT frames, or ICTT times 64
 * clocks after the first of them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

#define CLOCKS_PER_ICTT 64

static const uint32_t line_events[IMX8MQ_ENET_NUM_IRQS] = {
    R_EIR_RING1_MASK,
    R_EIR_RING2_MASK,
    ~(uint32_t)(R_EIR_RING1_MASK | R_EIR_RING2_MASK | R_EIR_TS_TIMER_MASK),
    R_EIR_TS_TIMER_MASK,
};

void enet_update_irqs(Imx8mqEnetState *s)
{
    uint32_t pending = s->regs[R_EIR] & s->regs[R_EIMR];

    for (int line = 0; line < IMX8MQ_ENET_NUM_IRQS; line++) {
        bool level = pending & line_events[line];

        if (level != extract32(s->irq_levels, line, 1)) {
            s->irq_levels ^= BIT(line);
            qemu_set_irq(s->irq[line], level);
        }
    }
}

static void post(Imx8mqEnetState *s, int ring, uint32_t event)
{
    s->regs[R_EIR] |= event << enet_ring_regs[ring].event_shift;
}

static void clear(EnetCoalescer *coalescer)
{
    coalescer->frames = 0;
    coalescer->deadline = ENET_NEVER;
}

static int64_t timeout_ns(const Imx8mqEnetState *s, uint32_t control)
{
    unsigned speed = enet_mac_speed(s);
    /* The transmit clock moves a byte at gigabit speed, else a nibble. */
    uint32_t tx_clock_hz = speed * 1000000 / (speed == 1000 ? 8 : 4);

    return muldiv64(
        FIELD_EX32(control, IC, ICTT) * CLOCKS_PER_ICTT, NANOSECONDS_PER_SECOND,
        FIELD_EX32(control, IC, ICCS) ? ENET_CLOCK_HZ : tx_clock_hz);
}

/* Counts a frame, and returns whether its event is due at once. */
static bool coalesce(Imx8mqEnetState *s, EnetCoalescer *coalescer,
                     uint32_t control)
{
    coalescer->frames++;
    if (!FIELD_EX32(control, IC, ICEN) ||
        coalescer->frames >= FIELD_EX32(control, IC, ICFT)) {
        clear(coalescer);
        return true;
    }
    if (coalescer->frames == 1) {
        coalescer->deadline = s->now + timeout_ns(s, control);
    }
    return false;
}

void enet_ring_event(Imx8mqEnetState *s, int ring, uint32_t event)
{
    bool due = true;

    if (event == ENET_EVENT_TXF) {
        due = coalesce(s, &s->tx.ring[ring].coalescer, s->regs[R_TXIC0 + ring]);
    } else if (event == ENET_EVENT_RXF) {
        due = coalesce(s, &s->rx[ring].coalescer, s->regs[R_RXIC0 + ring]);
    }
    if (due) {
        post(s, ring, event);
    }
}

int64_t enet_coalescing_deadline(const Imx8mqEnetState *s)
{
    int64_t next = ENET_NEVER;

    for (int ring = 0; ring < ENET_RINGS; ring++) {
        next = MIN(next, s->tx.ring[ring].coalescer.deadline);
        next = MIN(next, s->rx[ring].coalescer.deadline);
    }
    return next;
}

void enet_coalescing_run(Imx8mqEnetState *s)
{
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        if (s->tx.ring[ring].coalescer.deadline <= s->now) {
            clear(&s->tx.ring[ring].coalescer);
            post(s, ring, ENET_EVENT_TXF);
        }
        if (s->rx[ring].coalescer.deadline <= s->now) {
            clear(&s->rx[ring].coalescer);
            post(s, ring, ENET_EVENT_RXF);
        }
    }
}

void enet_coalescing_reset(Imx8mqEnetState *s)
{
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        clear(&s->tx.ring[ring].coalescer);
        clear(&s->rx[ring].coalescer);
    }
}
