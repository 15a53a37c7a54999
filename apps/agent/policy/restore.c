/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "events/events.h"
#include "restore.h"
#include "store/store.h"
#include "stored_quarantine.h"
#include "stored_rules.h"

#define NOTE_SIZE 96U

/*
 * SNVS also says whether there was a quarantine, and whether there were rules.
 * If it tells of their loss, those flags are newer than the store. So a release
 * needs no courier to outlast a reset.
 */
static bool is_flag_newer(enum store_part part)
{
	return store_missed(part) && (store_state() == STORE_READY);
}

/* What a reset has undone, with nothing to stand in for it. Or NULL. */
static const char *lost_change(void)
{
	static const struct {
		enum store_part part;
		const char *name;
	} parts[] = {
		{ STORE_TRUST, "trust list" },
		{ STORE_IMAGE_KEYS, "image keys" },
		{ STORE_IDENTITY, "identity" },
		{ STORE_SETTINGS, "settings" },
	};

	for (size_t i = 0U; i < COUNT_OF(parts); i++) {
		/* A loss on the card had its quarantine stored with it. */
		/* guard: each-loss-counts */
		if (store_missed(parts[i].part)) {
			return parts[i].name;
		}
	}
	return store_lost_earlier(STORE_QUARANTINE) ? "quarantine" : NULL;
}

static void fail_closed(enum cause cause, const char *why, const char *what)
{
	char buffer[NOTE_SIZE];
	struct text note = text_in(buffer, sizeof(buffer));

	/* First, so that SNVS has it if the store never does. */
	(void)cna_set_quarantine(CNA_NEVER);
	stored_quarantine_begin(cause, 0U);
	text_add(&note, "quarantined Linux: %s%s", why, what);
	events_note(note.data);
}

static void restore_quarantine(const struct cna_status *status)
{
	const char *lost = lost_change();
	enum cause stored = stored_quarantine_get().cause;
	bool is_lost = store_lost(STORE_QUARANTINE);
	bool is_flagged = (status->quarantine == CNA_QUARANTINE_AFTER_RESET) ||
			  (status->quarantine == CNA_QUARANTINE_REQUESTED);

	/* guard: damage-quarantines */
	if (store_state() == STORE_DAMAGED) {
		fail_closed(CAUSE_STORE_DAMAGED, "the store is damaged", "");
		return;
	}
	/* guard: loss-quarantines */
	if (lost != NULL) {
		fail_closed(CAUSE_CHANGE_LOST, "a reset lost a change to the ",
			    lost);
		return;
	}
	/* guard: flag-outranks-store */
	if (is_flagged && (is_lost || (stored == CAUSE_NONE))) {
		stored_quarantine_begin_unasked();
		events_note(
			(status->quarantine == CNA_QUARANTINE_REQUESTED)
				? "quarantined Linux, for a hold or a fallback"
				: "kept a quarantine that was not stored, with no expiry");
	} else if (is_lost ||
		   (!is_flagged && store_is_provisional(STORE_QUARANTINE))) {
		stored_quarantine_end();
	}
}

static void restore_rules(const struct cna_status *status)
{
	bool had_rules = status->rules_lost != 0U;
	bool is_lost = store_lost(STORE_RULES);

	if (!had_rules &&
	    (is_flag_newer(STORE_RULES) || store_is_provisional(STORE_RULES))) {
		/* The change was to clear them, or a power cut has. */
		stored_rules_keep();
		return;
	}
	/* guard: older-rules-not-loaded */
	if (!is_lost) {
		if (stored_rules_load() || stored_rules_are_lost() ||
		    !had_rules) {
			return;
		}
	}
	stored_rules_mark_lost();
	events_note("quarantined Linux: the firewall's rules are lost");
}

void restore_policy(void)
{
	struct cna_status status;

	if (cna_get_status(&status) != CNA_OK) {
		fail_closed(CAUSE_CHANGE_LOST, "the monitor gave no status",
			    "");
		return;
	}
	restore_quarantine(&status);
	restore_rules(&status);
}
