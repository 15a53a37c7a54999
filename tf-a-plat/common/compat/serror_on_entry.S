/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * TF-A 2.8 unmasks SErrors on entry before it has saved ELR_EL3. A refused
 * store just before an SMC or a tick would then cost the core its way back.
 * These vectors stand in front of TF-A's, and pass such an SError on as if it
 * had come an instruction earlier. The entry is then made again.
 */

#include <arch.h>
#include <asm_macros.S>
#include <context.h>

#define VECTOR_SIZE	0x80
#define SERROR_FROM_BELOW 11
#define SAVED(reg)	(CTX_GPREGS_OFFSET + CTX_GPREG_##reg)

	.globl	__wrap_runtime_exceptions

	.macro	to_tf_a number
	b	__real_runtime_exceptions + \number * VECTOR_SIZE
	.endm

	.macro	from_el3 number
vector_entry front_\number
	to_tf_a	\number
end_vector_entry front_\number
	.endm

	.macro	scratch op
	\op	x24, x25, [sp, #SAVED(X24)]
	\op	x26, x27, [sp, #SAVED(X26)]
	.endm

	/* x26 and x27 are the way back. Only an SMC's is past its cause. */
	.macro	from_below number
vector_entry front_\number
	scratch	stp
	mrs	x26, elr_el3
	mrs	x27, spsr_el3
	.if	\number % 4 == 0
	mrs	x24, esr_el3
	ubfx	x24, x24, #ESR_EC_SHIFT, #ESR_EC_LENGTH
	cmp	x24, #EC_AARCH64_SMC
	ccmp	x24, #EC_AARCH32_SMC, #4, ne	/* zero set: an SMC */
	sub	x25, x26, #4
	csel	x26, x25, x26, eq
	.endif
	dsb	sy
	msr	daifclr, #DAIF_ABT_BIT
	isb
	msr	daifset, #DAIF_ABT_BIT
	scratch	ldp
	to_tf_a	\number
end_vector_entry front_\number
	.endm

vector_base __wrap_runtime_exceptions
	.irp	number, 0, 1, 2, 3, 4, 5, 6
	from_el3 \number
	.endr

/* An SError. Unless it interrupted from_below, it is EL3's own, and fatal. */
vector_entry front_serror
	mrs	x24, elr_el3
	adr	x25, front_8
	sub	x25, x24, x25
	cmp	x25, #8 * VECTOR_SIZE
	b.hs	plat_handle_el3_ea
	msr	elr_el3, x26
	msr	spsr_el3, x27
	scratch	ldp
	to_tf_a	SERROR_FROM_BELOW
end_vector_entry front_serror

	.irp	number, 8, 9, 10, 11, 12, 13, 14, 15
	from_below \number
	.endr
