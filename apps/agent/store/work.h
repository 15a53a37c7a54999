/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Which access to the card comes next, and when. */

#ifndef WORK_H
#define WORK_H

#include "rpmb.h"
#include "tally.h"

/* The mark is the RPMB's counter at this boot. */
void work_init(bool has_card, uint32_t boot_mark);
bool work_is_loading(void);
/* Commits wait for this. */
void work_allow_commits(void);
bool work_allows_commits(void);

/* Ends a pause, and lets a damaged store be written. Returns a ticket. */
uint64_t work_demand(void);
bool work_has_stored(uint64_t ticket);
/* Whether it would store a change now, given a courier. */
bool work_is_willing(uint64_t now_us);

/* False if there is none for now. Each is followed by one of the next two. */
bool work_next(struct rpmb_access *access, uint64_t now_us);
void work_done(const struct rpmb_access *access);
void work_failed(const struct rpmb_access *access, enum tally why);

/* True once after a load or a commit has ended, for which others wait. */
bool work_has_news(void);

#endif /* WORK_H */
