/*
 * Qualcomm Atheros AR8035 gigabit PHY, and the link partner on its cable
 *
 * Sources: IEEE 802.3 clauses 22 and 28, and Linux 5.10 at803x.c. The partner
 * offers every mode up to its speed, without pause, and follows a forced one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/net/ar8035.h"
#include "hw/net/mii.h"
#include "qemu/bitops.h"

/*
 * A real link takes seconds to train, and drivers count on seeing it down in
 * that time. So training is quick only once software has nothing more to see.
 */
#define TRAINING_NS (20 * SCALE_MS)
#define REAL_TRAINING_NS (2 * NANOSECONDS_PER_SECOND)

#define PHY_ID 0x004dd072

enum {
    REG_MMD_CONTROL = 0x0d,
    REG_MMD_DATA = 0x0e,
    REG_FUNCTION_CONTROL = 0x10,
    REG_SPECIFIC_STATUS = 0x11,
    REG_INTERRUPT_ENABLE = 0x12,
    REG_INTERRUPT_STATUS = 0x13,
    REG_SMART_SPEED = 0x14,
    REG_CABLE_TEST = 0x16,
    REG_LED_CONTROL = 0x18,
    REG_DEBUG_ADDRESS = 0x1d,
    REG_DEBUG_DATA = 0x1e,
};

#define STATUS_SPEED_SHIFT 14
#define STATUS_FULL_DUPLEX BIT(13)
#define STATUS_RESOLVED BIT(11)
#define STATUS_LINK BIT(10)

#define INTERRUPT_SPEED_CHANGED BIT(14)
#define INTERRUPT_LINK_FAIL BIT(11)
#define INTERRUPT_LINK_SUCCESS BIT(10)

#define DEBUG_RX_CLOCK 0x00
#define DEBUG_RX_DELAY BIT(15)
#define DEBUG_TX_CLOCK 0x05
#define DEBUG_TX_DELAY BIT(8)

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

