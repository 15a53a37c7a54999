/*
 * i.MX8MQ CAAM: its job rings, and the one job that gives the master key
 * verification blob (MKVB)
 *
 * The blob depends on what the real one depends on, but NXP's derivation is not
 * public, so it is another value.
 * Sources: OP-TEE ctrl_regs.h, jr_regs.h, hal_jr.c and caam_blob.c; Linux
 * drivers/crypto/caam/regs.h and desc.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/switch_flag.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"
#include "qemu/units.h"

#define CAAM_PAGE (4 * KiB)
#define CAAM_SCFGR 0x00c
#define CAAM_JRDID 0x010 /* two words for each ring */
#define CAAM_JRDID_END (CAAM_JRDID + 8 * IMX8MQ_CAAM_RINGS)
#define CAAM_CSTA 0xfd4 /* in every page */

#define SCFGR_PRIBLOB 3
#define DID_PRIM_TZ BIT(4)
#define DID_TZ_OWN BIT(15)
#define DID_LOCK BIT(31)
#define DID_OF_HAB (DID_TZ_OWN | DID_PRIM_TZ | 1)
#define CSTA_IDLE BIT(1)
#define CSTA_MODE_SHIFT 8

/* The high word of an address comes first, and is not used. */
#define JR_IRBA 0x04
#define JR_IRS 0x0c
#define JR_IRSA 0x14
#define JR_IRJA 0x1c
#define JR_ORBA 0x24
#define JR_ORS 0x2c
#define JR_ORJR 0x34
#define JR_ORSF 0x3c
#define JR_INT 0x4c
#define JR_CFG_LS 0x54
#define JR_IRRI 0x5c
#define JR_ORWI 0x64
#define JR_CR 0x6c

#define RING_SIZE_MASK 0x3ff
#define INT_JOB BIT(0)
#define INT_ERROR BIT(1)
#define INT_HALTED BIT(3)
#define INT_ERROR_SHIFT 8
#define INT_ERROR_MASK (0xf << INT_ERROR_SHIFT)
#define CFG_MASKED BIT(0)
#define CR_RESET BIT(0)

#define ERROR_OUTPUT_WRITE 1
#define ERROR_INPUT_ADDRESS 3
#define ERROR_REMOVED_TOO_MANY 8
#define ERROR_ADDED_TOO_MANY 9

#define COMMAND(word) ((word) >> 27)
#define COMMAND_OPERATION 0x10
#define COMMAND_HEADER 0x16
#define COMMAND_SEQ_OUT_PTR 0x1f
#define HEADER_ONE BIT(23)
#define HEADER_LENGTH 0x7f
#define SEQ_OUT_OPTIONS 0x07ff0000
#define OPERATION_MKVB 0x870d0002
#define DESCRIPTOR_WORDS 64

#define DECO_ERROR(index, error) (0x40000000 | (index) << 8 | (error))
#define DECO_BAD_COMMAND 0x04
#define DECO_BAD_OPERATION 0x09
#define DECO_BAD_SEQUENCE 0x10
#define DECO_BAD_HEADER 0x13
#define DECO_DMA 0x16

typedef enum Mode {
    MODE_NON_SECURE,
    MODE_SECURE,
    MODE_TRUSTED,
    MODE_FAIL,
} Mode;

typedef struct Queue {
    uint32_t base;
    uint32_t size;
    uint32_t index;
    uint32_t used;
} Queue;

typedef struct Ring {
    uint32_t did[2];
    Queue in;
    Queue out;
    uint32_t status;
    uint32_t config;
} Ring;

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqCaam, IMX8MQ_CAAM)

struct Imx8mqCaam {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    MemoryRegion *dma_view;
    AddressSpace dma;
    DeviceState *snvs;
    qemu_irq irqs[IMX8MQ_CAAM_RINGS];
    Ring rings[IMX8MQ_CAAM_RINGS];
    uint32_t priblob;

    uint8_t priblob_at_boot;
    bool rings_locked;
    bool stalls;
    bool drops_blob;
};

void imx8mq_caam_lock_rings(DeviceState *caam)
{
    for (int i = 0; i < IMX8MQ_CAAM_RINGS; i++) {
        IMX8MQ_CAAM(caam)->rings[i].did[0] |= DID_LOCK;
    }
}

void imx8mq_caam_connect(DeviceState *caam, DeviceState *snvs)
{
    IMX8MQ_CAAM(caam)->snvs = snvs;
}

