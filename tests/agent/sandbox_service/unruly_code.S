/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/sandbox_abi.h>

#define FRAME_MAX   2000
#define STOP_LENGTH 777
#define PATTERN	    0x5ec2e700

	.arch	armv8-a+fp+simd
	.text

	.globl	raw_call
raw_call:
	mov	x8, x2
	svc	#0
	ret

/*
 * Fills the registers and spins, until a frame of STOP_LENGTH arrives. Then
 * stores x0 to x30, the flags, TPIDR_EL0 and every bit seen in TPIDRRO_EL0.
 */
	.globl	keep_registers
keep_registers:
	sub	sp, sp, #FRAME_MAX + 112
	stp	x19, x20, [sp, #0]
	stp	x21, x22, [sp, #16]
	stp	x23, x24, [sp, #32]
	stp	x25, x26, [sp, #48]
	stp	x27, x28, [sp, #64]
	stp	x29, x30, [sp, #80]
	stp	x0, xzr, [sp, #96]
	.irp	n, 2,3,4,5,6,7,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
	ldr	x\n, =(PATTERN << 32) + \n
	.endr
	ldr	x0, =PATTERN
	msr	tpidr_el0, x0
	mov	x0, #0xa0000000
	msr	nzcv, x0
	ldr	x8, =CNA_CALL_RECEIVE

1:	mov	x0, #10000
2:	sub	x0, x0, #1
	cbnz	x0, 2b
	mrs	x0, tpidrro_el0
	ldr	x1, [sp, #104]
	orr	x1, x1, x0
	str	x1, [sp, #104]
	add	x0, sp, #112
	mov	x1, #FRAME_MAX
	svc	#0
	sub	x0, x0, #STOP_LENGTH
	cbnz	x0, 1b

	ldr	x0, [sp, #96]
	.irp	n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
	str	x\n, [x0, #8 * \n]
	.endr
	mrs	x1, nzcv
	mrs	x2, tpidr_el0
	ldr	x3, [sp, #104]
	stp	x1, x2, [x0, #8 * 31]
	str	x3, [x0, #8 * 33]
	ldp	x19, x20, [sp, #0]
	ldp	x21, x22, [sp, #16]
	ldp	x23, x24, [sp, #32]
	ldp	x25, x26, [sp, #48]
	ldp	x27, x28, [sp, #64]
	ldp	x29, x30, [sp, #80]
	add	sp, sp, #FRAME_MAX + 112
	ret
	.ltorg

/* Targets for the order "jump". x0 points into the service's RAM. */
	.macro	try name, instruction:vararg
	.globl	try_\name
try_\name:
	\instruction
	ret
	.endm

	try	nothing,	nop
	try	loop,		b .
	try	undefined,	udf #0
	try	breakpoint,	brk #0
	try	smc,		smc #0
	try	hvc,		hvc #0
	try	wfi,		wfi
	try	simd,		fmov x0, d0
	try	fp_status,	mrs x0, fpsr
	try	mask_interrupts, msr daifset, #0xf
	try	virtual_counter, mrs x0, cntvct_el0
	try	linux_timer,	msr cntv_ctl_el0, xzr
	try	secure_timer,	msr cntps_ctl_el1, xzr
	try	cycle_counter,	mrs x0, pmccntr_el0
	try	debug_channel,	mrs x0, mdccsr_el0
	try	cache_flush,	dc civac, x0
	try	el1_register,	mrs x0, tpidr_el1

	.globl	try_stack_overflow
try_stack_overflow:
	stp	x29, x30, [sp, #-16]!
	b	try_stack_overflow
