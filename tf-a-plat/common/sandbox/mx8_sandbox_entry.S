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

	.macro	monitor_registers op
	\op	x19, x20, [sp, #0]
	\op	x21, x22, [sp, #16]
	\op	x23, x24, [sp, #32]
	\op	x25, x26, [sp, #48]
	\op	x27, x28, [sp, #64]
	\op	x29, x30, [sp, #80]
	.endm

	.macro	service_x2_to_x29 op
	\op	x2, x3, [x0, #16]
	\op	x4, x5, [x0, #32]
	\op	x6, x7, [x0, #48]
	\op	x8, x9, [x0, #64]
	\op	x10, x11, [x0, #80]
	\op	x12, x13, [x0, #96]
	\op	x14, x15, [x0, #112]
	\op	x16, x17, [x0, #128]
	\op	x18, x19, [x0, #144]
	\op	x20, x21, [x0, #160]
	\op	x22, x23, [x0, #176]
	\op	x24, x25, [x0, #192]
	\op	x26, x27, [x0, #208]
	\op	x28, x29, [x0, #224]
	.endm

func mx8_sandbox_enter
	sub	sp, sp, #FRAME_SIZE
	monitor_registers stp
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
	service_x2_to_x29 ldp
	ldp	x0, x1, [x0]
	exception_return
endfunc mx8_sandbox_enter

/* x1 is the result. The service's x0 and x1 lie below the frame. */
func sandbox_leave
	ldr	x0, [sp, #FRAME_REGISTERS_SP_EL3]
	service_x2_to_x29 stp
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
	monitor_registers ldp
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

	.macro	unexpected name
vector_entry \name
	b	report_unhandled_exception
end_vector_entry \name
	.endm

vector_base sandbox_vectors
	unexpected	sandbox_sync_sp_el0
	unexpected	sandbox_irq_sp_el0
	unexpected	sandbox_fiq_sp_el0
	unexpected	sandbox_serror_sp_el0
	unexpected	sandbox_sync_sp_elx
	unexpected	sandbox_irq_sp_elx
	unexpected	sandbox_fiq_sp_elx
	unexpected	sandbox_serror_sp_elx
	leave_by	sandbox_sync, MX8_EXIT_SYNCHRONOUS
	leave_by	sandbox_irq, MX8_EXIT_INTERRUPT
	leave_by	sandbox_fiq, MX8_EXIT_INTERRUPT
	leave_by	sandbox_serror, MX8_EXIT_SERROR
	unexpected	sandbox_sync_aarch32
	unexpected	sandbox_irq_aarch32
	unexpected	sandbox_fiq_aarch32
	unexpected	sandbox_serror_aarch32
