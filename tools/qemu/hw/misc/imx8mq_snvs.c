/*
 * i.MX8MQ Secure Non-Volatile Storage: the security state, the choice of the
 * master key, the secure RTC, four general-purpose words and the power switch
 *
 * A reset clears the HP registers. Only a loss of power clears the LP ones.
 * Sources: OP-TEE imx_snvs.c; Linux 5.10 rtc-snvs.c and snvs_lpgpr.c; NXP's SDK
 * for the i.MX RT, which describes each field.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/switch_flag.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "system/runstate.h"

#define SNVS_HPLR 0x00
#define SNVS_HPCOMR 0x04
#define SNVS_HPSR 0x14
#define SNVS_LPLR 0x34
#define SNVS_LPCR 0x38
#define SNVS_LPMKCR 0x3c
#define SNVS_LPSRTCMR 0x50
#define SNVS_LPSRTCLR 0x54
#define SNVS_LPZMKR 0x6c
#define SNVS_LPGPR 0x90
#define SNVS_END 0xa0

/* In HPLR until a reset, and in LPLR until the power goes. */
#define LOCK_SRTC BIT(2)
#define LOCK_GPR BIT(5)
#define LOCK_MKS BIT(9)

#define HPCOMR_MKS_EN BIT(13)
#define HPCOMR_NPSWA_EN BIT(31)
#define HPSR_STATE_SHIFT 8
#define HPSR_CONFIG_SHIFT 12
#define HPSR_OTPMK_ZERO BIT(27)
#define LPCR_SRTC_ENV BIT(0)
#define LPCR_POWER_OFF (BIT(5) | BIT(6))
#define LPMKCR_SELECT 3
#define SELECT_ZMK 2
#define SELECT_BOTH 3

#define CONFIG_OPEN 1
#define CONFIG_CLOSED 3
#define CONFIG_LAST 7

#define RTC_HZ 32768
#define RTC_BITS 47

#define REG(s, offset) ((s)->words[(offset) / 4])

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqSnvs, IMX8MQ_SNVS)

struct Imx8mqSnvs {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    Imx8mqRegs *ocotp;
    uint32_t words[SNVS_END / 4];
    uint64_t rtc; /* as it was at rtc_since */
    int64_t rtc_since;
    uint16_t reads_to_start; /* 0 unless the RTC is about to start */
    uint32_t rtc_noise;
    bool closed; /* as the fuse was at the last reset */
    bool clocked;
    bool power_lost;

    uint8_t closed_state;
    uint8_t config;
    uint16_t rtc_start_reads;
    bool rtc_unsteady;
    bool otpmk_blank;
    bool battery;
};

void imx8mq_snvs_connect(DeviceState *snvs, Imx8mqRegs *ocotp)
{
    IMX8MQ_SNVS(snvs)->ocotp = ocotp;
}

unsigned imx8mq_snvs_state(DeviceState *snvs)
{
    Imx8mqSnvs *s = IMX8MQ_SNVS(snvs);

    return s->closed ? s->closed_state & 0xf : IMX8MQ_SSM_NON_SECURE;
}

void imx8mq_snvs_master_key(DeviceState *snvs, uint8_t key[IMX8MQ_KEY_SIZE])
{
    Imx8mqSnvs *s = IMX8MQ_SNVS(snvs);
    unsigned select = REG(s, SNVS_HPCOMR) & HPCOMR_MKS_EN ?
                          REG(s, SNVS_LPMKCR) & LPMKCR_SELECT :
                          0;

    memset(key, 0, IMX8MQ_KEY_SIZE);
    if (select != SELECT_ZMK && !s->otpmk_blank) {
        imx8mq_ocotp_otpmk(s->ocotp, key);
    }
    if (select == SELECT_ZMK || select == SELECT_BOTH) {
        for (int i = 0; i < IMX8MQ_KEY_SIZE; i += 4) {
            stl_le_p(&key[i], ldl_le_p(&key[i]) ^ REG(s, SNVS_LPZMKR + i));
        }
    }
}

static uint64_t snvs_rtc(Imx8mqSnvs *s)
{
    int64_t elapsed = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) - s->rtc_since;
    uint64_t ticks = REG(s, SNVS_LPCR) & LPCR_SRTC_ENV ?
                         muldiv64(elapsed, RTC_HZ, NANOSECONDS_PER_SECOND) :
                         0;

    return extract64(s->rtc + ticks, 0, RTC_BITS);
}

static bool snvs_is_locked(Imx8mqSnvs *s, uint32_t lock)
{
    return (REG(s, SNVS_HPLR) | REG(s, SNVS_LPLR)) & lock;
}

static unsigned snvs_config(Imx8mqSnvs *s)
{
    if (s->config <= CONFIG_LAST) {
        return s->config;
    }
    return s->closed ? CONFIG_CLOSED : CONFIG_OPEN;
}

static void snvs_toggle_rtc(Imx8mqSnvs *s)
{
    if (!snvs_is_locked(s, LOCK_SRTC)) {
        s->rtc = snvs_rtc(s);
        s->rtc_since = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
        REG(s, SNVS_LPCR) ^= LPCR_SRTC_ENV;
    }
}

