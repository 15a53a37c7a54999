/*
 * Arm TZC-380 address space controller, with 16 regions and 32 address bits
 *
 * Sources: TF-A 2.12 tzc380.h, OP-TEE tzc380.c, and the TZASC chapter of
 * the LS1012A reference manual for secure_boot_lock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_security.h"
#include "hw/registerfields.h"

REG32(CONFIGURATION, 0x000)
REG32(ACTION, 0x004)
FIELD(ACTION, BUS_ERROR, 0, 1)
REG32(LOCKDOWN_RANGE, 0x008)
FIELD(LOCKDOWN_RANGE, REGIONS, 0, 4)
FIELD(LOCKDOWN_RANGE, ENABLE, 31, 1)
REG32(LOCKDOWN_SELECT, 0x00c)
FIELD(LOCKDOWN_SELECT, RANGE, 0, 1)
FIELD(LOCKDOWN_SELECT, INVERSION, 1, 1)
FIELD(LOCKDOWN_SELECT, SPECULATION, 2, 1)
REG32(INT_STATUS, 0x010)
FIELD(INT_STATUS, STATUS, 0, 1)
FIELD(INT_STATUS, OVERRUN, 1, 1)
REG32(INT_CLEAR, 0x014)
REG32(FAIL_ADDRESS, 0x020)
REG32(FAIL_CONTROL, 0x028)
FIELD(FAIL_CONTROL, PRIVILEGED, 20, 1)
FIELD(FAIL_CONTROL, NONSECURE, 21, 1)
FIELD(FAIL_CONTROL, WRITE, 24, 1)
REG32(SPECULATION, 0x030)
REG32(INVERSION, 0x034)
FIELD(INVERSION, ENABLE, 0, 1)
REG32(BASE, 0x100)
REG32(ATTRIBUTES, 0x108)
FIELD(ATTRIBUTES, ENABLE, 0, 1)
FIELD(ATTRIBUTES, SIZE, 1, 6)
FIELD(ATTRIBUTES, SUBREGIONS_OFF, 8, 8)
FIELD(ATTRIBUTES, PERMISSIONS, 28, 4)

#define REGIONS 16
#define REGION_STRIDE 0x10
#define REGION_1 0x110
#define REGIONS_END 0x1ff
#define SUBREGIONS 8
#define ADDRESS_BITS 32
#define SMALLEST_REGION_BITS 15
#define SECURE_READ_WRITE 0xcU

OBJECT_DECLARE_SIMPLE_TYPE(Tzc380, TZC380)

struct Tzc380 {
    Imx8mqRegs parent_obj;

    bool boot_locked; /* secure_boot_lock has been high since reset */
};

typedef struct Region {
    uint64_t base;
    uint64_t size; /* 0 when disabled */
    uint32_t attributes;
} Region;

static Region region_get(Imx8mqRegs *s, unsigned n)
{
    Region r = { .attributes =
                     IMX8MQ_REG(s, A_ATTRIBUTES + n * REGION_STRIDE) };
    unsigned bits = FIELD_EX32(r.attributes, ATTRIBUTES, SIZE) + 1;

    if (FIELD_EX32(r.attributes, ATTRIBUTES, ENABLE) &&
        bits >= SMALLEST_REGION_BITS) {
        r.size = BIT_ULL(MIN(bits, 63));
        r.base = IMX8MQ_REG(s, A_BASE + n * REGION_STRIDE) & ~(r.size - 1);
    }
    return r;
}

static bool region_covers(Region r, uint64_t addr)
{
    uint32_t off = FIELD_EX32(r.attributes, ATTRIBUTES, SUBREGIONS_OFF);

    return addr >= r.base && addr - r.base < r.size &&
           !(off & BIT((addr - r.base) / (r.size / SUBREGIONS)));
}

bool tzc380_allows(Imx8mqRegs *tzc, uint64_t addr, Imx8mqAccess access)
{
    unsigned n = REGIONS - 1;
    uint32_t permissions;

    /* The highest region wins. Region 0 is the background. */
    while (n > 0 && !region_covers(region_get(tzc, n), addr)) {
        n--;
    }
    permissions =
        FIELD_EX32(region_get(tzc, n).attributes, ATTRIBUTES, PERMISSIONS);
    if (!FIELD_EX32(IMX8MQ_REG(tzc, A_INVERSION), INVERSION, ENABLE)) {
        /* What the normal world may do, the secure world may too. */
        permissions |= (permissions & 0x3) << 2;
    }
    return permissions & BIT(access.secure * 2 + !access.write);
}

uint64_t tzc380_next_boundary(Imx8mqRegs *tzc, uint64_t addr)
{
    uint64_t next = BIT_ULL(ADDRESS_BITS);

    for (unsigned n = 1; n < REGIONS; n++) {
        Region r = region_get(tzc, n);

        if (addr < r.base) {
            next = MIN(next, r.base);
        } else if (addr - r.base < r.size) {
            next = MIN(next, ROUND_UP(addr + 1, r.size / SUBREGIONS));
        }
    }
    return next;
}

