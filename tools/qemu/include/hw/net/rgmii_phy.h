/*
 * A gigabit PHY on RGMII, and the link partner on its cable
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_NET_RGMII_PHY_H
#define HW_NET_RGMII_PHY_H

#include "hw/irq.h"
#include "qemu/timer.h"

#define RGMII_PHY_REGS 32
#define RGMII_PHY_DEBUG_REGS 64

/* Where a frame that the MAC sends ends up. */
typedef enum RgmiiPhyPath {
    RGMII_PHY_PATH_NONE,
    RGMII_PHY_PATH_CABLE,
    RGMII_PHY_PATH_LOOPBACK,
} RgmiiPhyPath;

typedef struct RgmiiPhy RgmiiPhy;

typedef struct RgmiiPhyRegister {
    uint16_t writable;
    uint16_t reset;
} RgmiiPhyRegister;

/* Where one maker's PHY, as a board wires it, differs from another's. */
typedef struct RgmiiPhyChip {
    const char *name;
    uint32_t id;
    const RgmiiPhyRegister *vendor_layout; /* for registers 16 and up */
    /* Bits of the interrupt status. */
    uint16_t link_up_event;
    uint16_t link_down_event;
    uint16_t speed_event;

    uint16_t (*enabled_events)(const RgmiiPhy *phy);
    unsigned (*address)(const RgmiiPhy *phy);
    void (*reset)(RgmiiPhy *phy, bool soft);
    uint16_t (*read_vendor)(RgmiiPhy *phy, unsigned reg);
    void (*vendor_written)(RgmiiPhy *phy, unsigned reg, uint16_t value);
    /* Whether that direction works with a MAC that adds no delay. */
    bool (*transmits)(const RgmiiPhy *phy);
    bool (*receives)(const RgmiiPhy *phy);
} RgmiiPhyChip;

extern const RgmiiPhyChip ar8035, ksz9031_at_4, ksz9031_at_7;

#define RGMII_PHY_MMD(device, address) \
    GUINT_TO_POINTER((device) << 16 | (address))

struct RgmiiPhy {
    const RgmiiPhyChip *chip;
    qemu_irq irq; /* active low */
    QEMUTimer *training;
    unsigned partner_speed; /* Mbit/s at most; 0 is an unplugged cable */
    bool in_reset;
    uint8_t straps; /* RX_CTL, RXC and RD0 to RD3, as the reset ended */

    unsigned speed; /* Mbit/s; 0 without a link */
    unsigned last_speed; /* this and the duplex outlast the link */
    bool full_duplex;
    uint16_t events;
    bool link_failed; /* since BMSR was last read */
    int64_t unseen_until; /* how long software has to see the link down */
    uint16_t regs[RGMII_PHY_REGS];
    uint16_t debug[RGMII_PHY_DEBUG_REGS];
    uint16_t mmd_address[RGMII_PHY_REGS];
    GHashTable *mmd; /* RGMII_PHY_MMD(), to value */
};

void rgmii_phy_init(RgmiiPhy *phy);
void rgmii_phy_finalize(RgmiiPhy *phy);
void rgmii_phy_reset(RgmiiPhy *phy);
void rgmii_phy_hold_in_reset(RgmiiPhy *phy, bool hold, uint8_t straps);
void rgmii_phy_set_partner_speed(RgmiiPhy *phy, unsigned speed);
uint16_t rgmii_phy_read(RgmiiPhy *phy, unsigned reg);
void rgmii_phy_write(RgmiiPhy *phy, unsigned reg, uint16_t value);

/* The data path, for a MAC that runs RGMII at @mac_speed with no delays. */
RgmiiPhyPath rgmii_phy_tx_path(const RgmiiPhy *phy, unsigned mac_speed);
bool rgmii_phy_receives(const RgmiiPhy *phy, unsigned mac_speed);

#endif
