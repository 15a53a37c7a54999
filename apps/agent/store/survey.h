/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What the card holds at one value of its write counter.
 *
 * Linux may keep any signed write, also an earlier life's, and deliver it while
 * the counter still has the value that it names. That is safe, because a write
 * is signed only for a value whose roots are known, and spares all that they
 * refer to. So the counter is read first, a root is read again after a write to
 * it, and any surprise starts a new survey.
 */

#ifndef SURVEY_H
#define SURVEY_H

#include "format.h"

struct survey {
	uint32_t counter;
	enum root_kind kind;
	/* The newest root. Both are zeros unless it is ROOT_GOOD. */
	struct root root;
	struct sealed_root sealed;
	bool is_doubled;
	size_t spare; /* the copy to write next */
};

/* False once the survey is complete. */
bool survey_next(struct rpmb_access *access);
/* Each access that is done, whoever made it. True if it was the survey's. */
bool survey_take(const struct rpmb_access *access);
void survey_forget(void);

/* Of a complete survey. */
const struct survey *survey_get(void);

#endif /* SURVEY_H */
