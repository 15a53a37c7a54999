/*
 * i.MX8MQ ENET: reception
 *
 * A frame is filtered and stored when its last bit arrives. There is no FIFO to
 * wait in: if its ring cannot take it then, it is lost.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

#define HASH_SHIFT 26
#define RCMR_COMPARERS 4
#define MIN_PAYLOAD (ETH_ZLEN - ETH_HLEN)

/* A frame as it will be in memory. */
typedef struct RxFrame {
    uint32_t control;
    EnetChecksums sums;
    size_t length;
    uint8_t data[ENET_SHIFT16_BYTES + ENET_MAX_FRAME + ETH_FCS_LEN];
} RxFrame;

static uint16_t ether_type(const uint8_t *frame)
{
    return lduw_be_p(frame + 2 * ETH_ALEN);
}

static bool in_hash(const Imx8mqEnetState *s, unsigned upper_reg,
                    const uint8_t *address)
{
    unsigned bit = net_crc32_le(address, ETH_ALEN) >> HASH_SHIFT;

    return extract32(s->regs[bit < 32 ? upper_reg + 1 : upper_reg], bit % 32,
                     1);
}

static bool is_own_address(const Imx8mqEnetState *s, const uint8_t *address)
{
    uint8_t own[ETH_ALEN];

    enet_mac_address(s, own);
    return memcmp(address, own, ETH_ALEN) == 0;
}

/* Returns whether the address filters accept @frame, and notes why. */
static bool filter_address(const Imx8mqEnetState *s, const uint8_t *frame,
                           RxFrame *rx)
{
    bool match;

    if (is_broadcast_ether_addr(frame)) {
        rx->control |= DESC_RX_BC;
        match = !ENET_FIELD(s, RCR, BC_REJ);
    } else if (is_multicast_ether_addr(frame)) {
        rx->control |= DESC_RX_MC;
        match = in_hash(s, R_GAUR, frame);
    } else {
        match = is_own_address(s, frame) || in_hash(s, R_IAUR, frame);
    }
    if (!match) {
        rx->control |= DESC_RX_MISS;
    }
    return match || ENET_FIELD(s, RCR, PROM);
}

/* Obeys a pause frame. Returns whether the MAC keeps @frame to itself. */
static bool consume_control_frame(Imx8mqEnetState *s, const uint8_t *frame)
{
    if (ether_type(frame) != ENET_MAC_CONTROL) {
        return false;
    }
    if (lduw_be_p(frame + ETH_HLEN) != ENET_PAUSE_OPCODE) {
        return ENET_FIELD(s, RCR, CFEN);
    }
    if (!ENET_FIELD(s, RCR, FCE) ||
        (memcmp(frame, enet_pause_address, ETH_ALEN) != 0 &&
         !is_own_address(s, frame))) {
        return false;
    }
    enet_mib_add(s, R_IEEE_R_FDXFC, 1);
    enet_tx_pause(s, lduw_be_p(frame + ETH_HLEN + 2));
    return !ENET_FIELD(s, RCR, PAUFWD);
}

static int steer(const Imx8mqEnetState *s, const uint8_t *frame)
{
    unsigned priority = frame[ETH_HLEN] >> 5;

    if (ether_type(frame) != ETH_P_VLAN) {
        return 0;
    }
    for (int ring = 1; ring < ENET_RINGS; ring++) {
        uint32_t rcmr = s->regs[R_RCMR1 + ring - 1];

        for (int i = 0; i < RCMR_COMPARERS; i++) {
            if (FIELD_EX32(rcmr, RCMR, MATCHEN) &&
                extract32(rcmr, 4 * i, 3) == priority) {
                return ring;
            }
        }
    }
    return 0;
}

/* Applies what RCR, RACC and FTRL say about padding, the FCS and length. */
static void lay_out(Imx8mqEnetState *s, const uint8_t *frame, size_t length,
                    RxFrame *rx)
{
    size_t shift = ENET_FIELD(s, RACC, SHIFT16) ? ENET_SHIFT16_BYTES : 0;
    size_t kept = length;

    memset(rx->data, 0, shift);
    memcpy(rx->data + shift, frame, length);

    if (ENET_FIELD(s, RACC, PADREM) && rx->sums.ip_end &&
        rx->sums.ip_end < ETH_ZLEN) {
        kept = rx->sums.ip_end;
    } else if (ENET_FIELD(s, RCR, PADEN)) {
        if (ether_type(frame) < MIN_PAYLOAD) {
            kept = ETH_HLEN + ether_type(frame);
        }
    } else if (!ENET_FIELD(s, RCR, CRCFWD)) {
        stl_le_p(rx->data + shift + length, enet_fcs(frame, length));
        kept += ETH_FCS_LEN;
    }

    if (length + ETH_FCS_LEN > ENET_FIELD(s, RCR, MAX_FL)) {
        rx->control |= DESC_RX_LG;
        s->regs[R_EIR] |= R_EIR_BABR_MASK;
    }
    if (kept > s->regs[R_FTRL]) {
        rx->control |= DESC_RX_TR;
        kept = s->regs[R_FTRL];
    }
    rx->length = shift + kept;
}

