/*
 * An eMMC's boot configuration, and the protection of it and its partitions
 *
 * Sources: JEDEC JESD84's EXT_CSD fields, as mmc-utils' mmc_cmds.c, U-Boot
 * 2025.01's mmc.c and Linux's mmc/core/block.c use them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/kept_file.h"
#include "hw/qdev-properties.h"
#include "hw/sd/emmc_boot.h"
#include "hw/sd/sd.h"

#include "sdmmc-internal.h"

#define FILE_FORMAT "eMMC EXT_CSD v1"

/* BOOT_WP */
#define B_PWR_WP_EN BIT(0)
#define B_PWR_WP_SEC_SEL BIT(1)
#define B_PERM_WP_EN BIT(2)
#define B_PERM_WP_SEC_SEL BIT(3)
#define B_PERM_WP_DIS BIT(4)
#define B_PWR_WP_DIS BIT(6)
#define B_SEC_WP_SEL BIT(7)
#define BOOT_WP_KEPT (B_PERM_WP_EN | B_PERM_WP_DIS)
#define BOOT_WP_POWER_ON                                                 \
    (B_PWR_WP_EN | B_PWR_WP_SEC_SEL | B_PERM_WP_SEC_SEL | B_PWR_WP_DIS | \
     B_SEC_WP_SEL)

/* BOOT_WP_STATUS has two bits for each partition. */
#define STATUS_POWER_ON 1
#define STATUS_PERMANENT 2

/* BOOT_CONFIG_PROT */
#define PWR_BOOT_CONFIG_PROT BIT(0)
#define PERM_BOOT_CONFIG_PROT BIT(4)

/* PARTITION_CONFIG */
#define BOOT_ACK BIT(6)
#define BOOT_ENABLE_SHIFT 3
#define BOOT_ENABLE_USER 7

#define BOOT_BUS_CONDITIONS_MASK 0x1f

enum {
    RST_N_IGNORED_FOR_NOW,
    RST_N_OBEYED,
    RST_N_IGNORED
};

/* JESD84's types R/W and R/W/E. */
typedef struct Kept {
    uint8_t partition_config;
    uint8_t bus_conditions;
    uint8_t config_prot;
    uint8_t boot_wp;
    uint8_t protected_areas; /* BIT(EmmcArea) */
    uint8_t rst_n_function;
} Kept;

/* JESD84's type R/W/C_P. */
typedef struct PowerOn {
    uint8_t config_prot;
    uint8_t boot_wp;
    uint8_t protected_areas;
} PowerOn;

struct EmmcBoot {
    DeviceState parent_obj;

    char *file;
    EmmcWrites *writes;
    Kept kept;
    Kept next; /* what the switch under way makes of it */
    PowerOn power_on;
};

static unsigned boot_enable(uint8_t partition_config)
{
    return (partition_config & EXT_CSD_PART_CONFIG_EN_MASK) >>
           BOOT_ENABLE_SHIFT;
}

static bool all_set(unsigned value, unsigned bits)
{
    return (value & bits) == bits;
}

static uint8_t selected_areas(uint8_t boot_wp, uint8_t selector)
{
    if (!(boot_wp & B_SEC_WP_SEL)) {
        return BIT(EMMC_BOOT1) | BIT(EMMC_BOOT2);
    }
    return BIT(boot_wp & selector ? EMMC_BOOT2 : EMMC_BOOT1);
}

/* Bits can only be set, and protection only grows. */
static bool boot_set_wp(EmmcBoot *s, uint8_t value)
{
    uint8_t bits = value | s->kept.boot_wp | s->power_on.boot_wp;

    if (all_set(bits, B_PWR_WP_EN | B_PWR_WP_DIS) ||
        all_set(bits, B_PERM_WP_EN | B_PERM_WP_DIS)) {
        return false;
    }
    if (value & B_PWR_WP_EN) {
        s->power_on.protected_areas |= selected_areas(bits, B_PWR_WP_SEC_SEL);
    }
    if (value & B_PERM_WP_EN) {
        s->next.protected_areas |= selected_areas(bits, B_PERM_WP_SEC_SEL);
    }
    s->power_on.boot_wp = bits & BOOT_WP_POWER_ON;
    s->next.boot_wp = bits & BOOT_WP_KEPT;
    return true;
}

static bool boot_set_config(EmmcBoot *s, uint8_t *field, uint8_t value)
{
    if (*field != value && (s->kept.config_prot || s->power_on.config_prot)) {
        return false;
    }
    *field = value;
    return true;
}

static bool boot_set_partition_config(EmmcBoot *s, uint8_t value)
{
    unsigned enable = boot_enable(value);

    /* This card has no general-purpose partitions. */
    if ((value & EXT_CSD_PART_CONFIG_ACC_MASK) > EMMC_RPMB_AREA ||
        (enable > EMMC_BOOT2 && enable != BOOT_ENABLE_USER)) {
        return false;
    }
    return boot_set_config(s, &s->next.partition_config,
                           value & (BOOT_ACK | EXT_CSD_PART_CONFIG_EN_MASK));
}

