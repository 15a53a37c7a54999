/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <assert.h>

#include <cna/courier.h>
#include <cna/device.h>
#include <cna/manifest.h>
#include <cna/update.h>

#include "contents.h"
#include "courier.h"
#include "store.h"
#include "store_write.h"
#include "work.h"

static bool is_fresh_boot;

bool store_exists(void)
{
	struct cna_device device;

	return (cna_manifest_number("agent.store") != 0U) &&
	       (cna_get_device(&device) == CNA_OK) &&
	       ((device.origin == CNA_ORIGIN_FUSES) ||
		(device.origin == CNA_ORIGIN_CAAM));
}

void store_open(const struct cna_secrets *secrets)
{
	seal_init(secrets->key_seed);
	work_init(store_exists(), (uint32_t)secrets->boot_count);
	is_fresh_boot = !contents_know(FACT_SERVED);
}

void store_serve(void)
{
	contents_learn(FACT_SERVED);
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
	contents_put(part, bytes, size, false);
}

void store_put_unasked(enum store_part part, const void *bytes, size_t size)
{
	bool replaces_firm =
		/* guard: store-firm-stays-firm */
		(store_get(part).size != 0U) && !store_is_provisional(part);

	assert(!work_is_loading());
	contents_put(part, bytes, size,
		     !replaces_firm && !contents_know(FACT_HELPER) &&
			     (store_state() == STORE_READY));
}

bool store_is_provisional(enum store_part part)
{
	return (contents_provisional() & PART_BIT(part)) != 0U;
}

bool store_is_firm_on_card(enum store_part part)
{
	return (contents_firm() & PART_BIT(part)) != 0U;
}

bool store_is_stored(enum store_part part)
{
	return (contents_unstored() & PART_BIT(part)) == 0U;
}

bool store_lost(enum store_part part)
{
	return (contents_lost() & PART_BIT(part)) != 0U;
}

bool store_missed(enum store_part part)
{
	return (contents_missed() & PART_BIT(part)) != 0U;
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
	contents_keep_note();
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
