/* SPDX-License-Identifier: GPL-2.0-only */

#include <linux/linkage.h>

#define GENERAL 3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
#define VECTORS 0,1,2,GENERAL,31

	.macro	swap_general
	.irp	n, GENERAL
	ldr	x2, [x0, #8 * \n]
	str	x\n, [x0, #8 * \n]
	mov	x\n, x2
	.endr
	.endm

/* x0: 32 general registers' values, then 32 vectors'. x1: when to return. */
SYM_FUNC_START(witness_hold)
	.irp	n, VECTORS
	ldr	q\n, [x0, #256 + 16 * \n]
	.endr
	swap_general
1:	isb
	mrs	x2, cntvct_el0
	cmp	x2, x1
	b.lo	1b
	swap_general
	.irp	n, VECTORS
	str	q\n, [x0, #256 + 16 * \n]
	.endr
	ret
SYM_FUNC_END(witness_hold)
