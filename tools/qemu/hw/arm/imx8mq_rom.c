/*
 * The i.MX8MQ's boot ROM, revision B0: how it loads SPL, and what SPL can call
 *
 * None of NXP's code runs. Each of HAB's entries is a few instructions that
 * hand the call to this file.
 * Sources: U-Boot 2025.01 imx8mimage.c, mach-imx/cpu.c, hab.c and hab.h; TF-A
 * 2.12 imx8mq_bl31_setup.c; NXP's HAB4 API reference.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/imx8mq_bus.h"
#include "hw/arm/imx8mq_rom.h"
#include "hw/misc/imx8mq_keys.h"
#include "hw/misc/switch_flag.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "system/block-backend.h"
#include "target/arm/cpu.h"

#define ROM_VERSION 0x83c
#define ROM_VERSION_B0 0x20
#define ROM_HAB_VECTORS 0x880
#define ROM_BOOT_INFO_POINTER 0x968
#define ROM_HAB_CODE 0x1000

#define BOOT_INFO IMX8MQ_OCRAM_BASE
#define BOOT_INFO_FIRST_MMC 0x00020000

/* The HDMI firmware comes first. */
#define IVT_OFFSET (IMX8MQ_FLASH_BIN_OFFSET + 104 * KiB)
#define FIRST_READ (3 * KiB) /* from the IVT, where the boot data must lie */

/* By their place in HAB's table of vectors. */
enum {
    HAB_ENTRY = 1,
    HAB_EXIT,
    HAB_CHECK_TARGET,
    HAB_AUTHENTICATE_IMAGE,
    HAB_CALLS,
};

#define HAB_SUCCESS 0xf0
#define HAB_FAILURE 0x33

/* A write stores an argument, x1 to x3, and a read makes a call. */
#define ARGUMENTS 4
#define A64_MOV_X9(value) (0xd2800009 | (value) << 5)
#define A64_STR_AT_X9(reg, slot) (0xf9000120 | (slot) << 10 | (reg))
#define A64_LDR_X0_AT_X9(slot) (0xf9400120 | (slot) << 10)
#define A64_RET 0xd65f03c0

typedef struct BootData {
    uint32_t start;
    uint32_t size;
    uint32_t plugin;
} BootData;

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqRom, IMX8MQ_ROM)

struct Imx8mqRom {
    SysBusDevice parent_obj;

    MemoryRegion rom;
    MemoryRegion calls;
    Imx8mqRegs *ocotp;
    DeviceState *caam;
    uint64_t x[ARGUMENTS];
    bool closed; /* as the fuse was at the last reset */
    bool entered;
    const char *refusal;
    GString *verdicts;

    bool hab_refuses_spl;
    bool hab_refuses_calls;
};

void imx8mq_rom_connect(DeviceState *rom, Imx8mqRegs *ocotp, DeviceState *caam)
{
    IMX8MQ_ROM(rom)->ocotp = ocotp;
    IMX8MQ_ROM(rom)->caam = caam;
}

void imx8mq_rom_note_boot_device(void)
{
    stl_le_phys(&address_space_memory, BOOT_INFO, BOOT_INFO_FIRST_MMC);
}

static Imx8mqVerdict rom_judge(Imx8mqRom *s, Imx8mqImage image,
                               const Imx8mqIvt *ivt, bool refuse)
{
    Imx8mqVerdict verdict = imx8mq_hab_judge(image, ivt, s->ocotp);

    if (refuse) {
        verdict.flaw = "refused by a switch";
    }
    g_string_append_printf(s->verdicts, "%s\n", verdict.flaw ?: "passed");
    return verdict;
}

static bool lies_in(uint64_t start, uint64_t size, uint64_t base, uint64_t room)
{
    return start - base <= room && size <= room - (start - base);
}

static bool is_on_chip_ram(uint64_t start, uint64_t size)
{
    return lies_in(start, size, IMX8MQ_TCM_BASE, IMX8MQ_TCM_SIZE) ||
           lies_in(start, size, IMX8MQ_OCRAM_BASE, IMX8MQ_OCRAM_SIZE);
}

static bool is_ram(uint64_t start, uint64_t size)
{
    return is_on_chip_ram(start, size) ||
           lies_in(start, size, IMX8MQ_DRAM_BASE, IMX8MQ_DRAM_WINDOW);
}

