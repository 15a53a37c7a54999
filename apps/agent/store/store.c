/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <assert.h>

#include <cna/courier.h>
#include <cna/lasting.h>
#include <cna/manifest.h>
#include <cna/update.h>

#include "contents.h"
#include "courier.h"
#include "store.h"
#include "store_write.h"
#include "work.h"

static CNA_LASTING uint32_t was_served;
static bool is_fresh_boot;

void store_open(const struct cna_secrets *secrets)
{
	is_fresh_boot = was_served == 0U;
	seal_init(secrets->key_seed);
	work_init((cna_manifest_number("agent.store") != 0U) &&
			  (secrets->development_key == 0U),
		  (uint32_t)secrets->boot_count);
}

void store_serve(void)
{
	was_served = 1U;
	work_allow_commits();
}

enum store_state store_state(void)
{
	if (work_is_loading()) {
		return STORE_LOADING;
	}
	switch (contents_condition()) {
	case CONDITION_SOUND:
		return STORE_READY;
	case CONDITION_NO_CARD:
		return STORE_NONE;
	default:
		return STORE_DAMAGED;
	}
}

bool store_is_fresh_boot(void)
{
	return is_fresh_boot;
}

uint64_t store_boots(void)
{
	return contents_boots();
}

struct store_bytes store_get(enum store_part part)
{
	const struct image *image = contents_image();

	return (struct store_bytes){ &image->bytes[image_offset(part)],
				     image->sizes[part] };
}

void store_put(enum store_part part, const void *bytes, size_t size)
{
	assert(!work_is_loading());
	contents_put(part, bytes, size);
}

bool store_lost(enum store_part part)
{
	return (contents_lost() & PART_BIT(part)) != 0U;
}

bool store_lost_earlier(enum store_part part)
{
	return (contents_lost_earlier() & PART_BIT(part)) != 0U;
}

uint64_t store_ticket(void)
{
	return work_demand();
}

/* Linux runs no more then. */
static bool is_resetting(void)
{
	struct cna_update_status update;

	return (cna_update_get_status(&update) == CNA_OK) &&
	       (update.state == CNA_UPDATE_RESETTING);
}

enum keeping store_progress(uint64_t ticket)
{
	uint64_t now_us = cna_now_us();

	if (work_has_stored(ticket)) {
		return KEEPING_DONE;
	}
	return (work_is_willing(now_us) && courier_is_heard(now_us) &&
		!is_resetting())
		       ? KEEPING_SOON
		       : KEEPING_LATER;
}

static uint64_t run(uint64_t now_us)
{
	/* Until the load has read it, the note is the last boot's. */
	if (!work_is_loading()) {
		contents_keep_note();
	}
	return courier_run(now_us);
}

static const struct route routes[] = {
	{ "/v1/store", HTTP_GET, ROLE_VIEWER, store_describe, NULL, NULL },
};

const struct duty store_duty = {
	.api = { DUTY_ROUTES(routes), .write_status = store_write_status,
		 .write_metrics = store_write_metrics },
	.run = run,
	.topic = CNA_TOPIC_STORE,
	.take_message = courier_take_message,
};
