/*
 * i.MX8MQ ENET: register reads and writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_stall.h"
#include "imx8mq_enet_internal.h"
#include "qemu/log.h"

#define RING_BASE_BITS 0xfffffff8
#define MRBR_BITS 0x000007f0
#define COALESCING_BITS 0xcff0ffff
#define EVENT_BITS 0x7ffff6ff

const EnetRingRegs enet_ring_regs[ENET_RINGS] = {
    { R_RDAR0, R_TDAR0, R_RDSR0, R_TDSR0, R_MRBR0, R_EIR_RING0_SHIFT },
    { R_RDAR1, R_TDAR1, R_RDSR1, R_TDSR1, R_MRBR1, R_EIR_RING1_SHIFT },
    { R_RDAR2, R_TDAR2, R_RDSR2, R_TDSR2, R_MRBR2, R_EIR_RING2_SHIFT },
};

static const struct {
    uint32_t writable;
    uint32_t reset;
} layout[ENET_REG_WORDS] = {
    [R_EIMR] = { EVENT_BITS },
    [R_ECR] = { 0x00000f7e, 0xf0000000 },
    [R_MMFR] = { UINT32_MAX },
    [R_MSCR] = { 0x000007fe },
    [R_MIBC] = { 0xa0000000, 0xc0000000 },
    [R_RCR] = { 0x7ffff37f, 0x05ee0001 },
    [R_TCR] = { 0x000003ed },
    [R_PALR] = { UINT32_MAX },
    [R_PAUR] = { 0xffff0000, ENET_MAC_CONTROL },
    [R_OPD] = { 0x0000ffff, ENET_PAUSE_OPCODE << 16 },
    [R_TXIC0... R_TXIC0 + 2] = { COALESCING_BITS },
    [R_RXIC0... R_RXIC0 + 2] = { COALESCING_BITS },
    [R_IAUR... R_GALR] = { UINT32_MAX },
    [R_TFWR] = { 0x0000013f },
    [R_RDSR0] = { RING_BASE_BITS },
    [R_RDSR1] = { RING_BASE_BITS },
    [R_RDSR2] = { RING_BASE_BITS },
    [R_TDSR0] = { RING_BASE_BITS },
    [R_TDSR1] = { RING_BASE_BITS },
    [R_TDSR2] = { RING_BASE_BITS },
    [R_MRBR0] = { MRBR_BITS },
    [R_MRBR1] = { MRBR_BITS },
    [R_MRBR2] = { MRBR_BITS },
    [R_RSFL] = { 0x000003ff },
    [R_RSEM] = { 0x001f03ff },
    [R_RAEM] = { 0x000003ff, 4 },
    [R_RAFL] = { 0x000003ff, 4 },
    [R_TSEM] = { 0x000003ff },
    [R_TAEM] = { 0x000003ff, 4 },
    [R_TAFL] = { 0x000003ff, 8 },
    [R_TIPG] = { 0x0000001f, ENET_GAP_BYTES },
    [R_FTRL] = { 0x00003fff, 0x7ff },
    [R_TACC] = { 0x00000019 },
    [R_RACC] = { 0x000000c7 },
    [R_RCMR1... R_RCMR2] = { 0x00017777 },
    [R_DMA1CFG... R_DMA2CFG] = { 0x0003ffff },
    [R_QOS] = { 0x0000003f },
    [R_ATCR] = { 0x000020bd },
    [R_ATOFF] = { UINT32_MAX },
    [R_ATPER] = { UINT32_MAX, NANOSECONDS_PER_SECOND },
    [R_ATCOR] = { 0x7fffffff },
    [R_ATINC] = { 0x00007f7f },
    [R_TCSR0] = { 0x0000007d },
    [R_TCSR0 + 2] = { 0x0000007d },
    [R_TCSR0 + 4] = { 0x0000007d },
    [R_TCSR0 + 6] = { 0x0000007d },
    [R_TCCR0] = { UINT32_MAX },
    [R_TCCR0 + 2] = { UINT32_MAX },
    [R_TCCR0 + 4] = { UINT32_MAX },
    [R_TCCR0 + 6] = { UINT32_MAX },
};

bool enet_running(const Imx8mqEnetState *s)
{
    return ENET_FIELD(s, ECR, ETHEREN) && !ENET_FIELD(s, ECR, SLEEP) &&
           ENET_HAS(s, BUS_CLOCK) && ENET_HAS(s, AWAKE);
}

bool enet_ring_enabled(const Imx8mqEnetState *s, int ring)
{
    return ring == 0 ||
           FIELD_EX32(s->regs[R_DMA1CFG + ring - 1], DMACFG, CLASS_EN);
}

unsigned enet_mac_speed(const Imx8mqEnetState *s)
{
    if (ENET_FIELD(s, ECR, SPEED)) {
        return 1000;
    }
    return ENET_FIELD(s, RCR, RMII_10T) ? 10 : 100;
}

void enet_mac_address(const Imx8mqEnetState *s, uint8_t *address)
{
    stl_be_p(address, s->regs[R_PALR]);
    stw_be_p(address + 4, s->regs[R_PAUR] >> 16);
}

/* What clearing ETHEREN does, whether software or a bus error cleared it. */
void enet_stop(Imx8mqEnetState *s)
{
    s->regs[R_ECR] &= ~R_ECR_ETHEREN_MASK;
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        const EnetRingRegs *regs = &enet_ring_regs[ring];

        s->regs[regs->rdar] = 0;
        s->regs[regs->tdar] = 0;
        s->rx[ring].cursor = s->regs[regs->rdsr];
        s->tx.ring[ring].cursor = s->regs[regs->tdsr];
    }
    enet_tx_reset(s);
    enet_coalescing_reset(s);
    s->ptp.counter = 0;
}