/* Returns why it cannot, or NULL. */
static const char *rom_read_tables(BlockBackend *emmc, uint64_t base,
                                   Imx8mqIvt *ivt, BootData *boot)
{
    uint8_t first[FIRST_READ];
    const uint8_t *data;

    if (!emmc || blk_pread(emmc, base + IVT_OFFSET, FIRST_READ, first, 0) < 0) {
        return "cannot read the eMMC";
    }
    memcpy(ivt, first, sizeof(*ivt));
    if (!imx8mq_ivt_is_usable(ivt)) {
        return "no usable IVT";
    }
    data = imx8mq_image_at(
        (Imx8mqImage){ first, le32_to_cpu(ivt->self), FIRST_READ },
        le32_to_cpu(ivt->boot_data), sizeof(*boot));
    if (!data) {
        return "no boot data";
    }
    *boot =
        (BootData){ ldl_le_p(data), ldl_le_p(data + 4), ldl_le_p(data + 8) };
    if (boot->plugin) {
        return "a plugin, which is not modelled";
    }
    /* DRAM does not work yet. */
    if (!is_on_chip_ram(boot->start, boot->size)) {
        return "the image does not fit in on-chip RAM";
    }
    if (!lies_in(le32_to_cpu(ivt->self), sizeof(*ivt), boot->start,
                 boot->size) ||
        !lies_in(le32_to_cpu(ivt->entry), 4, boot->start, boot->size)) {
        return "the IVT or the entry lies outside the image";
    }
    return NULL;
}

/* Returns why it cannot, or NULL. */
static const char *rom_start(Imx8mqRom *s, BlockBackend *emmc, uint64_t base)
{
    g_autofree uint8_t *bytes = NULL;
    Imx8mqVerdict verdict;
    Imx8mqIvt ivt;
    BootData boot;
    const char *problem = rom_read_tables(emmc, base, &ivt, &boot);
    uint64_t before_ivt;

    if (problem) {
        return problem;
    }
    bytes = g_malloc(boot.size);
    before_ivt = le32_to_cpu(ivt.self) - boot.start;
    if (before_ivt > IVT_OFFSET ||
        blk_pread(emmc, base + IVT_OFFSET - before_ivt, boot.size, bytes, 0) <
            0) {
        return "the image lies outside the partition";
    }
    address_space_write(&address_space_memory, boot.start,
                        MEMTXATTRS_UNSPECIFIED, bytes, boot.size);

    verdict = rom_judge(s, (Imx8mqImage){ bytes, boot.start, boot.size }, &ivt,
                        s->hab_refuses_spl);
    if (s->closed && verdict.flaw) {
        return verdict.flaw;
    }
    if (s->closed && !verdict.unlocks_rings) {
        imx8mq_caam_lock_rings(s->caam);
    }
    imx8mq_rom_note_boot_device();
    cpu_set_pc(first_cpu, le32_to_cpu(ivt.entry));
    return NULL;
}

void imx8mq_rom_boot(DeviceState *rom, BlockBackend *emmc, uint64_t base)
{
    Imx8mqRom *s = IMX8MQ_ROM(rom);

    s->closed = imx8mq_ocotp_is_closed(s->ocotp);
    s->entered = false;
    g_string_truncate(s->verdicts, 0);
    s->refusal = rom_start(s, emmc, base);
    if (s->refusal) {
        warn_report("the boot ROM starts nothing: %s", s->refusal);
        ARM_CPU(first_cpu)->power_state = PSCI_OFF;
        first_cpu->halted = 1;
    }
}

/* x1 is the IVT's offset; x2 and x3 point at the image's start and size. */
static uint64_t rom_authenticate_image(Imx8mqRom *s)
{
    uint64_t start = ldq_le_phys(&address_space_memory, s->x[2]);
    uint64_t size = ldq_le_phys(&address_space_memory, s->x[3]);
    g_autofree uint8_t *bytes = NULL;
    Imx8mqVerdict verdict;
    Imx8mqIvt ivt;

    if (!s->entered || !is_ram(start, size) ||
        !lies_in(s->x[1], sizeof(ivt), 0, size)) {
        return 0;
    }
    bytes = g_try_malloc(size);
    if (!bytes ||
        address_space_read(&address_space_memory, start, MEMTXATTRS_UNSPECIFIED,
                           bytes, size) != MEMTX_OK) {
        return 0;
    }
    memcpy(&ivt, bytes + s->x[1], sizeof(ivt));
    if (!imx8mq_ivt_is_usable(&ivt)) {
        return 0;
    }
    verdict = rom_judge(s, (Imx8mqImage){ bytes, start, size }, &ivt,
                        s->hab_refuses_calls);
    return s->closed && verdict.flaw ? 0 : le32_to_cpu(ivt.entry);
}

