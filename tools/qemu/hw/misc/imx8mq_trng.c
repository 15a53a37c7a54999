/*
 * The entropy source in the i.MX8MQ's CAAM, as software reads it directly
 *
 * Sources: OP-TEE rng_regs.h and hal_rng.c; TamaGo soc/nxp/caam/rng.go.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/switch_flag.h"
#include "qemu/guest-random.h"
#include "qemu/timer.h"

#define TRNG_MCTL 0x00
#define TRNG_SDCTL 0x10
#define TRNG_ENT 0x40
#define TRNG_ENT_LAST 0x7c
#define TRNG_SIZE 0x80

#define MCTL_SAMPLING 0xfU
#define MCTL_SAMP_MODE 0x3U
#define SAMP_MODE_RAW 1
#define MCTL_ACC BIT(5)
#define MCTL_RST_DEF BIT(6)
#define MCTL_ENT_VAL BIT(10)
#define MCTL_ERR BIT(12)
#define MCTL_PRGM BIT(16)

/* The clocks that a sample takes, and the number of samples. */
#define SDCTL_DEFAULT (3200 << 16 | 2500)
#define CLOCK_HZ 133333333

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqTrng, IMX8MQ_TRNG)

struct Imx8mqTrng {
    Imx8mqRegs parent_obj;

    int64_t started;

    bool fails;
    bool stalls;
    bool raw_only;
    uint16_t least_delay;
};

static void trng_start(Imx8mqRegs *s)
{
    IMX8MQ_REG(s, TRNG_MCTL) &= ~MCTL_ENT_VAL;
    IMX8MQ_TRNG(s)->started = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

/* Ends the sampling that is under way, if its time is up. */
static void trng_catch_up(Imx8mqRegs *s)
{
    Imx8mqTrng *trng = IMX8MQ_TRNG(s);
    uint32_t *mctl = &IMX8MQ_REG(s, TRNG_MCTL);
    uint64_t delay = extract32(IMX8MQ_REG(s, TRNG_SDCTL), 16, 16);
    uint64_t samples = extract32(IMX8MQ_REG(s, TRNG_SDCTL), 0, 16);
    int64_t takes = muldiv64(delay * samples, NANOSECONDS_PER_SECOND, CLOCK_HZ);

    if ((*mctl & (MCTL_PRGM | MCTL_ENT_VAL | MCTL_ERR)) || trng->stalls ||
        qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - trng->started < takes) {
        return;
    }
    if (trng->fails || delay < trng->least_delay || takes == 0 ||
        (trng->raw_only && (*mctl & MCTL_SAMP_MODE) != SAMP_MODE_RAW)) {
        *mctl |= MCTL_ERR;
    } else {
        qemu_guest_getrandom_nofail(&IMX8MQ_REG(s, TRNG_ENT),
                                    TRNG_SIZE - TRNG_ENT);
        *mctl |= MCTL_ENT_VAL;
    }
}

static uint32_t trng_read(Imx8mqRegs *s, hwaddr offset)
{
    const uint32_t readable = MCTL_ACC | MCTL_ENT_VAL;

    trng_catch_up(s);
    if (offset >= TRNG_ENT &&
        (IMX8MQ_REG(s, TRNG_MCTL) & readable) != readable) {
        return 0;
    }
    if (offset == TRNG_ENT_LAST) {
        trng_start(s);
    }
    return IMX8MQ_REG(s, offset);
}

static void trng_write_mctl(Imx8mqRegs *s, uint32_t value)
{
    uint32_t *mctl = &IMX8MQ_REG(s, TRNG_MCTL);
    bool programming = (*mctl | value) & MCTL_PRGM;
    bool recovers = *mctl & value & MCTL_ERR;
    uint32_t writable = MCTL_PRGM | MCTL_ACC | (programming * MCTL_SAMPLING);

    imx8mq_regs_store(s, TRNG_MCTL, value, ~writable);
    if (programming && (value & MCTL_RST_DEF)) {
        IMX8MQ_REG(s, TRNG_SDCTL) = SDCTL_DEFAULT;
        *mctl &= ~MCTL_ERR;
    }
    *mctl &= ~(value & MCTL_ERR);
    if (programming || recovers) {
        trng_start(s);
    }
}

static void trng_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    trng_catch_up(s);
    if (offset == TRNG_MCTL) {
        trng_write_mctl(s, value);
    } else if (offset < TRNG_ENT && (IMX8MQ_REG(s, TRNG_MCTL) & MCTL_PRGM)) {
        IMX8MQ_REG(s, offset) = value;
    }
}

static void trng_reset(Imx8mqRegs *s)
{
    IMX8MQ_REG(s, TRNG_MCTL) = MCTL_PRGM;
    IMX8MQ_REG(s, TRNG_SDCTL) = SDCTL_DEFAULT;
}

static void trng_init(Object *obj)
{
    Imx8mqTrng *s = IMX8MQ_TRNG(obj);

    switch_flag_add(obj, "fails", &s->fails, false);
    switch_flag_add(obj, "stalls", &s->stalls, false);
    switch_flag_add(obj, "raw-only", &s->raw_only, false);
    object_property_add_uint16_ptr(obj, "least-delay", &s->least_delay,
                                   OBJ_PROP_FLAG_READWRITE);
}

static void trng_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->size = TRNG_SIZE;
    rc->reset = trng_reset;
    rc->read = trng_read;
    rc->write = trng_write;
}

static const TypeInfo trng_types[] = { {
    .name = TYPE_IMX8MQ_TRNG,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqTrng),
    .instance_init = trng_init,
    .class_init = trng_class_init,
} };

DEFINE_TYPES(trng_types)
