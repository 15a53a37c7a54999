/*
 * Write protection of an eMMC's user area by groups, and of the whole card
 *
 * Sources: JEDEC JESD84's USER_WP and CSD fields, as mmc-utils' mmc_cmds.c
 * uses them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/kept_file.h"
#include "hw/qdev-properties.h"
#include "hw/sd/emmc_user_wp.h"
#include "hw/sd/sd.h"
#include "qemu/bswap.h"
#include "qemu/units.h"

#include "sdmmc-internal.h"

#define FILE_FORMAT "eMMC user WP v1"

/* USER_WP */
#define US_PWR_WP_EN BIT(0)
#define US_PERM_WP_EN BIT(2)
#define US_PWR_WP_DIS BIT(3)
#define US_PERM_WP_DIS BIT(4)
#define CD_PERM_WP_DIS BIT(6)
#define PERM_PSWD_DIS BIT(7)
#define USER_WP_ENABLES (US_PWR_WP_EN | US_PERM_WP_EN)
#define USER_WP_KEPT (US_PERM_WP_DIS | CD_PERM_WP_DIS | PERM_PSWD_DIS)

#define CSD_GROUP_SIZES 10 /* two bytes */
#define CSD_FLAGS 14
#define TMP_WRITE_PROTECT BIT(4)
#define PERM_WRITE_PROTECT BIT(5)
#define CSD_PROTECTION (TMP_WRITE_PROTECT | PERM_WRITE_PROTECT)

#define SECTOR_SIZE 512
/* A high-capacity group, as EXT_CSD says. The CSD's group is a multiple. */
#define UNIT (512 * KiB)
#define UNITS (32 * GiB / UNIT)

#define UNIT_TEMPORARY BIT(0)
#define UNIT_PERMANENT BIT(1)

typedef struct Kept {
    uint8_t user_wp;
    uint8_t csd_flags;
    uint8_t units[UNITS];
} Kept;

typedef struct PowerOn {
    uint8_t user_wp;
    bool units[UNITS];
} PowerOn;

struct EmmcUserWp {
    DeviceState parent_obj;

    char *file;
    EmmcWrites *writes;
    Kept kept;
    Kept next; /* the same, but while a command is under way */
    PowerOn power_on;
};

static void wp_store(void *opaque)
{
    EmmcUserWp *s = opaque;

    s->kept = s->next;
    kept_file_save(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept));
}

static void wp_commit(EmmcUserWp *s, EmmcArea area, unsigned address)
{
    if (memcmp(&s->next, &s->kept, sizeof(s->kept)) != 0) {
        emmc_writes_atomic(s->writes, area, address, wp_store, s);
        s->next = s->kept;
    }
}

static uint8_t wp_disables(EmmcUserWp *s)
{
    return s->kept.user_wp | s->power_on.user_wp;
}

void emmc_user_wp_show(EmmcUserWp *s, uint8_t *csd, uint8_t *ext_csd)
{
    csd[CSD_FLAGS] = (csd[CSD_FLAGS] & ~CSD_PROTECTION) | s->kept.csd_flags;
    ext_csd[EXT_CSD_USER_WP] |= wp_disables(s);
}

static bool is_disabled(uint8_t user_wp)
{
    return ((user_wp & US_PWR_WP_EN) && (user_wp & US_PWR_WP_DIS)) ||
           ((user_wp & US_PERM_WP_EN) && (user_wp & US_PERM_WP_DIS));
}

bool emmc_user_wp_switch(EmmcUserWp *s, uint8_t *ext_csd, uint8_t value)
{
    if (is_disabled(value | wp_disables(s))) {
        return false;
    }
    s->power_on.user_wp |= value & US_PWR_WP_DIS;
    s->next.user_wp |= value & USER_WP_KEPT;
    wp_commit(s, EMMC_EXT_CSD, EXT_CSD_USER_WP);
    ext_csd[EXT_CSD_USER_WP] = (value & USER_WP_ENABLES) | wp_disables(s);
    return true;
}

