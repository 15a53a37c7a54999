/*
 * A gigabit PHY on RGMII, and the link partner on its cable
 *
 * Source: IEEE 802.3 clauses 22 and 28. The partner offers every mode up to its
 * speed, without pause, and follows a forced one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/net/rgmii_phy.h"
#include "hw/net/mii.h"
#include "qemu/bitops.h"

/*
 * A real link takes seconds to train, and drivers count on seeing it down in
 * that time. So training is quick only once software has nothing more to see.
 */
#define TRAINING_NS (20 * SCALE_MS)
#define REAL_TRAINING_NS (2 * NANOSECONDS_PER_SECOND)

enum {
    REG_MMD_CONTROL = 0x0d,
    REG_MMD_DATA = 0x0e,
    REG_FIRST_VENDOR = 0x10,
};

#define MMD_DEVICE_MASK 0x1f
#define MMD_FUNCTION_SHIFT 14
enum {
    MMD_ADDRESS,
    MMD_DATA,
    MMD_DATA_INCREMENT,
    MMD_DATA_INCREMENT_ON_WRITE
};

#define ANAR_10_100 (MII_ANAR_10 | MII_ANAR_10FD | MII_ANAR_TX | MII_ANAR_TXFD)
#define BMCR_MODE \
    (MII_BMCR_SPEED100 | MII_BMCR_SPEED1000 | MII_BMCR_FD | MII_BMCR_AUTOEN)
#define BMCR_OFFLINE (MII_BMCR_LOOPBACK | MII_BMCR_PDOWN)

static const RgmiiPhyRegister standard_layout[REG_FIRST_VENDOR] = {
    [MII_BMCR] = { BMCR_MODE | BMCR_OFFLINE | MII_BMCR_ISOLATE,
                   MII_BMCR_AUTOEN | MII_BMCR_SPEED100 | MII_BMCR_FD },
    [MII_BMSR] = { 0, 0x7949 },
    [MII_ANAR] = { 0xbde0, ANAR_10_100 | MII_ANAR_CSMACD | MII_ANAR_PAUSE |
                               MII_ANAR_PAUSE_ASYM },
    [MII_CTRL1000] = { 0xff00, MII_CTRL1000_FULL },
    [REG_MMD_CONTROL] = { 0xc01f },
    [MII_EXTSTAT] = { 0, MII_EXTSTAT_1000T_FD },
};

/* Best first. */
static const struct {
    unsigned speed;
    bool full_duplex;
    unsigned reg;
    uint16_t advertised;
} modes[] = {
    { 1000, true, MII_CTRL1000, MII_CTRL1000_FULL },
    { 100, true, MII_ANAR, MII_ANAR_TXFD },
    { 100, false, MII_ANAR, MII_ANAR_TX },
    { 10, true, MII_ANAR, MII_ANAR_10FD },
    { 10, false, MII_ANAR, MII_ANAR_10 },
};

static RgmiiPhyRegister layout(const RgmiiPhy *phy, unsigned reg)
{
    return reg < REG_FIRST_VENDOR ? standard_layout[reg] :
                                    phy->chip->vendor_layout[reg];
}

static void update_irq(RgmiiPhy *phy)
{
    qemu_set_irq(phy->irq, !(phy->events & phy->chip->enabled_events(phy)));
}

static void link_up(RgmiiPhy *phy, unsigned speed, bool full_duplex)
{
    if (speed != phy->last_speed) {
        phy->events |= phy->chip->speed_event;
    }
    phy->speed = speed;
    phy->last_speed = speed;
    phy->full_duplex = full_duplex;
    phy->events |= phy->chip->link_up_event;
    update_irq(phy);
}

