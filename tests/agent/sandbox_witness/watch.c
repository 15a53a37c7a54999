// SPDX-License-Identifier: GPL-2.0-only
/*
 * Linux's view of a busy sandbox. Loading this module spins until the service
 * has been preempted so many times, and prints what became of the registers and
 * how long the core was away. It leaves all of EL0's permissions open.
 */

#include <asm/arch_timer.h>
#include <asm/neon.h>
#include <linux/arm-smccc.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sched/signal.h>

#include <cna/smc.h>

#define ROUND_US	5000
#define AWAY_US		100 /* longer than any call or tick without a slice */
#define HELD_WORDS	(32 + 2 * 32)
#define EL0_TIMERS	0x303
#define EL0_PMU		0xf
#define EL0_MASKS	BIT(9)
#define EL0_BIG_ENDIAN	BIT(24)
#define SPARE_ATTRIBUTE (0x44UL << 56) /* in MAIR's last, unused byte */
#define CYCLE_COUNTER	BIT(31)
#define SECURE_EL0_ONLY (BIT(31) | BIT(28))

/* clang-format off */
#define POISONED(X) \
	X(tpidr_el0) X(tpidrro_el0) X(elr_el1) X(far_el1)
#define WATCHED(X)                                                     \
	POISONED(X) X(spsr_el1) X(esr_el1) X(sctlr_el1) X(tcr_el1) \
	X(ttbr0_el1) X(ttbr1_el1) X(mair_el1) X(vbar_el1)           \
	X(cpacr_el1) X(cntkctl_el1) X(mdscr_el1) X(pmuserenr_el0)   \
	X(pmcr_el0) X(pmccntr_el0) X(par_el1) X(sp_el0) X(fpsr)    \
	X(fpcr) X(S3_0_C4_C6_0) /* ICC_PMR_EL1 */
/* clang-format on */

#define FIELD(name)   u64 name;
#define SAVE(name)    registers->name = read_sysreg(name);
#define POISON(name)  write_sysreg(0x11b0c5, name);
#define RESTORE(name) write_sysreg(own.name, name);
#define COMPARE(name)                                                          \
	if (before->name != after->name)                                       \
		changed = #name;

struct system_registers {
	WATCHED(FIELD)
};

void witness_hold(u64 *registers, u64 until);

static unsigned int slices = 100;
module_param(slices, uint, 0);
static bool calls;
module_param(calls, bool, 0);

static const char *changed = "nothing";
static u64 longest, away, watched;

static u64 counts(u64 us)
{
	return us * arch_timer_get_cntfrq() / USEC_PER_SEC;
}

static u64 microseconds(u64 count)
{
	return count * USEC_PER_SEC / arch_timer_get_cntfrq();
}

static u64 now(void)
{
	isb();
	return read_sysreg(cntvct_el0);
}

static u64 preemptions(void)
{
	struct arm_smccc_res res;

	arm_smccc_smc(CNA_SMC_COUNTER, CNA_COUNT_SERVICE_PREEMPTIONS, 0, 0, 0,
		      0, 0, 0, &res);
	return res.a1;
}

static void open_el0(void)
{
	sysreg_clear_set(cntkctl_el1, 0, EL0_TIMERS);
	sysreg_clear_set(sctlr_el1, 0, EL0_MASKS);
	write_sysreg(0, mdscr_el1);
	write_sysreg(EL0_PMU, pmuserenr_el0);
	write_sysreg(SECURE_EL0_ONLY, pmccfiltr_el0);
	write_sysreg(CYCLE_COUNTER, pmcntenset_el0);
	write_sysreg(1, pmcr_el0);
}

static void read_registers(struct system_registers *registers)
{
	WATCHED(SAVE)
}

static void compare(const struct system_registers *before,
		    const struct system_registers *after)
{
	WATCHED(COMPARE)
}

static void watch_registers(void)
{
	static u64 given[HELD_WORDS], held[HELD_WORDS] __aligned(16);
	struct system_registers own, before, after;

	get_random_bytes(given, sizeof(given));
	memcpy(held, given, sizeof(held));
	read_registers(&own);
	POISONED(POISON)
	write_sysreg(own.sctlr_el1 | EL0_BIG_ENDIAN, sctlr_el1);
	/* Or a value that an earlier slice left would pass for Linux's own. */
	write_sysreg(own.mair_el1 ^ SPARE_ATTRIBUTE, mair_el1);
	read_registers(&before);
	witness_hold(held, now() + counts(ROUND_US));
	read_registers(&after);
	POISONED(RESTORE)
	RESTORE(sctlr_el1)
	RESTORE(mair_el1)

	compare(&before, &after);
	if (memcmp(held, given, sizeof(held)))
		changed = "general_or_vector";
}

/* A receive call, into a ring with no free buffer, gives the service a turn. */
static void watch_time(phys_addr_t ring)
{
	u64 start = now(), last = start, gap;
	struct arm_smccc_res res;

	while (last - start < counts(ROUND_US)) {
		if (calls)
			arm_smccc_smc(CNA_SMC_RECEIVE, ring, 1, 0, 1, 0, 0, 0,
				      &res);
		gap = now() - last;
		last += gap;
		longest = max(longest, gap);
		if (gap > counts(AWAY_US))
			away += gap;
	}
	watched += last - start;
}

static int __init watch(void)
{
	unsigned long ring = get_zeroed_page(GFP_KERNEL);
	u64 first = preemptions();

	if (!ring)
		return -ENOMEM;

	pr_emerg("witness: watching\n");
	while (slices && preemptions() == first && !signal_pending(current))
		cond_resched();

	do {
		kernel_neon_begin();
		local_irq_disable();
		open_el0();
		watch_registers();
		watch_time(virt_to_phys((void *)ring));
		local_irq_enable();
		kernel_neon_end();
		cond_resched();
	} while (preemptions() - first < slices && !signal_pending(current));

	pr_emerg("witness: changed=%s longest_us=%llu percent=%llu.\n", changed,
		 microseconds(longest), 100 * away / watched);
	free_page(ring);
	return 0;
}
module_init(watch);

static void __exit leave(void)
{
}
module_exit(leave);

MODULE_LICENSE("GPL");
