/*
 * The NXP i.MX8MQ SoC
 *
 * Source of the addresses and interrupts: Linux 5.10 imx8mq.dtsi.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/arm/bsa.h"
#include "hw/arm/imx8mq.h"
#include "hw/char/imx_serial.h"
#include "hw/gpio/imx_gpio.h"
#include "hw/i2c/imx_i2c.h"
#include "hw/intc/arm_gicv3.h"
#include "hw/misc/imx7_snvs.h"
#include "hw/misc/unimp.h"
#include "hw/net/imx8mq_enet.h"
#include "hw/qdev-properties.h"
#include "hw/sd/imx8mq_usdhc.h"
#include "net/net.h"
#include "qapi/error.h"
#include "qobject/qlist.h"
#include "system/qtest.h"
#include "system/system.h"
#include "target/arm/cpu.h"
#include "target/arm/external-abort.h"
#include "target/arm/spin-sleep.h"
#include "target/arm/gtimer.h"

#define SPIS 128
#define SLOT_SIZE (64 * KiB)
#define PERIPHERALS_BASE 0x30000000
#define PERIPHERALS_SIZE (256 * MiB)

/* What TF-A and U-Boot read from the boot ROM of revision B0. */
#define ROM_VERSION 0x83c
#define ROM_VERSION_B0 0x20
#define ROM_BOOT_INFO_POINTER 0x968

static DeviceState *block_new(Imx8mq *soc, const char *name, const char *type)
{
    DeviceState *dev = qdev_new(type);

    object_property_add_child(OBJECT(soc->machine), name, OBJECT(dev));
    return dev;
}

static DeviceState *block_map(DeviceState *dev, hwaddr base)
{
    sysbus_realize_and_unref(SYS_BUS_DEVICE(dev), &error_fatal);
    sysbus_mmio_map(SYS_BUS_DEVICE(dev), 0, base);
    return dev;
}

static void block_connect(Imx8mq *soc, DeviceState *dev, int line, int spi)
{
    sysbus_connect_irq(SYS_BUS_DEVICE(dev), line,
                       qdev_get_gpio_in(soc->gic, spi));
}

static Imx8mqRegs *bank_create(Imx8mq *soc, const char *name, const char *type,
                               hwaddr base)
{
    return IMX8MQ_REGS(block_map(block_new(soc, name, type), base));
}

static void wire(void *from, const char *output, void *to, const char *input,
                 int line)
{
    qdev_connect_gpio_out_named(DEVICE(from), output, line,
                                qdev_get_gpio_in_named(to, input, line));
}

static void create_memories(Imx8mq *soc, MemoryRegion *dram)
{
    static const struct {
        const char *name;
        hwaddr base;
        hwaddr size;
    } srams[] = {
        { "imx8mq.ocram", IMX8MQ_OCRAM_BASE, IMX8MQ_OCRAM_SIZE },
        { "imx8mq.ocram-s", IMX8MQ_OCRAM_S_BASE, IMX8MQ_OCRAM_S_SIZE },
        { "imx8mq.tcm", IMX8MQ_TCM_BASE, IMX8MQ_TCM_SIZE },
    };
    MemoryRegion *memory = get_system_memory();
    MemoryRegion *rom = g_new(MemoryRegion, 1);
    uint64_t fitted = memory_region_size(dram);
    uint8_t *rom_bytes;

    memory_region_init_rom(rom, NULL, "imx8mq.rom", IMX8MQ_ROM_SIZE,
                           &error_fatal);
    memory_region_add_subregion(memory, IMX8MQ_ROM_BASE, rom);
    rom_bytes = memory_region_get_ram_ptr(rom);
    rom_bytes[ROM_VERSION] = ROM_VERSION_B0;
    stq_le_p(&rom_bytes[ROM_BOOT_INFO_POINTER], IMX8MQ_OCRAM_BASE);

    for (size_t i = 0; i < ARRAY_SIZE(srams); i++) {
        memory_region_init_ram(&soc->srams[i], NULL, srams[i].name,
                               srams[i].size, &error_fatal);
        memory_region_add_subregion(memory, srams[i].base, &soc->srams[i]);
    }

    /* The controller ignores the address bits above the fitted size. */
    for (hwaddr offset = 0; offset < IMX8MQ_DRAM_WINDOW; offset += fitted) {
        MemoryRegion *alias = g_new(MemoryRegion, 1);

        memory_region_init_alias(alias, NULL, "dram", dram, 0, fitted);
        memory_region_add_subregion(memory, IMX8MQ_DRAM_BASE + offset, alias);
    }

    create_unimplemented_device("peripherals", PERIPHERALS_BASE,
                                PERIPHERALS_SIZE);
    /* Linux 6.12 reads the IDs of the components in its imx8mq.dtsi. */
    create_unimplemented_device("coresight", 0x28000000, 16 * MiB);
}

