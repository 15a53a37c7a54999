/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Into S-EL0 and back, as a function call. EL3 has vectors of its own for that
 * time, so TF-A's context of the normal world is not touched.
 */

#include <arch.h>
#include <asm_macros.S>

#include "mx8_sandbox.h"

/* The frame on the monitor's stack, after x19 to x30. */
#define FRAME_DAIF_VBAR		96
#define FRAME_REGISTERS_SP_EL3	112
#define FRAME_SIZE		128

	.globl	mx8_sandbox_enter

	/* Loads or stores the registers, two at a time, from base + at. */
	.macro	pairs op, base, at, first, second, rest:vararg
	\op	x\first, x\second, [\base, #\at]
	.ifnb	\rest
	pairs	\op, \base, \at+16, \rest
	.endif
	.endm

#define MONITOR_X19_TO_X30	sp, 0, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
#define SERVICE_X2_TO_X29	x0, 16, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, \
				16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29

func mx8_sandbox_enter
	sub	sp, sp, #FRAME_SIZE
	pairs	stp, MONITOR_X19_TO_X30
	mrs	x1, daif
	mrs	x2, vbar_el3
	stp	x1, x2, [sp, #FRAME_DAIF_VBAR]
	msr	daifset, #DAIF_ABT_BIT
	adr	x1, sandbox_vectors
	msr	vbar_el3, x1

	/* The monitor's stack is in SP_EL0, which the service needs. */
	mov	x1, sp
	msr	spsel, #MODE_SP_ELX
	mov	x2, sp
	mov	sp, x1
	stp	x0, x2, [sp, #FRAME_REGISTERS_SP_EL3]

	ldp	x30, x1, [x0, #MX8_REGISTERS_X30]
	msr	sp_el0, x1
	pairs	ldp, SERVICE_X2_TO_X29
	ldp	x0, x1, [x0]
	exception_return
endfunc mx8_sandbox_enter

/* x1 is the result. The service's x0 and x1 lie below the frame. */
func sandbox_leave
	ldr	x0, [sp, #FRAME_REGISTERS_SP_EL3]
	pairs	stp, SERVICE_X2_TO_X29
	mrs	x2, sp_el0
	stp	x30, x2, [x0, #MX8_REGISTERS_X30]
	ldp	x2, x3, [sp, #-16]
	stp	x2, x3, [x0]
	mov	x0, x1

	mov	x1, sp
	ldr	x2, [sp, #FRAME_REGISTERS_SP_EL3 + 8]
	mov	sp, x2
	msr	spsel, #MODE_SP_EL0
	mov	sp, x1

	ldp	x1, x2, [sp, #FRAME_DAIF_VBAR]
	msr	vbar_el3, x2
	isb
	msr	daif, x1
	pairs	ldp, MONITOR_X19_TO_X30
	add	sp, sp, #FRAME_SIZE
	ret
endfunc sandbox_leave

	.macro	leave_by name, result
vector_entry \name
	stp	x0, x1, [sp, #-16]
	mov	x1, #\result
	b	sandbox_leave
end_vector_entry \name
	.endm

	.macro	unexpected from
	.irp	kind, sync, irq, fiq, serror
vector_entry sandbox_\from\()_\kind
	b	report_unhandled_exception
end_vector_entry sandbox_\from\()_\kind
	.endr
	.endm

vector_base sandbox_vectors
	unexpected	sp_el0
	unexpected	sp_elx
	leave_by	sandbox_sync, MX8_EXIT_SYNCHRONOUS
	leave_by	sandbox_irq, MX8_EXIT_INTERRUPT
	leave_by	sandbox_fiq, MX8_EXIT_INTERRUPT
	leave_by	sandbox_serror, MX8_EXIT_SERROR
	unexpected	aarch32
