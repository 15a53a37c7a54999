/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "commit.h"
#include "contents.h"
#include "work.h"

/* U-Boot's own writes cause a setback each. More lead to ever longer pauses. */
#define FREE_SETBACKS  3U
#define FIRST_PAUSE_US 250000ULL
#define DOUBLINGS_MAX  8U

static struct edition edition;
static struct {
	uint32_t boot_mark;
	bool is_loaded;
	bool allows_commits;
	bool is_committing;
	bool has_news;
	uint64_t tickets;
	uint64_t carried_tickets; /* by the commit under way */
	uint64_t stored_tickets;
	uint32_t setbacks; /* since the last load or commit ended */
	uint64_t pause_ends_us;
	bool awaits_root; /* the last access wrote this one: */
	struct sealed_root written_root;
} work;

void work_init(bool has_card, uint32_t boot_mark)
{
	work.boot_mark = boot_mark;
	work.is_loaded = contents_recover();
	if (!work.is_loaded && !has_card) {
		contents_stand_alone(boot_mark);
		work.is_loaded = true;
	}
}

bool work_is_loading(void)
{
	return !work.is_loaded;
}

void work_allow_commits(void)
{
	work.allows_commits = true;
}

bool work_allows_commits(void)
{
	return work.allows_commits;
}

uint64_t work_demand(void)
{
	/* No operator is served before that. */
	if (work.allows_commits) {
		contents_learn(FACT_DEMANDED);
	}
	work.pause_ends_us = 0U;
	return ++work.tickets;
}

bool work_has_stored(uint64_t ticket)
{
	return (contents_condition() != CONDITION_NO_CARD) &&
	       ((contents_unstored() == 0U) || (ticket <= work.stored_tickets));
}

static bool may_write(void)
{
	enum condition condition = contents_condition();

	return work.allows_commits && (survey_get()->kind != ROOT_NEWER) &&
	       ((condition == CONDITION_SOUND) ||
		((condition == CONDITION_DAMAGED) &&
		 contents_know(FACT_DEMANDED)));
}

bool work_is_willing(uint64_t now_us)
{
	return may_write() && (now_us >= work.pause_ends_us);
}

static void end_task(void)
{
	work.setbacks = 0U;
	work.has_news = true;
}

static bool next_to_load(struct rpmb_access *access)
{
	if (survey_next(access) ||
	    load_next(&edition, work.boot_mark, access)) {
		return true;
	}
	work.is_loaded = true;
	end_task();
	return false;
}

static bool next_to_commit(struct rpmb_access *access)
{
	while (may_write() && (work.is_committing || contents_need_commit())) {
		enum commit_step step;

		if (survey_next(access)) {
			return true;
		}
		if (!work.is_committing) {
			commit_begin(&edition);
			work.carried_tickets = work.tickets;
		}
		step = commit_next(access);
		work.is_committing = step == COMMIT_ACCESS;
		if (step == COMMIT_ACCESS) {
			return true;
		}
		if (step == COMMIT_DONE) {
			work.stored_tickets = work.carried_tickets;
			tally_count(TALLY_COMMITS);
			end_task();
		}
	}
	return false;
}

bool work_next(struct rpmb_access *access, uint64_t now_us)
{
	/* guard: store-pauses */
	if (now_us < work.pause_ends_us) {
		return false;
	}
	return work.is_loaded ? next_to_commit(access) : next_to_load(access);
}

static void set_back(enum tally why)
{
	tally_count(why);
	if (work.setbacks <= FREE_SETBACKS + DOUBLINGS_MAX) {
		work.setbacks++;
	}
	if (work.setbacks > FREE_SETBACKS) {
		work.pause_ends_us = cna_now_us() +
				     (FIRST_PAUSE_US
				      << (work.setbacks - FREE_SETBACKS - 1U));
	}
}

/* The survey reads a root back. A wrong one must not be written without end. */
static bool reads_root_back_wrong(const struct rpmb_access *access)
{
	bool is_wrong = work.awaits_root && (access->type == RPMB_READ) &&
			(memcmp(access->data, &work.written_root,
				sizeof(access->data)) != 0);

	work.awaits_root = access->type == RPMB_WRITE;
	(void)memcpy(&work.written_root, access->data, sizeof(access->data));
	return is_wrong;
}

void work_done(const struct rpmb_access *access)
{
	bool is_right = true;

	if (access->type == RPMB_WRITE) {
		tally_count(TALLY_WRITES);
	}
	if (survey_take(access)) {
		is_right = !reads_root_back_wrong(access);
	} else if (work.is_loaded) {
		is_right = commit_take(access);
	} else {
		load_take(&edition, access);
	}
	if (!is_right) {
		set_back(TALLY_MISREAD);
	}
}

void work_failed(const struct rpmb_access *access, enum tally why)
{
	if (access->type == RPMB_WRITE) {
		survey_forget();
	}
	set_back(why);
}

bool work_has_news(void)
{
	bool has_news = work.has_news;

	work.has_news = false;
	return has_news;
}
