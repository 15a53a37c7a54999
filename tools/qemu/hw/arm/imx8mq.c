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
#include "hw/arm/imx8mq_rom.h"
#include "hw/char/imx_serial.h"
#include "hw/gpio/imx_gpio.h"
#include "hw/i2c/imx_i2c.h"
#include "hw/intc/arm_gicv3.h"
#include "hw/misc/imx8mq_ddr.h"
#include "hw/misc/imx8mq_domains.h"
#include "hw/misc/imx8mq_stall.h"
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
#define CAAM_BASE 0x30900000
#define PERIPHERALS_BASE 0x30000000
#define PERIPHERALS_SIZE (256 * MiB)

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

static DeviceState *logic_create(Imx8mq *soc, const char *name,
                                 const char *type)
{
    DeviceState *dev = block_new(soc, name, type);

    sysbus_realize_and_unref(SYS_BUS_DEVICE(dev), &error_fatal);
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

/*
 * The controller ignores the address bits above the fitted size. Set up for
 * more ranks than there are, it loses one more.
 */
static void map_dram(MemoryRegion *dram, unsigned ignored_bit)
{
    uint64_t fitted = memory_region_size(dram);
    uint64_t piece = ignored_bit ? BIT_ULL(ignored_bit) : fitted;

    for (hwaddr offset = 0; offset < IMX8MQ_DRAM_WINDOW; offset += piece) {
        MemoryRegion *alias = g_new(MemoryRegion, 1);

        memory_region_init_alias(alias, NULL, "dram", dram,
                                 (offset % fitted) & ~piece, piece);
        memory_region_add_subregion(get_system_memory(),
                                    IMX8MQ_DRAM_BASE + offset, alias);
    }
}

static void create_memories(Imx8mq *soc)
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

    for (size_t i = 0; i < ARRAY_SIZE(srams); i++) {
        memory_region_init_ram(&soc->srams[i], NULL, srams[i].name,
                               srams[i].size, &error_fatal);
        memory_region_add_subregion(memory, srams[i].base, &soc->srams[i]);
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

    soc->rdc = guards.rdc;
    soc->gpr = guards.gpr;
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
    imx8mq_stall_init(first_cpu);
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
        int line = i * soc->machine->smp.cpus + core;
        qemu_irq input = qdev_get_gpio_in(cpu, cpu_inputs[i]);

        /* Virtual interrupts come from the core's own interface. */
        if (cpu_inputs[i] == ARM_CPU_IRQ || cpu_inputs[i] == ARM_CPU_FIQ) {
            qdev_connect_gpio_out(soc->gic_gate, line, input);
            input = qdev_get_gpio_in(soc->gic_gate, line);
        }
        sysbus_connect_irq(SYS_BUS_DEVICE(soc->gic), line, input);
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
    soc->gic_gate = logic_create(soc, "gic-gate", TYPE_IMX8MQ_GIC_GATE);

    for (unsigned core = 0; core < cores; core++) {
        connect_cpu_to_gic(soc, core);
    }
}

static void create_system_control(Imx8mq *soc)
{
    Imx8mqRegs *gpc = bank_create(soc, "gpc", TYPE_IMX8MQ_GPC, IMX8MQ_GPC_BASE);
    Imx8mqRegs *anatop =
        bank_create(soc, "anatop", TYPE_IMX8MQ_ANATOP, IMX8MQ_ANATOP_BASE);
    Imx8mqRegs *ccm = bank_create(soc, "ccm", TYPE_IMX8MQ_CCM, IMX8MQ_CCM_BASE);

    soc->gpc = gpc;
    soc->src = bank_create(soc, "src", TYPE_IMX8MQ_SRC, IMX8MQ_SRC_BASE);
    for (int core = 0; core < IMX8MQ_CORES; core++) {
        wire(gpc, "core-power", soc->src, "core-power", core);
    }

    imx8mq_ccm_connect(ccm, soc->rdc, &soc->ccm_switches);
    imx8mq_gpc_connect(gpc, ccm);
    imx8mq_domains_create(OBJECT(soc->machine),
                          (Imx8mqControllers){ gpc, soc->src, ccm, soc->gpr },
                          soc->gic);
    soc->clocks = logic_create(soc, "clocks", TYPE_IMX8MQ_CLOCKS);
    imx8mq_clocks_connect(
        soc->clocks, ccm, anatop,
        bank_create(soc, "xtalosc", TYPE_IMX8MQ_REGS, 0x30270000));
    wire(soc->clocks, "gic", soc->gic_gate, "clock", 0);

    soc->sctr = bank_create(soc, "sctr", TYPE_IMX8MQ_SCTR, IMX8MQ_SCTR_BASE);
    block_connect(soc, DEVICE(soc->sctr), 0, 47);
    wire(soc->clocks, "counter", soc->sctr, "clock", 0);
}

static void create_pads_and_watchdogs(Imx8mq *soc)
{
    soc->iomuxc =
        bank_create(soc, "iomuxc", TYPE_IMX8MQ_IOMUXC, IMX8MQ_IOMUXC_BASE);
    imx8mq_iomuxc_connect(soc->iomuxc, soc->gpio1, soc->gpr);

    for (int i = 0; i < IMX8MQ_WDOGS; i++) {
        DeviceState *wdog = block_new(soc, "wdog[*]", TYPE_IMX8MQ_WDOG);

        block_map(wdog, IMX8MQ_WDOG_BASE(i));
        qdev_connect_gpio_out_named(soc->clocks, "wdog", i,
                                    qdev_get_gpio_in_named(wdog, "clock", 0));
        qdev_connect_gpio_out_named(
            wdog, "wdog-b", 0,
            qdev_get_gpio_in_named(DEVICE(soc->iomuxc), "wdog-b", i));
        if (i == 0) {
            soc->wdog1 = wdog;
        }
    }
}

static void create_lasting_state(Imx8mq *soc)
{
    DeviceState *ocotp = block_new(soc, "ocotp", TYPE_IMX8MQ_OCOTP);

    if (soc->fuses_file) {
        qdev_prop_set_string(ocotp, "file", soc->fuses_file);
    }
    soc->ocotp = IMX8MQ_REGS(ocotp);
    imx8mq_ocotp_connect(soc->ocotp, &soc->part);
    block_map(ocotp, 0x30350000);
    wire(soc->clocks, "ocotp", ocotp, "clock", 0);

    soc->snvs =
        block_map(block_new(soc, "snvs", TYPE_IMX8MQ_SNVS), IMX8MQ_SNVS_BASE);
    imx8mq_snvs_connect(soc->snvs, soc->ocotp);
    wire(soc->clocks, "snvs", soc->snvs, "clock", 0);
}

static void create_slow_io(Imx8mq *soc)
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
        if (i == 0) {
            soc->i2c1 = IMX_I2C(i2c)->bus;
        }
    }
    for (int i = 0; i < 5; i++) {
        DeviceState *gpio = block_new(soc, "gpio[*]", TYPE_IMX_GPIO);

        if (i == 0) {
            soc->gpio1 = gpio;
        } else if (i == 1) {
            soc->gpio2 = gpio;
        } else if (i == 2) {
            soc->gpio3 = gpio;
        }
        qdev_prop_set_bit(gpio, "has-upper-pin-irq", true);
        block_map(gpio, IMX8MQ_GPIO_BASE(i));
        block_connect(soc, gpio, 0, 64 + 2 * i);
        block_connect(soc, gpio, 1, 65 + 2 * i);
    }
    block_connect(
        soc, DEVICE(bank_create(soc, "lcdif", TYPE_IMX8MQ_LCDIF, 0x30320000)),
        0, 5);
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

