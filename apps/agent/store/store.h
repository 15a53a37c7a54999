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

/* Once in each life, when the secrets have come. */
void store_open(const struct cna_secrets *secrets);
/* Once every duty has started. Only then may a courier be told IDLE. */
void store_serve(void);

enum store_state store_state(void);
/* False in a life that follows a restart, if an earlier one was served. */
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

/* A reset lost a change to it, or it is damaged, and it was not put since. */
bool store_lost(enum store_part part);
/* Likewise, but the card says so, and SNVS may know nothing of it any more. */
bool store_lost_earlier(enum store_part part);

/*
 * Stands for every put so far, for one who waits to have them stored. A damaged
 * store is left as it is until somebody does, after store_serve().
 */
uint64_t store_ticket(void);
enum keeping store_progress(uint64_t ticket);

#endif /* STORE_H */
