/*
 * i.MX8MQ ENET: transmission
 *
 * A frame is fetched whole when its turn comes, and its descriptors are handed
 * back when its last bit has left.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"

#define PAUSE_QUANTUM_BYTES 64
#define MIN_GAP_BYTES 8
#define MAX_GAP_BYTES 26

const uint8_t enet_pause_address[ETH_ALEN] = { 0x01, 0x80, 0xc2, 0, 0, 0x01 };

static uint32_t ring_base(const Imx8mqEnetState *s, int ring)
{
    return s->regs[enet_ring_regs[ring].tdsr];
}

/* Reads the next frame of @ring, and returns whether there was a whole one. */
static bool fetch_frame(Imx8mqEnetState *s, int ring)
{
    EnetTx *tx = &s->tx;
    uint32_t address = tx->ring[ring].cursor;

    tx->length = 0;
    tx->descs = 0;
    while (tx->descs < ENET_MAX_CHAIN) {
        EnetDesc *desc = &tx->desc[tx->descs];
        size_t length;

        if (!enet_desc_load(s, address, desc)) {
            return false;
        }
        if (!(desc->word[DESC_CONTROL] & DESC_OWNED)) {
            break;
        }
        length = MIN(desc->word[DESC_CONTROL] & DESC_LENGTH_MASK,
                     sizeof(tx->frame) - tx->length);
        if (!enet_dma_read(s, desc->word[DESC_BUFFER], tx->frame + tx->length,
                           length)) {
            return false;
        }
        tx->length += length;
        tx->descs++;
        address = enet_desc_next(s, desc, ring_base(s, ring));

        if (desc->word[DESC_CONTROL] & DESC_LAST) {
            tx->ring[ring].cursor = address;
            tx->unfinished_ring = -1;
            return true;
        }
    }

    /* The rings share one FIFO, so half a frame holds up all of them. */
    tx->unfinished_ring = tx->descs ? ring : -1;
    enet_arbiter_ring_empty(s, ring);
    return false;
}

static void pad_frame(EnetTx *tx)
{
    if (tx->length < ETH_ZLEN) {
        memset(tx->frame + tx->length, 0, ETH_ZLEN - tx->length);
        tx->length = ETH_ZLEN;
    }
}

/* Software supplied the FCS: the other end checks it. */
static void take_fcs(EnetTx *tx)
{
    if (tx->length < ETH_ZLEN + ETH_FCS_LEN) {
        pad_frame(tx);
        tx->bad_fcs = true;
        return;
    }
    tx->length -= ETH_FCS_LEN;
    tx->bad_fcs = (uint32_t)ldl_le_p(tx->frame + tx->length) !=
                  enet_fcs(tx->frame, tx->length);
}

static void edit_frame(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;
    uint32_t options = tx->desc[0].word[DESC_EXTENDED];
    uint32_t control = tx->desc[tx->descs - 1].word[DESC_CONTROL];

    if (ENET_FIELD(s, TACC, SHIFT16) && tx->length >= ENET_SHIFT16_BYTES) {
        tx->length -= ENET_SHIFT16_BYTES;
        memmove(tx->frame, tx->frame + ENET_SHIFT16_BYTES, tx->length);
    }
    if (ENET_FIELD(s, TCR, ADDINS)) {
        enet_mac_address(s, tx->frame + ETH_ALEN);
    }
    enet_insert_checksums(
        tx->frame, tx->length,
        (options & DESC_TX_IINS) || ENET_FIELD(s, TACC, IPCHK),
        (options & DESC_TX_PINS) || ENET_FIELD(s, TACC, PROCHK));

    if ((control & DESC_TX_CRC) && !ENET_FIELD(s, TCR, CRCFWD)) {
        pad_frame(tx);
    } else {
        take_fcs(tx);
    }
}

static void build_pause_frame(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;

    memcpy(tx->frame, enet_pause_address, ETH_ALEN);
    enet_mac_address(s, tx->frame + ETH_ALEN);
    stw_be_p(tx->frame + 2 * ETH_ALEN, ENET_MAC_CONTROL);
    stl_be_p(tx->frame + ETH_HLEN, s->regs[R_OPD]);
    tx->length = ETH_HLEN + 4;
    tx->descs = 0;
    pad_frame(tx);
}

/* Returns how long the frame occupies the wire, with preamble and gap. */
static int64_t occupy_wire(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;
    unsigned speed = enet_mac_speed(s);
    unsigned gap = s->regs[R_TIPG];
    size_t bytes = ENET_PREAMBLE_BYTES + tx->length + ETH_FCS_LEN;

    if (gap < MIN_GAP_BYTES || gap > MAX_GAP_BYTES) {
        gap = ENET_GAP_BYTES;
    }
    tx->started_at = MAX(s->now, tx->wire_free_at);
    tx->done_at = tx->started_at + enet_bytes_to_ns(bytes, speed);
    tx->wire_free_at = tx->done_at + enet_bytes_to_ns(gap, speed);
    return tx->wire_free_at - tx->started_at;
}