static bool has_mac_error(const RxFrame *rx)
{
    return rx->control & (DESC_RX_LG | DESC_RX_TR);
}

static bool accelerator_discards(const Imx8mqEnetState *s, const RxFrame *rx)
{
    /* In cut-through mode the frame has gone by the time its fault shows. */
    if (s->regs[R_RSFL] != 0) {
        return false;
    }
    return (ENET_FIELD(s, RACC, IPDIS) && rx->sums.bad_header) ||
           (ENET_FIELD(s, RACC, PRODIS) && rx->sums.bad_payload) ||
           (ENET_FIELD(s, RACC, LINEDIS) && has_mac_error(rx));
}

/* Loads the ring's next descriptor. One that is not empty disarms the ring. */
static bool poll_ring(Imx8mqEnetState *s, int ring, EnetDesc *desc)
{
    if (!enet_desc_load(s, s->rx[ring].cursor, desc)) {
        return false;
    }
    if (!(desc->word[DESC_CONTROL] & DESC_OWNED)) {
        s->regs[enet_ring_regs[ring].rdar] = 0;
        return false;
    }
    return true;
}

static void describe_frame(Imx8mqEnetState *s, const RxFrame *rx,
                           EnetDesc *desc)
{
    desc->word[DESC_CONTROL] |= DESC_LAST | rx->control | rx->length;
    desc->word[DESC_EXTENDED] |= rx->sums.extended;
    if (has_mac_error(rx)) {
        desc->word[DESC_EXTENDED] |= DESC_RX_ME;
    }
    if (!(rx->control & (DESC_RX_BC | DESC_RX_MC))) {
        desc->word[DESC_EXTENDED] |= DESC_RX_UC;
    }
    desc->word[DESC_PROTOCOL] = rx->sums.protocol;
    desc->word[DESC_UPDATE] = DESC_BDU;
    desc->word[DESC_TIMESTAMP] = enet_ptp_now(s);
}

/* Returns whether the whole frame reached memory. */
static bool store(Imx8mqEnetState *s, int ring, const RxFrame *rx)
{
    const EnetRingRegs *regs = &enet_ring_regs[ring];
    size_t buffer_size = s->regs[regs->mrbr];
    size_t stored = 0;
    EnetDesc desc;

    if (!s->regs[regs->rdar] || !enet_ring_enabled(s, ring) || !buffer_size) {
        return false;
    }
    while (poll_ring(s, ring, &desc) && stored < rx->length) {
        size_t part = MIN(buffer_size, rx->length - stored);
        bool last = stored + part == rx->length;

        desc.word[DESC_CONTROL] &= DESC_WRAP | DESC_SOFTWARE;
        desc.word[DESC_EXTENDED] &= DESC_RX_INT;
        if (last) {
            describe_frame(s, rx, &desc);
        } else {
            desc.word[DESC_CONTROL] |= part;
        }
        if (!enet_dma_write(s, desc.word[DESC_BUFFER], rx->data + stored,
                            part) ||
            !enet_desc_release(s, &desc)) {
            return false;
        }
        stored += part;
        s->rx[ring].cursor = enet_desc_next(s, &desc, s->regs[regs->rdsr]);

        if (!ENET_FIELD(s, ECR, EN1588) ||
            (desc.word[DESC_EXTENDED] & DESC_RX_INT)) {
            enet_ring_event(s, ring, last ? ENET_EVENT_RXF : ENET_EVENT_RXB);
        }
    }
    return stored == rx->length;
}

void enet_rx_frame(Imx8mqEnetState *s, const uint8_t *frame, size_t length)
{
    RxFrame rx;
    int ring = steer(s, frame);

    if (!enet_running(s)) {
        s->counters.rx_dropped++;
        return;
    }
    rx.control = 0;
    if (consume_control_frame(s, frame) || !filter_address(s, frame, &rx)) {
        s->counters.rx_filtered++;
        return;
    }
    enet_mib_count_frame(s, R_RMON_R_PACKETS, frame, length + ETH_FCS_LEN);

    rx.sums = enet_verify_checksums(frame, length);
    lay_out(s, frame, length, &rx);
    if (accelerator_discards(s, &rx)) {
        s->counters.rx_filtered++;
        return;
    }
    if (!store(s, ring, &rx)) {
        s->counters.rx_dropped++;
        enet_mib_add(s, R_IEEE_R_MACERR, 1);
        return;
    }
    s->counters.rx_frames[ring]++;
    if (!has_mac_error(&rx)) {
        enet_mib_add(s, R_IEEE_R_FRAME_OK, 1);
        enet_mib_add(s, R_IEEE_R_OCTETS_OK, length + ETH_FCS_LEN);
    }
}

void enet_rdar_write(Imx8mqEnetState *s, int ring)
{
    uint32_t *rdar = &s->regs[enet_ring_regs[ring].rdar];
    EnetDesc desc;

    if (!*rdar) {
        *rdar = ENET_DAR_ACTIVE;
        if (enet_ring_enabled(s, ring)) {
            poll_ring(s, ring, &desc);
        }
    }
}
