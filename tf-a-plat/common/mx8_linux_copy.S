/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Arm's memcpy again, for Linux's memory alone. It returns its first argument,
 * or NULL after a data abort, at which TF-A would panic.
 */

#include <arch.h>
#include <asm_macros.S>

#undef L
#define memcpy	mx8_abortable_copy
#include <memcpy.S>
copy_failed:
	mov	x0, #0
	ret

	.globl	__wrap_report_unhandled_exception

/* The copy is a leaf with no stack, and x16 and x17 are its to clobber. */
func __wrap_report_unhandled_exception
	mrs	x16, esr_el3
	ubfx	x16, x16, #ESR_EC_SHIFT, #ESR_EC_LENGTH
	cmp	x16, #EC_DABORT_CUR_EL
	b.ne	1f
	mrs	x16, elr_el3
	adr	x17, mx8_abortable_copy
	cmp	x16, x17
	adr	x17, copy_failed
	ccmp	x16, x17, #2, hs	/* carry set: outside */
	b.hs	1f
	msr	elr_el3, x17
	exception_return
1:	b	__real_report_unhandled_exception
endfunc __wrap_report_unhandled_exception
