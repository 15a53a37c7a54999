/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Holds the clocks that the monitor needs, from an RDC domain that Linux is not
 * in. Sources: NXP's MIMX8MQ6_cm4.h and fsl_clock.h, its M4 examples' board.c,
 * and U-Boot 2025.01's clock_imx8mq.h.
 */

#include <arch_helpers.h>
#include <lib/mmio.h>

#include <cna/sandbox_port.h>
#include <imx_rdc.h>
#include <mx8_private.h>
#include <platform_def.h>

#define GATE_COUNTER 57U
#define GATE_GIC     92U
#define ROOT_GIC     100U
#define ROOT_WDOG    114U

#define PLL_GATE(n) (IMX_CCM_BASE + 0x800U + 0x10U * (n))
#define PLL_GATES   39U
#define ALL_GATES   (PLL_GATES + 191U)
#define SET	    4U
#define CLEAR	    8U
/* Domain 2's field. Only this value holds for a domain that has no core. */
#define GATE_HELD   (MX8_GATE_ON << 8)

/* A gate takes a few cycles of its own clock. */
#define READS_TO_CLOSE 256U

#define ROOT_OSCILLATOR BIT_32(28)
#define ROOT_ACCESS(n)	(MX8_CCM_ROOT(n) + 0x70U)
#define ACCESS_DOMAIN_0 BIT_32(24)
#define ACCESS_DOMAIN_2 BIT_32(26)
#define ACCESS_LOCK	BIT_32(31)

static const uint32_t gates[] = {
	/* ENET and its bridge, SNVS, the first watchdog. */
	MX8_CCM_GATE(10U), MX8_CCM_GATE(64U), MX8_SNVS_GATE, MX8_WDOG_GATE,
	MX8_CCM_GATE(GATE_COUNTER), MX8_CCM_GATE(GATE_GIC),
	/* ANATOP, the CSU, the RDC, IOMUXC and the bridges to them. */
	MX8_CCM_GATE(1U), MX8_CCM_GATE(3U), MX8_CCM_GATE(49U),
	MX8_CCM_GATE(27U), MX8_CCM_GATE(28U), MX8_CCM_GATE(29U),
	MX8_CCM_GATE(30U), MX8_CCM_GATE(31U),
	/* System PLL 1 and its third; PLL 2, its eighth and its tenth. */
	PLL_GATE(16U), PLL_GATE(18U), PLL_GATE(25U), PLL_GATE(31U),
	PLL_GATE(32U)
};

static const uint8_t roots[] = { MX8_ROOT_ENET_AXI, MX8_ROOT_ENET_REF,
				 MX8_ROOT_ENET_TIMER, ROOT_GIC, ROOT_WDOG };

void mx8_open_gate(uintptr_t gate)
{
	mmio_write_32(gate, MX8_GATE_ON);
	/* It is open before its device, another slave, is accessed. */
	dsbsy();
}

void mx8_clocks_leave_plls(void)
{
	/* A root may glitch as it changes source. */
	mmio_write_32(MX8_CCM_GATE(GATE_GIC), MX8_GATE_OFF);
	mmio_write_32(MX8_CCM_ROOT(ROOT_GIC), ROOT_OSCILLATOR);
	mmio_write_32(MX8_CCM_GATE(GATE_GIC), MX8_GATE_ON);
	mmio_write_32(MX8_CCM_ROOT(ROOT_WDOG), ROOT_OSCILLATOR);
	dsbsy();
}

/* An access counts for the domain that the cores are in as it arrives. */
static void join(uint32_t domain)
{
	dsbsy();
	mmio_write_32(MDAn(RDC_MDA_A53), domain);
	(void)mmio_read_32(MDAn(RDC_MDA_A53));
	dsbsy();
}

static uintptr_t any_gate(uint32_t i)
{
	return (i < PLL_GATES) ? PLL_GATE(i) : MX8_CCM_GATE(i - PLL_GATES);
}

void mx8_lock_clocks(void)
{
	uint8_t raised[ALL_GATES];

	/* Domain 0 is about to have no core, and its clocks must run on. */
	for (uint32_t i = 0U; i < ALL_GATES; i++) {
		uint32_t field = mmio_read_32(any_gate(i)) & MX8_GATE_ON;

		raised[i] = (field == MX8_GATE_OFF) ? 0U : MX8_GATE_ON - field;
		/* guard: no-clock-orphaned */
		mmio_write_32(any_gate(i) + SET, raised[i]);
	}
	join(DID2);
	for (size_t i = 0U; i < ARRAY_SIZE(gates); i++) {
		/* guard: gates-held */
		mmio_write_32(gates[i] + SET, GATE_HELD);
	}
	for (size_t i = 0U; i < ARRAY_SIZE(roots); i++) {
		mmio_write_32(ROOT_ACCESS(roots[i]), ACCESS_DOMAIN_2);
		/* guard: roots-held */
		mmio_write_32(ROOT_ACCESS(roots[i]),
			      ACCESS_DOMAIN_2 | ACCESS_LOCK);
	}
	join(DID0);
	/* Linux switches off an unused clock only if it finds it fully on. */
	for (uint32_t i = 0U; i < ALL_GATES; i++) {
		mmio_write_32(any_gate(i) + CLEAR, raised[i]);
	}
}

/* Survives a refusal of either kind. */
static void try_write(uintptr_t address, uint32_t value)
{
	(void)mx8_linux_copy((void *)address, &value, sizeof(value));
}

/* Takes its lock off, and changes its divider. */
static bool root_is_locked(uint32_t number)
{
	uintptr_t root = MX8_CCM_ROOT(number);
	uint32_t before = mmio_read_32(root);

	try_write(ROOT_ACCESS(number), ACCESS_DOMAIN_0);
	try_write(root, before ^ 1U);
	if (mmio_read_32(root) == before) {
		return true;
	}
	mmio_write_32(root, before);
	return false;
}

/* Tries each hold as Linux would. */
bool mx8_clocks_are_locked(void)
{
	bool held = mmio_read_32(MDAn(RDC_MDA_A53)) == (DID0 | LCK);

	for (size_t i = 0U; i < ARRAY_SIZE(gates); i++) {
		mmio_write_32(gates[i] + CLEAR, GATE_HELD);
		held = held &&
		       ((mmio_read_32(gates[i]) & GATE_HELD) == GATE_HELD);
	}
	for (size_t i = 0U; i < ARRAY_SIZE(roots); i++) {
		held = held && root_is_locked(roots[i]);
	}

	/* The counter is the one clock whose stop is harmless, and shows. */
	mmio_write_32(MX8_CCM_GATE(GATE_COUNTER) + CLEAR, MX8_GATE_ON);
	for (uint32_t i = 0U; i < READS_TO_CLOSE; i++) {
		(void)mmio_read_32(MX8_CCM_GATE(GATE_COUNTER));
	}
	dsbsy();
	held = held && cna_port_timer_works();
	mmio_write_32(MX8_CCM_GATE(GATE_COUNTER) + SET, MX8_GATE_ON);
	dsbsy();
	return held;
}