static Mode caam_mode(Imx8mqCaam *s)
{
    switch (imx8mq_snvs_state(s->snvs)) {
    case IMX8MQ_SSM_NON_SECURE:
        return MODE_NON_SECURE;
    case IMX8MQ_SSM_SECURE:
        return MODE_SECURE;
    case IMX8MQ_SSM_TRUSTED:
        return MODE_TRUSTED;
    default:
        return MODE_FAIL;
    }
}

/*
 * Where the sources disagree, this takes the view that protects least: the
 * ring's world makes no difference, and PRIBLOB only in the trusted mode.
 */
static void caam_derive_mkvb(Imx8mqCaam *s, uint8_t blob[IMX8MQ_KEY_SIZE])
{
    Mode mode = caam_mode(s);
    uint8_t type[] = { mode, mode == MODE_TRUSTED ? s->priblob : 0 };
    uint8_t key[IMX8MQ_KEY_SIZE] = { 0 }; /* the public test key */
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    gsize size = IMX8MQ_KEY_SIZE;

    if (mode == MODE_SECURE || mode == MODE_TRUSTED) {
        imx8mq_snvs_master_key(s->snvs, key);
    }
    g_checksum_update(hash, key, sizeof(key));
    g_checksum_update(hash, type, sizeof(type));
    g_checksum_get_digest(hash, blob, &size);
}

static bool ring_dma(Imx8mqCaam *s, const Ring *ring, uint32_t address,
                     void *data, size_t size, bool write)
{
    MemTxAttrs attrs = { .secure = !!(ring->did[0] & DID_PRIM_TZ) };

    return address_space_rw(&s->dma, address, attrs, data, size, write) ==
           MEMTX_OK;
}

/* Returns the job's status. */
static uint32_t ring_run_commands(Imx8mqCaam *s, const Ring *ring,
                                  const uint32_t *words, unsigned at,
                                  unsigned length)
{
    uint8_t blob[IMX8MQ_KEY_SIZE];
    uint32_t output = 0;
    uint32_t room = 0;

    for (; at < length; at++) {
        uint32_t word = le32_to_cpu(words[at]);

        if (COMMAND(word) == COMMAND_SEQ_OUT_PTR) {
            if ((word & SEQ_OUT_OPTIONS) || at + 1 == length) {
                return DECO_ERROR(at, DECO_BAD_SEQUENCE);
            }
            room = extract32(word, 0, 16);
            output = le32_to_cpu(words[++at]);
            continue;
        }
        if (COMMAND(word) != COMMAND_OPERATION) {
            return DECO_ERROR(at, DECO_BAD_COMMAND);
        }
        if (word != OPERATION_MKVB || caam_mode(s) == MODE_FAIL) {
            return DECO_ERROR(at, DECO_BAD_OPERATION);
        }
        if (room < sizeof(blob)) {
            return DECO_ERROR(at, DECO_BAD_SEQUENCE);
        }
        caam_derive_mkvb(s, blob);
        if (!s->drops_blob &&
            !ring_dma(s, ring, output, blob, sizeof(blob), true)) {
            return DECO_ERROR(at, DECO_DMA);
        }
        output += sizeof(blob);
        room -= sizeof(blob);
    }
    return 0;
}

static uint32_t ring_run_job(Imx8mqCaam *s, const Ring *ring, uint32_t address)
{
    uint32_t words[DESCRIPTOR_WORDS];
    uint32_t header;
    unsigned length;

    if (!ring_dma(s, ring, address, words, sizeof(header), false)) {
        return DECO_ERROR(0, DECO_DMA);
    }
    header = le32_to_cpu(words[0]);
    length = header & HEADER_LENGTH;
    if (COMMAND(header) != COMMAND_HEADER || !(header & HEADER_ONE) ||
        length == 0 || length > DESCRIPTOR_WORDS) {
        return DECO_ERROR(0, DECO_BAD_HEADER);
    }
    if (!ring_dma(s, ring, address, words, length * sizeof(header), false)) {
        return DECO_ERROR(0, DECO_DMA);
    }
    return ring_run_commands(s, ring, words, MAX(extract32(header, 16, 6), 1),
                             length);
}

static void ring_fail(Ring *ring, unsigned error)
{
    ring->status &= ~INT_ERROR_MASK;
    ring->status |= INT_ERROR | error << INT_ERROR_SHIFT;
}

