/*
 * The i.MX8MQ's GPU, VPU, PCIe and MIPI blocks, as far as their drivers need to
 * find them. None draws, decodes, captures or makes DMA.
 *
 * A block answers only while it has power, clocks and no reset. Until then, a
 * core that reaches for it waits.
 *
 * Sources: Linux 6.12 imx8mq.dtsi, gpcv2.c, reset-imx7.c, imx8m-blk-ctrl.c,
 * etnaviv, pci-imx6.c, nwl-dsi.c and phy-fsl-imx8-mipi-dphy.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "hw/misc/imx8mq_ccm.h"
#include "hw/misc/imx8mq_domains.h"
#include "hw/misc/imx8mq_stall.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/pci/pci_host.h"
#include "hw/pci-host/designware.h"
#include "qapi/error.h"
#include "qemu/units.h"

#define TYPE_IMX8MQ_PCIE "imx8mq-pcie"

#define SRC_MIPI_DSI 0x28
#define DSI_PCLK_RUNS BIT(5)
#define PCIE_PHY_IN_RESET (BIT(1) | BIT(2))
#define PCIE_TRAINS BIT(6)

#define GPR_PCIE_TYPES 0x30
#define PCIE_CLOCK_FROM_PAD BIT(9)
#define PCIE_LINK_STATE 0x72c
#define PCIE_LINK_UP BIT(4)

#define VPU_RELEASED 0x0
#define VPU_CLOCKED 0x4

typedef struct Domains Domains;

typedef struct BlockKind {
    const char *name;
    hwaddr base;
    hwaddr size;
    unsigned domain;
    uint8_t gates[2]; /* 0 is none */
    /* Each hook is optional, and is given the block's unit. */
    bool (*is_released)(Domains *d, unsigned unit);
    uint32_t (*read)(hwaddr offset, uint32_t written);
    unsigned unit;
} BlockKind;

typedef struct Block {
    const BlockKind *kind;
    MemoryRegion regs;
    MemoryRegion silence;
    uint32_t written[KiB]; /* a block repeats its first 4 KiB */
} Block;

static const struct {
    hwaddr src;
    hwaddr gpr;
    unsigned type_shift;
    int spi; /* MSI's and INTD's, followed by INTC to INTA */
} ports[] = { { 0x2c, 0x38, 12, 122 }, { 0x48, 0x40, 8, 74 } };

enum {
    GPU,
    VPU_CONTROL,
    G1,
    G2,
    DSI,
    CSI1,
    CSI2,
    PCIE1,
    PCIE2,
    BLOCKS
};

typedef struct Watch {
    Notifier notifier;
    Domains *domains;
} Watch;

typedef struct Link {
    Domains *domains;
    unsigned port;
    MemoryRegion state;
} Link;

struct Domains {
    Imx8mqControllers controllers;
    Block blocks[BLOCKS];
    Link links[ARRAY_SIZE(ports)];
    Watch watches[3];
};

/* A GC7000L that is always idle. */
static uint32_t gpu_read(hwaddr offset, uint32_t written)
{
    switch (offset) {
    case 0x00:
        return written | BIT(16) | BIT(17);
    case 0x04:
        return 0x7fffffff;
    case 0x20:
        return 0x7000;
    case 0x24:
        return 0x6214;
    default:
        return written;
    }
}

static bool decoder_is_released(Domains *d, unsigned bit)
{
    const uint32_t *control = d->blocks[VPU_CONTROL].written;

    return control[VPU_RELEASED / 4] & control[VPU_CLOCKED / 4] & BIT(bit);
}

static bool dsi_is_released(Domains *d, unsigned unused)
{
    return IMX8MQ_REG(d->controllers.src, SRC_MIPI_DSI) & DSI_PCLK_RUNS;
}

/* The PHY follows the host's registers, and its PLL locks at once. */
static uint32_t dsi_read(hwaddr offset, uint32_t written)
{
    return offset == 0x330 ? 1 : written;
}

static bool pcie_is_released(Domains *d, unsigned port)
{
    return !(IMX8MQ_REG(d->controllers.src, ports[port].src) &
             PCIE_PHY_IN_RESET);
}

static const BlockKind kinds[BLOCKS] = {
    [GPU] = { "gpu",
              0x38000000,
              256 * KiB,
              IMX8MQ_DOMAIN_GPU,
              { 87 },
              .read = gpu_read },
    [VPU_CONTROL] = { "vpu-control",
                      0x38320000,
                      64 * KiB,
                      IMX8MQ_DOMAIN_VPU,
                      { 99 } },
    [G1] = { "vpu-g1",
             0x38300000,
             64 * KiB,
             IMX8MQ_DOMAIN_VPU,
             { 99, 86 },
             decoder_is_released,
             .unit = 1 },
    [G2] = { "vpu-g2",
             0x38310000,
             64 * KiB,
             IMX8MQ_DOMAIN_VPU,
             { 99, 90 },
             decoder_is_released,
             .unit = 0 },
    [DSI] = { "dsi",
              0x30a00000,
              KiB,
              IMX8MQ_DOMAIN_DSI,
              { 0 },
              dsi_is_released,
              dsi_read },
    [CSI1] = { "csi1", 0x30a70000, 4 * KiB, IMX8MQ_DOMAIN_CSI1 },
    [CSI2] = { "csi2", 0x30b60000, 4 * KiB, IMX8MQ_DOMAIN_CSI2 },
    [PCIE1] = { "pcie1",
                0x33800000,
                4 * MiB,
                IMX8MQ_DOMAIN_PCIE1,
                { 37 },
                pcie_is_released,
                .unit = 0 },
    [PCIE2] = { "pcie2",
                0x33c00000,
                4 * MiB,
                IMX8MQ_DOMAIN_PCIE2,
                { 100 },
                pcie_is_released,
                .unit = 1 },
};

