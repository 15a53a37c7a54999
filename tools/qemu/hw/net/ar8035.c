/*
 * Qualcomm Atheros AR8035 gigabit PHY
 *
 * Source: Linux 5.10 at803x.c. Its straps are taken to be right.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/net/rgmii_phy.h"
#include "qemu/bitops.h"

enum {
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

static const RgmiiPhyRegister layout[RGMII_PHY_REGS] = {
    [REG_FUNCTION_CONTROL] = { 0x0c67, 0x0862 },
    [REG_INTERRUPT_ENABLE] = { 0xffff },
    [REG_SMART_SPEED] = { 0x003e, 0x082c },
    [REG_CABLE_TEST] = { 0x0300 },
    [REG_LED_CONTROL] = { 0xffff },
    [REG_DEBUG_ADDRESS] = { RGMII_PHY_DEBUG_REGS - 1 },
};

static uint16_t enabled_events(const RgmiiPhy *phy)
{
    return phy->regs[REG_INTERRUPT_ENABLE];
}

static unsigned address(const RgmiiPhy *phy)
{
    return 4;
}

/* A soft reset keeps the settings, but for the RX delay. */
static void reset(RgmiiPhy *phy, bool soft)
{
    if (!soft) {
        memset(phy->debug, 0, sizeof(phy->debug));
    }
    phy->debug[DEBUG_RX_CLOCK] |= DEBUG_RX_DELAY;
}

static uint16_t specific_status(const RgmiiPhy *phy)
{
    unsigned speed_code = phy->last_speed == 1000 ? 2 : phy->last_speed == 100;

    return speed_code << STATUS_SPEED_SHIFT |
           (phy->full_duplex ? STATUS_FULL_DUPLEX : 0) |
           (phy->speed ? STATUS_RESOLVED | STATUS_LINK : 0);
}

static uint16_t read_vendor(RgmiiPhy *phy, unsigned reg)
{
    uint16_t events = phy->events;

    switch (reg) {
    case REG_SPECIFIC_STATUS:
        return specific_status(phy);
    case REG_INTERRUPT_STATUS:
        phy->events = 0;
        return events;
    case REG_DEBUG_DATA:
        return phy->debug[phy->regs[REG_DEBUG_ADDRESS]];
    default:
        return phy->regs[reg];
    }
}

static void vendor_written(RgmiiPhy *phy, unsigned reg, uint16_t value)
{
    if (reg == REG_DEBUG_DATA) {
        phy->debug[phy->regs[REG_DEBUG_ADDRESS]] = value;
    }
}

static bool transmits(const RgmiiPhy *phy)
{
    return phy->debug[DEBUG_TX_CLOCK] & DEBUG_TX_DELAY;
}

static bool receives(const RgmiiPhy *phy)
{
    return phy->debug[DEBUG_RX_CLOCK] & DEBUG_RX_DELAY;
}

const RgmiiPhyChip ar8035 = {
    .name = "ar8035",
    .id = 0x004dd072,
    .vendor_layout = layout,
    .link_up_event = INTERRUPT_LINK_SUCCESS,
    .link_down_event = INTERRUPT_LINK_FAIL,
    .speed_event = INTERRUPT_SPEED_CHANGED,
    .enabled_events = enabled_events,
    .address = address,
    .reset = reset,
    .read_vendor = read_vendor,
    .vendor_written = vendor_written,
    .transmits = transmits,
    .receives = receives,
};
