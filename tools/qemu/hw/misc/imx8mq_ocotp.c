/*
 * i.MX8MQ fuses. Lock fuses have no effect.
 *
 * Sources: Linux 5.10 imx-ocotp.c, soc-imx8m.c and imx-cpufreq-dt.c; U-Boot
 * 2025.01 mxc_ocotp.c, mach-imx/mac.c and hab.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/kept_file.h"
#include "hw/qdev-properties.h"

#define FILE_FORMAT "i.MX8MQ fuses v1"

#define OCOTP_CTRL 0x000
#define OCOTP_CTRL_END 0x010
#define OCOTP_DATA 0x020
#define OCOTP_READ_CTRL 0x030
#define OCOTP_READ_FUSE_DATA 0x040
#define OCOTP_SHADOW(word) (0x400 + 0x10 * (word))

#define CTRL_WORD 0xff
#define CTRL_BUSY BIT(8)
#define CTRL_ERROR BIT(9)
#define CTRL_RELOAD_SHADOWS BIT(10)
#define CTRL_UNLOCK_MASK 0xffff0000
#define CTRL_UNLOCK 0x3e770000
#define READ_CTRL_READ_FUSE BIT(0)

#define FUSE_WORDS 256
#define FUSE_UID_LOW 1
#define FUSE_UID_HIGH 2
#define FUSE_GRADES 4
#define FUSE_BOOT_CONFIG 7
#define FUSE_SRK_HASH 24
#define FUSE_MAC_LOW 36
#define FUSE_MAC_HIGH 37
#define GRADES_CONSUMER_1500MHZ 0x200
#define BOOT_CONFIG_CLOSED BIT(25)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqOcotp, IMX8MQ_OCOTP)

struct Imx8mqOcotp {
    Imx8mqRegs parent_obj;

    const Imx8mqPart *part;
    char *file;
    bool clocked;
    uint32_t burnt[FUSE_WORDS]; /* little-endian, as in the file */
};

static uint32_t ocotp_sense(Imx8mqRegs *s, unsigned word)
{
    const Imx8mqPart *part = IMX8MQ_OCOTP(s)->part;
    const uint32_t factory[FUSE_WORDS] = {
        [FUSE_UID_LOW] = 0x554d4551, /* "QEMU" */
        [FUSE_UID_HIGH] = part->serial,
        [FUSE_GRADES] = GRADES_CONSUMER_1500MHZ,
        [FUSE_BOOT_CONFIG] = part->closed ? BOOT_CONFIG_CLOSED : 0,
        [FUSE_MAC_LOW] = extract64(part->mac, 0, 32),
        [FUSE_MAC_HIGH] = extract64(part->mac, 32, 16),
    };

    return factory[word] | le32_to_cpu(IMX8MQ_OCOTP(s)->burnt[word]);
}

void imx8mq_ocotp_connect(Imx8mqRegs *ocotp, const Imx8mqPart *part)
{
    IMX8MQ_OCOTP(ocotp)->part = part;
}

bool imx8mq_ocotp_is_closed(Imx8mqRegs *ocotp)
{
    return ocotp_sense(ocotp, FUSE_BOOT_CONFIG) & BOOT_CONFIG_CLOSED;
}

void imx8mq_ocotp_srk_hash(Imx8mqRegs *ocotp, uint8_t hash[IMX8MQ_KEY_SIZE])
{
    for (unsigned at = 0; at < IMX8MQ_KEY_SIZE; at += 4) {
        stl_le_p(&hash[at], ocotp_sense(ocotp, FUSE_SRK_HASH + at / 4));
    }
}

/* NXP burns a random one. No register shows it. */
void imx8mq_ocotp_otpmk(Imx8mqRegs *ocotp, uint8_t key[IMX8MQ_KEY_SIZE])
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *name =
        g_strdup_printf("OTPMK %" PRIu32, IMX8MQ_OCOTP(ocotp)->part->serial);
    gsize size = IMX8MQ_KEY_SIZE;

    g_checksum_update(hash, (const guchar *)name, -1);
    g_checksum_get_digest(hash, key, &size);
}

static void ocotp_load_shadows(Imx8mqRegs *s)
{
    for (unsigned word = 0; word < FUSE_WORDS; word++) {
        IMX8MQ_REG(s, OCOTP_SHADOW(word)) = ocotp_sense(s, word);
    }
}

static void ocotp_burn(Imx8mqRegs *s, uint32_t bits)
{
    Imx8mqOcotp *ocotp = IMX8MQ_OCOTP(s);
    uint32_t *ctrl = &IMX8MQ_REG(s, OCOTP_CTRL);

    if ((*ctrl & (CTRL_UNLOCK_MASK | CTRL_ERROR)) == CTRL_UNLOCK) {
        ocotp->burnt[*ctrl & CTRL_WORD] |= cpu_to_le32(bits);
        kept_file_save(ocotp->file, FILE_FORMAT, ocotp->burnt,
                       sizeof(ocotp->burnt));
        *ctrl &= ~CTRL_UNLOCK_MASK;
    }
}

static uint32_t ocotp_read(Imx8mqRegs *s, hwaddr offset)
{
    return IMX8MQ_OCOTP(s)->clocked ? IMX8MQ_REG(s, offset) : 0;
}

static void ocotp_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t *ctrl = &IMX8MQ_REG(s, OCOTP_CTRL);

    if (!IMX8MQ_OCOTP(s)->clocked) {
        return;
    }
    if (offset < OCOTP_CTRL_END) {
        imx8mq_regs_store_aliased(s, offset, value);
        if (*ctrl & CTRL_RELOAD_SHADOWS) {
            ocotp_load_shadows(s);
        }
        *ctrl &= ~(CTRL_BUSY | CTRL_RELOAD_SHADOWS);
    } else if (offset == OCOTP_DATA) {
        ocotp_burn(s, value);
    } else if (offset == OCOTP_READ_CTRL && (value & READ_CTRL_READ_FUSE)) {
        IMX8MQ_REG(s, OCOTP_READ_FUSE_DATA) = ocotp_sense(s, *ctrl & CTRL_WORD);
    } else {
        IMX8MQ_REG(s, offset) = value;
    }
}

static void ocotp_set_clock(void *opaque, int line, int level)
{
    IMX8MQ_OCOTP(opaque)->clocked = level;
}

static void ocotp_realize(DeviceState *dev, Error **errp)
{
    Imx8mqOcotp *s = IMX8MQ_OCOTP(dev);

    qdev_init_gpio_in_named(dev, ocotp_set_clock, "clock", 1);
    kept_file_load(s->file, FILE_FORMAT, s->burnt, sizeof(s->burnt), errp);
}

static void ocotp_class_init(ObjectClass *oc, void *data)
{
    static const Property properties[] = {
        DEFINE_PROP_STRING("file", Imx8mqOcotp, file),
    };
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = ocotp_load_shadows;
    rc->read = ocotp_read;
    rc->write = ocotp_write;
    device_class_set_props(DEVICE_CLASS(oc), properties);
    DEVICE_CLASS(oc)->realize = ocotp_realize;
}

static const TypeInfo ocotp_types[] = { {
    .name = TYPE_IMX8MQ_OCOTP,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqOcotp),
    .class_init = ocotp_class_init,
} };

DEFINE_TYPES(ocotp_types)