static bool block_answers(Domains *d, const BlockKind *kind)
{
    for (size_t i = 0; i < ARRAY_SIZE(kind->gates) && kind->gates[i]; i++) {
        if (!imx8mq_ccm_gate_is_open(d->controllers.ccm,
                                     CCM_GATE(kind->gates[i]))) {
            return false;
        }
    }
    return imx8mq_gpc_domain_works(d->controllers.gpc, kind->domain) &&
           (!kind->is_released || kind->is_released(d, kind->unit));
}

static void domains_update(Domains *d)
{
    for (Block *block = d->blocks; block < &d->blocks[BLOCKS]; block++) {
        bool answers = block_answers(d, block->kind);

        if (!imx8mq_gpc_domain_works(d->controllers.gpc, block->kind->domain)) {
            memset(block->written, 0, sizeof(block->written));
        }
        if (answers && block->silence.enabled) {
            imx8mq_stall_end();
        }
        memory_region_set_enabled(&block->silence, !answers);
    }
}

static void domains_on_change(Notifier *notifier, void *unused)
{
    domains_update(container_of(notifier, Watch, notifier)->domains);
}

static uint64_t block_read(void *opaque, hwaddr offset, unsigned size)
{
    Block *block = opaque;
    uint32_t written = block->written[offset / 4 % KiB];

    return block->kind->read ? block->kind->read(offset, written) : written;
}

static void block_write(void *opaque, hwaddr offset, uint64_t value,
                        unsigned size)
{
    Block *block = opaque;

    block->written[offset / 4 % KiB] = value;
    if (block->kind == &kinds[VPU_CONTROL]) {
        domains_update(container_of(block, Domains, blocks[VPU_CONTROL]));
    }
}

static const MemoryRegionOps block_ops = {
    .read = block_read,
    .write = block_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .impl.min_access_size = 4,
    .impl.max_access_size = 4,
};

/* It trains as if a card were fitted, though none shows on the bus. */
static uint64_t link_read(void *opaque, hwaddr offset, unsigned size)
{
    Link *link = opaque;
    Imx8mqControllers *c = &link->domains->controllers;
    unsigned type = extract32(IMX8MQ_REG(c->gpr, GPR_PCIE_TYPES),
                              ports[link->port].type_shift, 4);
    bool up =
        type == PCI_EXP_TYPE_ROOT_PORT &&
        (IMX8MQ_REG(c->gpr, ports[link->port].gpr) & PCIE_CLOCK_FROM_PAD) &&
        (IMX8MQ_REG(c->src, ports[link->port].src) & PCIE_TRAINS);

    return up ? PCIE_LINK_UP : 0;
}

static void link_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
}

static const MemoryRegionOps link_ops = {
    .read = link_read,
    .write = link_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
};

static void create_pcie(Domains *d, Object *owner, DeviceState *gic,
                        const BlockKind *kind)
{
    SysBusDevice *host = SYS_BUS_DEVICE(qdev_new(TYPE_IMX8MQ_PCIE));
    Link *link = &d->links[kind->unit];
    int spi = ports[kind->unit].spi;

    object_property_add_child(owner, kind->name, OBJECT(host));
    sysbus_realize_and_unref(host, &error_fatal);
    sysbus_mmio_map(host, 0, kind->base);
    /* With no card, only the root port interrupts: by INTA, or by MSI. */
    sysbus_connect_irq(host, 0, qdev_get_gpio_in(gic, spi + 3));
    sysbus_connect_irq(host, 4, qdev_get_gpio_in(gic, spi));

    link->domains = d;
    link->port = kind->unit;
    memory_region_init_io(&link->state, owner, &link_ops, link, "link", 4);
    memory_region_add_subregion_overlap(
        get_system_memory(), kind->base + PCIE_LINK_STATE, &link->state, 1);
}

void imx8mq_domains_create(Object *owner, Imx8mqControllers controllers,
                           DeviceState *gic)
{
    Imx8mqRegs *watched[] = { controllers.gpc, controllers.src,
                              controllers.ccm };
    MemoryRegion *memory = get_system_memory();
    Domains *d = g_new0(Domains, 1);

    d->controllers = controllers;
    for (int i = 0; i < BLOCKS; i++) {
        const BlockKind *kind = &kinds[i];
        Block *block = &d->blocks[i];

        block->kind = kind;
        if (i == PCIE1 || i == PCIE2) {
            create_pcie(d, owner, gic, kind);
        } else {
            memory_region_init_io(&block->regs, owner, &block_ops, block,
                                  kind->name, kind->size);
            memory_region_add_subregion(memory, kind->base, &block->regs);
        }
        imx8mq_stall_region_init(&block->silence, owner, kind->size);
        memory_region_add_subregion_overlap(memory, kind->base, &block->silence,
                                            2);
    }
    for (size_t i = 0; i < ARRAY_SIZE(watched); i++) {
        d->watches[i] = (Watch){ { .notify = domains_on_change }, d };
        notifier_list_add(&watched[i]->changed, &d->watches[i].notifier);
    }
}

/* QEMU's own host calls every root bus the same, so there could be only one. */
static const char *pcie_root_bus_path(PCIHostState *host, PCIBus *bus)
{
    return object_get_canonical_path_component(OBJECT(host));
}

static void pcie_class_init(ObjectClass *oc, void *data)
{
    PCI_HOST_BRIDGE_CLASS(oc)->root_bus_path = pcie_root_bus_path;
}

static const TypeInfo pcie_types[] = { {
    .name = TYPE_IMX8MQ_PCIE,
    .parent = TYPE_DESIGNWARE_PCIE_HOST,
    .class_init = pcie_class_init,
} };

DEFINE_TYPES(pcie_types)
