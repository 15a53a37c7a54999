/*
 * i.MX8MQ uSDHC: imx-usdhc, plus what drivers need to use an eMMC
 *
 * Sources: U-Boot 2025.01 fsl_esdhc_imx.c, Linux 5.10 sdhci-esdhc-imx.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/sd/imx8mq_usdhc.h"
#include "hw/sd/sdhci.h"

#include "sdhci-internal.h"

#define USDHC_MIX_CTRL 0x48
#define MIX_CTRL_AUTO_CMD23 BIT(7)
#define SYS_CTRL_RESETS_SHIFT 24
#define CMD_SET_BLOCK_COUNT 23

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqUsdhc, IMX8MQ_USDHC)

struct Imx8mqUsdhc {
    SDHCIState parent_obj;

    const MemoryRegionOps *parent_ops;
    uint32_t mix_ctrl;
};

static uint64_t usdhc_read(void *opaque, hwaddr offset, unsigned size)
{
    Imx8mqUsdhc *s = opaque;

    if (offset == USDHC_MIX_CTRL) {
        return s->mix_ctrl;
    }
    return s->parent_ops->read(s, offset, size);
}

static void usdhc_send_auto_cmd23(SDHCIState *sdhci)
{
    SDRequest request = { .cmd = CMD_SET_BLOCK_COUNT, .arg = sdhci->sdmasysad };
    uint8_t response[16];

    sdbus_do_command(&sdhci->sdbus, &request, response);
}

/* Drivers ask for several resets in one write; SDHCI takes one at a time. */
static void usdhc_write_sys_ctrl(Imx8mqUsdhc *s, uint32_t value)
{
    static const uint8_t resets[] = { SDHC_RESET_ALL, SDHC_RESET_CMD,
                                      SDHC_RESET_DATA };

    s->parent_ops->write(s, SDHC_CLKCON,
                         extract32(value, 0, SYS_CTRL_RESETS_SHIFT), 4);
    for (size_t i = 0; i < ARRAY_SIZE(resets); i++) {
        if ((value >> SYS_CTRL_RESETS_SHIFT) & resets[i]) {
            s->parent_ops->write(s, SDHC_SWRST, resets[i], 1);
        }
    }
}

static void usdhc_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
    Imx8mqUsdhc *s = opaque;
    SDHCIState *sdhci = opaque;

    if (offset == USDHC_MIX_CTRL) {
        s->mix_ctrl = value;
    } else if (offset == SDHC_TRNMOD && (s->mix_ctrl & MIX_CTRL_AUTO_CMD23) &&
               ((value >> 16) & SDHC_CMD_DATA_PRESENT)) {
        usdhc_send_auto_cmd23(sdhci);
    }

    if (offset == SDHC_SYSAD && size == 4) {
        sdhci->sdmasysad = value; /* only a command starts a transfer */
    } else if (offset == SDHC_CLKCON && size == 4) {
        usdhc_write_sys_ctrl(s, value);
    } else {
        s->parent_ops->write(s, offset, value, size);
    }
    /* uSDHC runs its card clock by itself. */
    sdhci->clkcon |= SDHC_CLOCK_CHK_MASK;
}

static const MemoryRegionOps usdhc_ops = {
    .read = usdhc_read,
    .write = usdhc_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 1,
    .valid.max_access_size = 4,
};

static void usdhc_reset_exit(Object *obj, ResetType type)
{
    IMX8MQ_USDHC(obj)->mix_ctrl = 0;
}

static void usdhc_init(Object *obj)
{
    SDHCIState *sdhci = SYSBUS_SDHCI(obj);

    IMX8MQ_USDHC(obj)->parent_ops = sdhci->io_ops;
    sdhci->io_ops = &usdhc_ops;
    sdhci->vendor = SDHCI_VENDOR_FSL;
    sdhci->quirks |= SDHCI_QUIRK_USDHC_SDMA;
}

static void usdhc_class_init(ObjectClass *oc, void *data)
{
    RESETTABLE_CLASS(oc)->phases.exit = usdhc_reset_exit;
}

static const TypeInfo usdhc_types[] = { {
    .name = TYPE_IMX8MQ_USDHC,
    .parent = TYPE_IMX_USDHC,
    .instance_size = sizeof(Imx8mqUsdhc),
    .instance_init = usdhc_init,
    .class_init = usdhc_class_init,
} };

DEFINE_TYPES(usdhc_types)
