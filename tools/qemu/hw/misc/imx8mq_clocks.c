/*
 * The i.MX8MQ's clock tree, from the PLLs to the blocks that are modelled
 *
 * Sources: Linux 5.10 clk-imx8mq.c, NXP SDK fsl_clock.h. Of the DRAM's clock:
 * U-Boot 2025.01 clock_slice.c and ddrphy_utils.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_ccm.h"
#include "hw/misc/imx8mq_system.h"

#define OSCILLATOR_HZ 25000000
/* In XTALOSC's OSC25M_CTL_CFG. The SDK divides only the PLLs' input by it. */
#define OSC_DIVIDER(xtalosc) (extract32(IMX8MQ_REG(xtalosc, 0), 8, 5) + 1)
#define RGMII_HZ 125000000

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqClocks, IMX8MQ_CLOCKS)

struct Imx8mqClocks {
    SysBusDevice parent_obj;

    Imx8mqRegs *ccm;
    Imx8mqRegs *anatop;
    Imx8mqRegs *xtalosc;
    Notifier ccm_changed;
    Notifier anatop_changed;
    Notifier xtalosc_changed;
    qemu_irq enet;
    qemu_irq enet_ref;
    qemu_irq enet_ref_exact;
    qemu_irq enet_timer;
    qemu_irq counter;
    qemu_irq ocotp;
    qemu_irq snvs;
    qemu_irq gic;
    qemu_irq wdog[IMX8MQ_WDOGS];
};

typedef struct Source {
    unsigned sys_pll;
    unsigned divider;
} Source;

/*
 * Source 0 of a root is the oscillator. The sources that are not listed (the
 * other PLLs, and external clocks) count as stopped.
 */
static const Source root_sources[CCM_ROOTS][8] = {
    [CCM_ROOT_ENET_AXI] = { [1] = { 1, 3 }, { 1, 1 }, { 2, 4 }, { 2, 5 } },
    [CCM_ROOT_DRAM_ALT] = { [1] = { 1, 1 },
                            [2] = { 1, 8 },
                            [3] = { 2, 2 },
                            [4] = { 2, 4 },
                            [5] = { 1, 2 },
                            [7] = { 1, 3 } },
    [CCM_ROOT_ENET_REF] = { [1] = { 2, 8 }, { 2, 2 }, { 2, 10 }, { 1, 5 } },
    [CCM_ROOT_ENET_TIMER] = { [1] = { 2, 10 } },
    [CCM_ROOT_GIC] = { [1] = { 2, 5 }, { 1, 20 }, { 2, 10 }, { 2, 5 } },
    [CCM_ROOT_WDOG] = { [1] = { 1, 6 },
                        [2] = { 1, 5 },
                        [4] = { 2, 8 },
                        [6] = { 1, 10 },
                        [7] = { 2, 6 } },
};

static uint64_t source_rate(Imx8mqClocks *s, Source source)
{
    /* A PLL's gate is followed by those of its dividers. */
    static const uint8_t pll_gates[] = { [1] = 16, [2] = 25 };
    unsigned gate = pll_gates[source.sys_pll];
    unsigned output = imx8mq_anatop_sys_pll_output(source.divider);

    if (!imx8mq_ccm_gate_is_open(s->ccm, CCM_PLL_GATE(gate)) ||
        !imx8mq_ccm_gate_is_open(s->ccm, CCM_PLL_GATE(gate + output))) {
        return 0;
    }
    return imx8mq_anatop_sys_pll_rate(s->anatop,
                                      OSCILLATOR_HZ / OSC_DIVIDER(s->xtalosc),
                                      source.sys_pll, source.divider);
}

static uint64_t root_rate(Imx8mqClocks *s, unsigned number)
{
    uint32_t root = IMX8MQ_REG(s->ccm, CCM_ROOT(number));
    unsigned n = FIELD_EX32(root, ROOT, SOURCE);
    uint64_t rate = n == 0 ? OSCILLATOR_HZ : 0;

    if (!FIELD_EX32(root, ROOT, ENABLE)) {
        return 0;
    }
    if (root_sources[number][n].sys_pll) {
        rate = source_rate(s, root_sources[number][n]);
    }
    rate /= FIELD_EX32(root, ROOT, PRE_DIVIDER) + 1;
    return rate / (FIELD_EX32(root, ROOT, POST_DIVIDER) + 1);
}

