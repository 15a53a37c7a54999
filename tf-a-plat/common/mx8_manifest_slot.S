/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* 16 KiB, in pages of their own. Tools write the manifest at their start. */
	.globl	cna_manifest
	.section .rodata.cna_manifest, "a"
	.balign	4096
cna_manifest:
	.zero	16384 - 16

/* By this they find the slot: its layout's version, and what the build fixed. */
	.ascii	"CNA-slot"
	.byte	1, CNA_SERVICE_KIND
	.short	CNA_SECURE_MIB
	.long	CNA_QUEUE_KIB
