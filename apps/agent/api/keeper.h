/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* What the HTTP server needs of the event log and the store. */

#ifndef KEEPER_H
#define KEEPER_H

#include <stdbool.h>

#include "caller.h"
#include "text.h"

enum keeping {
	KEEPING_DONE,
	KEEPING_SOON,  /* a courier is at work */
	KEEPING_LATER, /* if ever */
};

struct keeper {
	void (*note)(const struct caller *caller, const char *what);
	bool (*has_store)(void);
	/* Adds the member "unstored" to an object. Only with a store. */
	void (*write_unstored)(struct text *out);
	/* Stands for all changes so far. */
	uint64_t (*ticket)(void);
	enum keeping (*progress)(uint64_t ticket);
};

/* It must last. */
void keeper_init(const struct keeper *keeper);
const struct keeper *keeper_get(void);

#endif /* KEEPER_H */