static bool boot_set_rst_n_function(EmmcBoot *s, uint8_t value)
{
    if (s->kept.rst_n_function != RST_N_IGNORED_FOR_NOW ||
        value > RST_N_IGNORED) {
        return value == s->kept.rst_n_function;
    }
    s->next.rst_n_function = value;
    return true;
}

static bool boot_set_field(EmmcBoot *s, uint8_t index, uint8_t value)
{
    switch (index) {
    case EXT_CSD_RST_N_FUNCTION:
        return boot_set_rst_n_function(s, value);
    case EXT_CSD_BOOT_WP:
        return boot_set_wp(s, value);
    case EXT_CSD_BOOT_WP_STATUS:
        return false;
    case EXT_CSD_BOOT_BUS_CONDITIONS:
        return boot_set_config(s, &s->next.bus_conditions,
                               value & BOOT_BUS_CONDITIONS_MASK);
    case EXT_CSD_BOOT_CONFIG_PROT:
        s->power_on.config_prot |= value & PWR_BOOT_CONFIG_PROT;
        s->next.config_prot |= value & PERM_BOOT_CONFIG_PROT;
        return true;
    case EXT_CSD_PART_CONFIG:
        return boot_set_partition_config(s, value);
    default:
        return true;
    }
}

static void boot_store(void *opaque)
{
    EmmcBoot *s = opaque;

    s->kept = s->next;
    kept_file_save(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept));
}

bool emmc_boot_switch(EmmcBoot *s, uint8_t *ext_csd, uint8_t index,
                      uint8_t value)
{
    s->next = s->kept;
    if (!boot_set_field(s, index, value)) {
        return false;
    }
    if (memcmp(&s->next, &s->kept, sizeof(s->kept)) != 0) {
        emmc_writes_atomic(s->writes, EMMC_EXT_CSD, index, boot_store, s);
    }
    ext_csd[index] = value;
    emmc_boot_show(s, ext_csd);
    return true;
}

static unsigned boot_wp_status(EmmcBoot *s, EmmcArea area)
{
    if (s->kept.protected_areas & BIT(area)) {
        return STATUS_PERMANENT;
    }
    return s->power_on.protected_areas & BIT(area) ? STATUS_POWER_ON : 0;
}

void emmc_boot_show(EmmcBoot *s, uint8_t *ext_csd)
{
    ext_csd[EXT_CSD_REV] = 5; /* 4.41, which has these fields and the RPMB */
    ext_csd[EXT_CSD_RST_N_FUNCTION] = s->kept.rst_n_function;
    ext_csd[EXT_CSD_BOOT_WP] = s->kept.boot_wp | s->power_on.boot_wp;
    ext_csd[EXT_CSD_BOOT_WP_STATUS] =
        boot_wp_status(s, EMMC_BOOT1) | boot_wp_status(s, EMMC_BOOT2) << 2;
    ext_csd[EXT_CSD_BOOT_BUS_CONDITIONS] = s->kept.bus_conditions;
    ext_csd[EXT_CSD_BOOT_CONFIG_PROT] =
        s->kept.config_prot | s->power_on.config_prot;
    ext_csd[EXT_CSD_PART_CONFIG] &= EXT_CSD_PART_CONFIG_ACC_MASK;
    ext_csd[EXT_CSD_PART_CONFIG] |= s->kept.partition_config;
}

bool emmc_boot_protects(EmmcBoot *s, EmmcArea area)
{
    return boot_wp_status(s, area) != 0;
}

EmmcArea emmc_boot_area(EmmcBoot *s)
{
    unsigned enable = boot_enable(s->kept.partition_config);

    return enable > EMMC_BOOT2 ? EMMC_USER : enable;
}

bool emmc_boot_obeys_rst_n(EmmcBoot *s)
{
    return s->kept.rst_n_function == RST_N_OBEYED;
}

void emmc_boot_end_power_on_period(EmmcBoot *s)
{
    s->power_on = (PowerOn){ 0 };
}

static void boot_realize(DeviceState *dev, Error **errp)
{
    EmmcBoot *s = EMMC_BOOT(dev);

    /* As flashing a board leaves it. */
    s->kept.partition_config = BOOT_ACK | EXT_CSD_PART_CONFIG_EN_BOOT0;
    kept_file_load(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept), errp);
}

static void boot_class_init(ObjectClass *oc, void *data)
{
    static const Property properties[] = {
        DEFINE_PROP_STRING("file", EmmcBoot, file),
        DEFINE_PROP_LINK("writes", EmmcBoot, writes, TYPE_EMMC_WRITES,
                         EmmcWrites *),
    };

    device_class_set_props(DEVICE_CLASS(oc), properties);
    DEVICE_CLASS(oc)->realize = boot_realize;
}

static const TypeInfo boot_types[] = { {
    .name = TYPE_EMMC_BOOT,
    .parent = TYPE_DEVICE,
    .instance_size = sizeof(EmmcBoot),
    .class_init = boot_class_init,
} };

DEFINE_TYPES(boot_types)
