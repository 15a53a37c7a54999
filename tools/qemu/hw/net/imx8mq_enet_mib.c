/*
 * i.MX8MQ ENET: MIB counters
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

/* Both RMON blocks, in words from their packet counter. */
enum {
    RMON_PACKETS = 0,
    RMON_BROADCAST = 1,
    RMON_MULTICAST = 2,
    RMON_OVERSIZE = 5,
    RMON_64_BYTES = 9,
    RMON_2048_BYTES_UP = 15,
    RMON_OCTETS = 16,
};

static bool counts_octets(unsigned reg)
{
    return reg == R_RMON_T_PACKETS + RMON_OCTETS || reg == R_IEEE_T_OCTETS_OK ||
           reg == R_RMON_R_PACKETS + RMON_OCTETS || reg == R_IEEE_R_OCTETS_OK;
}

void enet_mib_add(Imx8mqEnetState *s, unsigned reg, uint32_t amount)
{
    if (!ENET_FIELD(s, MIBC, DIS) && !ENET_FIELD(s, MIBC, CLEAR)) {
        s->regs[reg] += amount;
        s->regs[reg] &= counts_octets(reg) ? UINT32_MAX : UINT16_MAX;
    }
}

/* 64 bytes, 65 to 127, 128 to 255, and so on. */
static unsigned size_counter(size_t length)
{
    unsigned counter = RMON_64_BYTES + (length > 64);

    for (size_t limit = 128; length >= limit; limit *= 2) {
        counter++;
    }
    return MIN(counter, RMON_2048_BYTES_UP);
}

/* @length includes the FCS. */
void enet_mib_count_frame(Imx8mqEnetState *s, unsigned packets_reg,
                          const uint8_t *frame, size_t length)
{
    enet_mib_add(s, packets_reg + RMON_PACKETS, 1);
    enet_mib_add(s, packets_reg + RMON_OCTETS, length);
    if (is_broadcast_ether_addr(frame)) {
        enet_mib_add(s, packets_reg + RMON_BROADCAST, 1);
    } else if (is_multicast_ether_addr(frame)) {
        enet_mib_add(s, packets_reg + RMON_MULTICAST, 1);
    }
    if (length > ENET_FIELD(s, RCR, MAX_FL)) {
        enet_mib_add(s, packets_reg + RMON_OVERSIZE, 1);
    } else {
        enet_mib_add(s, packets_reg + size_counter(length), 1);
    }
}
