/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "survey.h"

static struct survey survey;
static struct sealed_root copies[ROOT_COPIES];
static struct {
	bool counter;
	bool copies[ROOT_COPIES];
} known;

static void conclude(void)
{
	struct root roots[ROOT_COPIES];
	enum root_kind kinds[ROOT_COPIES];
	size_t newest;

	for (size_t i = 0U; i < ROOT_COPIES; i++) {
		kinds[i] = format_open_root(&copies[i], &roots[i]);
	}
	survey = (struct survey){ .counter = survey.counter };
	/* guard: store-newer-kept */
	if ((kinds[0] == ROOT_NEWER) || (kinds[1] == ROOT_NEWER)) {
		survey.kind = ROOT_NEWER;
		return;
	}
	if ((kinds[0] != ROOT_GOOD) && (kinds[1] != ROOT_GOOD)) {
		/* The second is written only once the first has been good. */
		survey.kind = kinds[1];
		return;
	}
	newest = ((kinds[0] == ROOT_GOOD) &&
		  ((kinds[1] != ROOT_GOOD) ||
		   (roots[0].sequence > roots[1].sequence)))
			 ? 0U
			 : 1U;
	survey.kind = ROOT_GOOD;
	survey.root = roots[newest];
	survey.sealed = copies[newest];
	survey.is_doubled =
		memcmp(&copies[0], &copies[1], sizeof(copies[0])) == 0;
	survey.spare = 1U - newest;
}

bool survey_next(struct rpmb_access *access)
{
	if (!known.counter) {
		*access = (struct rpmb_access){ .type = RPMB_COUNTER };
		return true;
	}
	for (size_t i = 0U; i < ROOT_COPIES; i++) {
		if (!known.copies[i]) {
			*access = (struct rpmb_access){
				.type = RPMB_READ, .address = format_address(i)
			};
			return true;
		}
	}
	return false;
}

bool survey_take(const struct rpmb_access *access)
{
	if (access->type == RPMB_COUNTER) {
		survey.counter = access->counter;
		known.counter = true;
		return true;
	}
	if (access->type == RPMB_WRITE) {
		survey.counter++;
	}
	for (size_t i = 0U; i < ROOT_COPIES; i++) {
		if (access->address == format_address(i)) {
			(void)memcpy(&copies[i], access->data,
				     sizeof(copies[i]));
			/* guard: store-root-read-back */
			known.copies[i] = access->type == RPMB_READ;
			conclude();
			return true;
		}
	}
	return false;
}

void survey_forget(void)
{
	(void)memset(&known, 0, sizeof(known));
}

const struct survey *survey_get(void)
{
	return &survey;
}
