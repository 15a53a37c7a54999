/*
 * i.MX8MQ ENET: bus mastering and buffer descriptors
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "imx8mq_enet_internal.h"
#include "qemu/log.h"
#include "system/dma.h"

static bool transfer(Imx8mqEnetState *s, uint32_t address, void *data, size_t n,
                     DMADirection direction)
{
    MemReentrancyGuard *guard = &DEVICE(s)->mem_reentrancy_guard;
    bool was_engaged = guard->engaged_in_io;
    EnetCounters *counters = &s->counters;
    MemTxResult result;

    if (n == 0) {
        return true;
    }
    counters->dma_lowest = MIN(counters->dma_lowest, address);
    counters->dma_highest = MAX(counters->dma_highest, address + n - 1);

    /* DMA aimed at our own registers must fail, from a timer too. */
    guard->engaged_in_io = true;
    result = dma_memory_rw(&s->dma_as, address, data, n, direction,
                           MEMTXATTRS_UNSPECIFIED);
    guard->engaged_in_io = was_engaged;
    if (result == MEMTX_OK) {
        return true;
    }

    qemu_log_mask(LOG_GUEST_ERROR, "ENET: bus error at 0x%08x\n", address);
    counters->dma_errors++;
    s->regs[R_EIR] |= R_EIR_EBERR_MASK;
    enet_stop(s);
    return false;
}

bool enet_dma_read(Imx8mqEnetState *s, uint32_t address, void *to, size_t n)
{
    return transfer(s, address, to, n, DMA_DIRECTION_TO_DEVICE);
}

bool enet_dma_write(Imx8mqEnetState *s, uint32_t address, const void *from,
                    size_t n)
{
    return transfer(s, address, (void *)from, n, DMA_DIRECTION_FROM_DEVICE);
}

static unsigned desc_words(const Imx8mqEnetState *s)
{
    return ENET_FIELD(s, ECR, EN1588) ? ENET_DESC_WORDS : DESC_LEGACY_SIZE / 4;
}

/* Converts either way. Without DBSWP, descriptors are big endian. */
static void swap_words(const Imx8mqEnetState *s, uint32_t *word)
{
    for (unsigned i = 0; i < ENET_DESC_WORDS; i++) {
        word[i] = ENET_FIELD(s, ECR, DBSWP) ? le32_to_cpu(word[i]) :
                                              be32_to_cpu(word[i]);
    }
}

/* The control word comes first: a CPU may be filling in the others. */
bool enet_desc_load(Imx8mqEnetState *s, uint32_t address, EnetDesc *desc)
{
    *desc = (EnetDesc){ .address = address };
    if (!enet_dma_read(s, address, &desc->word[0], 4) ||
        !enet_dma_read(s, address + 4, &desc->word[1],
                       (desc_words(s) - 1) * 4)) {
        return false;
    }
    swap_words(s, desc->word);
    return true;
}

/* Hands a descriptor back to software, the control word last. */
bool enet_desc_release(Imx8mqEnetState *s, const EnetDesc *desc)
{
    EnetDesc out = *desc;

    out.word[DESC_CONTROL] &= ~DESC_OWNED;
    swap_words(s, out.word);
    return enet_dma_write(s, out.address + DESC_LEGACY_SIZE,
                          &out.word[DESC_EXTENDED],
                          desc_words(s) * 4 - DESC_LEGACY_SIZE) &&
           enet_dma_write(s, out.address, &out.word[DESC_CONTROL], 4);
}

uint32_t enet_desc_next(const Imx8mqEnetState *s, const EnetDesc *desc,
                        uint32_t ring_base)
{
    if (desc->word[DESC_CONTROL] & DESC_WRAP) {
        return ring_base;
    }
    return desc->address +
           (ENET_FIELD(s, ECR, EN1588) ? DESC_ENHANCED_SIZE : DESC_LEGACY_SIZE);
}
