/*
 * Boundary Devices Nitrogen8M, with 2 GiB of DRAM
 *
 * Source of the wiring: Linux 5.10 imx8mq-nitrogen.dts. Of the eMMC's reset
 * line: board/boundary/nitrogen8m/spl.c in the vendor's U-Boot.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/tb-flush.h"
#include "hw/arm/imx8mq.h"
#include "hw/arm/imx8mq_rom.h"
#include "hw/arm/nitrogen8m.h"
#include "hw/irq.h"
#include "hw/misc/switch_flag.h"
#include "hw/qdev-properties.h"
#include "hw/sd/emmc_boot.h"
#include "hw/sd/emmc_rpmb.h"
#include "hw/sd/emmc_user_wp.h"
#include "hw/sd/sd.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/error-report.h"
#include "system/block-backend.h"
#include "system/blockdev.h"
#include "system/qtest.h"
#include "system/reset.h"
#include "system/runstate.h"
#include "system/watchdog.h"
#include "target/arm/cpu-qom.h"

#define PIN_RTC_IRQ 6
#define PIN_POWER_BUTTON 7
#define PIN_PHY_IRQ 11
#define GPIO2_PIN_EMMC_RESET 10

#define EMMC_SIZE_UNIT (2 * MiB) /* the resolution of the card's CSD */

/* Each lower bit would double the number of memory regions. */
#define LOWEST_IGNORED_BIT 24
#define HIGHEST_IGNORED_BIT 30

typedef enum ResetRequest {
    RESET_BY_PAD = 1,
    RESET_BY_TIMEOUT = 2,
    RESET_BY_SOFTWARE = 4,
} ResetRequest;

#define TYPE_NITROGEN8M MACHINE_TYPE_NAME("nitrogen8m")
OBJECT_DECLARE_SIMPLE_TYPE(Nitrogen8m, NITROGEN8M)

struct Nitrogen8m {
    MachineState parent_obj;

    Imx8mq soc;
    MemoryRegion dram;
    DeviceState *regulators[NITROGEN8M_RAILS];
    DeviceState *emmc;
    EmmcBoot *emmc_boot;
    EmmcUserWp *emmc_user_wp;
    EmmcWrites emmc_writes;
    char *rpmb_file;
    char *ext_csd_file;
    char *user_wp_file;
    uint32_t boots;
    bool phy_irq_level;
    unsigned reset_requests;
    const char *last_reset;

    uint8_t enet_sa_index;
    bool power_cut;
    bool reset_cycles_emmc;
    bool reset_keeps_dram;
    bool phy_reset_pulled_down;
};

static void board_set_power_cut(Nitrogen8m *s, bool cut)
{
    s->power_cut = cut;
    qemu_set_irq(qdev_get_gpio_in_named(s->soc.snvs, "power-lost", 0), cut);
    emmc_writes_flush(&s->emmc_writes);
    s->emmc_writes.power_lost = cut;
}

static void board_cut_power(void *opaque)
{
    Nitrogen8m *s = opaque;

    s->emmc_writes.cut_after = 0;
    s->emmc_writes.cut_during = 0;
    board_set_power_cut(s, true);
    vm_stop(RUN_STATE_PAUSED);
}

static void board_end_emmc_power_on_period(Nitrogen8m *s)
{
    emmc_boot_end_power_on_period(s->emmc_boot);
    emmc_user_wp_end_power_on_period(s->emmc_user_wp);
}

static void board_on_emmc_rst_n(void *opaque, int line, int level)
{
    Nitrogen8m *s = opaque;

    if (!level && emmc_boot_obeys_rst_n(s->emmc_boot)) {
        board_end_emmc_power_on_period(s);
        device_cold_reset(s->emmc);
    }
}

static void board_on_phy_irq(void *opaque, int line, int level)
{
    Nitrogen8m *s = opaque;

    s->phy_irq_level = level;
    qemu_set_irq(qdev_get_gpio_in(s->soc.gpio1, PIN_PHY_IRQ), level);
}

static void board_on_phy_reset_pad(void *opaque, int line, int state)
{
    Nitrogen8m *s = opaque;

    qemu_set_irq(qdev_get_gpio_in_named(s->soc.enet, "phy-reset", 0),
                 state == IMX8MQ_PAD_HIGH || (state == IMX8MQ_PAD_PULLED_UP &&
                                              !s->phy_reset_pulled_down));
}