static uint64_t rom_call(void *opaque, hwaddr offset, unsigned size)
{
    Imx8mqRom *s = opaque;
    bool entered = s->entered;

    switch (offset / sizeof(uint64_t)) {
    case HAB_ENTRY:
        s->entered = true;
        return HAB_SUCCESS;
    case HAB_EXIT:
        s->entered = false;
        return entered ? HAB_SUCCESS : HAB_FAILURE;
    case HAB_CHECK_TARGET:
        return is_ram(s->x[1], s->x[2]) ? HAB_SUCCESS : HAB_FAILURE;
    case HAB_AUTHENTICATE_IMAGE:
        return rom_authenticate_image(s);
    default:
        return 0;
    }
}

static void rom_take_argument(void *opaque, hwaddr offset, uint64_t value,
                              unsigned size)
{
    IMX8MQ_ROM(opaque)->x[offset / sizeof(uint64_t) % ARGUMENTS] = value;
}

static const MemoryRegionOps call_ops = {
    .read = rom_call,
    .write = rom_take_argument,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid.min_access_size = 8,
    .valid.max_access_size = 8,
    .impl.max_access_size = 8,
};

static void rom_write_hab_entries(uint8_t *rom)
{
    size_t at = ROM_HAB_CODE;

    for (uint32_t call = HAB_ENTRY; call < HAB_CALLS; call++) {
        const uint32_t code[] = {
            A64_MOV_X9(IMX8MQ_ROM_CALLS), A64_STR_AT_X9(1, 1),
            A64_STR_AT_X9(2, 2),          A64_STR_AT_X9(3, 3),
            A64_LDR_X0_AT_X9(call),       A64_RET,
        };

        stq_le_p(&rom[ROM_HAB_VECTORS + call * sizeof(uint64_t)], at);
        for (size_t i = 0; i < ARRAY_SIZE(code); i++, at += sizeof(*code)) {
            stl_le_p(&rom[at], code[i]);
        }
    }
}

static void rom_realize(DeviceState *dev, Error **errp)
{
    Imx8mqRom *s = IMX8MQ_ROM(dev);
    uint8_t *rom;

    memory_region_init_rom(&s->rom, OBJECT(dev), "imx8mq.rom", IMX8MQ_ROM_SIZE,
                           &error_fatal);
    memory_region_init_io(&s->calls, OBJECT(dev), &call_ops, s, "hab",
                          HAB_CALLS * sizeof(uint64_t));
    sysbus_init_mmio(SYS_BUS_DEVICE(dev), &s->rom);
    sysbus_init_mmio(SYS_BUS_DEVICE(dev), &s->calls);

    rom = memory_region_get_ram_ptr(&s->rom);
    rom[ROM_VERSION] = ROM_VERSION_B0;
    stq_le_p(&rom[ROM_BOOT_INFO_POINTER], BOOT_INFO);
    rom_write_hab_entries(rom);
}

static char *get_refusal(Object *obj, Error **errp)
{
    return g_strdup(IMX8MQ_ROM(obj)->refusal ?: "");
}

static char *get_verdicts(Object *obj, Error **errp)
{
    return g_strdup(IMX8MQ_ROM(obj)->verdicts->str);
}

static void rom_init(Object *obj)
{
    Imx8mqRom *s = IMX8MQ_ROM(obj);

    s->verdicts = g_string_new(NULL);
    object_property_add_str(obj, "refusal", get_refusal, NULL);
    object_property_add_str(obj, "hab-verdicts", get_verdicts, NULL);
    switch_flag_add(obj, "hab-refuses-spl", &s->hab_refuses_spl, false);
    switch_flag_add(obj, "hab-refuses-calls", &s->hab_refuses_calls, false);
}

static void rom_class_init(ObjectClass *oc, void *data)
{
    DEVICE_CLASS(oc)->realize = rom_realize;
}

static const TypeInfo rom_types[] = { {
    .name = TYPE_IMX8MQ_ROM,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqRom),
    .instance_init = rom_init,
    .class_init = rom_class_init,
} };

DEFINE_TYPES(rom_types)