static void start_frame(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;

    tx->bad_fcs = false;
    if (ENET_FIELD(s, TCR, TFC_PAUSE)) {
        build_pause_frame(s);
        occupy_wire(s);
        return;
    }
    if (ENET_FIELD(s, TCR, GTS)) {
        return;
    }
    if (ENET_FIELD(s, TCR, RFC_PAUSE)) {
        tx->retry_at = tx->paused_until;
        return;
    }

    /* Each failed fetch clears a TDAR, so this ends. */
    for (int ring = enet_arbiter_pick(s); ring >= 0;
         ring = enet_arbiter_pick(s)) {
        if (fetch_frame(s, ring)) {
            edit_frame(s);
            enet_arbiter_charge(s, ring, occupy_wire(s));
            return;
        }
    }
}

static void release_descriptors(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;
    EnetDesc *last = &tx->desc[tx->descs - 1];
    int ring = tx->last_ring;

    last->word[DESC_UPDATE] |= DESC_BDU;
    if (last->word[DESC_EXTENDED] & DESC_TX_TS) {
        s->regs[R_ATSTMP] = enet_ptp_now(s);
        s->regs[R_EIR] |= R_EIR_TS_AVAIL_MASK;
        last->word[DESC_TIMESTAMP] = s->regs[R_ATSTMP];
    }
    for (EnetDesc *desc = tx->desc; desc <= last; desc++) {
        if (!enet_desc_release(s, desc)) {
            return;
        }
    }
    if (!ENET_FIELD(s, ECR, EN1588) ||
        (last->word[DESC_EXTENDED] & DESC_TX_INT)) {
        enet_ring_event(s, ring, ENET_EVENT_TXB);
        enet_ring_event(s, ring, ENET_EVENT_TXF);
    }
}

static void finish_frame(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;
    size_t with_fcs = tx->length + ETH_FCS_LEN;

    tx->done_at = ENET_NEVER;
    enet_mib_count_frame(s, R_RMON_T_PACKETS, tx->frame, with_fcs);
    enet_mib_add(s, R_IEEE_T_FRAME_OK, 1);
    enet_mib_add(s, R_IEEE_T_OCTETS_OK, with_fcs);
    if (with_fcs > ENET_FIELD(s, RCR, MAX_FL)) {
        s->regs[R_EIR] |= R_EIR_BABT_MASK;
    }
    if (ENET_FIELD(s, TCR, GTS) || !tx->descs) {
        s->regs[R_EIR] |= R_EIR_GRA_MASK;
    }

    if (tx->descs) {
        s->counters.tx_frames[tx->last_ring]++;
        release_descriptors(s);
    } else {
        s->regs[R_TCR] &= ~R_TCR_TFC_PAUSE_MASK;
        enet_mib_add(s, R_IEEE_T_FDXFC, 1);
    }

    if (tx->bad_fcs) {
        s->counters.link_lost++;
    } else {
        enet_wire_send(s, tx->frame, tx->length);
    }
}

static bool tx_is_clocked(const Imx8mqEnetState *s)
{
    /* Plain MII takes its clock from a PHY, and an RGMII PHY gives none. */
    if (ENET_FIELD(s, RCR, LOOP) && !ENET_FIELD(s, RCR, RGMII_EN)) {
        return false;
    }
    return ENET_HAS(s, BUS_CLOCK) && ENET_HAS(s, REF_CLOCK) &&
           ENET_HAS(s, REF_SELECTED);
}

int64_t enet_tx_deadline(const Imx8mqEnetState *s)
{
    return tx_is_clocked(s) ? MIN(s->tx.done_at, s->tx.retry_at) : ENET_NEVER;
}

void enet_tx_run(Imx8mqEnetState *s)
{
    EnetTx *tx = &s->tx;

    if (!tx_is_clocked(s)) {
        tx->bad_fcs = true; /* of the frame in flight, if there is one */
        return;
    }
    if (tx->done_at <= s->now) {
        finish_frame(s);
    }
    ARRAY_FIELD_DP32(s->regs, TCR, RFC_PAUSE, s->now < tx->paused_until);
    tx->retry_at = ENET_NEVER;
    if (tx->done_at == ENET_NEVER && enet_running(s)) {
        start_frame(s);
    }
}

void enet_tx_pause(Imx8mqEnetState *s, unsigned quanta)
{
    s->tx.paused_until = s->now + enet_bytes_to_ns(quanta * PAUSE_QUANTUM_BYTES,
                                                   enet_mac_speed(s));
    s->regs[R_EIR] |= R_EIR_GRA_MASK;
}

/* A frame in flight is cut short, so nobody receives it. */
void enet_tx_reset(Imx8mqEnetState *s)
{
    s->tx.done_at = ENET_NEVER;
    s->tx.retry_at = ENET_NEVER;
    s->tx.wire_free_at = 0;
    s->tx.paused_until = 0;
    enet_arbiter_reset(s);
}