static void create_bus(Imx8mq *soc, unsigned enet_sa_index)
{
    Imx8mqGuards guards = {
        .csu = bank_create(soc, "csu", TYPE_IMX8MQ_CSU, 0x303e0000),
        .rdc = bank_create(soc, "rdc", TYPE_IMX8MQ_RDC, 0x303d0000),
        .gpr = bank_create(soc, "gpr", TYPE_IMX8MQ_GPR, IMX8MQ_GPR_BASE),
        .tzasc = bank_create(soc, "tzasc", TYPE_TZC380, IMX8MQ_TZASC_BASE),
    };

    wire(guards.gpr, "tzasc-boot-lock", guards.tzasc, "secure-boot-lock", 0);
    soc->bus = imx8mq_bus_new(OBJECT(soc->machine), guards, enet_sa_index);
}

bool imx8mq_set_qtest_master(Imx8mq *soc, const char *name)
{
    bool found = false;

    for (int master = 0; master < IMX8MQ_MASTERS; master++) {
        MemoryRegion *view = &soc->qtest_views[master];
        bool chosen = g_str_equal(name, view->alias->name);

        memory_region_set_enabled(view, chosen);
        found |= chosen;
    }
    return found;
}

static MemoryRegion *create_qtest_root(Imx8mq *soc)
{
    Object *owner = OBJECT(soc->machine);

    memory_region_init(&soc->qtest_root, owner, "qtest", UINT64_MAX);
    for (int master = 0; master < IMX8MQ_MASTERS; master++) {
        MemoryRegion *view = imx8mq_bus_view(soc->bus, master);

        memory_region_init_alias(&soc->qtest_views[master], owner, "qtest-view",
                                 view, 0, memory_region_size(view));
        memory_region_add_subregion(&soc->qtest_root, 0,
                                    &soc->qtest_views[master]);
    }
    imx8mq_set_qtest_master(soc, "cpu-secure");
    return &soc->qtest_root;
}

static void create_cpus(Imx8mq *soc)
{
    MemoryRegion *secure = imx8mq_bus_view(soc->bus, IMX8MQ_MASTER_CPU_SECURE);
    MemoryRegion *normal = imx8mq_bus_view(soc->bus, IMX8MQ_MASTER_CPU);

    arm_obey_scr_ea = true;
    arm_spin_sleeps = true;
    if (qtest_enabled()) {
        normal = create_qtest_root(soc);
    }
    for (unsigned core = 0; core < soc->machine->smp.cpus; core++) {
        Object *cpu = object_new(soc->machine->cpu_type);

        object_property_add_child(OBJECT(soc->machine), "cpu[*]", cpu);
        object_property_set_link(cpu, "memory", OBJECT(normal), &error_abort);
        object_property_set_link(cpu, "secure-memory", OBJECT(secure),
                                 &error_abort);
        object_property_set_int(cpu, "cntfrq", IMX8MQ_COUNTER_HZ, &error_abort);
        object_property_set_bool(cpu, "start-powered-off", core != 0,
                                 &error_abort);
        qdev_realize_and_unref(DEVICE(cpu), NULL, &error_fatal);
    }
}

