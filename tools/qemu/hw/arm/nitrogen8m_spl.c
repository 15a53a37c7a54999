/*
 * The quick start: a stand-in for the boot ROM and U-Boot's SPL
 *
 * Sources: U-Boot 2025.01 imx8m/soc.c, clock_imx8mq.c and spl_fit.c, and this
 * project's spl.c for the Nitrogen8M.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/imx8mq.h"
#include "hw/arm/imx8mq_rom.h"
#include "hw/arm/nitrogen8m.h"
#include "hw/gpio/imx_gpio.h"
#include "hw/misc/fan53555.h"
#include "hw/watchdog/wdt_imx2.h"
#include "qapi/error.h"
#include "system/block-backend.h"

#include <libfdt.h>

#define FIT_OFFSET (IMX8MQ_FLASH_BIN_OFFSET + 0x57c00)
#define FIT_ROOM (NITROGEN8M_BOOT_PARTITION_SIZE - FIT_OFFSET)

static const struct {
    hwaddr address;
    uint32_t value;
} spl_writes[] = {
    /* TZASC region 0 open to all; then TZASC on, ID swap bypassed, locked. */
    { IMX8MQ_TZASC_BASE + 0x108, 0xf0000000 },
    { IMX8MQ_GPR_BASE + 0x28, 0x00030003 },
    /* The system counter runs at its base frequency. */
    { IMX8MQ_SCTR_BASE + 0x20000, 0x00000103 },
    /* The cores run from their PLL. */
    { IMX8MQ_ANATOP_BASE + 0x2c, 0x00000031 },
    { IMX8MQ_ANATOP_BASE + 0x28, 0x00208080 },
    { IMX8MQ_CCM_BASE + 0x9880, 0x01000000 },
    /* UART1 runs from the oscillator; uSDHC1 and its bus from PLL 1. */
    { IMX8MQ_CCM_BASE + 0xaf00, 0x10000000 },
    { IMX8MQ_CCM_BASE + 0xac00, 0x11000000 },
    { IMX8MQ_CCM_BASE + 0x8900, 0x11000000 },
    /* The DDR controller's two other roots run from PLL 1. */
    { IMX8MQ_CCM_BASE + 0xa000, 0x11000000 },
    { IMX8MQ_CCM_BASE + 0xa080, 0x14030000 },
    /* It is out of reset, and the A53s switch every power domain. */
    { IMX8MQ_SRC_BASE + 0x1000, 0x8f000000 },
    { IMX8MQ_SRC_BASE + 0x1004, 0x8f000000 },
    { IMX8MQ_GPC_BASE + 0xec, 0x0000ffff },
    /* SNVS lets unprivileged software in. */
    { IMX8MQ_SNVS_BASE + 0x04, 0x80000000 },
    /* The GIC runs from PLL 2. */
    { IMX8MQ_CCM_BASE + CCM_ROOT(CCM_ROOT_GIC), 0x11000000 },
    /* The I2C multiplexer's and the eMMC's resets are high, the VSELs low. */
    { IMX8MQ_GPIO_BASE(0), BIT(8) },
    { IMX8MQ_GPIO_BASE(0) + GDIR_ADDR, BIT(8) },
    { IMX8MQ_GPIO_BASE(1), BIT(10) },
    { IMX8MQ_GPIO_BASE(1) + GDIR_ADDR, BIT(10) | BIT(11) | BIT(20) },
    { IMX8MQ_GPIO_BASE(2) + GDIR_ADDR, BIT(24) },
};

/* These are open in every power state. */
static const uint8_t spl_gates[] = {
    CCM_GATE_I2C1,  CCM_GATE_OCOTP,     CCM_GATE_SCTR,    CCM_GATE_SNVS,
    CCM_GATE_UART1, CCM_GATE_USDHC1,    CCM_GATE_WDOG1,   CCM_GATE_WDOG1 + 1,
    CCM_GATE_GIC,   CCM_GATE_WDOG1 + 2, CCM_GATE_TSENSOR,
};

