/*
 * A bank of 32-bit registers, the base of the i.MX8MQ control blocks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_regs.h"
#include "migration/vmstate.h"
#include "qemu/units.h"

void imx8mq_regs_store(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                       uint32_t locked)
{
    uint32_t *reg = &IMX8MQ_REG(s, offset);

    *reg = (*reg & locked) | (value & ~locked);
}

void imx8mq_regs_store_aliased(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t *reg = &IMX8MQ_REG(s, offset & ~0xf);

    switch (offset & 0xf) {
    case 0x0:
        *reg = value;
        break;
    case 0x4:
        *reg |= value;
        break;
    case 0x8:
        *reg &= ~value;
        break;
    default:
        *reg ^= value;
        break;
    }
}

static uint64_t regs_read(void *opaque, hwaddr addr, unsigned size)
{
    Imx8mqRegs *s = opaque;
    Imx8mqRegsClass *rc = IMX8MQ_REGS_GET_CLASS(s);
    hwaddr offset = addr & ~3;
    uint32_t word = rc->read ? rc->read(s, offset) : IMX8MQ_REG(s, offset);

    return extract32(word, (addr & 3) * 8, size * 8);
}

static MemTxResult regs_write(void *opaque, hwaddr addr, uint64_t value,
                              unsigned size, MemTxAttrs attrs)
{
    Imx8mqRegs *s = opaque;
    Imx8mqRegsClass *rc = IMX8MQ_REGS_GET_CLASS(s);
    hwaddr offset = addr & ~3;
    uint32_t word =
        deposit32(IMX8MQ_REG(s, offset), (addr & 3) * 8, size * 8, value);
    MemTxResult result = MEMTX_OK;

    if (rc->write_as) {
        result = rc->write_as(s, offset, word, attrs.requester_id);
    } else if (rc->write) {
        rc->write(s, offset, word);
    } else {
        IMX8MQ_REG(s, offset) = word;
    }
    notifier_list_notify(&s->changed, s);
    return result;
}

static const MemoryRegionOps regs_ops = {
    .read = regs_read,
    .write_with_attrs = regs_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 1,
    .valid.max_access_size = 4,
};

static void regs_reset_hold(Object *obj, ResetType type)
{
    Imx8mqRegs *s = IMX8MQ_REGS(obj);
    Imx8mqRegsClass *rc = IMX8MQ_REGS_GET_CLASS(s);

    memset(s->words, 0, rc->size);
    if (rc->reset) {
        rc->reset(s);
    }
    notifier_list_notify(&s->changed, s);
}

static void regs_init(Object *obj)
{
    Imx8mqRegs *s = IMX8MQ_REGS(obj);
    uint32_t size = IMX8MQ_REGS_GET_CLASS(s)->size;

    s->words = g_malloc0(size);
    notifier_list_init(&s->changed);
    memory_region_init_io(&s->iomem, obj, &regs_ops, s,
                          object_get_typename(obj), size);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->iomem);
}

static void regs_finalize(Object *obj)
{
    g_free(IMX8MQ_REGS(obj)->words);
}

static const VMStateDescription regs_vmstate = {
    .name = TYPE_IMX8MQ_REGS,
    .unmigratable = true,
};

static void regs_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.hold = regs_reset_hold;
    DEVICE_CLASS(oc)->vmsd = &regs_vmstate;
    IMX8MQ_REGS_CLASS(oc)->size = 64 * KiB;
}

static const TypeInfo regs_types[] = { {
    .name = TYPE_IMX8MQ_REGS,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqRegs),
    .instance_init = regs_init,
    .instance_finalize = regs_finalize,
    .class_size = sizeof(Imx8mqRegsClass),
    .class_init = regs_class_init,
} };

DEFINE_TYPES(regs_types)