static void board_on_reset_request(void *opaque, int request, int level)
{
    Nitrogen8m *s = opaque;

    if (level) {
        bool first = !s->reset_requests;

        s->reset_requests |= request;
        if (first) {
            watchdog_perform_action();
        }
    }
}

static void board_on_wdog_pad(void *opaque, int line, int state)
{
    board_on_reset_request(opaque, RESET_BY_PAD, state == IMX8MQ_PAD_LOW);
}

/* No source gives the other watchdogs an internal path to the A53s' reset. */
static void board_connect_resets(Nitrogen8m *s)
{
    qdev_connect_gpio_out_named(DEVICE(s->soc.iomuxc), "gpio1-io02", 0,
                                qemu_allocate_irq(board_on_wdog_pad, s, 0));
    qdev_connect_gpio_out_named(
        s->soc.wdog1, "timeout", 0,
        qemu_allocate_irq(board_on_reset_request, s, RESET_BY_TIMEOUT));
    qdev_connect_gpio_out_named(
        s->soc.wdog1, "software-reset", 0,
        qemu_allocate_irq(board_on_reset_request, s, RESET_BY_SOFTWARE));
}

static const char *board_reset_cause(const Nitrogen8m *s)
{
    bool pad = s->reset_requests & RESET_BY_PAD;

    if (s->power_cut || s->boots == 0) {
        return "power-on";
    }
    if (s->reset_requests & RESET_BY_TIMEOUT) {
        return pad ? "timeout-pad" : "timeout";
    }
    if (pad) {
        return "pad";
    }
    return s->reset_requests ? "software" : "external";
}

/* Creates one of the eMMC's non-volatile parts, and links the card to it. */
static Object *board_add_to_emmc(Nitrogen8m *s, const char *name,
                                 const char *type, const char *file)
{
    DeviceState *part = qdev_new(type);

    object_property_add_child(OBJECT(s), name, OBJECT(part));
    if (file) {
        qdev_prop_set_string(part, "file", file);
    }
    object_property_set_link(OBJECT(part), "writes", OBJECT(&s->emmc_writes),
                             &error_abort);
    qdev_realize_and_unref(part, NULL, &error_fatal);
    object_property_set_link(OBJECT(s->emmc), name, OBJECT(part), &error_abort);
    return OBJECT(part);
}

static void board_create_emmc(Nitrogen8m *s, BlockBackend *image)
{
    int64_t size = blk_getlength(image);

    if (size <= 2 * NITROGEN8M_BOOT_PARTITION_SIZE || size % EMMC_SIZE_UNIT) {
        error_report("the eMMC image must be a multiple of 2 MiB, and larger "
                     "than its two boot partitions of 4 MiB");
        exit(EXIT_FAILURE);
    }
    s->emmc_writes.image = image;
    s->emmc = qdev_new(TYPE_EMMC);
    qdev_prop_set_drive_err(s->emmc, "drive", image, &error_fatal);
    qdev_prop_set_uint64(s->emmc, "boot-partition-size",
                         NITROGEN8M_BOOT_PARTITION_SIZE);
    object_property_set_link(OBJECT(s->emmc), "writes", OBJECT(&s->emmc_writes),
                             &error_abort);
    board_add_to_emmc(s, "rpmb", TYPE_EMMC_RPMB, s->rpmb_file);
    s->emmc_boot = EMMC_BOOT(
        board_add_to_emmc(s, "ext-csd", TYPE_EMMC_BOOT, s->ext_csd_file));
    s->emmc_user_wp = EMMC_USER_WP(
        board_add_to_emmc(s, "user-wp", TYPE_EMMC_USER_WP, s->user_wp_file));
    qdev_realize_and_unref(s->emmc, qdev_get_child_bus(s->soc.usdhc1, "sd-bus"),
                           &error_fatal);
    qdev_connect_gpio_out(s->soc.gpio2, GPIO2_PIN_EMMC_RESET,
                          qemu_allocate_irq(board_on_emmc_rst_n, s, 0));
}

static void board_connect_phy(Nitrogen8m *s)
{
    s->phy_irq_level = true;
    qdev_connect_gpio_out_named(
        DEVICE(s->soc.iomuxc), "gpio1-io09", 0,
        qemu_allocate_irq(board_on_phy_reset_pad, s, 0));
    qdev_connect_gpio_out_named(s->soc.enet, "phy-irq", 0,
                                qemu_allocate_irq(board_on_phy_irq, s, 0));
}

