/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The parts as last put, and how they stand to the card's. All of this outlasts
 * a restart, and the note in SNVS takes the gist of it through a reset.
 */

#ifndef CONTENTS_H
#define CONTENTS_H

#include "format.h"

enum condition {
	CONDITION_SOUND,
	CONDITION_DAMAGED,
	CONDITION_NEWER,
	CONDITION_NO_CARD,
};

enum fact {
	/* Of this boot. */
	FACT_SERVED = 1,
	FACT_DEMANDED = 2, /* an operator has waited for a commit */
	FACT_LOADER_LEFT = 4,
	/* Of the card. */
	FACT_HELPER = 8,
};

/* False, and empty, if no earlier life of this boot has left them whole. */
bool contents_recover(void);
/* Takes what the card holds. Its damaged parts have no bytes. */
void contents_adopt(const struct image *from, const struct root *root,
		    uint32_t damaged, enum condition condition,
		    uint32_t boot_mark);
/* Instead, for a device without a store. */
void contents_stand_alone(uint32_t boot_mark);

const struct image *contents_image(void);
enum condition contents_condition(void);
uint32_t contents_boots(void);
void contents_put(enum store_part part, const void *bytes, size_t size,
		  bool is_provisional);

void contents_learn(enum fact fact);
bool contents_know(enum fact fact);

/* Sets of parts. */
uint32_t contents_unstored(void);
uint32_t contents_lost(void);
uint32_t contents_missed(void);
uint32_t contents_lost_earlier(void);
uint32_t contents_provisional(void);
/* Those that the card has bytes of, and not provisionally. */
uint32_t contents_firm(void);

bool contents_need_commit(void);
/* Fills in the root that follows the base, but for its sectors. */
void contents_begin_commit(const struct root *base, struct root *root);
void contents_end_commit(const struct root *root);

/* Tries again, if SNVS has failed. */
void contents_keep_note(void);

#endif /* CONTENTS_H */