MemTxResult tzc380_deny(Imx8mqRegs *tzc, uint64_t addr, Imx8mqAccess access)
{
    if (IMX8MQ_REG(tzc, A_INT_STATUS)) {
        IMX8MQ_REG(tzc, A_INT_STATUS) |= R_INT_STATUS_OVERRUN_MASK;
    } else {
        IMX8MQ_REG(tzc, A_INT_STATUS) = R_INT_STATUS_STATUS_MASK;
        IMX8MQ_REG(tzc, A_FAIL_ADDRESS) = addr;
        IMX8MQ_REG(tzc, A_FAIL_CONTROL) =
            (access.user ? 0 : R_FAIL_CONTROL_PRIVILEGED_MASK) |
            (access.secure ? 0 : R_FAIL_CONTROL_NONSECURE_MASK) |
            (access.write ? R_FAIL_CONTROL_WRITE_MASK : 0);
    }
    if (FIELD_EX32(IMX8MQ_REG(tzc, A_ACTION), ACTION, BUS_ERROR)) {
        return MEMTX_DECODE_ERROR;
    }
    return MEMTX_OK;
}

static bool tzc380_is_locked(Imx8mqRegs *s, hwaddr offset)
{
    uint32_t range = IMX8MQ_REG(s, A_LOCKDOWN_RANGE);
    uint32_t select = IMX8MQ_REG(s, A_LOCKDOWN_SELECT);
    unsigned lowest = REGIONS - 1 - FIELD_EX32(range, LOCKDOWN_RANGE, REGIONS);

    if (!TZC380(s)->boot_locked) {
        return false;
    }
    switch (offset) {
    case A_LOCKDOWN_SELECT:
        return true;
    case A_LOCKDOWN_RANGE:
        return FIELD_EX32(select, LOCKDOWN_SELECT, RANGE);
    case A_INVERSION:
        return FIELD_EX32(select, LOCKDOWN_SELECT, INVERSION);
    case A_SPECULATION:
        return FIELD_EX32(select, LOCKDOWN_SELECT, SPECULATION);
    default:
        return FIELD_EX32(range, LOCKDOWN_RANGE, ENABLE) &&
               offset >= A_BASE + lowest * REGION_STRIDE;
    }
}

static uint32_t tzc380_writable_bits(hwaddr offset)
{
    switch (offset) {
    case A_ACTION:
    case A_SPECULATION:
        return 0x3;
    case A_LOCKDOWN_RANGE:
        return R_LOCKDOWN_RANGE_ENABLE_MASK | R_LOCKDOWN_RANGE_REGIONS_MASK;
    case A_LOCKDOWN_SELECT:
        return 0x7;
    case A_INVERSION:
        return R_INVERSION_ENABLE_MASK;
    case A_ATTRIBUTES: /* region 0 has no base, size or enable */
        return R_ATTRIBUTES_PERMISSIONS_MASK;
    case REGION_1 ... REGIONS_END:
        break;
    default:
        return 0;
    }

    switch (A_BASE + offset % REGION_STRIDE) {
    case A_BASE:
        return UINT32_MAX << SMALLEST_REGION_BITS;
    case A_ATTRIBUTES:
        return R_ATTRIBUTES_PERMISSIONS_MASK |
               R_ATTRIBUTES_SUBREGIONS_OFF_MASK | R_ATTRIBUTES_SIZE_MASK |
               R_ATTRIBUTES_ENABLE_MASK;
    default:
        return 0;
    }
}

static void tzc380_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    if (offset == A_INT_CLEAR) {
        IMX8MQ_REG(s, A_INT_STATUS) = 0;
    } else if (!tzc380_is_locked(s, offset)) {
        imx8mq_regs_store(s, offset, value, ~tzc380_writable_bits(offset));
    }
}

static void tzc380_set_boot_lock(void *opaque, int line, int level)
{
    TZC380(opaque)->boot_locked |= level;
}

static void tzc380_reset(Imx8mqRegs *s)
{
    TZC380(s)->boot_locked = false;
    IMX8MQ_REG(s, A_CONFIGURATION) = (ADDRESS_BITS - 1) << 8 | (REGIONS - 1);
    IMX8MQ_REG(s, A_ACTION) = R_ACTION_BUS_ERROR_MASK;
    IMX8MQ_REG(s, A_ATTRIBUTES) = SECURE_READ_WRITE
                                  << R_ATTRIBUTES_PERMISSIONS_SHIFT;
}

static void tzc380_init(Object *obj)
{
    qdev_init_gpio_in_named(DEVICE(obj), tzc380_set_boot_lock,
                            "secure-boot-lock", 1);
}

static void tzc380_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = tzc380_reset;
    rc->write = tzc380_write;
}

static const TypeInfo tzc380_types[] = { {
    .name = TYPE_TZC380,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Tzc380),
    .instance_init = tzc380_init,
    .class_init = tzc380_class_init,
} };

DEFINE_TYPES(tzc380_types)