static void board_init(MachineState *machine)
{
    Nitrogen8m *s = NITROGEN8M(machine);
    DriveInfo *drive = drive_get(IF_SD, 0, 0);

    if (machine->ram_size != NITROGEN8M_DRAM_SIZE || machine->kernel_filename) {
        error_report("this board has 2 GiB of DRAM and boots from its eMMC: "
                     "leave out -m and -kernel");
        exit(EXIT_FAILURE);
    }
    if (s->enet_sa_index >= IMX8MQ_CSU_MASTERS) {
        error_report("enet-sa-index must be below %d", IMX8MQ_CSU_MASTERS);
        exit(EXIT_FAILURE);
    }
    if (s->soc.dram_ignored_bit &&
        (s->soc.dram_ignored_bit < LOWEST_IGNORED_BIT ||
         s->soc.dram_ignored_bit > HIGHEST_IGNORED_BIT)) {
        error_report("dram-ignored-bit must be %d to %d, or 0 for none",
                     LOWEST_IGNORED_BIT, HIGHEST_IGNORED_BIT);
        exit(EXIT_FAILURE);
    }
    memory_region_init_ram(&s->dram, NULL, "nitrogen8m.dram",
                           NITROGEN8M_DRAM_SIZE, &error_fatal);
    imx8mq_create(&s->soc, machine, &s->dram, s->enet_sa_index);
    board_connect_resets(s);
    board_connect_phy(s);
    nitrogen8m_power_create(&s->soc, s->regulators);
    if (drive) {
        board_create_emmc(s, blk_by_legacy_dinfo(drive));
    }
}

static void board_lose_ram(Nitrogen8m *s)
{
    bool keeps_dram = s->reset_keeps_dram && s->boots && !s->power_cut;

    s->boots++;
    if (!keeps_dram) {
        nitrogen8m_scramble(&s->dram, s->boots);
    }
    for (size_t i = 0; i < ARRAY_SIZE(s->soc.srams); i++) {
        nitrogen8m_scramble(&s->soc.srams[i], s->boots);
    }
    tb_flush(first_cpu);
}

static const struct {
    const char *name;
    uint64_t base;
} areas[] = {
    [EMMC_BOOT1] = { "boot partition 1", 0 },
    [EMMC_BOOT2] = { "boot partition 2", NITROGEN8M_BOOT_PARTITION_SIZE },
    [EMMC_USER] = { "user area", 2 * NITROGEN8M_BOOT_PARTITION_SIZE },
};

static void board_start_quickly(Nitrogen8m *s, EmmcArea area)
{
    Error *error = NULL;
    hwaddr entry;

    nitrogen8m_spl_set_up(s->regulators);
    if (!s->emmc) {
        return;
    }
    board_on_emmc_rst_n(s, 0, 0); /* as an SPL may */
    if (!nitrogen8m_spl_load(s->emmc_writes.image, areas[area].base, &entry,
                             &error)) {
        error_reportf_err(error,
                          "cannot boot from eMMC %s: ", areas[area].name);
        exit(EXIT_FAILURE);
    }
    cpu_set_pc(first_cpu, entry);
}

static void board_reset(MachineState *machine, ResetType type)
{
    Nitrogen8m *s = NITROGEN8M(machine);
    EmmcArea area = s->emmc ? emmc_boot_area(s->emmc_boot) : EMMC_BOOT1;
    CPUState *cs;

    s->last_reset = board_reset_cause(s);
    /* The pad resets the whole board, which the SoC sees as POR_B. */
    imx8mq_src_note_reset(s->soc.src, s->reset_requests && !s->power_cut &&
                                          !(s->reset_requests & RESET_BY_PAD));
    s->reset_requests = 0;
    if (s->emmc && (s->power_cut || s->reset_cycles_emmc)) {
        board_end_emmc_power_on_period(s);
    }
    board_lose_ram(s);
    board_set_power_cut(s, false);
    CPU_FOREACH(cs) {
        cpu_reset(cs);
    }
    qemu_devices_reset(type);

    /* A GPIO controller forgets its inputs when it is reset. */
    qemu_irq_raise(qdev_get_gpio_in(s->soc.gpio1, PIN_RTC_IRQ));
    qemu_irq_raise(qdev_get_gpio_in(s->soc.gpio1, PIN_POWER_BUTTON));
    board_on_phy_irq(s, 0, s->phy_irq_level);

    if (s->soc.boot_rom) {
        imx8mq_rom_boot(s->soc.rom, s->emmc_writes.image, areas[area].base);
    } else {
        board_start_quickly(s, area);
    }
}

