/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Bus errors that Linux causes, as by touching what the lockdown has closed.
 * They come to EL3 first because, left to Linux, an SError that it keeps masked
 * makes TF-A refuse every entry on that core and then panic.
 *
 * Traps come here too, as of an access to the GIC's Group 0 registers. TF-A 2.8
 * would panic at any of them, and 2.12 at those from AArch32.
 */

#include <arch_helpers.h>
#include <context.h>
#include <plat/common/platform.h>

#include <mx8_private.h>

/* Turns an abort "from a lower level" into one "from the same level". */
#define ESR_SAME_LEVEL BIT_64(ESR_EC_SHIFT)
/* Class 0, with the IL bit that it always has. */
#define ESR_UNDEFINED  BIT_64(25)

#define VECTOR_SP_EL0	0x000U
#define VECTOR_SP_ELX	0x200U
#define VECTOR_LOWER_64 0x400U
#define VECTOR_LOWER_32 0x600U

/* In mx8_linux_copy.S. */
void *mx8_abortable_copy(void *to, const void *from, size_t size);

void *mx8_linux_copy(void *to, const void *from, size_t size)
{
	/*
	 * An SError in EL3 is fatal. Masked, a late one waits for the return
	 * to a lower level, and is then counted like one of Linux's.
	 */
	/* guard: copy-masks-serrors */
	write_daifset(DAIF_ABT_BIT);
	return mx8_abortable_copy(to, from, size);
}

static unsigned int level_of(uint64_t spsr)
{
	if (GET_RW(spsr) == MODE_RW_64) {
		return GET_EL(spsr);
	}
	return (GET_M32(spsr) == MODE32_usr) ? MODE_EL0 : MODE_EL1;
}

/* An AArch32 EL1 is a guest, and its hypervisor gets the abort. */
static unsigned int level_to_take(unsigned int from)
{
	bool is_for_el1 =
		(read_hcr_el2() & (HCR_RW_BIT | HCR_TGE_BIT)) == HCR_RW_BIT;

	return ((from != MODE_EL2) && is_for_el1) ? MODE_EL1 : MODE_EL2;
}

static uint64_t vector_offset(uint64_t spsr, unsigned int to)
{
	bool is_aarch64;

	if (level_of(spsr) == to) {
		return (GET_SP(spsr) == MODE_SP_ELX) ? VECTOR_SP_ELX
						     : VECTOR_SP_EL0;
	}
	/* The level just below the one that takes it decides. */
	is_aarch64 = (to == MODE_EL2) ? ((read_hcr_el2() & HCR_RW_BIT) != 0U)
				      : (GET_RW(spsr) == MODE_RW_64);
	return is_aarch64 ? VECTOR_LOWER_64 : VECTOR_LOWER_32;
}

/* Armv8.0's exception entry. TF-A's inject_undef64() knows no AArch32. */
static void hand_back(cpu_context_t *context, uint64_t syndrome)
{
	el3_state_t *state = get_el3state_ctx(context);
	uint64_t spsr = read_ctx_reg(state, CTX_SPSR_EL3);
	uint64_t address = read_ctx_reg(state, CTX_ELR_EL3);
	unsigned int to = level_to_take(level_of(spsr));
	uint64_t vectors;

	if ((syndrome != ESR_UNDEFINED) && (level_of(spsr) == to)) {
		syndrome |= ESR_SAME_LEVEL;
	}
	if (to == MODE_EL2) {
		write_elr_el2(address);
		write_spsr_el2(spsr);
		write_esr_el2(syndrome);
		write_far_el2(read_far_el3());
		vectors = read_vbar_el2();
	} else {
		write_elr_el1(address);
		write_spsr_el1(spsr);
		write_esr_el1(syndrome);
		write_far_el1(read_far_el3());
		vectors = read_vbar_el1();
	}
	write_ctx_reg(state, CTX_ELR_EL3, vectors + vector_offset(spsr, to));
	write_ctx_reg(state, CTX_SPSR_EL3,
		      SPSR_64(to, MODE_SP_ELX, DISABLE_ALL_EXCEPTIONS));
}

void plat_ea_handler(unsigned int ea_reason, uint64_t syndrome, void *cookie,
		     void *handle, uint64_t flags)
{
	uint64_t class = EC_BITS(syndrome);

	if ((class != EC_IABORT_LOWER_EL) && (class != EC_DABORT_LOWER_EL) &&
	    (class != EC_SERROR)) {
		hand_back(handle, ESR_UNDEFINED);
		return;
	}
	cna_count_event(CNA_COUNT_BUS_ERRORS);
	/* An SError has no instruction to go back to: its store is lost. */
	/* guard: serror-not-handed-back */
	if (class != EC_SERROR) {
		hand_back(handle, syndrome);
	}
}
