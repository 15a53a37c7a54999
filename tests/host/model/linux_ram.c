/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <string.h>

#include <cna/port.h>

#include "board.h"
#include "linux_ram.h"
#include "lock_meter.h"
#include "require.h"

struct linux_ram linux_ram;

static _Alignas(64) uint8_t bytes[RAM_SIZE];

/* Its size is the bound on one call: 127 descriptors and their buffers. */
static struct {
	uint64_t start;
	uint64_t end;
} reads[2 * 127];
static size_t read_count;

void *linux_ram_at(uint64_t address, size_t size)
{
	REQUIRE(address >= RAM_BASE && address <= RAM_END &&
			size <= RAM_END - address,
		"G5: %zu bytes at %#" PRIx64 " are not Linux's", size, address);
	return &bytes[address - RAM_BASE];
}

void linux_ram_forget_reads(void)
{
	read_count = 0;
}

static void note_read(uint64_t start, uint64_t end)
{
	for (size_t i = 0; i < read_count; i++) {
		REQUIRE(end <= reads[i].start || start >= reads[i].end,
			"G5: %#" PRIx64 " was read twice", start);
	}
	REQUIRE(read_count < ARRAY_SIZE(reads), "too much work in one call");
	reads[read_count].start = start;
	reads[read_count].end = end;
	read_count++;
}

static bool is_bad(uint64_t address, size_t size)
{
	return linux_ram.bad_address - address < size;
}

bool cna_port_linux_read(void *to, struct cna_linux_ptr from, size_t size)
{
	uint8_t *source = linux_ram_at(from.address, size);

	board_port_call();
	lock_meter_add(BYTES_COPIED, size);
	note_read(from.address, from.address + size);
	if (is_bad(from.address, size)) {
		memset(to, 0xff, size);
		return false;
	}
	memcpy(to, source, size);
	if (linux_ram.changes_after_read) {
		memset(source, 0xbf, size);
	}
	return true;
}

bool cna_port_linux_write(struct cna_linux_ptr to, const void *from,
			  size_t size)
{
	uint8_t *target = linux_ram_at(to.address, size);

	board_port_call();
	lock_meter_add(BYTES_COPIED, size);
	if (is_bad(to.address, size)) {
		return false;
	}
	memcpy(target, from, size);
	linux_ram.writes++;
	return true;
}
