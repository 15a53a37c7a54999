/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdlib.h>
#include <string.h>

#include <cna/port.h>

#include "dma.h"
#include "lock_meter.h"
#include "nic.h"
#include "require.h"

#define SECURE_BASE	0xb0000000U
#define LINE		64U
#define DESCRIPTORS_MAX 2048U

/* From the linker. The makefile's CNA_UNCACHED fills the section. */
extern uint8_t __executable_start[], _end[];
extern struct descriptor __start_cna_uncached[], __stop_cna_uncached[];

#define IMAGE		__executable_start
#define CPU_DESCRIPTORS __start_cna_uncached

static uint8_t *dram;
static uint8_t *when_clean; /* each line as it last matched DRAM */
/* Start-up zeroes memory, so a line is dirty until it is cleaned once. */
static uint32_t *cleaned_in_boot;
static uint32_t boot;

static struct descriptor nic_descriptors[DESCRIPTORS_MAX];
/* The CPU's view without its pending stores. */
static struct descriptor settled[DESCRIPTORS_MAX];
static bool has_late_fields;

static size_t image_size(void)
{
	return (uintptr_t)_end - (uintptr_t)IMAGE;
}

static size_t uncached_size(void)
{
	return (uintptr_t)__stop_cna_uncached - (uintptr_t)CPU_DESCRIPTORS;
}

static size_t offset_of(const volatile void *memory)
{
	size_t offset = (uintptr_t)memory - (uintptr_t)IMAGE;

	REQUIRE(offset < image_size(), "DMA memory is not static");
	return offset;
}

void dma_power_on(void)
{
	if (dram == NULL) {
		dram = calloc(image_size(), 1);
		when_clean = calloc(image_size(), 1);
		cleaned_in_boot = calloc(image_size() / LINE, sizeof(boot));
	}
	REQUIRE(uncached_size() <= sizeof(settled), "too many descriptors");
	boot++;
	has_late_fields = false;
	memset(CPU_DESCRIPTORS, 0x5a, uncached_size());
	memset(settled, 0x5a, uncached_size());
	memset(nic_descriptors, 0x5a, uncached_size());
}

uint32_t cna_port_dma_address(const volatile void *memory)
{
	return SECURE_BASE + (uint32_t)offset_of(memory);
}

static void synchronise(const void *memory, size_t size, bool clean)
{
	size_t start = offset_of(memory) / LINE * LINE;
	size_t end = (offset_of(memory) + size + LINE - 1) / LINE * LINE;

	if (clean) {
		memcpy(&dram[start], &IMAGE[start], end - start);
	} else {
		memcpy(&IMAGE[start], &dram[start], end - start);
	}
	memcpy(&when_clean[start], &dram[start], end - start);
	for (size_t line = start / LINE; line < end / LINE; line++) {
		cleaned_in_boot[line] = boot;
	}
}

void cna_port_cache_clean(const void *memory, size_t size)
{
	lock_meter_add(FRAMES_OUT, 1);
	synchronise(memory, size, true);
}

void cna_port_cache_invalidate(const void *memory, size_t size)
{
	static const void *last;

	/* A second look at one frame is not another frame. */
	lock_meter_add(FRAMES_IN, memory != last);
	last = memory;
	synchronise(memory, size, false);
}

static size_t buffer_offset(uint32_t address, size_t size)
{
	REQUIRE(address >= SECURE_BASE &&
			address - SECURE_BASE + size <= image_size(),
		"G5: DMA at %#x, outside secure memory", address);
	return address - SECURE_BASE;
}

void dma_read(void *to, uint32_t address, size_t size)
{
	memcpy(to, &dram[buffer_offset(address, size)], size);
}

void dma_write(uint32_t address, const void *from, size_t size)
{
	size_t start = buffer_offset(address, size);

	memcpy(&dram[start], from, size);
	for (size_t at = start / LINE * LINE; at < start + size; at += LINE) {
		if (cleaned_in_boot[at / LINE] != boot ||
		    memcmp(&IMAGE[at], &when_clean[at], LINE) != 0) {
			synchronise(&IMAGE[at], LINE, true);
		}
	}
}

static size_t descriptor_index(uint32_t address)
{
	size_t offset = address - cna_port_dma_address(CPU_DESCRIPTORS);

	REQUIRE(offset < uncached_size() && offset % sizeof(settled[0]) == 0,
		"G5: no uncached descriptor at %#x", address);
	return offset / sizeof(settled[0]);
}

const struct descriptor *dma_descriptor(uint32_t address)
{
	return &nic_descriptors[descriptor_index(address)];
}

void dma_write_descriptor(uint32_t address, const struct descriptor *value)
{
	size_t i = descriptor_index(address);

	nic_descriptors[i] = *value;
	settled[i].status = value->status;
	CPU_DESCRIPTORS[i].status = value->status;
	has_late_fields = true;
}

static bool differ(const struct descriptor *a, const struct descriptor *b)
{
	return a->length != b->length || a->status != b->status ||
	       a->buffer != b->buffer || a->flags != b->flags ||
	       a->launch_time != b->launch_time || a->updated != b->updated;
}

static void deliver_stores(size_t i)
{
	const struct descriptor *stored = &CPU_DESCRIPTORS[i];
	struct descriptor status_only = settled[i];

	status_only.status = stored->status;
	if (nic_may_use_memory()) {
		REQUIRE((settled[i].status & BD_OWNED) == 0,
			"a store to a descriptor that the NIC owns");
		REQUIRE((stored->status & BD_OWNED) == 0 ||
				!differ(stored, &status_only),
			"no barrier between a descriptor and its ownership");
	}
	settled[i] = *stored;
	nic_descriptors[i] = *stored;
}

bool dma_has_pending_stores(void)
{
	return memcmp(CPU_DESCRIPTORS, settled, uncached_size()) != 0;
}

void dma_drain_stores(void)
{
	if (!dma_has_pending_stores()) {
		return;
	}
	for (size_t i = 0; i < uncached_size() / sizeof(settled[0]); i++) {
		if (differ(&CPU_DESCRIPTORS[i], &settled[i])) {
			deliver_stores(i);
		}
	}
}

void dma_barrier(void)
{
	dma_drain_stores();
	if (has_late_fields) {
		memcpy(CPU_DESCRIPTORS, nic_descriptors, uncached_size());
		memcpy(settled, nic_descriptors, uncached_size());
		has_late_fields = false;
	}
}
