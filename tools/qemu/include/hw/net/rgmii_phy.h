/*
 * Qualcomm Atheros AR8035 gigabit PHY, and the link partner on its cable
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_NET_AR8035_H
#define HW_NET_AR8035_H

#include "hw/irq.h"
#include "qemu/timer.h"

#define AR8035_REGS 32
#define AR8035_DEBUG_REGS 64

/* Where a frame that the MAC sends ends up. */
typedef enum Ar8035Path {
    AR8035_PATH_NONE,
    AR8035_PATH_CABLE,
    AR8035_PATH_LOOPBACK,
} Ar8035Path;

typedef struct Ar8035 {
    qemu_irq irq; /* active low */
    QEMUTimer *training;
    unsigned partner_speed; /* Mbit/s at most; 0 is an unplugged cable */
    bool in_reset;

    unsigned speed; /* Mbit/s; 0 without a link */
    bool link_failed; /* since BMSR was last read */
    int64_t unseen_until; /* how long software has to see the link down */
    uint16_t regs[AR8035_REGS];
    uint16_t debug[AR8035_DEBUG_REGS];
    uint16_t mmd_address[AR8035_REGS];
    GHashTable *mmd; /* device << 16 | address, to value */
} Ar8035;

void ar8035_init(Ar8035 *phy);
void ar8035_finalize(Ar8035 *phy);
void ar8035_reset(Ar8035 *phy);
void ar8035_hold_in_reset(Ar8035 *phy, bool hold);
void ar8035_set_partner_speed(Ar8035 *phy, unsigned speed);
uint16_t ar8035_read(Ar8035 *phy, unsigned reg);
void ar8035_write(Ar8035 *phy, unsigned reg, uint16_t value);

/* The data path, for a MAC that runs RGMII at @mac_speed with no delays. */
Ar8035Path ar8035_tx_path(const Ar8035 *phy, unsigned mac_speed);
bool ar8035_receives(const Ar8035 *phy, unsigned mac_speed);

#endif
