/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <assert.h>
#include <string.h>

#include "store.h"

const struct duty store_duty;

static uint8_t parts[STORE_PARTS][STORE_TRUST_MAX];
static size_t sizes[STORE_PARTS];
static uint64_t boots;

void store_open(const struct cna_secrets *secrets)
{
	boots = secrets->boot_count;
}

void store_serve(void)
{
}

enum store_state store_state(void)
{
	return STORE_NONE;
}

bool store_is_fresh_boot(void)
{
	return true;
}

uint64_t store_boots(void)
{
	return boots;
}

struct store_bytes store_get(enum store_part part)
{
	return (struct store_bytes){ parts[part], sizes[part] };
}

void store_put(enum store_part part, const void *bytes, size_t size)
{
	assert(size <= sizeof(parts[part]));
	(void)memmove(parts[part], bytes, size);
	sizes[part] = size;
}

bool store_lost(enum store_part part)
{
	(void)part;
	return false;
}

uint64_t store_ticket(void)
{
	return 0U;
}

enum keeping store_progress(uint64_t ticket)
{
	(void)ticket;
	return KEEPING_LATER;
}