static void ring_run(Imx8mqCaam *s, Ring *ring)
{
    Queue *in = &ring->in;
    Queue *out = &ring->out;

    while (in->used && out->used < out->size && !s->stalls &&
           !(ring->status & (INT_ERROR | INT_HALTED))) {
        uint32_t result[2]; /* the job's address, and its status */

        if (!ring_dma(s, ring, in->base + in->index * sizeof(result[0]), result,
                      sizeof(result[0]), false)) {
            ring_fail(ring, ERROR_INPUT_ADDRESS);
            return;
        }
        in->index = (in->index + 1) % in->size;
        in->used--;
        result[1] = cpu_to_le32(ring_run_job(s, ring, le32_to_cpu(result[0])));
        if (!ring_dma(s, ring, out->base + out->index * sizeof(result), result,
                      sizeof(result), true)) {
            ring_fail(ring, ERROR_OUTPUT_WRITE);
            return;
        }
        out->index = (out->index + 1) % out->size;
        out->used++;
        ring->status |= INT_JOB;
    }
}

static uint32_t ring_read(const Ring *ring, hwaddr offset)
{
    switch (offset) {
    case JR_IRBA:
        return ring->in.base;
    case JR_IRS:
        return ring->in.size;
    case JR_IRSA:
        return ring->in.size - ring->in.used;
    case JR_IRRI:
        return ring->in.index * 4;
    case JR_ORBA:
        return ring->out.base;
    case JR_ORS:
        return ring->out.size;
    case JR_ORSF:
        return ring->out.used;
    case JR_ORWI:
        return ring->out.index * 8;
    case JR_INT:
        return ring->status;
    case JR_CFG_LS:
        return ring->config;
    default:
        return 0;
    }
}

/* The first request flushes and halts the ring, and the second resets it. */
static void ring_request_reset(Ring *ring)
{
    if (ring->status & INT_HALTED) {
        ring->in = ring->out = (Queue){ 0 };
        ring->status = 0;
    } else {
        ring->in.used = 0;
        ring->status |= INT_HALTED;
    }
}

static void ring_write(Ring *ring, hwaddr offset, uint32_t value)
{
    Queue *queue = offset < JR_ORBA ? &ring->in : &ring->out;

    switch (offset) {
    case JR_IRBA:
    case JR_ORBA:
        *queue = (Queue){ .base = value, .size = queue->size };
        break;
    case JR_IRS:
    case JR_ORS:
        *queue = (Queue){ .base = queue->base, .size = value & RING_SIZE_MASK };
        break;
    case JR_IRJA:
        if (value > queue->size - queue->used) {
            ring_fail(ring, ERROR_ADDED_TOO_MANY);
        } else {
            queue->used += value;
        }
        break;
    case JR_ORJR:
        if (value > queue->used) {
            ring_fail(ring, ERROR_REMOVED_TOO_MANY);
        } else {
            queue->used -= value;
        }
        break;
    case JR_INT:
        ring->status &= ~(value & (INT_JOB | INT_ERROR | INT_HALTED));
        if (!(ring->status & INT_ERROR)) {
            ring->status &= ~INT_ERROR_MASK;
        }
        break;
    case JR_CFG_LS:
        ring->config = value;
        break;
    case JR_CR:
        if (value & CR_RESET) {
            ring_request_reset(ring);
        }
        break;
    default:
        break;
    }
}

static void caam_update_irqs(Imx8mqCaam *s)
{
    for (int i = 0; i < IMX8MQ_CAAM_RINGS; i++) {
        const Ring *ring = &s->rings[i];

        qemu_set_irq(s->irqs[i], (ring->status & (INT_JOB | INT_ERROR)) &&
                                     !(ring->config & CFG_MASKED));
    }
}

/* The ring whose page has @addr, if this world may use it. */
static Ring *caam_ring_at(Imx8mqCaam *s, hwaddr addr, MemTxAttrs attrs)
{
    Ring *ring = addr >= CAAM_PAGE ? &s->rings[addr / CAAM_PAGE - 1] : NULL;

    return ring && (attrs.secure || !(ring->did[0] & DID_PRIM_TZ)) ? ring :
                                                                     NULL;
}

static void caam_write_did(Imx8mqCaam *s, hwaddr offset, uint32_t value,
                           bool secure)
{
    uint32_t *did = s->rings[offset / 8].did;

    if ((did[0] & DID_LOCK) || (!secure && (did[0] & DID_TZ_OWN))) {
        return;
    }
    if (offset % 8) {
        did[1] = value;
    } else {
        did[0] = secure ? value : value & ~(DID_TZ_OWN | DID_PRIM_TZ);
    }
}