static bool board_is_built(Nitrogen8m *s, Error **errp)
{
    if (!s->soc.machine) {
        error_setg(errp, "this switch needs a running board: use qom-set");
    }
    return s->soc.machine != NULL;
}

static bool get_power(Object *obj, Error **errp)
{
    return !NITROGEN8M(obj)->power_cut;
}

static void set_power(Object *obj, bool on, Error **errp)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    if (!board_is_built(s, errp)) {
        return;
    }
    if (!on) {
        board_cut_power(s);
    } else if (s->power_cut) {
        vm_stop(RUN_STATE_PAUSED); /* a cut may not have taken effect yet */
        qemu_system_reset(SHUTDOWN_CAUSE_HOST_QMP_SYSTEM_RESET);
        vm_start();
    }
}

static bool get_counter_stopped(Object *obj, Error **errp)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    return board_is_built(s, errp) && imx8mq_sctr_forced_to_stop(s->soc.sctr);
}

static void set_counter_stopped(Object *obj, bool stopped, Error **errp)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    if (board_is_built(s, errp)) {
        imx8mq_sctr_force_stop(s->soc.sctr, stopped);
    }
}

static bool get_m4_running(Object *obj, Error **errp)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    return board_is_built(s, errp) && imx8mq_src_m4_running(s->soc.src);
}

static void set_qtest_master(Object *obj, const char *name, Error **errp)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    if (!qtest_enabled()) {
        error_setg(errp, "qtest-master needs -accel qtest");
    } else if (board_is_built(s, errp) &&
               !imx8mq_set_qtest_master(&s->soc, name)) {
        error_setg(errp,
                   "qtest-master is cpu-secure, cpu, usdhc1, enet or caam");
    }
}

static void set_file(Nitrogen8m *s, char **file, const char *path, Error **errp)
{
    if (s->soc.machine) {
        error_setg(errp, "a file can be given only with -machine");
        return;
    }
    g_free(*file);
    *file = g_strdup(path);
}

static void set_fuses_file(Object *obj, const char *path, Error **errp)
{
    set_file(NITROGEN8M(obj), &NITROGEN8M(obj)->soc.fuses_file, path, errp);
}

static void set_rpmb_file(Object *obj, const char *path, Error **errp)
{
    set_file(NITROGEN8M(obj), &NITROGEN8M(obj)->rpmb_file, path, errp);
}

static void set_ext_csd_file(Object *obj, const char *path, Error **errp)
{
    set_file(NITROGEN8M(obj), &NITROGEN8M(obj)->ext_csd_file, path, errp);
}

static void set_user_wp_file(Object *obj, const char *path, Error **errp)
{
    set_file(NITROGEN8M(obj), &NITROGEN8M(obj)->user_wp_file, path, errp);
}

static char *get_last_reset(Object *obj, Error **errp)
{
    return g_strdup(NITROGEN8M(obj)->last_reset);
}

static void visit_wiring(Object *obj, Visitor *v, const char *name,
                         void *number, Error **errp)
{
    visit_type_uint8(v, name, number, errp);
}

static void set_wiring(Object *obj, Visitor *v, const char *name, void *number,
                       Error **errp)
{
    if (NITROGEN8M(obj)->soc.machine) {
        error_setg(errp, "%s can be given only with -machine", name);
    } else {
        visit_wiring(obj, v, name, number, errp);
    }
}

static bool get_boot_rom(Object *obj, Error **errp)
{
    return NITROGEN8M(obj)->soc.boot_rom;
}

static void set_boot_rom(Object *obj, bool on, Error **errp)
{
    if (NITROGEN8M(obj)->soc.machine) {
        error_setg(errp, "boot-rom can be given only with -machine");
    } else {
        NITROGEN8M(obj)->soc.boot_rom = on;
    }
}

/* They are fuses, so a change shows at the next reset at the latest. */
static void board_init_part(Object *obj, Imx8mqPart *part)
{
    part->serial = 1;
    object_property_add_uint32_ptr(obj, "serial", &part->serial,
                                   OBJ_PROP_FLAG_READWRITE);
    object_property_add_uint64_ptr(obj, "fused-mac", &part->mac,
                                   OBJ_PROP_FLAG_READWRITE);
    switch_flag_add(obj, "closed", &part->closed, false);
}

