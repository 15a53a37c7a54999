/*
 * i.MX8MQ ENET: the IEEE 1588 timer
 *
 * It counts, wraps, corrects its rate and stamps frames. The offset event and
 * the four compare channels only hold their settings.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

/* While ENET_TIMER runs, it is taken to run at 25 MHz. */
#define TICK_NS 40

static bool counting(const Imx8mqEnetState *s)
{
    return ENET_FIELD(s, ATCR, EN) && ENET_FIELD(s, ECR, ETHEREN) &&
           ENET_HAS(s, TIMER_CLOCK);
}

static bool periodic(const Imx8mqEnetState *s)
{
    return ENET_FIELD(s, ATCR, PEREN) && s->regs[R_ATPER] != 0;
}

/* One tick in ATCOR + 1 adds INC_CORR instead of INC. */
static uint64_t advance(Imx8mqEnetState *s, uint64_t ticks)
{
    uint64_t corrected = 0;

    if (s->regs[R_ATCOR]) {
        uint64_t total = s->ptp.ticks_since_correction + ticks;

        corrected = MIN(total / (s->regs[R_ATCOR] + 1), ticks);
        s->ptp.ticks_since_correction = total % (s->regs[R_ATCOR] + 1);
    }
    return (ticks - corrected) * ENET_FIELD(s, ATINC, INC) +
           corrected * ENET_FIELD(s, ATINC, INC_CORR);
}

/* Brings the counter up to date and returns it. */
uint32_t enet_ptp_now(Imx8mqEnetState *s)
{
    EnetPtp *ptp = &s->ptp;
    int64_t ticks = (s->now - ptp->counted_to) / TICK_NS;

    ptp->counted_to += ticks * TICK_NS;
    if (counting(s)) {
        uint64_t value = ptp->counter + advance(s, ticks);

        if (periodic(s) && value >= s->regs[R_ATPER]) {
            value %= s->regs[R_ATPER];
            s->regs[R_EIR] |= R_EIR_TS_TIMER_MASK;
        }
        ptp->counter = value;
    }
    return ptp->counter;
}

/* When to look for the next wrap, if anyone is waiting for its interrupt. */
int64_t enet_ptp_deadline(const Imx8mqEnetState *s)
{
    unsigned step = ENET_FIELD(s, ATINC, INC);
    uint32_t period = s->regs[R_ATPER];
    int64_t left = period - MIN(period, s->ptp.counter);

    if (!counting(s) || !periodic(s) || step == 0 ||
        !(s->regs[R_EIMR] & ~s->regs[R_EIR] & R_EIR_TS_TIMER_MASK)) {
        return ENET_NEVER;
    }
    return s->ptp.counted_to + MAX(DIV_ROUND_UP(left, step), 1) * TICK_NS;
}

void enet_ptp_write(Imx8mqEnetState *s, unsigned reg, uint32_t value)
{
    if (reg == R_ATVR) {
        s->ptp.counter = value;
    } else if (value & R_ATCR_RESTART_MASK) {
        s->ptp.counter = 0;
    } else if (value & R_ATCR_CAPTURE_MASK) {
        s->regs[R_ATVR] = s->ptp.counter;
    }
}
