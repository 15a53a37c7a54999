/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The secure physical timer, on every core that is on. */

#include <arch_helpers.h>
#include <bl31/interrupt_mgmt.h>
#include <common/debug.h>
#include <drivers/arm/gicv3.h>
#include <lib/mmio.h>
#include <plat/common/platform.h>

#include <cna/port.h>
#include <cna/sandbox_port.h>
#include <mx8_private.h>
#include <platform_def.h>

/* In Group 0 by TF-A's plat_imx8_gic.c, so Linux can neither send nor mask it.
 */
#define TICK_NOW_SGI 8U

/* The counter steps every 120 ns, and no read takes less than 1 ns. */
#define COUNTER_READS 256U

static volatile bool linux_is_off;

uint64_t cna_port_now_us(void)
{
	uint64_t count = read_cntpct_el0();

	/* In two parts: the whole count times a million overflows in a month.
	 */
	return (count / COUNTER_FREQUENCY * MX8_US_PER_SECOND) +
	       (count % COUNTER_FREQUENCY * MX8_US_PER_SECOND /
		COUNTER_FREQUENCY);
}

void cna_port_arm_timer(uint32_t delay_us)
{
	uint64_t delay =
		(uint64_t)delay_us * COUNTER_FREQUENCY / MX8_US_PER_SECOND;

	isb();
	write_cntps_cval_el1(read_cntpct_el0() + delay + 1U);
	isb();
}

/* Linux can gate the counter's clock, if the self-check has missed its hold. */
bool cna_port_timer_works(void)
{
	uint64_t first = read_cntpct_el0();

	for (unsigned int i = 0U; i < COUNTER_READS; i++) {
		isb();
		if (read_cntpct_el0() != first) {
			return true;
		}
	}
	return false;
}

/* Returns whether a request for the boot loader awaits its reset. */
static bool tick(void)
{
	mx8_plls_tick();
	cna_tick();
	/* Only now, so that a lock that never comes free ends in a reset. */
	mx8_watchdog_feed();
	/* guard: linux-watchdog */
	if (!linux_is_off && mx8_linux_watchdog_has_run_out()) {
		mx8_reset_board(CNA_CAUSE_WATCHDOG);
	}
	return MX8_IS_MANAGED && cna_update_tick();
}

static bool take_interrupt(void)
{
	uint32_t raw = plat_ic_acknowledge_interrupt();
	uint32_t id = plat_ic_get_interrupt_id(raw);

	if (id == MX8_SECURE_TIMER_IRQ) {
		/* The level drops before the interrupt is ended. */
		write_cntps_cval_el1(UINT64_MAX);
		isb();
	}
	if (id != INTR_ID_UNAVAILABLE) {
		plat_ic_end_of_interrupt(raw);
	}
	/* Only now: an active interrupt could not preempt the sandbox. */
	return ((id == MX8_SECURE_TIMER_IRQ) || (id == TICK_NOW_SGI)) && tick();
}

static void __dead2 leave_linux(bool awaits_reset)
{
	/* So that only the monitor's interrupts show. */
	(void)plat_ic_set_priority_mask(GIC_HIGHEST_NS_PRIORITY);

	while (!awaits_reset) {
		dsb();
		wfi();
		awaits_reset = take_interrupt();
	}
	/* No WFI, so that the reset comes even if the counter stops. */
	while (cna_port_timer_works()) {
		if ((read_isr_el1() & BIT_64(ISR_F_SHIFT)) != 0U) {
			(void)take_interrupt();
		}
		__asm__ volatile("yield");
	}
	mx8_reset_board(CNA_CAUSE_MONITOR);
}

static uint64_t handle_interrupt(uint32_t id, uint32_t flags, void *handle,
				 void *cookie)
{
	bool awaits_reset = take_interrupt();

	/* guard: cores-stop-for-reset */
	if (awaits_reset || linux_is_off) {
		leave_linux(awaits_reset);
	}
	return 0U;
}

void mx8_tick_without_linux(void)
{
	linux_is_off = true;
	/* The other cores see that before they see the interrupt. */
	dsbish();
	mx8_tick_all_cores();
	leave_linux(false);
}

void mx8_tick_all_cores(void)
{
	/* In the only cluster, a core's number is its affinity. */
	for (unsigned int core = 0U; core < PLATFORM_CORE_COUNT; core++) {
		plat_ic_raise_el3_sgi(TICK_NOW_SGI, core);
	}
}

void mx8_tick_start_core(void)
{
	mx8_set_core_controls();

	/* No priority mask that Linux can set reaches this one. */
	plat_ic_set_interrupt_type(MX8_SECURE_TIMER_IRQ, INTR_TYPE_EL3);
	plat_ic_set_interrupt_priority(MX8_SECURE_TIMER_IRQ,
				       GIC_HIGHEST_SEC_PRIORITY);
	plat_ic_enable_interrupt(MX8_SECURE_TIMER_IRQ);
	cna_port_arm_timer(0U);
	write_cntps_ctl_el1(BIT_32(CNTP_CTL_ENABLE_SHIFT));
	isb();
}

void mx8_tick_stop_core(void)
{
	write_cntps_ctl_el1(0U);
	isb();
}

void mx8_tick_setup(void)
{
	uint32_t routing = 0U;

	set_interrupt_rm_flag(routing, NON_SECURE);
	set_interrupt_rm_flag(routing, SECURE);
	if (register_interrupt_type_handler(INTR_TYPE_EL3, handle_interrupt,
					    routing) != 0) {
		panic();
	}
	mx8_tick_start_core();
}

bool mx8_tick_is_secure(void)
{
	return ((mmio_read_32(PLAT_GICD_BASE + GICD_CTLR) & CTLR_DS_BIT) ==
		0U) &&
	       (plat_ic_get_interrupt_type(MX8_SECURE_TIMER_IRQ) ==
		INTR_TYPE_EL3) &&
	       ((get_scr_el3_from_routing_model(NON_SECURE) & SCR_FIQ_BIT) !=
		0U) &&
	       (get_cntp_ctl_enable(read_cntps_ctl_el1()) != 0U) &&
	       cna_port_timer_works();
}