void enet_reset_registers(Imx8mqEnetState *s)
{
    for (unsigned reg = 0; reg < ENET_REG_WORDS; reg++) {
        s->regs[reg] = layout[reg].reset;
    }
    s->mdio_done_at = ENET_NEVER;
    enet_stop(s);
}

static void write_ecr(Imx8mqEnetState *s, uint32_t old, uint32_t value)
{
    if (value & R_ECR_RESET_MASK) {
        enet_reset_registers(s);
    } else if (old & ~value & R_ECR_ETHEREN_MASK) {
        enet_stop(s);
    } else if (~old & value & R_ECR_ETHEREN_MASK) {
        s->counters.restarts++;
    }
}

static void write_mibc(Imx8mqEnetState *s)
{
    ARRAY_FIELD_DP32(s->regs, MIBC, IDLE, ENET_FIELD(s, MIBC, DIS));
    if (ENET_FIELD(s, MIBC, CLEAR)) {
        memset(&s->regs[R_MIB_FIRST], 0, A_MIB_LAST + 4 - A_MIB_FIRST);
    }
}

static void write_ring_register(Imx8mqEnetState *s, unsigned reg)
{
    for (int ring = 0; ring < ENET_RINGS; ring++) {
        const EnetRingRegs *regs = &enet_ring_regs[ring];

        if (reg == regs->rdsr) {
            s->rx[ring].cursor = s->regs[reg];
        } else if (reg == regs->tdsr) {
            s->tx.ring[ring].cursor = s->regs[reg];
        } else if (reg == regs->rdar && ENET_FIELD(s, ECR, ETHEREN)) {
            enet_rdar_write(s, ring);
        } else if (reg == regs->tdar && ENET_FIELD(s, ECR, ETHEREN)) {
            enet_tdar_write(s, ring);
        }
    }
}

static void write_register(Imx8mqEnetState *s, unsigned reg, uint32_t value)
{
    uint32_t old = s->regs[reg];
    uint32_t writable = layout[reg].writable;

    s->regs[reg] = (old & ~writable) | (value & writable);

    switch (reg) {
    case R_EIR:
        s->regs[reg] &= ~value;
        break;
    case R_ECR:
        write_ecr(s, old, value);
        break;
    case R_MMFR:
        enet_mdio_start(s);
        break;
    case R_MSCR:
        /* A frame written while MDC was off goes out once MDC is on. */
        if (!FIELD_EX32(old, MSCR, MII_SPEED) && s->regs[R_MMFR]) {
            enet_mdio_start(s);
        }
        break;
    case R_MIBC:
        write_mibc(s);
        break;
    case R_TCR:
        if (ENET_FIELD(s, TCR, GTS) && s->tx.done_at == ENET_NEVER) {
            s->regs[R_EIR] |= R_EIR_GRA_MASK;
        }
        break;
    case R_MIB_FIRST ... R_MIB_LAST:
        if (ENET_FIELD(s, MIBC, DIS)) {
            s->regs[reg] = value;
        }
        break;
    case R_ATCR:
    case R_ATVR:
        enet_ptp_write(s, reg, value);
        break;
    default:
        write_ring_register(s, reg);
        break;
    }
}

/* Returns whether there is a register at @offset. */
static bool begin_access(Imx8mqEnetState *s, hwaddr offset, const char *kind)
{
    if (offset >= sizeof(s->regs)) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "ENET: %s of 0x%" HWADDR_PRIx ", which is no register\n",
                      kind, offset);
        return false;
    }
    enet_catch_up(s);
    return true;
}

static uint32_t read_register(Imx8mqEnetState *s, hwaddr offset)
{
    unsigned reg = offset / 4;

    s->counters.register_reads++;
    if (!begin_access(s, offset, "read")) {
        return 0;
    }
    enet_settle(s);

    for (int ring = 0; ring < ENET_RINGS; ring++) {
        if (reg == enet_ring_regs[ring].tdar) {
            enet_tdar_read(s, ring);
        }
    }
    return s->regs[reg];
}

static MemTxResult stall(Imx8mqEnetState *s)
{
    s->counters.stalls++;
    return IMX8MQ_MEMTX_STALL;
}

static MemTxResult enet_read(void *opaque, hwaddr offset, uint64_t *value,
                             unsigned size, MemTxAttrs attrs)
{
    Imx8mqEnetState *s = opaque;

    if (!ENET_HAS(s, BUS_CLOCK)) {
        return stall(s);
    }
    *value = read_register(s, offset);
    return MEMTX_OK;
}

static MemTxResult enet_write(void *opaque, hwaddr offset, uint64_t value,
                              unsigned size, MemTxAttrs attrs)
{
    Imx8mqEnetState *s = opaque;

    if (!ENET_HAS(s, BUS_CLOCK)) {
        return stall(s);
    }
    s->counters.register_writes++;
    if (begin_access(s, offset, "write")) {
        write_register(s, offset / 4, value);
        enet_settle(s);
    }
    return MEMTX_OK;
}

const MemoryRegionOps enet_mmio_ops = {
    .read_with_attrs = enet_read,
    .write_with_attrs = enet_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
};
