/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Keeps the monitor and the store in step. All that matters is in one or the
 * other, so a restart of the agent has nothing to put back.
 */

#include <cna/manifest.h>

#include "api/custody.h"
#include "api/report.h"
#include "events/events.h"
#include "policy.h"
#include "restore.h"
#include "store/store.h"
#include "stored_quarantine.h"
#include "stored_rules.h"

#define POLL_US 100000U

static bool quarantines_at_boot;
/* The boot's own quarantine has been lifted, or replaced. */
static bool has_taken_over;
static uint64_t poll_us;
static void (*order_listener)(void);

static bool is_doubt(enum cause cause)
{
	return (cause == CAUSE_CHANGE_LOST) || (cause == CAUSE_STORE_DAMAGED);
}

static bool recalls_lost_rules(void)
{
	struct cna_status status;

	return stored_rules_are_lost() &&
	       ((cna_get_status(&status) != CNA_OK) ||
		(status.rules_lost == 0U));
}

static bool has_stored_quarantine(void)
{
	return store_is_firm_on_card(STORE_QUARANTINE);
}

static void keep_as_in_force(const struct cna_status *status)
{
	uint64_t ends_us = status->quarantine_ends_us;
	uint64_t now_us = cna_now_us();
	uint64_t left_us = (ends_us > now_us) ? (ends_us - now_us) : 0U;

	if (status->quarantine != CNA_QUARANTINE_REQUESTED) {
		stored_quarantine_end();
	} else if (ends_us == CNA_NEVER) {
		stored_quarantine_begin(CAUSE_ORDER, 0U);
	} else {
		stored_quarantine_begin(CAUSE_ORDER,
					(left_us / US_PER_SECOND) + 1U);
	}
}

/* Gives the boot's own quarantine the end that the store has for it, if any. */
static void take_over(const struct cna_status *status)
{
	struct stored_quarantine stored = stored_quarantine_get();
	uint64_t left = countdown_left(&stored.expiry);

	/* guard: stored-quarantine-stays */
	if ((stored.cause != CAUSE_NONE) && (stored.expiry.seconds == 0U)) {
		return;
	}
	/* guard: lost-rules-stay-lost */
	if (recalls_lost_rules()) {
		return;
	}
	if (left != 0U) {
		(void)cna_set_quarantine(cna_now_us() + (left * US_PER_SECOND));
		if (countdown_revive(&stored.expiry)) {
			stored_quarantine_put(&stored);
		}
	} else if (status->rules_lost == 0U) {
		(void)cna_set_quarantine(0U);
	} else {
		return;
	}
	has_taken_over = true;
}

static bool is_the_boots_own(const struct cna_status *status)
{
	return !has_taken_over && !quarantines_at_boot &&
	       ((status->quarantine == CNA_QUARANTINE_FOR_STORE) ||
		(status->quarantine == CNA_QUARANTINE_AFTER_RESET));
}

/* Stores what the monitor has done by itself. */
static void follow_monitor(const struct cna_status *status)
{
	struct stored_quarantine stored = stored_quarantine_get();
	bool is_endless =
		(stored.cause != CAUSE_NONE) && (stored.expiry.seconds == 0U);

	if (status->quarantine == CNA_QUARANTINE_OFF) {
		if (stored.cause != CAUSE_NONE) {
			stored_quarantine_end();
			events_note("released Linux: the quarantine expired");
		}
	} else if ((status->quarantine == CNA_QUARANTINE_REQUESTED) &&
		   !is_endless &&
		   ((stored.cause == CAUSE_NONE) ||
		    (status->quarantine_ends_us == CNA_NEVER))) {
		if (status->quarantine_ends_us == CNA_NEVER) {
			stored_quarantine_begin_unasked();
		} else {
			keep_as_in_force(status);
		}
		events_note("quarantined Linux, for a hold or a fallback");
	}
}

/* False while the boot loader has yet to report. */
static bool follow(void)
{
	struct cna_update_status update;
	struct cna_status status;

	/* In this order: a report may quarantine Linux, and that must stand. */
	if ((cna_update_get_status(&update) != CNA_OK) ||
	    (update.state == CNA_UPDATE_STARTING) ||
	    (cna_get_status(&status) != CNA_OK)) {
		return false;
	}
	/* No courier runs any more, and the next boot sees the flag. */
	if (update.state == CNA_UPDATE_RESETTING) {
		return true;
	}
	if (is_the_boots_own(&status)) {
		take_over(&status);
		(void)cna_get_status(&status);
	}
	follow_monitor(&status);
	return true;
}

static void keep_quarantine(void)
{
	struct cna_status status;

	has_taken_over = true;
	if (cna_get_status(&status) != CNA_OK) {
		return;
	}
	/* guard: quarantine-stored */
	keep_as_in_force(&status);
	if ((status.quarantine != CNA_QUARANTINE_OFF) &&
	    (order_listener != NULL)) {
		order_listener();
	}
}

static void keep_rules(void)
{
	stored_rules_keep();
	(void)follow();
}

static void amend(struct report *report)
{
	struct cna_status *status = &report->status;
	struct stored_quarantine stored;
	bool is_restored;

	(void)follow();
	(void)cna_get_status(status);
	stored = stored_quarantine_get();
	if (stored_rules_are_lost()) {
		status->rules_lost = 1U;
	}
	if (status->quarantine == CNA_QUARANTINE_FOR_STORE) {
		is_restored = (stored.cause != CAUSE_NONE) ||
			      (status->rules_lost != 0U);
	} else {
		is_restored = (status->quarantine_ends_us != CNA_NEVER) &&
			      (status->quarantine != CNA_QUARANTINE_OFF) &&
			      (stored.boot != store_boots());
	}
	if (is_restored) {
		status->quarantine = CNA_QUARANTINE_AFTER_RESET;
	}
	if (is_doubt(stored.cause)) {
		report->quarantine_reason = (stored.cause == CAUSE_CHANGE_LOST)
						    ? "change_lost"
						    : "store_damaged";
	}
}

static void start(void)
{
	static const struct policy_custody custody = {
		.keep_quarantine = keep_quarantine,
		.keep_rules = keep_rules,
		.recalls_lost_rules = recalls_lost_rules,
		.has_stored_quarantine = has_stored_quarantine,
		.amend = amend,
	};

	if (store_state() == STORE_NONE) {
		return;
	}
	quarantines_at_boot =
		cna_manifest_number("firewall.quarantine_at_boot") != 0U;
	custody_set_policy(&custody);
	if (store_is_fresh_boot()) {
		restore_policy();
	} else if (!stored_rules_are_lost()) {
		/* The last life may have ended between a load and its put. */
		stored_rules_keep();
	}
}

static uint64_t run(uint64_t now_us)
{
	/* Until the report in every run, since U-Boot is about to leave. */
	if ((store_state() != STORE_NONE) && (now_us >= poll_us) && follow()) {
		poll_us = now_us + POLL_US;
	}
	return CNA_RUN_WHEN_NEEDED;
}

bool policy_is_in_doubt(void)
{
	return is_doubt(stored_quarantine_get().cause);
}

void policy_on_order(void (*listener)(void))
{
	order_listener = listener;
}

const struct duty policy_duty = { .start = start, .run = run };
