/*
 * i.MX8MQ Clock Control Module
 *
 * Only the clocks of ENET, the system counter, OCOTP and SNVS have an effect.
 * Sources: Linux 5.10 clk-imx8mq.c, U-Boot 2025.01 clock_imx8mq.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/registerfields.h"

#define CCM_GATE(n) (0x4000 + 0x10 * (n))
#define CCM_GATES 192
#define GATE_ENET1 10
#define GATE_OCOTP 34
#define GATE_SCTR 57
#define GATE_SIM_ENET 64
#define GATE_SNVS 71
/* A domain can write only its own field, and the A53s are in domain 0. */
#define GATE_DOMAIN0 0x3

#define CCM_ROOTS 0x8000
#define CCM_ROOTS_END 0xc700
#define ROOT_STRIDE 0x80
#define ROOT_ENET_AXI 0x8880
#define ROOT_ENET_REF 0xa980
FIELD(ROOT, POST_DIVIDER, 0, 6)
FIELD(ROOT, PRE_DIVIDER, 16, 3)
FIELD(ROOT, SOURCE, 24, 3)
FIELD(ROOT, ENABLE, 28, 1)

#define OSCILLATOR_HZ 25000000
#define RGMII_HZ 125000000

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqCcm, IMX8MQ_CCM)

struct Imx8mqCcm {
    Imx8mqRegs parent_obj;

    Imx8mqRegs *anatop;
    Notifier ccm_changed;
    Notifier anatop_changed;
    qemu_irq enet_clock;
    qemu_irq enet_ref_clock;
    qemu_irq counter_clock;
    qemu_irq ocotp_clock;
    qemu_irq snvs_clock;
};

/*
 * Source 0 of a root is the oscillator. The sources that are not listed
 * (audio, video and external clocks) count as stopped.
 */
typedef struct RootSource {
    unsigned sys_pll;
    unsigned divider;
} RootSource;

static const RootSource enet_axi_sources[8] = {
    [1] = { 1, 3 },
    [2] = { 1, 1 },
    [3] = { 2, 4 },
    [4] = { 2, 5 },
};

static const RootSource enet_ref_sources[8] = {
    [1] = { 2, 8 },
    [2] = { 2, 2 },
    [3] = { 2, 10 },
    [4] = { 1, 5 },
};

static uint32_t root_rate(Imx8mqCcm *ccm, hwaddr offset,
                          const RootSource *sources)
{
    uint32_t root = IMX8MQ_REG(IMX8MQ_REGS(ccm), offset);
    unsigned n = FIELD_EX32(root, ROOT, SOURCE);
    uint32_t rate = n == 0 ? OSCILLATOR_HZ : 0;

    if (!FIELD_EX32(root, ROOT, ENABLE)) {
        return 0;
    }
    if (sources[n].sys_pll) {
        rate = imx8mq_anatop_sys_pll_rate(ccm->anatop, sources[n].sys_pll,
                                          sources[n].divider);
    }
    rate /= FIELD_EX32(root, ROOT, PRE_DIVIDER) + 1;
    return rate / (FIELD_EX32(root, ROOT, POST_DIVIDER) + 1);
}

static bool gate_is_open(Imx8mqCcm *ccm, unsigned gate)
{
    return IMX8MQ_REG(IMX8MQ_REGS(ccm), CCM_GATE(gate));
}

static void ccm_update(Imx8mqCcm *ccm)
{
    qemu_set_irq(ccm->enet_clock,
                 gate_is_open(ccm, GATE_ENET1) &&
                     gate_is_open(ccm, GATE_SIM_ENET) &&
                     root_rate(ccm, ROOT_ENET_AXI, enet_axi_sources) != 0);
    qemu_set_irq(ccm->enet_ref_clock,
                 root_rate(ccm, ROOT_ENET_REF, enet_ref_sources) == RGMII_HZ);
    qemu_set_irq(ccm->counter_clock, gate_is_open(ccm, GATE_SCTR));
    qemu_set_irq(ccm->ocotp_clock, gate_is_open(ccm, GATE_OCOTP));
    qemu_set_irq(ccm->snvs_clock, gate_is_open(ccm, GATE_SNVS));
}

static void ccm_on_change(Notifier *notifier, void *unused)
{
    ccm_update(container_of(notifier, Imx8mqCcm, ccm_changed));
}

static void ccm_on_anatop_change(Notifier *notifier, void *unused)
{
    ccm_update(container_of(notifier, Imx8mqCcm, anatop_changed));
}

void imx8mq_ccm_connect_plls(Imx8mqRegs *s, Imx8mqRegs *anatop)
{
    Imx8mqCcm *ccm = IMX8MQ_CCM(s);

    ccm->anatop = anatop;
    ccm->ccm_changed.notify = ccm_on_change;
    ccm->anatop_changed.notify = ccm_on_anatop_change;
    notifier_list_add(&s->changed, &ccm->ccm_changed);
    notifier_list_add(&anatop->changed, &ccm->anatop_changed);
}

static uint32_t ccm_read(Imx8mqRegs *s, hwaddr offset)
{
    return IMX8MQ_REG(s, offset & ~0xf);
}

static void ccm_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    if (offset >= CCM_GATE(0) && offset < CCM_GATE(CCM_GATES)) {
        value &= GATE_DOMAIN0;
    }
    imx8mq_regs_store_aliased(s, offset, value);
}

static void ccm_reset(Imx8mqRegs *s)
{
    for (unsigned gate = 0; gate < CCM_GATES; gate++) {
        IMX8MQ_REG(s, CCM_GATE(gate)) = gate == GATE_ENET1 ? 0 : GATE_DOMAIN0;
    }
    for (hwaddr root = CCM_ROOTS; root < CCM_ROOTS_END; root += ROOT_STRIDE) {
        IMX8MQ_REG(s, root) = R_ROOT_ENABLE_MASK;
    }
}

static void ccm_init(Object *obj)
{
    Imx8mqCcm *ccm = IMX8MQ_CCM(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_out_named(dev, &ccm->enet_clock, "enet-clock", 1);
    qdev_init_gpio_out_named(dev, &ccm->enet_ref_clock, "enet-ref-clock", 1);
    qdev_init_gpio_out_named(dev, &ccm->counter_clock, "counter-clock", 1);
    qdev_init_gpio_out_named(dev, &ccm->ocotp_clock, "ocotp-clock", 1);
    qdev_init_gpio_out_named(dev, &ccm->snvs_clock, "snvs-clock", 1);
}

static void ccm_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = ccm_reset;
    rc->read = ccm_read;
    rc->write = ccm_write;
}

static const TypeInfo ccm_types[] = { {
    .name = TYPE_IMX8MQ_CCM,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqCcm),
    .instance_init = ccm_init,
    .class_init = ccm_class_init,
} };

DEFINE_TYPES(ccm_types)
