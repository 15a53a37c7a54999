/*
 * i.MX8MQ ENET: what the model's files share
 *
 * The model is a set of events in virtual time. Whatever touches it from
 * outside calls enet_catch_up() first and enet_settle() last; in between,
 * s->now is the time.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_NET_IMX8MQ_ENET_INTERNAL_H
#define HW_NET_IMX8MQ_ENET_INTERNAL_H

#include "hw/net/imx8mq_enet.h"
#include "imx8mq_enet_regs.h"
#include "net/eth.h"

#define ENET_NEVER INT64_MAX

/* ENET1_ROOT as the boot loader sets it: SYS1_PLL, 800 MHz, divided by 3. */
#define ENET_CLOCK_HZ 266666666

#define ENET_PREAMBLE_BYTES 8
#define ENET_GAP_BYTES 12
#define ENET_VLAN_TAG_BYTES 4
#define ENET_SHIFT16_BYTES 2
#define ENET_MAC_CONTROL 0x8808
#define ENET_PAUSE_OPCODE 1

#define ENET_FIELD(s, reg, field) ARRAY_FIELD_EX32((s)->regs, reg, field)
#define ENET_HAS(s, input) ((s)->inputs[ENET_##input].high)

/* Each ring's registers, as indices into regs[]. */
typedef struct EnetRingRegs {
    unsigned rdar, tdar, rdsr, tdsr, mrbr;
    unsigned event_shift;
} EnetRingRegs;

extern const EnetRingRegs enet_ring_regs[ENET_RINGS];
extern const uint8_t enet_pause_address[ETH_ALEN];

static inline int64_t enet_bytes_to_ns(size_t bytes, unsigned mbps)
{
    return bytes * 8000 / mbps;
}

/* imx8mq_enet.c */
bool enet_time_is_exact(void);
void enet_catch_up(Imx8mqEnetState *s);
void enet_settle(Imx8mqEnetState *s);

/* imx8mq_enet_regs.c */
extern const MemoryRegionOps enet_mmio_ops;
void enet_reset_registers(Imx8mqEnetState *s);
void enet_stop(Imx8mqEnetState *s);
bool enet_running(const Imx8mqEnetState *s);
bool enet_ring_enabled(const Imx8mqEnetState *s, int ring);
unsigned enet_mac_speed(const Imx8mqEnetState *s);
void enet_mac_address(const Imx8mqEnetState *s, uint8_t *address);

/* imx8mq_enet_dma.c. After a false return the MAC has been stopped. */
bool enet_dma_read(Imx8mqEnetState *s, uint32_t address, void *to, size_t n);
bool enet_dma_write(Imx8mqEnetState *s, uint32_t address, const void *from,
                    size_t n);
bool enet_desc_load(Imx8mqEnetState *s, uint32_t address, EnetDesc *desc);
bool enet_desc_release(Imx8mqEnetState *s, const EnetDesc *desc);
uint32_t enet_desc_next(const Imx8mqEnetState *s, const EnetDesc *desc,
                        uint32_t ring_base);

/* imx8mq_enet_irq.c */
void enet_ring_event(Imx8mqEnetState *s, int ring, uint32_t event);
int64_t enet_coalescing_deadline(const Imx8mqEnetState *s);
void enet_coalescing_run(Imx8mqEnetState *s);
void enet_coalescing_reset(Imx8mqEnetState *s);
void enet_update_irqs(Imx8mqEnetState *s);

/* imx8mq_enet_arbiter.c */
int enet_arbiter_pick(Imx8mqEnetState *s);
void enet_arbiter_charge(Imx8mqEnetState *s, int ring, int64_t duration);
void enet_arbiter_ring_empty(Imx8mqEnetState *s, int ring);
void enet_arbiter_reset(Imx8mqEnetState *s);
void enet_tdar_read(Imx8mqEnetState *s, int ring);
void enet_tdar_write(Imx8mqEnetState *s, int ring);

/* imx8mq_enet_tx.c */
int64_t enet_tx_deadline(const Imx8mqEnetState *s);
void enet_tx_run(Imx8mqEnetState *s);
void enet_tx_pause(Imx8mqEnetState *s, unsigned quanta);
void enet_tx_reset(Imx8mqEnetState *s);

/* imx8mq_enet_rx.c. Frames are padded and come without their FCS. */
void enet_rx_frame(Imx8mqEnetState *s, const uint8_t *frame, size_t length);
void enet_rdar_write(Imx8mqEnetState *s, int ring);

/* imx8mq_enet_checksum.c */
typedef struct EnetChecksums {
    uint32_t extended; /* for DESC_EXTENDED */
    uint32_t protocol; /* for DESC_PROTOCOL */
    bool bad_header;
    bool bad_payload;
    size_t ip_end; /* 0 unless the frame is IP */
} EnetChecksums;

uint32_t enet_fcs(const uint8_t *frame, size_t length);
void enet_insert_checksums(uint8_t *frame, size_t length, bool header,
                           bool payload);
EnetChecksums enet_verify_checksums(const uint8_t *frame, size_t length);

/* imx8mq_enet_wire.c */
extern NetClientInfo enet_net_info;
bool enet_wire_has_room(const Imx8mqEnetState *s);
int64_t enet_wire_inject(Imx8mqEnetState *s, const uint8_t *frame,
                         size_t length, int64_t not_before);
int64_t enet_wire_deadline(Imx8mqEnetState *s);
void enet_wire_run(Imx8mqEnetState *s);
void enet_wire_send(Imx8mqEnetState *s, const uint8_t *frame, size_t length);
void enet_wire_resume_host(Imx8mqEnetState *s);

/* imx8mq_enet_mdio.c */
void enet_mdio_start(Imx8mqEnetState *s);
void enet_mdio_run(Imx8mqEnetState *s);

/* imx8mq_enet_mib.c */
void enet_mib_add(Imx8mqEnetState *s, unsigned reg, uint32_t amount);
void enet_mib_count_frame(Imx8mqEnetState *s, unsigned packets_reg,
                          const uint8_t *frame, size_t length);

/* imx8mq_enet_ptp.c */
uint32_t enet_ptp_now(Imx8mqEnetState *s);
int64_t enet_ptp_deadline(const Imx8mqEnetState *s);
void enet_ptp_write(Imx8mqEnetState *s, unsigned reg, uint32_t value);

/* imx8mq_enet_switches.c */
void enet_add_switches(Imx8mqEnetState *s);

#endif