static void negotiate(RgmiiPhy *phy)
{
    phy->regs[MII_ANLPAR] =
        MII_ANLPAR_ACK | MII_ANLPAR_CSMACD | MII_ANLPAR_10 | MII_ANLPAR_10FD;
    if (phy->partner_speed >= 100) {
        phy->regs[MII_ANLPAR] |= MII_ANLPAR_TX | MII_ANLPAR_TXFD;
    }
    if (phy->partner_speed >= 1000) {
        phy->regs[MII_STAT1000] =
            MII_STAT1000_LOK | MII_STAT1000_ROK | MII_STAT1000_FULL;
    }
    phy->regs[MII_ANER] = MII_ANER_NWAY;

    for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
        if (modes[i].speed <= phy->partner_speed &&
            (phy->regs[modes[i].reg] & modes[i].advertised)) {
            phy->regs[MII_BMSR] |= MII_BMSR_AN_COMP;
            link_up(phy, modes[i].speed, modes[i].full_duplex);
            return;
        }
    }
}

static unsigned forced_speed(uint16_t bmcr)
{
    if (bmcr & MII_BMCR_SPEED1000) {
        return 1000;
    }
    return bmcr & MII_BMCR_SPEED100 ? 100 : 10;
}

static void training_done(void *opaque)
{
    RgmiiPhy *phy = opaque;
    uint16_t bmcr = phy->regs[MII_BMCR];
    bool loopback = bmcr & MII_BMCR_LOOPBACK;
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    if (now < phy->unseen_until &&
        (phy->chip->enabled_events(phy) & phy->chip->link_down_event)) {
        timer_mod(phy->training, now + TRAINING_NS);
    } else if (!loopback && (bmcr & MII_BMCR_AUTOEN)) {
        if (phy->partner_speed) {
            negotiate(phy);
        }
    } else if (loopback || forced_speed(bmcr) <= phy->partner_speed) {
        link_up(phy, forced_speed(bmcr), bmcr & MII_BMCR_FD);
    }
}

/* Drops the link, and tries for a new one if the PHY is awake. */
static void retrain(RgmiiPhy *phy)
{
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    if (phy->speed) {
        phy->unseen_until = now + REAL_TRAINING_NS;
        phy->speed = 0;
        phy->link_failed = true;
        phy->events |= phy->chip->link_down_event;
    }
    phy->regs[MII_BMSR] &= ~MII_BMSR_AN_COMP;
    phy->regs[MII_ANLPAR] = 0;
    phy->regs[MII_ANER] = 0;
    phy->regs[MII_STAT1000] = 0;
    update_irq(phy);

    if (phy->in_reset || (phy->regs[MII_BMCR] & MII_BMCR_PDOWN)) {
        timer_del(phy->training);
    } else {
        timer_mod(phy->training, now + TRAINING_NS);
    }
}

static void write_bmcr(RgmiiPhy *phy, uint16_t old, uint16_t value)
{
    bool negotiating = value & MII_BMCR_AUTOEN;
    uint16_t disruptive = BMCR_OFFLINE | MII_BMCR_AUTOEN;

    if (!negotiating || (value & MII_BMCR_LOOPBACK)) {
        disruptive |= BMCR_MODE;
    }
    if (value & MII_BMCR_RESET) {
        phy->regs[MII_BMCR] &= BMCR_MODE;
        phy->chip->reset(phy, true);
        retrain(phy);
    } else if (((old ^ value) & disruptive) ||
               (negotiating && (value & MII_BMCR_ANRESTART))) {
        retrain(phy);
    }
}

/* Clause 45 registers, through registers 13 and 14. They only hold values. */
static uint16_t access_mmd(RgmiiPhy *phy, bool write, uint16_t value)
{
    unsigned device = phy->regs[REG_MMD_CONTROL] & MMD_DEVICE_MASK;
    unsigned function = phy->regs[REG_MMD_CONTROL] >> MMD_FUNCTION_SHIFT;
    uint16_t *address = &phy->mmd_address[device];
    gpointer key = RGMII_PHY_MMD(device, *address);

    if (function == MMD_ADDRESS) {
        if (write) {
            *address = value;
        }
        return *address;
    }
    if (write) {
        g_hash_table_insert(phy->mmd, key, GUINT_TO_POINTER(value));
    }
    if (function == MMD_DATA_INCREMENT ||
        (function == MMD_DATA_INCREMENT_ON_WRITE && write)) {
        (*address)++;
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(phy->mmd, key));
}

