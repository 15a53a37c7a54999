/*
 * The i.MX8MQ's boot ROM, and its High Assurance Boot (HAB)
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_ARM_IMX8MQ_ROM_H
#define HW_ARM_IMX8MQ_ROM_H

#include "hw/misc/imx8mq_regs.h"
#include "qemu/units.h"

/* Where the ROM expects flash.bin in the partition that it boots from. */
#define IMX8MQ_FLASH_BIN_OFFSET (33 * KiB)

/* An image vector table. Its fields are little-endian addresses. */
typedef struct Imx8mqIvt {
    uint8_t header[4];
    uint32_t entry;
    uint32_t reserved1;
    uint32_t dcd;
    uint32_t boot_data;
    uint32_t self;
    uint32_t csf;
    uint32_t reserved2;
} Imx8mqIvt;

/* A copy of the memory from @start. */
typedef struct Imx8mqImage {
    const uint8_t *bytes;
    uint64_t start;
    uint64_t size;
} Imx8mqImage;

/* The @size bytes at @address, or NULL unless @image has them all. */
const uint8_t *imx8mq_image_at(Imx8mqImage image, uint64_t address,
                               uint64_t size);

/* Whether @ivt is one, and has an entry and no configuration data. */
bool imx8mq_ivt_is_usable(const Imx8mqIvt *ivt);

typedef struct Imx8mqVerdict {
    const char *flaw; /* or NULL */
    bool unlocks_rings;
} Imx8mqVerdict;

/* Runs the CSF that @ivt names. It checks digests, but no signature. */
Imx8mqVerdict imx8mq_hab_judge(Imx8mqImage image, const Imx8mqIvt *ivt,
                               Imx8mqRegs *ocotp);

/* Its first region is the ROM. The second, within it, serves HAB's calls. */
#define TYPE_IMX8MQ_ROM "imx8mq-rom"
#define IMX8MQ_ROM_CALLS 0xf000
void imx8mq_rom_connect(DeviceState *rom, Imx8mqRegs *ocotp, DeviceState *caam);

/* Leaves the note that names the boot device. */
void imx8mq_rom_note_boot_device(void);

/* Starts core 0 in the image of the partition at @base, or else stops it. */
void imx8mq_rom_boot(DeviceState *rom, BlockBackend *emmc, uint64_t base);

#endif