bool emmc_user_wp_program_csd(EmmcUserWp *s, const uint8_t *csd)
{
    uint8_t flags = csd[CSD_FLAGS] & CSD_PROTECTION;

    if (((flags ^ s->kept.csd_flags) & PERM_WRITE_PROTECT) &&
        (!(flags & PERM_WRITE_PROTECT) || (s->kept.user_wp & CD_PERM_WP_DIS))) {
        return false;
    }
    s->next.csd_flags = flags;
    wp_commit(s, EMMC_CSD, CSD_FLAGS);
    return true;
}

static uint64_t group_units(const uint8_t *csd, const uint8_t *ext_csd)
{
    uint32_t sizes = lduw_be_p(&csd[CSD_GROUP_SIZES]);
    uint64_t sectors = 1;

    if (ext_csd[EXT_CSD_ERASE_GROUP_DEF] & 1) {
        return 1;
    }
    /* WP_GRP_SIZE, ERASE_GRP_MULT and ERASE_GRP_SIZE */
    for (int field = 0; field < 3; field++) {
        sectors *= extract32(sizes, 5 * field, 5) + 1;
    }
    return DIV_ROUND_UP(sectors * SECTOR_SIZE, UNIT);
}

static void wp_set_unit(EmmcUserWp *s, uint64_t unit, uint8_t user_wp)
{
    if (user_wp & US_PERM_WP_EN) {
        s->next.units[unit] |= UNIT_PERMANENT;
    } else if (user_wp & US_PWR_WP_EN) {
        s->power_on.units[unit] = true;
    } else {
        s->next.units[unit] |= UNIT_TEMPORARY;
    }
}

static bool wp_clear_unit(EmmcUserWp *s, uint64_t unit)
{
    s->next.units[unit] &= ~UNIT_TEMPORARY;
    return !s->next.units[unit] && !s->power_on.units[unit];
}

bool emmc_user_wp_set_group(EmmcUserWp *s, const uint8_t *csd,
                            const uint8_t *ext_csd, uint64_t address,
                            bool protect)
{
    uint64_t count = group_units(csd, ext_csd);
    uint64_t first = QEMU_ALIGN_DOWN(address / UNIT, count);
    bool done = true;

    if (first + count > UNITS) {
        return !protect;
    }
    for (uint64_t unit = first; unit < first + count; unit++) {
        if (protect) {
            wp_set_unit(s, unit, ext_csd[EXT_CSD_USER_WP]);
        } else if (!wp_clear_unit(s, unit)) {
            done = false;
        }
    }
    wp_commit(s, EMMC_WP_GROUP, first * UNIT / SECTOR_SIZE);
    return done;
}

bool emmc_user_wp_protects(EmmcUserWp *s, EmmcArea area, uint64_t address)
{
    uint64_t unit = address / UNIT;

    return s->kept.csd_flags ||
           (area == EMMC_USER && unit < UNITS &&
            (s->kept.units[unit] || s->power_on.units[unit]));
}

void emmc_user_wp_end_power_on_period(EmmcUserWp *s)
{
    memset(&s->power_on, 0, sizeof(s->power_on));
}

static void wp_realize(DeviceState *dev, Error **errp)
{
    EmmcUserWp *s = EMMC_USER_WP(dev);

    kept_file_load(s->file, FILE_FORMAT, &s->kept, sizeof(s->kept), errp);
    s->next = s->kept;
}

static void wp_class_init(ObjectClass *oc, void *data)
{
    static const Property properties[] = {
        DEFINE_PROP_STRING("file", EmmcUserWp, file),
        DEFINE_PROP_LINK("writes", EmmcUserWp, writes, TYPE_EMMC_WRITES,
                         EmmcWrites *),
    };

    device_class_set_props(DEVICE_CLASS(oc), properties);
    DEVICE_CLASS(oc)->realize = wp_realize;
}

static const TypeInfo wp_types[] = { {
    .name = TYPE_EMMC_USER_WP,
    .parent = TYPE_DEVICE,
    .instance_size = sizeof(EmmcUserWp),
    .class_init = wp_class_init,
} };

DEFINE_TYPES(wp_types)
