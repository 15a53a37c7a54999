/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Takes the card from one root to the next. The pieces that changed go to free
 * sectors and are read back. One write of the root then commits them, and a
 * second doubles it, so that damage to one copy brings no older root back.
 */

#ifndef COMMIT_H
#define COMMIT_H

#include "load.h"

enum commit_step {
	COMMIT_ACCESS,
	COMMIT_DONE,
	COMMIT_OVERTAKEN, /* the card has another root: begin again */
};

/*
 * Of the contents as they are, after a complete survey. The edition is the last
 * that was loaded or begun, if any, and becomes this one, which must stay as it
 * is.
 */
void commit_begin(struct edition *edition);

/* After a complete survey. */
enum commit_step commit_next(struct rpmb_access *access);
/* False if a block reads back wrong. It is then written again. */
bool commit_take(const struct rpmb_access *access);

#endif /* COMMIT_H */
