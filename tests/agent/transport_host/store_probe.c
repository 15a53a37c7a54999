/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * A service that is the agent's store and nothing else, so that bare_store.py
 * can put any bytes into any part.
 */

#include <string.h>

#include <openssl/sha.h>

#include "machine.h"
#include "messages.h"
#include "random.h"
#include "store/image.h"
#include "store/store.h"
#include "store/tally.h"
#include "tls_heap.h"

enum order_kind {
	LOOK,
	STAGE,
	PUT,   /* all that is staged */
	CHANGE /* likewise, and takes a ticket */
};

struct order {
	uint32_t kind;
	uint32_t part;
	uint32_t offset;
	uint8_t bytes[];
};

struct view {
	uint64_t boots;
	uint32_t state;
	uint32_t is_fresh_boot;
	uint32_t progress; /* of the last ticket */
	uint32_t lost;
	uint32_t lost_earlier;
	uint32_t capacities[STORE_PARTS];
	uint64_t tallies[TALLIES];
	uint8_t sha256[STORE_PARTS][SHA256_DIGEST_LENGTH];
};

static struct image staged;
static uint32_t staged_parts;
static uint64_t ticket = UINT64_MAX;
static bool is_open;

static bool take_message(const uint8_t *message, size_t length)
{
	if (message[0] != store_duty.topic) {
		return false;
	}
	store_duty.take_message(message, length);
	return true;
}

uint64_t cna_service_run(void)
{
	struct cna_secrets secrets;
	uint64_t now_us = cna_now_us();

	if (!is_open) {
		if (cna_get_secrets(&secrets) != CNA_OK) {
			return CNA_RUN_WHEN_NEEDED;
		}
		tls_heap_init();
		random_init();
		random_add_seed(secrets.seed);
		store_open(&secrets);
		is_open = true;
	}
	if (store_state() != STORE_LOADING) {
		store_serve();
	}
	messages_run(take_message);
	return store_duty.run(now_us);
}

static void look(struct mailbox *answer)
{
	struct view view = { .boots = store_boots(),
			     .state = store_state(),
			     .is_fresh_boot = store_is_fresh_boot(),
			     .progress = store_progress(ticket) };

	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		struct store_bytes held = store_get(part);

		view.lost |= (uint32_t)store_lost(part) << part;
		view.lost_earlier |= (uint32_t)store_lost_earlier(part) << part;
		view.capacities[part] = image_capacity(part);
		(void)SHA256(held.bytes, held.size, view.sha256[part]);
	}
	for (enum tally tally = 0; tally < TALLIES; tally++) {
		view.tallies[tally] = tally_get(tally);
	}
	(void)memcpy(answer->data, &view, sizeof(view));
	answer->length = sizeof(view);
}

static void put_staged(void)
{
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		if ((staged_parts & PART_BIT(part)) != 0U) {
			store_put(part, &staged.bytes[image_offset(part)],
				  staged.sizes[part]);
		}
	}
	staged_parts = 0U;
}

void probe(const struct mailbox *question, struct mailbox *answer)
{
	const struct order *order = (const void *)question->data;
	size_t size = question->length - sizeof(*order);

	if (order->kind == STAGE) {
		(void)memcpy(&staged.bytes[image_offset(order->part) +
					   order->offset],
			     order->bytes, size);
		staged.sizes[order->part] = order->offset + size;
		staged_parts |= PART_BIT(order->part);
	} else if (order->kind == PUT) {
		put_staged();
	} else if (order->kind == CHANGE) {
		put_staged();
		ticket = store_ticket();
	} else {
		look(answer);
	}
}