static void connect_cpu_to_gic(Imx8mq *soc, unsigned core)
{
    static const int timer_intids[] = {
        [GTIMER_PHYS] = ARCH_TIMER_NS_EL1_IRQ,
        [GTIMER_VIRT] = ARCH_TIMER_VIRT_IRQ,
        [GTIMER_HYP] = ARCH_TIMER_NS_EL2_IRQ,
        [GTIMER_SEC] = ARCH_TIMER_S_EL1_IRQ,
    };
    static const int cpu_inputs[] = { ARM_CPU_IRQ, ARM_CPU_FIQ, ARM_CPU_VIRQ,
                                      ARM_CPU_VFIQ };
    DeviceState *cpu = DEVICE(qemu_get_cpu(core));
    unsigned private = SPIS + core * GIC_INTERNAL;

    for (size_t i = 0; i < ARRAY_SIZE(timer_intids); i++) {
        qdev_connect_gpio_out(
            cpu, i, qdev_get_gpio_in(soc->gic, private + timer_intids[i]));
    }
    qdev_connect_gpio_out_named(
        cpu, "gicv3-maintenance-interrupt", 0,
        qdev_get_gpio_in(soc->gic, private + ARCH_GIC_MAINT_IRQ));
    qdev_connect_gpio_out_named(
        cpu, "pmu-interrupt", 0,
        qdev_get_gpio_in(soc->gic, private + VIRTUAL_PMU_IRQ));
    for (size_t i = 0; i < ARRAY_SIZE(cpu_inputs); i++) {
        sysbus_connect_irq(SYS_BUS_DEVICE(soc->gic),
                           i * soc->machine->smp.cpus + core,
                           qdev_get_gpio_in(cpu, cpu_inputs[i]));
    }
}

static void create_gic(Imx8mq *soc)
{
    unsigned cores = soc->machine->smp.cpus;
    QList *redistributors = qlist_new();

    soc->gic = block_new(soc, "gic", TYPE_ARM_GICV3);
    qlist_append_int(redistributors, cores);
    qdev_prop_set_array(soc->gic, "redist-region-count", redistributors);
    qdev_prop_set_uint32(soc->gic, "num-cpu", cores);
    qdev_prop_set_uint32(soc->gic, "num-irq", SPIS + GIC_INTERNAL);
    qdev_prop_set_bit(soc->gic, "has-security-extensions", true);
    block_map(soc->gic, 0x38800000);
    sysbus_mmio_map(SYS_BUS_DEVICE(soc->gic), 1, 0x38880000);

    for (unsigned core = 0; core < cores; core++) {
        connect_cpu_to_gic(soc, core);
    }
}

static void create_system_control(Imx8mq *soc)
{
    Imx8mqRegs *gpc = bank_create(soc, "gpc", TYPE_IMX8MQ_GPC, 0x303a0000);
    Imx8mqRegs *anatop =
        bank_create(soc, "anatop", TYPE_IMX8MQ_ANATOP, 0x30360000);

    soc->src = bank_create(soc, "src", TYPE_IMX8MQ_SRC, 0x30390000);
    for (int core = 0; core < IMX8MQ_CORES; core++) {
        wire(gpc, "core-power", soc->src, "core-power", core);
    }

    soc->ccm = bank_create(soc, "ccm", TYPE_IMX8MQ_CCM, IMX8MQ_CCM_BASE);
    imx8mq_ccm_connect_plls(soc->ccm, anatop);
    soc->sctr = bank_create(soc, "sctr", TYPE_IMX8MQ_SCTR, IMX8MQ_SCTR_BASE);
    block_connect(soc, DEVICE(soc->sctr), 0, 47);
    wire(soc->ccm, "counter-clock", soc->sctr, "clock", 0);

    bank_create(soc, "iomuxc", TYPE_IMX8MQ_REGS, 0x30330000);
    for (int i = 0; i < 3; i++) {
        block_map(block_new(soc, "wdog[*]", TYPE_IMX8MQ_WDOG),
                  0x30280000 + i * SLOT_SIZE);
    }
}