static void board_init_clock_switches(Object *obj, Imx8mqCcmSwitches *ccm)
{
    switch_flag_add(obj, "gate-holds", &ccm->gate_holds, true);
    switch_flag_add(obj, "root-holds", &ccm->root_holds, true);
    switch_flag_add(obj, "refused-root-faults", &ccm->refused_root_faults,
                    false);
    object_property_add_uint64_ptr(obj, "orphaned-clocks",
                                   &ccm->orphaned_clocks, OBJ_PROP_FLAG_READ);
}

static void board_init_emmc_switches(Nitrogen8m *s)
{
    EmmcWrites *writes = &s->emmc_writes;
    Object *obj = OBJECT(s);

    object_initialize_child(obj, "emmc", writes, TYPE_EMMC_WRITES);
    writes->cut_power = board_cut_power;
    writes->opaque = s;
    object_property_add_uint64_ptr(obj, "emmc-writes", &writes->count,
                                   OBJ_PROP_FLAG_READ);
    object_property_add_uint64_ptr(obj, "cut-power-after-writes",
                                   &writes->cut_after, OBJ_PROP_FLAG_READWRITE);
    object_property_add_uint64_ptr(obj, "cut-power-during-write",
                                   &writes->cut_during,
                                   OBJ_PROP_FLAG_READWRITE);
    switch_flag_add(obj, "reset-cycles-emmc", &s->reset_cycles_emmc, false);
    object_property_add_str(obj, "rpmb-file", NULL, set_rpmb_file);
    object_property_add_str(obj, "ext-csd-file", NULL, set_ext_csd_file);
    object_property_add_str(obj, "user-wp-file", NULL, set_user_wp_file);
}

static void board_instance_init(Object *obj)
{
    Nitrogen8m *s = NITROGEN8M(obj);

    s->enet_sa_index = IMX8MQ_ENET_SA_INDEX;
    object_property_add_uint8_ptr(obj, "enet-sa-index", &s->enet_sa_index,
                                  OBJ_PROP_FLAG_READWRITE);
    object_property_add(obj, "dram-ignored-bit", "uint8", visit_wiring,
                        set_wiring, NULL, &s->soc.dram_ignored_bit);
    object_property_add_bool(obj, "boot-rom", get_boot_rom, set_boot_rom);
    switch_flag_add(obj, "reset-keeps-dram", &s->reset_keeps_dram, false);
    board_init_part(obj, &s->soc.part);
    board_init_emmc_switches(s);
    board_init_clock_switches(obj, &s->soc.ccm_switches);
    switch_flag_add(obj, "phy-reset-pulled-down", &s->phy_reset_pulled_down,
                    false);
    object_property_add_str(obj, "last-reset", get_last_reset, NULL);
    object_property_add_bool(obj, "power", get_power, set_power);
    object_property_add_bool(obj, "counter-stopped", get_counter_stopped,
                             set_counter_stopped);
    object_property_add_bool(obj, "m4-running", get_m4_running, NULL);
    object_property_add_str(obj, "fuses-file", NULL, set_fuses_file);
    object_property_add_str(obj, "qtest-master", NULL, set_qtest_master);
}

static void board_class_init(ObjectClass *oc, void *data)
{
    static const char *const cpu_types[] = { ARM_CPU_TYPE_NAME("cortex-a53"),
                                             NULL };
    MachineClass *mc = MACHINE_CLASS(oc);

    mc->desc = "Boundary Devices Nitrogen8M (i.MX8MQ)";
    mc->init = board_init;
    mc->reset = board_reset;
    mc->default_cpu_type = cpu_types[0];
    mc->valid_cpu_types = cpu_types;
    mc->default_cpus = IMX8MQ_CORES;
    mc->max_cpus = IMX8MQ_CORES;
    mc->default_ram_size = NITROGEN8M_DRAM_SIZE;
    mc->block_default_type = IF_SD;
    mc->no_cdrom = true;
    mc->no_floppy = true;
    mc->no_parallel = true;
}

static const TypeInfo board_types[] = { {
    .name = TYPE_NITROGEN8M,
    .parent = TYPE_MACHINE,
    .instance_size = sizeof(Nitrogen8m),
    .instance_init = board_instance_init,
    .class_init = board_class_init,
} };

DEFINE_TYPES(board_types)
