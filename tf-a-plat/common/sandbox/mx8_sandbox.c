/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Lends a core to S-EL0 for one slice.
 *
 * The two worlds share EL1's registers. Those that steer EL0, that EL0 can
 * reach, or that an exception writes are swapped; the rest stay Linux's, out of
 * reach. TF-A has already set MDCR_EL3 and PMCR_EL0.DP so that Linux's
 * breakpoints and performance counters do not work in the secure state. On
 * Armv8.0 EL2's controls do not apply there, and each exception return clears
 * the exclusive monitor.
 */

#include <arch_helpers.h>
#include <drivers/arm/gicv3.h>
#include <lib/cassert.h>

#include <cna/monitor.h>
#include <cna/port.h>

#include "mx8_sandbox.h"

/* Every interrupt and bus error comes to EL3. */
#define SANDBOX_SCR                                                            \
	(SCR_RES1_BITS | SCR_RW_BIT | SCR_SIF_BIT | SCR_EA_BIT | SCR_FIQ_BIT | \
	 SCR_IRQ_BIT)
/* Left clear, so that they trap: WFI, WFE, cache operations and DAIF. */
#define SANDBOX_SCTLR                                               \
	(SCTLR_EL1_RES1 | SCTLR_M_BIT | SCTLR_C_BIT | SCTLR_I_BIT | \
	 SCTLR_SA0_BIT | SCTLR_WXN_BIT)
/* Arm ARM, MDSCR_EL1: traps EL0's use of the debug channel. */
#define MDSCR_TRAP_CHANNEL BIT_64(12)
#define CONDITION_FLAGS	   ULL(0xf0000000)

/*
 * The registers whose order does not matter, with the service's values. FP and
 * SIMD, the timers, the debug channel and the PMU all trap.
 */
#define PLAIN_REGISTERS(each)                \
	each(vbar_el1, MX8_SHIM_BASE);       \
	each(cpacr_el1, 0U);                 \
	each(cntkctl_el1, 0U);               \
	each(mdscr_el1, MDSCR_TRAP_CHANNEL); \
	each(pmuserenr_el0, 0U);             \
	each(tpidr_el0, 0U);                 \
	each(tpidrro_el0, 0U);               \
	each(elr_el1, 0U);                   \
	each(spsr_el1, 0U);                  \
	each(esr_el1, 0U);                   \
	each(far_el1, 0U)

#define DECLARE(name, value) uint64_t name
#define SWAP(name, value)                                         \
	__asm__ volatile("mrs %0, " #name "\n\tmsr " #name ", %1" \
			 : "=&r"(saved.name)                      \
			 : "r"((uint64_t)(value)))
#define RESTORE(name, ...) \
	__asm__ volatile("msr " #name ", %0" : : "r"(saved.name))

DEFINE_RENAME_SYSREG_RW_FUNCS(thread, tpidr_el0)

CASSERT(offsetof(struct cna_sandbox_registers, x[30]) == MX8_REGISTERS_X30 &&
		offsetof(struct cna_sandbox_registers, sp) ==
			MX8_REGISTERS_X30 + 8,
	assert_sandbox_register_offsets);

/* One copy will do: only one core has a slice at a time. */
static struct {
	uint64_t scr_el3;
	uint64_t sctlr_el1;
	uint64_t tcr_el1;
	uint64_t ttbr0_el1;
	uint64_t mair_el1;
	PLAIN_REGISTERS(DECLARE);
	uint64_t priority_mask;
	uint64_t tick;
} saved;

/*
 * Cortex-A53 erratum 1530924, as TF-A's ERRATA_SPECULATIVE_AT handles it: a
 * speculative AT could fill one world's TLB from the other's tables. So while
 * the registers are of both, the MMU is on and walks no table.
 */
static void stop_table_walks(void)
{
	write_tcr_el1(read_tcr_el1() | TCR_EPD0_BIT | TCR_EPD1_BIT);
	isb();
	write_sctlr_el1(SANDBOX_SCTLR);
	isb();
}

void cna_port_sandbox_open(uint32_t slice_us)
{
	saved.tick = read_cntps_cval_el1();
	cna_port_arm_timer(slice_us);
	/* Linux's interrupts stay pending: with them it could end any slice. */
	saved.priority_mask = read_icc_pmr_el1();
	write_icc_pmr_el1(GIC_HIGHEST_NS_PRIORITY);
	dsbsy();

	saved.tcr_el1 = read_tcr_el1();
	saved.sctlr_el1 = read_sctlr_el1();
	stop_table_walks();
	SWAP(scr_el3, SANDBOX_SCR);
	SWAP(mair_el1, mx8_sandbox_mmu[MMU_CFG_MAIR]);
	SWAP(ttbr0_el1, mx8_sandbox_mmu[MMU_CFG_TTBR0]);
	isb();
	write_tcr_el1(mx8_sandbox_mmu[MMU_CFG_TCR]);
	PLAIN_REGISTERS(SWAP);
}

void cna_port_sandbox_close(void)
{
	PLAIN_REGISTERS(RESTORE);

	stop_table_walks();
	RESTORE(ttbr0_el1);
	/* guard: registers-restored */
	RESTORE(mair_el1);
	RESTORE(scr_el3);
	isb();
	RESTORE(sctlr_el1);
	isb();
	RESTORE(tcr_el1);

	write_icc_pmr_el1(saved.priority_mask);
	write_cntps_cval_el1(saved.tick);
	isb();
}

static bool is_time_up(void)
{
	return read_cntpct_el0() >= read_cntps_cval_el1();
}

enum cna_sandbox_exit
cna_port_sandbox_resume(struct cna_sandbox_registers *registers)
{
	unsigned int vector;
	bool in_shim;

	/* Between calls this needs no interrupt, and so no GIC. */
	if (is_time_up()) {
		return CNA_SANDBOX_TIME_UP;
	}
	write_elr_el3(registers->pc);
	write_spsr_el3(SPSR_64(MODE_EL0, MODE_SP_EL0, 0U) |
		       (registers->flags & CONDITION_FLAGS));
	write_thread(registers->thread);
	vector = mx8_sandbox_enter(registers);
	registers->thread = read_thread();

	/* An interrupt may stop the shim short of its SMC. It stays pending. */
	in_shim = GET_EL(read_spsr_el3()) == MODE_EL1;
	registers->pc = in_shim ? read_elr_el1() : read_elr_el3();
	registers->flags = in_shim ? read_spsr_el1() : read_spsr_el3();

	/* The service reaches no device: this is a late store of Linux's. */
	if (vector == MX8_EXIT_SERROR) {
		cna_count_event(CNA_COUNT_BUS_ERRORS);
	}
	if (in_shim) {
		return (EC_BITS(read_esr_el1()) == EC_AARCH64_SVC)
			       ? CNA_SANDBOX_CALL
			       : CNA_SANDBOX_FAULT;
	}
	if (vector == MX8_EXIT_SYNCHRONOUS) {
		return CNA_SANDBOX_FAULT;
	}
	return is_time_up() ? CNA_SANDBOX_TIME_UP : CNA_SANDBOX_DISTURBED;
}