static void create_lasting_state(Imx8mq *soc)
{
    DeviceState *ocotp = block_new(soc, "ocotp", TYPE_IMX8MQ_OCOTP);

    if (soc->fuses_file) {
        qdev_prop_set_string(ocotp, "file", soc->fuses_file);
    }
    block_map(ocotp, 0x30350000);
    wire(soc->ccm, "ocotp-clock", ocotp, "clock", 0);

    block_map(block_new(soc, "snvs", TYPE_IMX7_SNVS), 0x30370000);
    soc->snvs_gpr = block_new(soc, "snvs-gpr", TYPE_IMX8MQ_SNVS_GPR);
    sysbus_realize_and_unref(SYS_BUS_DEVICE(soc->snvs_gpr), &error_fatal);
    sysbus_mmio_map_overlap(SYS_BUS_DEVICE(soc->snvs_gpr), 0, 0x30370090, 1);
    wire(soc->ccm, "snvs-clock", soc->snvs_gpr, "clock", 0);
}

static void create_slow_io(Imx8mq *soc, uint32_t gpio1_pull_downs)
{
    static const hwaddr uarts[] = { 0x30860000, 0x30890000, 0x30880000,
                                    0x30a60000 };

    for (size_t i = 0; i < ARRAY_SIZE(uarts); i++) {
        DeviceState *uart = block_new(soc, "uart[*]", TYPE_IMX_SERIAL);

        qdev_prop_set_chr(uart, "chardev", serial_hd(i));
        block_connect(soc, block_map(uart, uarts[i]), 0, 26 + i);
    }
    for (int i = 0; i < 4; i++) {
        DeviceState *i2c = block_new(soc, "i2c[*]", TYPE_IMX_I2C);

        block_map(i2c, 0x30a20000 + i * SLOT_SIZE);
        block_connect(soc, i2c, 0, 35 + i);
    }
    for (int i = 0; i < 5; i++) {
        DeviceState *gpio = block_new(soc, "gpio[*]", TYPE_IMX_GPIO);

        if (i == 0) {
            qdev_prop_set_uint32(gpio, "pull-downs", gpio1_pull_downs);
            soc->gpio1 = gpio;
        } else if (i == 1) {
            soc->gpio2 = gpio;
        }
        qdev_prop_set_bit(gpio, "has-upper-pin-irq", true);
        block_map(gpio, 0x30200000 + i * SLOT_SIZE);
        block_connect(soc, gpio, 0, 64 + 2 * i);
        block_connect(soc, gpio, 1, 65 + 2 * i);
    }
}

static DeviceState *dma_master_new(Imx8mq *soc, const char *name,
                                   const char *type, const char *link,
                                   Imx8mqMaster master)
{
    DeviceState *dev = block_new(soc, name, type);

    object_property_set_link(OBJECT(dev), link,
                             OBJECT(imx8mq_bus_view(soc->bus, master)),
                             &error_abort);
    return dev;
}

static void create_dma_masters(Imx8mq *soc)
{
    soc->usdhc1 = dma_master_new(soc, "usdhc1", TYPE_IMX8MQ_USDHC, "dma",
                                 IMX8MQ_MASTER_USDHC1);
    block_connect(soc, block_map(soc->usdhc1, 0x30b40000), 0, 22);

    soc->enet = dma_master_new(soc, "enet", TYPE_IMX8MQ_ENET, "dma-mr",
                               IMX8MQ_MASTER_ENET);
    qemu_configure_nic_device(soc->enet, true, NULL);
    block_map(soc->enet, 0x30be0000);
    for (int line = 0; line < 4; line++) {
        block_connect(soc, soc->enet, line, 118 + line);
    }
    wire(soc->ccm, "enet-clock", soc->enet, "clock", 0);
    wire(soc->ccm, "enet-ref-clock", soc->enet, "ref-clock", 0);
}

void imx8mq_create(Imx8mq *soc, MachineState *machine, MemoryRegion *dram,
                   unsigned enet_sa_index, uint32_t gpio1_pull_downs)
{
    soc->machine = machine;
    create_memories(soc, dram);
    create_bus(soc, enet_sa_index);
    create_cpus(soc);
    create_gic(soc);
    create_system_control(soc);
    create_lasting_state(soc);
    create_slow_io(soc, gpio1_pull_downs);
    create_dma_masters(soc);
}
