/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <cna/sandbox_abi.h>

#define PAGE 4096

ENTRY(cna_start)

SECTIONS {
	. = CNA_SANDBOX_IMAGE_BASE;
	.text : {
		KEEP(*(.text.cna_start))
		. = CNA_SANDBOX_CALL_ENTRY - CNA_SANDBOX_IMAGE_BASE;
		KEEP(*(.text.cna_call_entry))
		*(.text .text.*)
		. = ALIGN(PAGE);
	}
	.rodata : {
		*(.rodata .rodata.* .got .got.plt)
		LONG(0) /* never empty */
		. = ALIGN(16);
	}

	/* The stack comes first, so that it overflows into nothing. */
	. = CNA_SANDBOX_RAM_BASE + ALIGN(STACK_KIB * 1024, PAGE);
	.data : AT(ADDR(.rodata) + SIZEOF(.rodata)) {
		*(.data .data.*)
		LONG(0)
		. = ALIGN(16);
	}
	.bss (NOLOAD) : {
		*(.bss .bss.* COMMON)
	}

	/* The monitor makes all of the RAM zeros, once in each boot. */
	. = ALIGN(PAGE);
	cna_wiped_end = .;
	.lasting (NOLOAD) : {
		*(cna_lasting)
	}

	cna_data_image = LOADADDR(.data);
	cna_data = ADDR(.data);
	cna_data_end = ADDR(.data) + SIZEOF(.data);
	cna_read_only_end = ALIGN(cna_data_image + SIZEOF(.data), PAGE);
	cna_ram_end = ALIGN(PAGE);
	cna_manifest = CNA_SANDBOX_MANIFEST;
	cna_kept_upload = CNA_SANDBOX_KEPT;
	cna_staging = CNA_SANDBOX_STAGING;

	CNA_SERVICE_RAM_SIZE = ABSOLUTE(ALIGN(PAGE) - CNA_SANDBOX_RAM_BASE);
	CNA_SERVICE_STACK_SIZE = ABSOLUTE(ADDR(.data)) - CNA_SANDBOX_RAM_BASE;
	CNA_SERVICE_CODE_SIZE = SIZEOF(.text);
	CNA_SERVICE_READ_ONLY_SIZE = ABSOLUTE(cna_read_only_end) - CNA_SANDBOX_IMAGE_BASE;

	.unsupported : {
		KEEP(*(.init_array* .preinit_array*))
		*(.tdata* .tbss*)
	}
	ASSERT(SIZEOF(.unsupported) == 0,
	       "error: a service has no constructors or thread-local variables")

	/DISCARD/ : {
		*(.eh_frame* .note*)
	}
}
