/*
 * i.MX8MQ ENET Ethernet controller, with an AR8035 PHY
 *
 * QEMU interface:
 *  + sysbus MMIO region 0: the registers
 *  + sysbus IRQs 0 to 3, SPI 118 to 121: ring 1, ring 2, ring 0 and general
 *    events, the 1588 timer
 *  + link property "dma-mr": what the DMA engine sees. Its accesses carry
 *    MEMTXATTRS_UNSPECIFIED: the SoC decides how secure this master is.
 *  + a named GPIO input for each EnetInputName, and "phy-reset", active low.
 *    All are high until they are driven.
 *  + named GPIO input "phy-straps": the value of IOMUXC's "enet-rx-levels"
 *  + named GPIO output "phy-irq", active low
 *  + the usual NIC properties
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_NET_IMX8MQ_ENET_H
#define HW_NET_IMX8MQ_ENET_H

#include "hw/net/rgmii_phy.h"
#include "hw/sysbus.h"
#include "net/net.h"
#include "qom/object.h"

#define TYPE_IMX8MQ_ENET "imx8mq-enet"
OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqEnetState, IMX8MQ_ENET)

#define IMX8MQ_ENET_MMIO_SIZE 0x10000
#define IMX8MQ_ENET_NUM_IRQS 4

#define ENET_RINGS 3
#define ENET_REG_WORDS (0x628 / 4)
#define ENET_MAX_FRAME 0x4000
#define ENET_MAX_CHAIN 512
#define ENET_DESC_WORDS 6

/* A buffer descriptor in host byte order, and where it came from. */
typedef struct EnetDesc {
    uint32_t address;
    uint32_t word[ENET_DESC_WORDS];
} EnetDesc;

typedef struct EnetCoalescer {
    unsigned frames;
    int64_t deadline;
} EnetCoalescer;

typedef struct EnetTxRing {
    uint32_t cursor;
    int64_t credit_at; /* when the shaper next lets this class send */
    int64_t cleared_at; /* when the hardware last cleared TDAR */
    bool seen_idle; /* software has read TDAR as 0 since it set it */
    EnetCoalescer coalescer;
} EnetTxRing;

typedef struct EnetTx {
    EnetTxRing ring[ENET_RINGS];
    int last_ring;
    int unfinished_ring; /* the DMA engine is in mid-frame there, or -1 */
    bool hung;
    int64_t wire_free_at;
    int64_t paused_until;
    int64_t retry_at;

    /* The frame on the wire. A pause frame has no descriptors. */
    int64_t started_at;
    int64_t done_at;
    bool bad_fcs;
    size_t length;
    unsigned descs;
    EnetDesc desc[ENET_MAX_CHAIN];
    uint8_t frame[ENET_MAX_FRAME];
} EnetTx;

typedef struct EnetRxRing {
    uint32_t cursor;
    EnetCoalescer coalescer;
} EnetRxRing;

/* Sees each frame that leaves, at its last bit. Returns true to keep it. */
typedef bool EnetTapFn(void *opaque, const uint8_t *frame, size_t length,
                       int64_t now);

typedef struct EnetWire {
    GQueue incoming;
    int64_t free_at;
    bool host_waits;
    EnetTapFn *tap;
    void *tap_opaque;
} EnetWire;

typedef struct EnetPtp {
    int64_t counted_to;
    uint64_t ticks_since_correction;
    uint32_t counter;
} EnetPtp;

/* Each is high while all is well. */
typedef enum EnetInputName {
    ENET_BUS_CLOCK,
    ENET_REF_CLOCK,
    ENET_REF_EXACT,
    ENET_REF_SELECTED,
    ENET_TIMER_CLOCK,
    ENET_AWAKE,
    ENET_MDIO_OUT,
    ENET_MDIO_IN,
    ENET_TX_PADS,
    ENET_RX_PADS,
    ENET_INPUTS,
} EnetInputName;

typedef struct EnetInput {
    Imx8mqEnetState *enet;
    bool high;
} EnetInput;

/* What tests can read over QMP. It survives a reset. */
typedef struct EnetCounters {
    uint64_t register_reads;
    uint64_t register_writes;
    uint64_t tx_frames[ENET_RINGS];
    uint64_t rx_frames[ENET_RINGS];
    uint64_t rx_dropped;
    uint64_t rx_filtered;
    uint64_t link_lost;
    uint64_t stalls;
    uint64_t restarts;
    uint64_t tx_hangs;
    uint64_t dma_errors;
    uint64_t dma_lowest;
    uint64_t dma_highest;
} EnetCounters;

struct Imx8mqEnetState {
    SysBusDevice parent_obj;

    MemoryRegion mmio;
    MemoryRegion *dma_mr;
    AddressSpace dma_as;
    qemu_irq irq[IMX8MQ_ENET_NUM_IRQS];
    NICConf conf;
    NICState *nic;
    QEMUTimer *timer;
    RgmiiPhy phy;

    EnetInput inputs[ENET_INPUTS];
    uint8_t phy_straps;
    int starved_ring;
    bool force_tdar_race;
    EnetCounters counters;

    int64_t now; /* how far the model has run, in virtual time */
    uint32_t regs[ENET_REG_WORDS];
    unsigned irq_levels;
    int64_t mdio_done_at;
    EnetTx tx;
    EnetRxRing rx[ENET_RINGS];
    EnetWire wire;
    EnetPtp ptp;
};

#endif
