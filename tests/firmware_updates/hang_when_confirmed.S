/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* This goes before BL31, and runs into it unless the boot is a confirmation. */

#define REQUEST_WORD	0x30370094
#define REQUEST_BITS	3
#define REQUEST_CONFIRM 2

	movz	x9, #(REQUEST_WORD >> 16), lsl #16
	ldr	w9, [x9, #(REQUEST_WORD & 0xffff)]
	and	w9, w9, #REQUEST_BITS
	cmp	w9, #REQUEST_CONFIRM
	b.eq	.
