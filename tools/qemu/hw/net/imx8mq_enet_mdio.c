/*
 * i.MX8MQ ENET: the MDIO master
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

#define START_CLAUSE_22 1
#define OP_WRITE 1
#define OP_READ 2
#define FRAME_BITS 32
#define PREAMBLE_BITS 32

/* A write to MMFR during a transfer spoils it; the new frame replaces it. */
void enet_mdio_start(Imx8mqEnetState *s)
{
    unsigned divider = ENET_FIELD(s, MSCR, MII_SPEED);
    unsigned bits =
        FRAME_BITS + (ENET_FIELD(s, MSCR, DIS_PRE) ? 0 : PREAMBLE_BITS);

    if (divider != 0) {
        s->mdio_done_at =
            s->now + muldiv64(bits * (divider + 1) * 2, NANOSECONDS_PER_SECOND,
                              ENET_CLOCK_HZ);
    }
}

void enet_mdio_run(Imx8mqEnetState *s)
{
    unsigned reg = ENET_FIELD(s, MMFR, RA);
    unsigned op = ENET_FIELD(s, MMFR, OP);
    bool answered = ENET_FIELD(s, MMFR, ST) == START_CLAUSE_22 &&
                    ENET_FIELD(s, MMFR, PA) == s->phy.chip->address(&s->phy) &&
                    !s->phy.in_reset && ENET_HAS(s, MDIO_OUT);

    if (s->mdio_done_at > s->now) {
        return;
    }
    s->mdio_done_at = ENET_NEVER;

    if (op & OP_READ) {
        /* The line is pulled up when no PHY drives it. */
        uint16_t data = answered && op == OP_READ ?
                            rgmii_phy_read(&s->phy, reg) :
                            UINT16_MAX;

        ARRAY_FIELD_DP32(s->regs, MMFR, DATA,
                         ENET_HAS(s, MDIO_IN) ? data : UINT16_MAX);
    } else if (answered && op == OP_WRITE) {
        rgmii_phy_write(&s->phy, reg, ENET_FIELD(s, MMFR, DATA));
    }
    s->regs[R_EIR] |= R_EIR_MII_MASK;
}