/* The PHY multiplies the PLL's clock, but not the one that bypasses it. */
uint64_t imx8mq_clocks_dram_transfers(DeviceState *clocks)
{
    Imx8mqClocks *s = IMX8MQ_CLOCKS(clocks);
    uint32_t select = IMX8MQ_REG(s->ccm, CCM_ROOT(CCM_ROOT_DRAM_SELECT));

    if (FIELD_EX32(select, ROOT, SOURCE)) {
        return root_rate(s, CCM_ROOT_DRAM_ALT);
    }
    return 4 * imx8mq_anatop_dram_pll_rate(
                   s->anatop, OSCILLATOR_HZ / OSC_DIVIDER(s->xtalosc));
}

static bool is_open(Imx8mqClocks *s, unsigned gate)
{
    return imx8mq_ccm_gate_is_open(s->ccm, CCM_GATE(gate));
}

static void clocks_update(Imx8mqClocks *s)
{
    uint64_t reference = root_rate(s, CCM_ROOT_ENET_REF);

    qemu_set_irq(s->enet_ref_exact, reference == RGMII_HZ);
    qemu_set_irq(s->enet_ref, reference != 0);
    qemu_set_irq(s->enet_timer, root_rate(s, CCM_ROOT_ENET_TIMER) != 0);
    qemu_set_irq(s->enet, is_open(s, CCM_GATE_ENET1) &&
                              is_open(s, CCM_GATE_SIM_ENET) &&
                              root_rate(s, CCM_ROOT_ENET_AXI));
    qemu_set_irq(s->counter, is_open(s, CCM_GATE_SCTR));
    qemu_set_irq(s->ocotp, is_open(s, CCM_GATE_OCOTP));
    qemu_set_irq(s->snvs, is_open(s, CCM_GATE_SNVS));
    qemu_set_irq(s->gic,
                 is_open(s, CCM_GATE_GIC) && root_rate(s, CCM_ROOT_GIC));
    for (unsigned n = 0; n < IMX8MQ_WDOGS; n++) {
        qemu_set_irq(s->wdog[n], is_open(s, CCM_GATE_WDOG1 + n) &&
                                     root_rate(s, CCM_ROOT_WDOG));
    }
}

static void clocks_on_ccm_change(Notifier *notifier, void *unused)
{
    clocks_update(container_of(notifier, Imx8mqClocks, ccm_changed));
}

static void clocks_on_anatop_change(Notifier *notifier, void *unused)
{
    clocks_update(container_of(notifier, Imx8mqClocks, anatop_changed));
}

static void clocks_on_xtalosc_change(Notifier *notifier, void *unused)
{
    clocks_update(container_of(notifier, Imx8mqClocks, xtalosc_changed));
}

void imx8mq_clocks_connect(DeviceState *clocks, Imx8mqRegs *ccm,
                           Imx8mqRegs *anatop, Imx8mqRegs *xtalosc)
{
    Imx8mqClocks *s = IMX8MQ_CLOCKS(clocks);

    s->ccm = ccm;
    s->anatop = anatop;
    s->xtalosc = xtalosc;
    s->xtalosc_changed.notify = clocks_on_xtalosc_change;
    s->ccm_changed.notify = clocks_on_ccm_change;
    s->anatop_changed.notify = clocks_on_anatop_change;
    notifier_list_add(&ccm->changed, &s->ccm_changed);
    notifier_list_add(&anatop->changed, &s->anatop_changed);
    notifier_list_add(&xtalosc->changed, &s->xtalosc_changed);
}

static void clocks_init(Object *obj)
{
    Imx8mqClocks *s = IMX8MQ_CLOCKS(obj);
    DeviceState *dev = DEVICE(obj);

    qdev_init_gpio_out_named(dev, &s->enet, "enet", 1);
    qdev_init_gpio_out_named(dev, &s->enet_ref, "enet-ref", 1);
    qdev_init_gpio_out_named(dev, &s->enet_ref_exact, "enet-ref-exact", 1);
    qdev_init_gpio_out_named(dev, &s->enet_timer, "enet-timer", 1);
    qdev_init_gpio_out_named(dev, &s->counter, "counter", 1);
    qdev_init_gpio_out_named(dev, &s->ocotp, "ocotp", 1);
    qdev_init_gpio_out_named(dev, &s->snvs, "snvs", 1);
    qdev_init_gpio_out_named(dev, &s->gic, "gic", 1);
    qdev_init_gpio_out_named(dev, s->wdog, "wdog", IMX8MQ_WDOGS);
}

static const TypeInfo clocks_types[] = { {
    .name = TYPE_IMX8MQ_CLOCKS,
    .parent = TYPE_SYS_BUS_DEVICE,
    .instance_size = sizeof(Imx8mqClocks),
    .instance_init = clocks_init,
} };

DEFINE_TYPES(clocks_types)
