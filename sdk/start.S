/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Where each life starts. Of the last one, only CNA_LASTING stays in RAM. */

#include <cna/sandbox_abi.h>

	.section .text.cna_start, "ax"
	.globl	cna_start
cna_start:
	b	set_up_ram

	.text
set_up_ram:
	ldr	x0, =CNA_SANDBOX_RAM_BASE
	ldr	x1, =cna_wiped_end
1:	.rept	4
	stp	xzr, xzr, [x0], #16
	.endr
	cmp	x0, x1
	b.lo	1b

	ldr	x0, =cna_data
	ldr	x1, =cna_data_end
	ldr	x2, =cna_data_image
	mov	sp, x0
2:	ldp	x3, x4, [x2], #16
	stp	x3, x4, [x0], #16
	cmp	x0, x1
	b.lo	2b
	b	cna_run_for_ever