static uint64_t snvs_read(void *opaque, hwaddr offset, unsigned size)
{
    Imx8mqSnvs *s = opaque;

    if (!s->clocked || offset >= SNVS_END) {
        return 0;
    }
    switch (offset) {
    case SNVS_HPSR:
        return imx8mq_snvs_state(opaque) << HPSR_STATE_SHIFT |
               snvs_config(s) << HPSR_CONFIG_SHIFT |
               (s->otpmk_blank ? HPSR_OTPMK_ZERO : 0);
    case SNVS_LPCR:
        if (s->reads_to_start && --s->reads_to_start == 0) {
            snvs_toggle_rtc(s);
        }
        return REG(s, offset);
    case SNVS_LPSRTCMR:
        return snvs_rtc(s) >> 32;
    case SNVS_LPSRTCLR:
        s->rtc_noise = s->rtc_unsteady ? s->rtc_noise + RTC_HZ : 0;
        return (uint32_t)snvs_rtc(s) + s->rtc_noise;
    default:
        return REG(s, offset);
    }
}

static void snvs_write_lpcr(Imx8mqSnvs *s, uint32_t value)
{
    uint32_t changed = REG(s, SNVS_LPCR) ^ value;

    /* Linux and OP-TEE both poll the bit: the LP half has a slow clock. */
    s->reads_to_start =
        changed & value & LPCR_SRTC_ENV ? s->rtc_start_reads : 0;
    if ((changed & LPCR_SRTC_ENV) && !s->reads_to_start) {
        snvs_toggle_rtc(s);
    }
    REG(s, SNVS_LPCR) ^= changed & ~LPCR_SRTC_ENV;
    if ((value & LPCR_POWER_OFF) == LPCR_POWER_OFF) {
        REG(s, SNVS_LPCR) &= ~LPCR_POWER_OFF;
        qemu_system_shutdown_request(SHUTDOWN_CAUSE_GUEST_SHUTDOWN);
    }
}

static void snvs_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Imx8mqSnvs *s = opaque;

    if (!s->clocked || s->power_lost) {
        return;
    }
    switch (offset) {
    case SNVS_HPLR:
    case SNVS_LPLR:
        REG(s, offset) |= value;
        break;
    case SNVS_HPCOMR:
        REG(s, offset) = value & (HPCOMR_MKS_EN | HPCOMR_NPSWA_EN);
        break;
    case SNVS_LPCR:
        snvs_write_lpcr(s, value);
        break;
    case SNVS_LPMKCR:
        if (!snvs_is_locked(s, LOCK_MKS)) {
            REG(s, offset) = value & LPMKCR_SELECT;
        }
        break;
    case SNVS_LPSRTCMR:
    case SNVS_LPSRTCLR:
        if (!snvs_is_locked(s, LOCK_SRTC) &&
            !(REG(s, SNVS_LPCR) & LPCR_SRTC_ENV)) {
            s->rtc =
                deposit64(s->rtc, offset == SNVS_LPSRTCMR ? 32 : 0, 32, value);
        }
        break;
    case SNVS_LPZMKR ... SNVS_LPZMKR + IMX8MQ_KEY_SIZE - 1:
        REG(s, offset) = value;
        break;
    case SNVS_LPGPR ... SNVS_END - 1:
        if (!snvs_is_locked(s, LOCK_GPR)) {
            REG(s, offset) = value;
        }
        break;
    default:
        break;
    }
}

static const MemoryRegionOps snvs_ops = {
    .read = snvs_read,
    .write = snvs_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 4,
    .valid.max_access_size = 4,
};

static void snvs_set_clock(void *opaque, int line, int level)
{
    IMX8MQ_SNVS(opaque)->clocked = level;
}

static void snvs_set_power_lost(void *opaque, int line, int level)
{
    Imx8mqSnvs *s = opaque;

    s->power_lost = level;
    if (level && !s->battery) {
        memset(s->words, 0, sizeof(s->words));
        s->rtc = 0;
        s->reads_to_start = 0;
    }
}

static void snvs_reset(DeviceState *dev)
{
    Imx8mqSnvs *s = IMX8MQ_SNVS(dev);

    memset(s->words, 0, SNVS_LPLR);
    s->closed = imx8mq_ocotp_is_closed(s->ocotp);
}

static void snvs_init(Object *obj)
{
    Imx8mqSnvs *s = IMX8MQ_SNVS(obj);

    memory_region_init_io(&s->iomem, obj, &snvs_ops, s, TYPE_IMX8MQ_SNVS,
                          4 * KiB);
    sysbus_init_mmio(SYS_BUS_DEVICE(obj), &s->iomem);
    qdev_init_gpio_in_named(DEVICE(obj), snvs_set_clock, "clock", 1);
    qdev_init_gpio_in_named(DEVICE(obj), snvs_set_power_lost, "power-lost", 1);

    s->closed_state = IMX8MQ_SSM_TRUSTED;
    object_property_add_uint8_ptr(obj, "closed-state", &s->closed_state,
                                  OBJ_PROP_FLAG_READWRITE);
    s->config = UINT8_MAX;
    object_property_add_uint8_ptr(obj, "config", &s->config,
                                  OBJ_PROP_FLAG_READWRITE);
    object_property_add_uint16_ptr(obj, "rtc-start-reads", &s->rtc_start_reads,
                                   OBJ_PROP_FLAG_READWRITE);
    switch_flag_add(obj, "rtc-unsteady", &s->rtc_unsteady, false);
    switch_flag_add(obj, "otpmk-blank", &s->otpmk_blank, false);
    switch_flag_add(obj, "battery", &s->battery, false);
}

static void snvs_class_init(ObjectClass *oc, void *data)
{
    device_class_set_legacy_reset(DEVICE_CLASS(oc), snvs_reset);
}

static const TypeInfo snvs_types[] = { {
    .name = TYPE_IMX8MQ_SNVS,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqSnvs),
    .instance_init = snvs_init,
    .class_init = snvs_class_init,
} };

DEFINE_TYPES(snvs_types)
