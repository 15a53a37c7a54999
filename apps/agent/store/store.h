/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What outlasts a power cut: docs/reference/store.md. */

#ifndef STORE_H
#define STORE_H

#include <cna/manage.h>

#include "api/keeper.h"
#include "duty.h"
#include "part.h"

enum store_state {
	STORE_NONE, /* agent.store is off, or the key is the development one */
	STORE_LOADING,
	STORE_READY,
	STORE_DAMAGED, /* what was stored cannot all be read */
};

struct store_bytes {
	const uint8_t *bytes; /* valid until the part's next put */
	size_t size;	      /* 0: it was never put */
};

/* Its run() and take_message() are called from store_open() on. */
extern const struct duty store_duty;

/* Whether it is configured, and the device has a secret to seal it with. */
bool store_exists(void);

/* Once in each life, when the secrets have come. */
void store_open(const struct cna_secrets *secrets);
/* Once every duty has started. Only then may a courier be told IDLE. */
void store_serve(void);

enum store_state store_state(void);
/* False after a restart, if an earlier life was served and left it whole. */
bool store_is_fresh_boot(void);
/* How often the device has booted, this time included. */
uint64_t store_boots(void);

/* As last put, whether or not that is stored yet. */
struct store_bytes store_get(enum store_part part);

/*
 * It outlasts a restart at once, also with STORE_NONE. All that is put in one
 * run is stored together, or not at all. Only blocks that change are written,
 * and a return to what the card holds is no change. Not in STORE_LOADING.
 */
void store_put(enum store_part part, const void *bytes, size_t size);

/*
 * For what no operator has asked to store. Where Linux has never carried a
 * write, nobody could undo it for good without a reboot. So there it is
 * provisional, unless it replaces bytes that were not: the part's owner drops
 * it at a boot, unless SNVS bears it out.
 */
void store_put_unasked(enum store_part part, const void *bytes, size_t size);
bool store_is_provisional(enum store_part part);
/* The card has bytes of it that are not provisional, whatever was put since. */
bool store_is_firm_on_card(enum store_part part);

/* The card has it as it was last put. */
bool store_is_stored(enum store_part part);

/* A reset lost a change to it, or it is damaged, and it was not put since. */
bool store_lost(enum store_part part);
/* Likewise, and SNVS says so: no commit has recorded this loss yet. */
bool store_missed(enum store_part part);
/* Likewise, and the card says so. An older loss and a new one give both. */
bool store_lost_earlier(enum store_part part);

/*
 * Stands for every put so far, for one who waits to have them stored. A damaged
 * store is left as it is until somebody does, after store_serve().
 */
uint64_t store_ticket(void);
enum keeping store_progress(uint64_t ticket);

#endif /* STORE_H */