/* Runs of neighbouring pads, by the first one's register for its function. */
static const struct {
    uint16_t mux;
    uint8_t count;
    uint8_t function;
    uint8_t control;
} spl_pads[] = {
    { 0x030, 1, 0x01, 0xc6 }, /* WDOG_B */
    { 0x048, 1, 0x00, 0x49 }, /* the I2C multiplexer's reset */
    { 0x0a0, 1, 0x00, 0x83 }, /* the eMMC's clock */
    { 0x0a4, 9, 0x00, 0xc3 }, /* its command and data lines */
    { 0x0c8, 1, 0x05, 0x41 }, /* its reset */
    { 0x0cc, 1, 0x05, 0x16 }, /* the DRAM's VSEL */
    { 0x0f0, 1, 0x05, 0x16 }, /* the SoC's VSEL */
    { 0x154, 1, 0x05, 0x16 }, /* the cores' VSEL */
    { 0x214, 2, 0x10, 0x7f }, /* I2C1 */
    { 0x234, 2, 0x00, 0x45 }, /* UART1 */
};

#define PAD_MUX_TO_CONTROL 0x268

typedef struct Image {
    const void *data;
    uint32_t size;
    uint64_t load;
    uint64_t entry;
} Image;

static void set_up_pads(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(spl_pads); i++) {
        for (unsigned pad = 0; pad < spl_pads[i].count; pad++) {
            hwaddr mux = IMX8MQ_IOMUXC_BASE + spl_pads[i].mux + 4 * pad;

            stl_le_phys(&address_space_memory, mux, spl_pads[i].function);
            stl_le_phys(&address_space_memory, mux + PAD_MUX_TO_CONTROL,
                        spl_pads[i].control);
        }
    }
}

void nitrogen8m_spl_set_up(DeviceState **regulators)
{
    imx8mq_rom_note_boot_device();
    fan53555_set(regulators[NITROGEN8M_RAIL_ARM], 1000);
    fan53555_set(regulators[NITROGEN8M_RAIL_DRAM], 1100);
    fan53555_set(regulators[NITROGEN8M_RAIL_SOC], 900);
    for (size_t i = 0; i < ARRAY_SIZE(spl_writes); i++) {
        stl_le_phys(&address_space_memory, spl_writes[i].address,
                    spl_writes[i].value);
    }
    for (size_t i = 0; i < ARRAY_SIZE(spl_gates); i++) {
        stl_le_phys(&address_space_memory,
                    IMX8MQ_CCM_BASE + CCM_GATE(spl_gates[i]), 3);
    }
    set_up_pads();
    /* No power-down counter runs, and WDOG1's timeout asserts WDOG_B. */
    for (int i = 0; i < IMX8MQ_WDOGS; i++) {
        stw_le_phys(&address_space_memory, IMX8MQ_WDOG_BASE(i) + IMX2_WDT_WMCR,
                    0);
    }
    stw_le_phys(&address_space_memory, IMX8MQ_WDOG_BASE(0) + IMX2_WDT_WCR,
                IMX2_WDT_WCR_WDA | IMX2_WDT_WCR_SRS | IMX2_WDT_WCR_WDT |
                    IMX2_WDT_WCR_WDZST);
}

static bool get_number(const void *fit, int node, const char *name,
                       uint64_t *number)
{
    int length;
    const void *value = fdt_getprop(fit, node, name, &length);

    if (!value || (length != 4 && length != 8)) {
        return false;
    }
    *number = ldn_be_p(value, length);
    return true;
}

static bool find_data(const uint8_t *fit, int node, Image *image)
{
    uint64_t position;
    uint64_t size;
    int length;

    if (get_number(fit, node, "data-offset", &position)) {
        position = MIN(position, FIT_ROOM) + ROUND_UP(fdt_totalsize(fit), 4);
    } else if (!get_number(fit, node, "data-position", &position)) {
        image->data = fdt_getprop(fit, node, "data", &length);
        image->size = length;
        return image->data != NULL;
    }
    if (!get_number(fit, node, "data-size", &size) || position > FIT_ROOM ||
        size > FIT_ROOM - position) {
        return false;
    }
    image->data = fit + position;
    image->size = size;
    return true;
}

