/*
 * i.MX8MQ System Reset Controller
 *
 * Sources: TF-A 2.12 gpc_common.c, Linux 5.10 reset-imx7.c and imx_rproc.c.
 * Of SRSR: U-Boot 2025.01 mach-imx/cpu.c. Of DDRC_RCR: its ddr_init.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_system.h"
#include "target/arm/cpu.h"
#include "target/arm/system-counter.h"

#define SRC_A53RCR0 0x04
#define SRC_A53RCR1 0x08
#define SRC_M4RCR 0x0c
#define SRC_SRSR 0x5c
#define SRC_ENTRY_HIGH(core) (0x74 + 8 * (core))
#define SRC_ENTRY_LOW(core) (0x78 + 8 * (core))
#define SRC_DDRC_RCR 0x1000

/* A power-on reset and a core reset for each core. */
#define A53RCR0_RESET(core) (0x11U << (core))
#define A53RCR0_SELF_CLEARING 0xffU
#define A53RCR1_CORE0 BIT(0)
#define M4RCR_HOLD BIT(0)
#define M4RCR_SELF_CLEARING (BIT(1) | BIT(2))
#define M4RCR_ENABLE BIT(3)
#define DDRC_RCR_RESETS 0xf
#define SRSR_POWER_ON BIT(0)
#define SRSR_WDOG1 BIT(4)

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqSrc, IMX8MQ_SRC)

struct Imx8mqSrc {
    Imx8mqRegs parent_obj;

    bool powered[IMX8MQ_CORES];
    bool running[IMX8MQ_CORES];
    uint32_t next_srsr;
};

bool imx8mq_src_m4_running(Imx8mqRegs *src)
{
    uint32_t m4rcr = IMX8MQ_REG(src, SRC_M4RCR);

    return (m4rcr & M4RCR_ENABLE) && !(m4rcr & M4RCR_HOLD);
}

bool imx8mq_src_holds_ddr(Imx8mqRegs *src)
{
    return IMX8MQ_REG(src, SRC_DDRC_RCR) & DDRC_RCR_RESETS;
}

/* Causes add up until software clears them, or POR_B does. */
void imx8mq_src_note_reset(Imx8mqRegs *src, bool by_wdog1)
{
    IMX8MQ_SRC(src)->next_srsr =
        by_wdog1 ? IMX8MQ_REG(src, SRC_SRSR) | SRSR_WDOG1 : SRSR_POWER_ON;
}

static void core_lose_state(CPUState *cs, bool run)
{
    cpu_reset(cs);
    arm_system_counter_sync_cpu(ARM_CPU(cs));
    ARM_CPU(cs)->power_state = run ? PSCI_ON : PSCI_OFF;
    cs->halted = !run;
}

static void core_stop(CPUState *cs, run_on_cpu_data unused)
{
    core_lose_state(cs, false);
}

/* The boot ROM sends a core to its entry registers' address, in EL3. */
static void core_start(CPUState *cs, run_on_cpu_data entry)
{
    core_lose_state(cs, true);
    cpu_set_pc(cs, entry.target_ptr);
}

static void src_update_core(Imx8mqRegs *s, unsigned core, bool in_reset)
{
    Imx8mqSrc *src = IMX8MQ_SRC(s);
    CPUState *cs = qemu_get_cpu(core);
    bool enabled = IMX8MQ_REG(s, SRC_A53RCR1) & BIT(core);
    bool run = enabled && src->powered[core] && !in_reset;
    vaddr high = extract32(IMX8MQ_REG(s, SRC_ENTRY_HIGH(core)), 0, 16);
    vaddr low = extract32(IMX8MQ_REG(s, SRC_ENTRY_LOW(core)), 0, 22);

    if (cs && run != src->running[core]) {
        src->running[core] = run;
        async_run_on_cpu(cs, run ? core_start : core_stop,
                         RUN_ON_CPU_TARGET_PTR(high << 24 | low << 2));
    }
}

static void src_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t resets = offset == SRC_A53RCR0 ? value : 0;

    switch (offset) {
    case SRC_A53RCR0:
        value &= ~A53RCR0_SELF_CLEARING;
        break;
    case SRC_A53RCR1:
        value |= A53RCR1_CORE0;
        break;
    case SRC_M4RCR:
        value &= ~M4RCR_SELF_CLEARING;
        break;
    case SRC_SRSR:
        value = IMX8MQ_REG(s, offset) & ~value;
        break;
    default:
        break;
    }
    IMX8MQ_REG(s, offset) = value;

    for (unsigned core = 0; core < IMX8MQ_CORES; core++) {
        src_update_core(s, core, resets & A53RCR0_RESET(core));
        src_update_core(s, core, false);
    }
}

static void src_set_core_power(void *opaque, int core, int level)
{
    IMX8MQ_SRC(opaque)->powered[core] = level;
    src_update_core(opaque, core, false);
}

static void src_reset(Imx8mqRegs *s)
{
    Imx8mqSrc *src = IMX8MQ_SRC(s);

    for (unsigned core = 0; core < IMX8MQ_CORES; core++) {
        src->powered[core] = true;
        src->running[core] = core == 0;
    }
    IMX8MQ_REG(s, SRC_A53RCR1) = A53RCR1_CORE0;
    IMX8MQ_REG(s, SRC_M4RCR) = M4RCR_ENABLE | M4RCR_HOLD;
    IMX8MQ_REG(s, SRC_SRSR) = src->next_srsr;
}

static void src_init(Object *obj)
{
    qdev_init_gpio_in_named(DEVICE(obj), src_set_core_power, "core-power",
                            IMX8MQ_CORES);
}

static void src_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->reset = src_reset;
    rc->write = src_write;
}

static const TypeInfo src_types[] = { {
    .name = TYPE_IMX8MQ_SRC,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqSrc),
    .instance_init = src_init,
    .class_init = src_class_init,
} };

DEFINE_TYPES(src_types)
