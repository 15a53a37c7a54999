/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <stdint.h>

#include <mbedtls/memory_buffer_alloc.h>
#include <mbedtls/platform.h>

#include "tls_heap.h"

#define SHARED_SIZE (64U * 1024U)
#define HEAP_SIZE \
	(SHARED_SIZE + (HANDSHAKES_MAX + SEATS_MAX) * SESSION_HEAP_MAX)
/* The allocator's own header, and its padding. */
#define OVERHEAD 72U

struct block {
	struct tls_account *account;
	size_t cost;
};

static void *(*heap_calloc)(size_t count, size_t size);
static void (*heap_free)(void *memory);
static struct tls_account *charged;

void tls_heap_init(void)
{
	static uint64_t heap[HEAP_SIZE / sizeof(uint64_t)];

	mbedtls_memory_buffer_alloc_init((uint8_t *)heap, sizeof(heap));
}

void tls_heap_charge(struct tls_account *account)
{
	charged = account;
}

int mbedtls_platform_set_calloc_free(void *(*calloc_func)(size_t, size_t),
				     void (*free_func)(void *))
{
	heap_calloc = calloc_func;
	heap_free = free_func;
	return 0;
}

void *mbedtls_calloc(size_t n, size_t size)
{
	struct block *block;
	size_t total;

	if (__builtin_mul_overflow(n, size, &total) || (total > HEAP_SIZE)) {
		return NULL;
	}
	total += sizeof(*block);
	if ((charged != NULL) &&
	    (charged->used + total + OVERHEAD > SESSION_HEAP_MAX)) {
		charged->overdrawn = true;
		return NULL;
	}
	block = heap_calloc(1U, total);
	if (block == NULL) {
		return NULL;
	}
	block->account = charged;
	block->cost = total + OVERHEAD;
	if (charged != NULL) {
		charged->used += block->cost;
	}
	return &block[1];
}

void mbedtls_free(void *ptr)
{
	struct block *block = ptr;

	if (block == NULL) {
		return;
	}
	block--;
	if (block->account != NULL) {
		block->account->used -= block->cost;
	}
	heap_free(block);
}
