/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <lib/xlat_tables/xlat_tables_defs.h>

/* It is rewritten with the image, which makes this file depend on both. */
#include <cna_service_layout.h>

	.globl	mx8_sandbox_image
	.globl	mx8_sandbox_shim

/* Each has its pages to itself, since they are mapped a second time. */

	.section .rodata.mx8_sandbox_image, "a"
	.balign	PAGE_SIZE
mx8_sandbox_image:
	.incbin	CNA_SERVICE_IMAGE
	.balign	PAGE_SIZE

/* Armv8.0 takes EL0's calls and faults to EL1. This is all that runs there. */
	.section .rodata.mx8_sandbox_shim, "a"
	.balign	PAGE_SIZE
mx8_sandbox_shim:
	.rept	16
	smc	#0
	.balign	128
	.endr
	.balign	PAGE_SIZE