static void create_caam(Imx8mq *soc)
{
    static const int spis[IMX8MQ_CAAM_RINGS] = { 105, 106, 114 };
    DeviceState *caam = dma_master_new(soc, "caam", TYPE_IMX8MQ_CAAM, "dma",
                                       IMX8MQ_MASTER_CAAM);

    soc->caam = caam;
    imx8mq_caam_connect(caam, soc->snvs);
    block_map(caam, CAAM_BASE);
    for (int ring = 0; ring < IMX8MQ_CAAM_RINGS; ring++) {
        block_connect(soc, caam, ring, spis[ring]);
    }
    sysbus_mmio_map_overlap(
        SYS_BUS_DEVICE(logic_create(soc, "trng", TYPE_IMX8MQ_TRNG)), 0,
        CAAM_BASE + IMX8MQ_TRNG_OFFSET, 1);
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
    wire(soc->clocks, "enet", soc->enet, "clock", 0);
    wire(soc->clocks, "enet-ref", soc->enet, "ref-clock", 0);
    wire(soc->clocks, "enet-ref-exact", soc->enet, "ref-clock-exact", 0);
    wire(soc->clocks, "enet-timer", soc->enet, "timer-clock", 0);
    wire(soc->gpr, "enet-clock-from-ccm", soc->enet, "ref-clock-selected", 0);
    wire(soc->gpr, "enet-awake", soc->enet, "awake", 0);
    wire(soc->iomuxc, "mdio-out", soc->enet, "mdio-out", 0);
    wire(soc->iomuxc, "mdio-in", soc->enet, "mdio-in", 0);
    wire(soc->iomuxc, "enet-tx", soc->enet, "tx-pads", 0);
    wire(soc->iomuxc, "enet-rx", soc->enet, "rx-pads", 0);
    wire(soc->iomuxc, "enet-rx-levels", soc->enet, "phy-straps", 0);
}

static void create_rom(Imx8mq *soc)
{
    soc->rom =
        block_map(block_new(soc, "rom", TYPE_IMX8MQ_ROM), IMX8MQ_ROM_BASE);
    imx8mq_rom_connect(soc->rom, soc->ocotp, soc->caam);
    if (soc->boot_rom) {
        sysbus_mmio_map_overlap(SYS_BUS_DEVICE(soc->rom), 1,
                                IMX8MQ_ROM_BASE + IMX8MQ_ROM_CALLS, 1);
    }
}

static void create_ddr(Imx8mq *soc)
{
    Imx8mqRegs *ddrc = bank_create(soc, "ddrc", TYPE_IMX8MQ_DDRC, 0x3d400000);

    soc->ddrphy = bank_create(soc, "ddrphy", TYPE_IMX8MQ_DDRPHY, 0x3c000000);
    imx8mq_ddrphy_connect(soc->ddrphy, soc->src, soc->gpc, soc->clocks);
    imx8mq_ddrc_connect(ddrc, soc->ddrphy);
    sysbus_mmio_map_overlap(SYS_BUS_DEVICE(ddrc), 1, IMX8MQ_DRAM_BASE, 1);
}

void imx8mq_create(Imx8mq *soc, MachineState *machine, MemoryRegion *dram,
                   unsigned enet_sa_index)
{
    soc->machine = machine;
    create_memories(soc);
    map_dram(dram, soc->dram_ignored_bit);
    create_bus(soc, enet_sa_index);
    create_cpus(soc);
    create_gic(soc);
    create_system_control(soc);
    create_lasting_state(soc);
    create_slow_io(soc);
    create_pads_and_watchdogs(soc);
    create_dma_masters(soc);
    create_caam(soc);
    create_rom(soc);
    if (soc->boot_rom) {
        create_ddr(soc);
    }
}
