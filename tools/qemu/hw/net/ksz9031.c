/*
 * Microchip KSZ9031 gigabit PHY
 *
 * Sources: Linux 5.10 micrel.c for the registers and skews; for the straps,
 * board/boundary/common/eth-imx8mq.c in the vendor's U-Boot. Data passes only
 * in the mode that the vendor straps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/net/rgmii_phy.h"
#include "qemu/bitops.h"

/* The enables are in its upper byte, and the events in its lower. */
#define REG_INTERRUPT 0x1b
#define INTERRUPT_LINK_UP BIT(0)
#define INTERRUPT_LINK_DOWN BIT(2)

#define STRAP_ADDRESS_4 BIT(1)
#define STRAP_MODE 0x3c

#define SKEW_DEVICE 2
#define SKEW_CONTROL 4
#define SKEW_RX_DATA 5
#define SKEW_TX_DATA 6
#define SKEW_CLOCKS 8
#define SKEW_STEP_PS 60
#define NO_DATA_SKEW 0x7
#define NO_CLOCK_SKEW 0xf
#define BUILT_IN_RX_DELAY_PS 1200

/* RGMII's limits on the skew at the receiver. */
#define DELAY_MIN_PS 1000
#define DELAY_MAX_PS 2600

static const RgmiiPhyRegister layout[RGMII_PHY_REGS] = {
    [REG_INTERRUPT] = { 0xff00 },
};

static uint16_t enabled_events(const RgmiiPhy *phy)
{
    return phy->regs[REG_INTERRUPT] >> 8;
}

/* The board fixes the two lower bits. */
static unsigned address(const RgmiiPhy *phy)
{
    return (phy->straps & STRAP_ADDRESS_4 ? 4 : 0) |
           (phy->chip == &ksz9031_at_7 ? 3 : 0);
}

static void set_skews(RgmiiPhy *phy, unsigned reg, unsigned value)
{
    g_hash_table_insert(phy->mmd, RGMII_PHY_MMD(SKEW_DEVICE, reg),
                        GUINT_TO_POINTER(value));
}

static void reset(RgmiiPhy *phy, bool soft)
{
    set_skews(phy, SKEW_CONTROL, NO_DATA_SKEW * 0x11);
    set_skews(phy, SKEW_RX_DATA, NO_DATA_SKEW * 0x1111);
    set_skews(phy, SKEW_TX_DATA, NO_DATA_SKEW * 0x1111);
    set_skews(phy, SKEW_CLOCKS, NO_CLOCK_SKEW << 5 | NO_CLOCK_SKEW);
}

static uint16_t read_vendor(RgmiiPhy *phy, unsigned reg)
{
    uint16_t value = phy->regs[reg];

    if (reg == REG_INTERRUPT) {
        value |= phy->events;
        phy->events = 0;
    }
    return value;
}

static int skew(const RgmiiPhy *phy, unsigned reg, int shift, int bits)
{
    gpointer value =
        g_hash_table_lookup(phy->mmd, RGMII_PHY_MMD(SKEW_DEVICE, reg));

    return extract32(GPOINTER_TO_UINT(value), shift, bits);
}

/* Whether the clock lags each of a direction's five signals as it must. */
static bool carries(const RgmiiPhy *phy, bool rx)
{
    int clock = skew(phy, SKEW_CLOCKS, rx ? 0 : 5, 5) - NO_CLOCK_SKEW;

    for (int line = 0; line <= 4; line++) {
        int data = line == 4 ?
                       skew(phy, SKEW_CONTROL, rx ? 4 : 0, 4) :
                       skew(phy, rx ? SKEW_RX_DATA : SKEW_TX_DATA, 4 * line, 4);
        int delay = (rx ? BUILT_IN_RX_DELAY_PS : 0) +
                    (clock - (data - NO_DATA_SKEW)) * SKEW_STEP_PS;

        if (delay < DELAY_MIN_PS || delay > DELAY_MAX_PS) {
            return false;
        }
    }
    return (phy->straps & STRAP_MODE) == STRAP_MODE;
}

static bool transmits(const RgmiiPhy *phy)
{
    return carries(phy, false);
}

static bool receives(const RgmiiPhy *phy)
{
    return carries(phy, true);
}

#define KSZ9031(chip_name)                                                    \
    {                                                                         \
        .name = (chip_name), .id = 0x00221622, .vendor_layout = layout,       \
        .link_up_event = INTERRUPT_LINK_UP,                                   \
        .link_down_event = INTERRUPT_LINK_DOWN,                               \
        .enabled_events = enabled_events, .address = address, .reset = reset, \
        .read_vendor = read_vendor, .transmits = transmits,                   \
        .receives = receives,                                                 \
    }

const RgmiiPhyChip ksz9031_at_4 = KSZ9031("ksz9031-at-4");
const RgmiiPhyChip ksz9031_at_7 = KSZ9031("ksz9031-at-7");
