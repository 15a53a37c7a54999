/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Bus errors that Linux causes, as by touching what the lockdown has closed.
 * They come to EL3 first because, left to Linux, an SError that it keeps masked
 * makes TF-A refuse every entry on that core and then panic.
 */

#include <arch_helpers.h>
#include <bl31/ea_handle.h>
#include <bl31/sync_handle.h>
#include <context.h>
#include <plat/common/platform.h>

#include <cna/monitor.h>

/* Turns an abort "from a lower level" into one "from the same level". */
#define ESR_SAME_LEVEL BIT_64(ESR_EC_SHIFT)

static uint64_t return_level(cpu_context_t *context)
{
	return GET_EL(read_ctx_reg(get_el3state_ctx(context), CTX_SPSR_EL3));
}

/* TF-A can build the exception entry, though only with another syndrome. */
static void hand_back(cpu_context_t *context, uint64_t syndrome)
{
	uint64_t from = return_level(context);

	inject_undef64(context);
	if (return_level(context) == from) {
		syndrome |= ESR_SAME_LEVEL;
	}
	if (return_level(context) == MODE_EL2) {
		write_esr_el2(syndrome);
		write_far_el2(read_far_el3());
	} else {
		write_esr_el1(syndrome);
		write_far_el1(read_far_el3());
	}
}

void plat_ea_handler(unsigned int ea_reason, uint64_t syndrome, void *cookie,
		     void *handle, uint64_t flags)
{
	cna_count_bus_error();
	/* An SError has no instruction to go back to: its store is just lost.
	 */
	if (ea_reason == ERROR_EA_SYNC) {
		hand_back(handle, syndrome);
	}
}