static bool is_ram(uint64_t address, uint64_t size)
{
    hwaddr offset;
    hwaddr length = size;
    MemoryRegion *region;

    RCU_READ_LOCK_GUARD();
    region = address_space_translate(&address_space_memory, address, &offset,
                                     &length, true, MEMTXATTRS_UNSPECIFIED);
    return memory_region_is_ram(region) && !memory_region_is_rom(region) &&
           length == size;
}

/* @image->load, unless it is 0, is the place for an image that names none. */
static bool load_image(const void *fit, const char *name, Image *image,
                       Error **errp)
{
    int node = fdt_subnode_offset(fit, fdt_path_offset(fit, "/images"), name);
    const char *compression;

    if (node < 0 || !find_data(fit, node, image)) {
        error_setg(errp, "image '%s' has no data within the partition", name);
        return false;
    }
    compression = fdt_stringlist_get(fit, node, "compression", 0, NULL);
    if (compression && !g_str_equal(compression, "none")) {
        error_setg(errp, "image '%s' is compressed", name);
        return false;
    }
    if (!get_number(fit, node, "load", &image->load) && !image->load) {
        error_setg(errp, "image '%s' has no load address", name);
        return false;
    }
    if (!is_ram(image->load, image->size)) {
        error_setg(errp, "image '%s' at 0x%" PRIx64 " does not fit in RAM",
                   name, image->load);
        return false;
    }
    if (!get_number(fit, node, "entry", &image->entry)) {
        image->entry = image->load;
    }
    address_space_write(&address_space_memory, image->load,
                        MEMTXATTRS_UNSPECIFIED, image->data, image->size);
    return true;
}

static int find_default_configuration(const void *fit)
{
    int all = fdt_path_offset(fit, "/configurations");
    const char *name = fdt_stringlist_get(fit, all, "default", 0, NULL);

    return name ? fdt_subnode_offset(fit, all, name) : -FDT_ERR_NOTFOUND;
}

static bool load_configuration(const void *fit, int node, hwaddr *entry,
                               Error **errp)
{
    static const char *const roles[] = { "firmware", "fdt", "loadables",
                                         "kernel", "ramdisk" };
    uint64_t previous_end = 0;
    bool found_atf = false;

    for (size_t role = 0; role < ARRAY_SIZE(roles); role++) {
        int count = fdt_stringlist_count(fit, node, roles[role]);
        bool follows_firmware = g_str_equal(roles[role], "fdt");

        for (int i = 0; i < count; i++) {
            const char *name =
                fdt_stringlist_get(fit, node, roles[role], i, NULL);
            Image image = { .load = follows_firmware ? previous_end : 0 };

            if (!load_image(fit, name, &image, errp)) {
                return false;
            }
            previous_end = image.load + image.size;
            if (g_str_equal(name, "atf")) {
                *entry = image.entry;
                found_atf = true;
            }
        }
    }
    if (!found_atf) {
        error_setg(errp, "the default configuration has no image 'atf'");
    }
    return found_atf;
}

bool nitrogen8m_spl_load(BlockBackend *emmc, uint64_t base, hwaddr *entry,
                         Error **errp)
{
    g_autofree void *fit = g_malloc(FIT_ROOM);
    int result = blk_pread(emmc, base + FIT_OFFSET, FIT_ROOM, fit, 0);

    if (result < 0) {
        error_setg_errno(errp, -result, "read failed");
        return false;
    }
    result = fdt_check_full(fit, FIT_ROOM);
    if (result < 0) {
        error_setg(errp, "no valid FIT at offset 0x%x (%s)", (int)FIT_OFFSET,
                   fdt_strerror(result));
        return false;
    }
    result = find_default_configuration(fit);
    if (result < 0) {
        error_setg(errp, "the FIT has no default configuration");
        return false;
    }
    return load_configuration(fit, result, entry, errp);
}