static const struct {
    uint16_t writable;
    uint16_t reset;
} layout[AR8035_REGS] = {
    [MII_BMCR] = { BMCR_MODE | BMCR_OFFLINE | MII_BMCR_ISOLATE,
                   MII_BMCR_AUTOEN | MII_BMCR_SPEED100 | MII_BMCR_FD },
    [MII_BMSR] = { 0, 0x7949 },
    [MII_PHYID1] = { 0, PHY_ID >> 16 },
    [MII_PHYID2] = { 0, PHY_ID & 0xffff },
    [MII_ANAR] = { 0xbde0, ANAR_10_100 | MII_ANAR_CSMACD | MII_ANAR_PAUSE |
                               MII_ANAR_PAUSE_ASYM },
    [MII_CTRL1000] = { 0xff00, MII_CTRL1000_FULL },
    [REG_MMD_CONTROL] = { 0xc01f },
    [MII_EXTSTAT] = { 0, MII_EXTSTAT_1000T_FD },
    [REG_FUNCTION_CONTROL] = { 0x0c67, 0x0862 },
    [REG_INTERRUPT_ENABLE] = { 0xffff },
    [REG_SMART_SPEED] = { 0x003e, 0x082c },
    [REG_CABLE_TEST] = { 0x0300 },
    [REG_LED_CONTROL] = { 0xffff },
    [REG_DEBUG_ADDRESS] = { AR8035_DEBUG_REGS - 1 },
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

static void update_irq(Ar8035 *phy)
{
    qemu_set_irq(phy->irq, !(phy->regs[REG_INTERRUPT_STATUS] &
                             phy->regs[REG_INTERRUPT_ENABLE]));
}

static void link_up(Ar8035 *phy, unsigned speed, bool full_duplex)
{
    unsigned speed_code = speed == 1000 ? 2 : speed == 100;

    if (speed_code != phy->regs[REG_SPECIFIC_STATUS] >> STATUS_SPEED_SHIFT) {
        phy->regs[REG_INTERRUPT_STATUS] |= INTERRUPT_SPEED_CHANGED;
    }
    phy->speed = speed;
    phy->regs[REG_SPECIFIC_STATUS] = speed_code << STATUS_SPEED_SHIFT |
                                     (full_duplex ? STATUS_FULL_DUPLEX : 0) |
                                     STATUS_RESOLVED | STATUS_LINK;
    phy->regs[REG_INTERRUPT_STATUS] |= INTERRUPT_LINK_SUCCESS;
    update_irq(phy);
}

static void negotiate(Ar8035 *phy)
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
    Ar8035 *phy = opaque;
    uint16_t bmcr = phy->regs[MII_BMCR];
    bool loopback = bmcr & MII_BMCR_LOOPBACK;
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    if (now < phy->unseen_until &&
        (phy->regs[REG_INTERRUPT_ENABLE] & INTERRUPT_LINK_FAIL)) {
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
static void retrain(Ar8035 *phy)
{
    int64_t now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);

    if (phy->speed) {
        phy->unseen_until = now + REAL_TRAINING_NS;
        phy->speed = 0;
        phy->link_failed = true;
        phy->regs[REG_INTERRUPT_STATUS] |= INTERRUPT_LINK_FAIL;
    }
    phy->regs[MII_BMSR] &= ~MII_BMSR_AN_COMP;
    phy->regs[MII_ANLPAR] = 0;
    phy->regs[MII_ANER] = 0;
    phy->regs[MII_STAT1000] = 0;
    phy->regs[REG_SPECIFIC_STATUS] &= ~(STATUS_RESOLVED | STATUS_LINK);
    update_irq(phy);

    if (phy->in_reset || (phy->regs[MII_BMCR] & MII_BMCR_PDOWN)) {
        timer_del(phy->training);
    } else {
        timer_mod(phy->training, now + TRAINING_NS);
    }
}

static void write_bmcr(Ar8035 *phy, uint16_t old, uint16_t value)
{
    bool negotiating = value & MII_BMCR_AUTOEN;
    uint16_t disruptive = BMCR_OFFLINE | MII_BMCR_AUTOEN;

    if (!negotiating || (value & MII_BMCR_LOOPBACK)) {
        disruptive |= BMCR_MODE;
    }
    if (value & MII_BMCR_RESET) {
        /* A soft reset keeps the settings, but for the RX delay. */
        phy->regs[MII_BMCR] &= BMCR_MODE;
        phy->debug[DEBUG_RX_CLOCK] |= DEBUG_RX_DELAY;
        retrain(phy);
    } else if (((old ^ value) & disruptive) ||
               (negotiating && (value & MII_BMCR_ANRESTART))) {
        retrain(phy);
    }
}

/* Clause 45 registers, through registers 13 and 14. They only hold values. */
static uint16_t access_mmd(Ar8035 *phy, bool write, uint16_t value)
{
    unsigned device = phy->regs[REG_MMD_CONTROL] & MMD_DEVICE_MASK;
    unsigned function = phy->regs[REG_MMD_CONTROL] >> MMD_FUNCTION_SHIFT;
    uint16_t *address = &phy->mmd_address[device];
    gpointer key = GUINT_TO_POINTER(device << 16 | *address);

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

uint16_t ar8035_read(Ar8035 *phy, unsigned reg)
{
    uint16_t value = phy->regs[reg];

    switch (reg) {
    case MII_BMSR:
        if (phy->speed && !phy->link_failed) {
            value |= MII_BMSR_LINK_ST;
        }
        /* A handler acknowledges, reads the latch, then reads the link. */
        if (!phy->link_failed &&
            !(phy->regs[REG_INTERRUPT_STATUS] & INTERRUPT_LINK_FAIL)) {
            phy->unseen_until = 0;
        }
        phy->link_failed = false;
        return value;
    case REG_INTERRUPT_STATUS:
        phy->regs[reg] = 0;
        update_irq(phy);
        return value;
    case REG_MMD_DATA:
        return access_mmd(phy, false, 0);
    case REG_DEBUG_DATA:
        return phy->debug[phy->regs[REG_DEBUG_ADDRESS]];
    default:
        return value;
    }
}

void ar8035_write(Ar8035 *phy, unsigned reg, uint16_t value)
{
    uint16_t old = phy->regs[reg];
    uint16_t writable = layout[reg].writable;

    phy->regs[reg] = (old & ~writable) | (value & writable);

    switch (reg) {
    case MII_BMCR:
        write_bmcr(phy, old, value);
        break;
    case REG_INTERRUPT_ENABLE:
        update_irq(phy);
        break;
    case REG_MMD_DATA:
        access_mmd(phy, true, value);
        break;
    case REG_DEBUG_DATA:
        phy->debug[phy->regs[REG_DEBUG_ADDRESS]] = value;
        break;
    default:
        break;
    }
}

static bool carries_data(const Ar8035 *phy, unsigned mac_speed)
{
    return phy->speed == mac_speed && !(phy->regs[MII_BMCR] & MII_BMCR_ISOLATE);
}

static bool delays_rx_clock(const Ar8035 *phy)
{
    return phy->debug[DEBUG_RX_CLOCK] & DEBUG_RX_DELAY;
}

Ar8035Path ar8035_tx_path(const Ar8035 *phy, unsigned mac_speed)
{
    if (!carries_data(phy, mac_speed) ||
        !(phy->debug[DEBUG_TX_CLOCK] & DEBUG_TX_DELAY)) {
        return AR8035_PATH_NONE;
    }
    if (phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK) {
        return delays_rx_clock(phy) ? AR8035_PATH_LOOPBACK : AR8035_PATH_NONE;
    }
    return AR8035_PATH_CABLE;
}

bool ar8035_receives(const Ar8035 *phy, unsigned mac_speed)
{
    return carries_data(phy, mac_speed) && delays_rx_clock(phy) &&
           !(phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK);
}

void ar8035_reset(Ar8035 *phy)
{
    for (unsigned reg = 0; reg < AR8035_REGS; reg++) {
        phy->regs[reg] = layout[reg].reset;
    }
    memset(phy->debug, 0, sizeof(phy->debug));
    phy->debug[DEBUG_RX_CLOCK] = DEBUG_RX_DELAY;
    memset(phy->mmd_address, 0, sizeof(phy->mmd_address));
    g_hash_table_remove_all(phy->mmd);
    phy->speed = 0;
    phy->link_failed = true;
    phy->unseen_until = 0;
    retrain(phy);
}

void ar8035_hold_in_reset(Ar8035 *phy, bool hold)
{
    if (hold != phy->in_reset) {
        phy->in_reset = hold;
        ar8035_reset(phy);
    }
}

void ar8035_set_partner_speed(Ar8035 *phy, unsigned speed)
{
    if (speed != phy->partner_speed) {
        phy->partner_speed = speed;
        if (!(phy->regs[MII_BMCR] & MII_BMCR_LOOPBACK)) {
            retrain(phy);
        }
    }
}

void ar8035_init(Ar8035 *phy)
{
    phy->training = timer_new_ns(QEMU_CLOCK_VIRTUAL, training_done, phy);
    phy->mmd = g_hash_table_new(NULL, NULL);
    phy->partner_speed = 1000;
}

void ar8035_finalize(Ar8035 *phy)
{
    timer_free(phy->training);
    g_hash_table_destroy(phy->mmd);
}