uint16_t rgmii_phy_read(RgmiiPhy *phy, unsigned reg)
{
    uint16_t value = phy->regs[reg];

    if (reg >= REG_FIRST_VENDOR) {
        value = phy->chip->read_vendor(phy, reg);
        update_irq(phy);
        return value;
    }
    switch (reg) {
    case MII_PHYID1:
        return phy->chip->id >> 16;
    case MII_PHYID2:
        return phy->chip->id;
    case MII_BMSR:
        if (phy->speed && !phy->link_failed) {
            value |= MII_BMSR_LINK_ST;
        }
        /* A handler acknowledges, reads the latch, then reads the link. */
        if (!phy->link_failed && !(phy->events & phy->chip->link_down_event)) {
            phy->unseen_until = 0;
        }
        phy->link_failed = false;
        return value;
    case REG_MMD_DATA:
        return access_mmd(phy, false, 0);
    default:
        return value;
    }
}

void rgmii_phy_write(RgmiiPhy *phy, unsigned reg, uint16_t value)
{
    uint16_t old = phy->regs[reg];
    uint16_t writable = layout(phy, reg).writable;

    phy->regs[reg] = (old & ~writable) | (value & writable);

    if (reg == MII_BMCR) {
        write_bmcr(phy, old, value);
    } else if (reg == REG_MMD_DATA) {
        access_mmd(phy, true, value);
    } else if (phy->chip->vendor_written && reg >= REG_FIRST_VENDOR) {
        phy->chip->vendor_written(phy, reg, value);
    }
    update_irq(phy);
}

static bool carries_data(const RgmiiPhy *phy, unsigned mac_speed)
{
    return phy->speed == mac_speed && !(phy->regs[MII_BMCR] & MII_BMCR_ISOLATE);
}

RgmiiPhyPath rgmii_phy_tx_path(const RgmiiPhy *phy, unsigned mac_speed)
{
    if (!carries_data(phy, mac_speed) || !phy->chip->transmits(phy)) {
        return RGMII_PHY_PATH_NONE;
    }
    if (phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK) {
        return phy->chip->receives(phy) ? RGMII_PHY_PATH_LOOPBACK :
                                          RGMII_PHY_PATH_NONE;
    }
    return RGMII_PHY_PATH_CABLE;
}

bool rgmii_phy_receives(const RgmiiPhy *phy, unsigned mac_speed)
{
    return carries_data(phy, mac_speed) && phy->chip->receives(phy) &&
           !(phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK);
}

void rgmii_phy_reset(RgmiiPhy *phy)
{
    for (unsigned reg = 0; reg < RGMII_PHY_REGS; reg++) {
        phy->regs[reg] = layout(phy, reg).reset;
    }
    memset(phy->mmd_address, 0, sizeof(phy->mmd_address));
    g_hash_table_remove_all(phy->mmd);
    phy->chip->reset(phy, false);
    phy->events = 0;
    phy->last_speed = 10;
    phy->full_duplex = false;
    phy->speed = 0;
    phy->link_failed = true;
    phy->unseen_until = 0;
    retrain(phy);
}

void rgmii_phy_hold_in_reset(RgmiiPhy *phy, bool hold, uint8_t straps)
{
    if (hold != phy->in_reset) {
        phy->in_reset = hold;
        phy->straps = straps;
        rgmii_phy_reset(phy);
    }
}

void rgmii_phy_set_partner_speed(RgmiiPhy *phy, unsigned speed)
{
    if (speed != phy->partner_speed) {
        phy->partner_speed = speed;
        if (!(phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK)) {
            retrain(phy);
        }
    }
}

void rgmii_phy_init(RgmiiPhy *phy)
{
    phy->training = timer_new_ns(QEMU_CLOCK_VIRTUAL, training_done, phy);
    phy->mmd = g_hash_table_new(NULL, NULL);
    phy->partner_speed = 1000;
    phy->chip = &ar8035;
}

void rgmii_phy_finalize(RgmiiPhy *phy)
{
    timer_free(phy->training);
    g_hash_table_destroy(phy->mmd);
}