static MemTxResult caam_read(void *opaque, hwaddr addr, uint64_t *value,
                             unsigned size, MemTxAttrs attrs)
{
    Imx8mqCaam *s = opaque;
    const Ring *ring = caam_ring_at(s, addr, attrs);

    if (addr % CAAM_PAGE == CAAM_CSTA) {
        *value = caam_mode(s) << CSTA_MODE_SHIFT | CSTA_IDLE;
    } else if (addr == CAAM_SCFGR) {
        *value = s->priblob;
    } else if (addr >= CAAM_JRDID && addr < CAAM_JRDID_END) {
        *value = s->rings[(addr - CAAM_JRDID) / 8].did[addr % 8 / 4];
    } else {
        *value = ring ? ring_read(ring, addr % CAAM_PAGE) : 0;
    }
    return MEMTX_OK;
}

static MemTxResult caam_write(void *opaque, hwaddr addr, uint64_t value,
                              unsigned size, MemTxAttrs attrs)
{
    Imx8mqCaam *s = opaque;
    Ring *ring = caam_ring_at(s, addr, attrs);

    if (addr == CAAM_SCFGR) {
        s->priblob |= value & SCFGR_PRIBLOB;
    } else if (addr >= CAAM_JRDID && addr < CAAM_JRDID_END) {
        caam_write_did(s, addr - CAAM_JRDID, value, attrs.secure);
    } else if (ring) {
        ring_write(ring, addr % CAAM_PAGE, value);
        ring_run(s, ring);
        caam_update_irqs(s);
    }
    return MEMTX_OK;
}

static const MemoryRegionOps caam_ops = {
    .read_with_attrs = caam_read,
    .write_with_attrs = caam_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
};

/* As the boot ROM leaves it. */
static void caam_reset(DeviceState *dev)
{
    Imx8mqCaam *s = IMX8MQ_CAAM(dev);

    for (int i = 0; i < IMX8MQ_CAAM_RINGS; i++) {
        s->rings[i] = (Ring){ .did = { s->rings_locked ? DID_LOCK : 0 } };
    }
    s->rings[0].did[0] |= DID_OF_HAB;
    s->priblob = s->priblob_at_boot & SCFGR_PRIBLOB;
    caam_update_irqs(s);
}

static void caam_realize(DeviceState *dev, Error **errp)
{
    Imx8mqCaam *s = IMX8MQ_CAAM(dev);

    address_space_init(&s->dma, s->dma_view, TYPE_IMX8MQ_CAAM);
}

static void caam_init(Object *obj)
{
    Imx8mqCaam *s = IMX8MQ_CAAM(obj);

    memory_region_init_io(&s->iomem, obj, &caam_ops, s, TYPE_IMX8MQ_CAAM,
                          (1 + IMX8MQ_CAAM_RINGS) * CAAM_PAGE);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->iomem);
    for (int i = 0; i < IMX8MQ_CAAM_RINGS; i++) {
        sysbus_init_irq(SYS_BUS_DEVICE(obj), &s->irqs[i]);
    }
    object_property_add_uint8_ptr(obj, "priblob-at-boot", &s->priblob_at_boot,
                                  OBJ_PROP_FLAG_READWRITE);
    object_property_add_uint32_ptr(obj, "priblob", &s->priblob,
                                   OBJ_PROP_FLAG_READ);
    switch_flag_add(obj, "rings-locked", &s->rings_locked, false);
    switch_flag_add(obj, "stalls", &s->stalls, false);
    switch_flag_add(obj, "drops-blob", &s->drops_blob, false);
}

static void caam_class_init(ObjectClass *oc, void *data)
{
    static const Property properties[] = {
        DEFINE_PROP_LINK("dma", Imx8mqCaam, dma_view, TYPE_MEMORY_REGION,
                         MemoryRegion *),
    };

    device_class_set_props(DEVICE_CLASS(oc), properties);
    device_class_set_legacy_reset(DEVICE_CLASS(oc), caam_reset);
    DEVICE_CLASS(oc)->realize = caam_realize;
}

static const TypeInfo caam_types[] = { {
    .name = TYPE_IMX8MQ_CAAM,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqCaam),
    .instance_init = caam_init,
    .class_init = caam_class_init,
} };

DEFINE_TYPES(caam_types)
