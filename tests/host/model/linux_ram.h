/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Linux's RAM. The core may not reach outside it, nor read a byte twice. */

#ifndef LINUX_RAM_H
#define LINUX_RAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RAM_BASE 0x40000000U
#define RAM_SIZE 0x00400000U
#define RAM_END	 (RAM_BASE + RAM_SIZE)

extern struct linux_ram {
	/* Another core overwrites each byte as soon as the core has read it. */
	bool changes_after_read;
	unsigned int writes;
	uint64_t bad_address; /* an access to it is a bus error */
} linux_ram;

void *linux_ram_at(uint64_t address, size_t size);
/* A new call may read everything again. */
void linux_ram_forget_reads(void);

#endif /* LINUX_RAM_H */
