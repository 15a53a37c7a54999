/*
 * i.MX8MQ ENET: which transmit ring goes next
 *
 * QOS selects round robin or the credit-based scheme. In the latter, rings 1
 * and 2 each get at most slope / (slope + 512) of the link (NXP's fsl_enet.h)
 * and ring 0 what is left. That ring 1 goes before ring 2 is an assumption.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"
#include "qemu/log.h"

#define SCHEME_CREDIT_BASED 0
#define SEND_SLOPE 512

/* ERR007885: "a small window (2-4 cycles)", says Linux's fec.h. */
#define TDAR_RACE_NS (4 * NANOSECONDS_PER_SECOND / ENET_CLOCK_HZ)

static bool active(const Imx8mqEnetState *s, int ring)
{
    return s->regs[enet_ring_regs[ring].tdar] & ENET_DAR_ACTIVE;
}

static bool competes(const Imx8mqEnetState *s, int ring)
{
    return active(s, ring) && enet_ring_enabled(s, ring) &&
           ring != s->starved_ring;
}

static bool shaping(const Imx8mqEnetState *s)
{
    /* Legacy descriptors know only round robin. */
    return ENET_FIELD(s, QOS, TX_SCHEME) == SCHEME_CREDIT_BASED &&
           ENET_FIELD(s, ECR, EN1588);
}

static unsigned idle_slope(const Imx8mqEnetState *s, int ring)
{
    return FIELD_EX32(s->regs[R_DMA1CFG + ring - 1], DMACFG, IDLE_SLOPE);
}

static int pick_round_robin(const Imx8mqEnetState *s)
{
    for (int step = 1; step <= ENET_RINGS; step++) {
        int ring = (s->tx.last_ring + step) % ENET_RINGS;

        if (competes(s, ring)) {
            return ring;
        }
    }
    return -1;
}

static int pick_by_credit(Imx8mqEnetState *s)
{
    int64_t start = MAX(s->now, s->tx.wire_free_at);

    for (int ring = 1; ring < ENET_RINGS; ring++) {
        if (!competes(s, ring) || idle_slope(s, ring) == 0) {
            continue;
        }
        if (s->tx.ring[ring].credit_at <= start) {
            return ring;
        }
        s->tx.retry_at = MIN(s->tx.retry_at, s->tx.ring[ring].credit_at);
    }
    return competes(s, 0) ? 0 : -1;
}

/* Returns -1 if no ring may send now, and sets retry_at if one may later. */
int enet_arbiter_pick(Imx8mqEnetState *s)
{
    int unfinished = s->tx.unfinished_ring;

    if (s->tx.hung) {
        return -1;
    }
    if (unfinished >= 0) {
        return competes(s, unfinished) ? unfinished : -1;
    }
    return shaping(s) ? pick_by_credit(s) : pick_round_robin(s);
}

void enet_arbiter_charge(Imx8mqEnetState *s, int ring, int64_t duration)
{
    unsigned slope = ring > 0 && shaping(s) ? idle_slope(s, ring) : 0;

    s->tx.last_ring = ring;
    if (slope) {
        s->tx.ring[ring].credit_at += duration * (slope + SEND_SLOPE) / slope;
    } else {
        s->tx.ring[ring].credit_at = s->now;
    }
}

void enet_arbiter_ring_empty(Imx8mqEnetState *s, int ring)
{
    s->regs[enet_ring_regs[ring].tdar] = 0;
    s->tx.ring[ring].cleared_at = s->now;
}

void enet_arbiter_reset(Imx8mqEnetState *s)
{
    s->tx.last_ring = ENET_RINGS - 1;
    s->tx.unfinished_ring = -1;
    s->tx.hung = false;
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        s->tx.ring[ring].credit_at = 0;
        s->tx.ring[ring].seen_idle = true;
    }
}

void enet_tdar_read(Imx8mqEnetState *s, int ring)
{
    if (!active(s, ring)) {
        s->tx.ring[ring].seen_idle = true;
    }
}

/*
 * ERR007885. Software that has read TDAR as 0 knows that the clear is over.
 * Any other write takes its chance. Only an exact clock can tell whether it hit
 * the window, so with the host's clock it does so only when a test asks.
 */
static bool write_races_clear(const Imx8mqEnetState *s, int ring)
{
    const EnetTxRing *state = &s->tx.ring[ring];

    if (state->seen_idle) {
        return false;
    }
    if (s->force_tdar_race) {
        return enet_ring_enabled(s, 1) || enet_ring_enabled(s, 2);
    }
    return enet_time_is_exact() && !active(s, ring) &&
           s->now - state->cleared_at <= TDAR_RACE_NS &&
           (active(s, 0) || active(s, 1) || active(s, 2));
}

void enet_tdar_write(Imx8mqEnetState *s, int ring)
{
    EnetTxRing *state = &s->tx.ring[ring];

    if (!s->tx.hung && write_races_clear(s, ring)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "ENET: ERR007885 on TDAR%d, transmission hangs\n", ring);
        s->tx.hung = true;
        s->counters.tx_hangs++;
    }
    if (!active(s, ring)) {
        /* A class saves up no credit while it has nothing to send. */
        state->credit_at = MAX(state->credit_at, s->now);
    }
    state->seen_idle = false;
    s->regs[enet_ring_regs[ring].tdar] = ENET_DAR_ACTIVE;
}
