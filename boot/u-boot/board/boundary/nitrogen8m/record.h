/* SPDX-License-Identifier: GPL-2.0+ */
/* The state of the slots, and every way in which it changes. No I/O. */

#ifndef __NITROGEN8M_RECORD_H
#define __NITROGEN8M_RECORD_H

#include "layout.h"
#include "result.h"

#define FACTORY_SLOT 0

#define slot_name(slot) ('A' + (slot))

/* One image. A size of 0 stands for one that has not been checked yet. */
struct identity {
	u32 security_version;
	u32 size;
	u8 sha256[CNA_DIGEST_SIZE];
};

struct record_slot {
	u32 state; /* enum cna_slot_state */
	/* It failed its last check. It is tried again: that may have passed. */
	u32 damaged;
	struct identity image;
};

struct record {
	u32 minimum_version;
	u32 trial_started;
	struct record_slot slots[CNA_SLOTS];
	struct result last;
	/* Only in the firmware's record. */
	struct cna_key_name revoked[CNA_FIRMWARE_KEYS_MAX - 1];
};

/* What a blank record means. */
void record_init(enum kind kind, struct record *record);
bool record_is_valid(const struct record *record);

/* The slot in that state, or CNA_SLOT_NONE. */
uint record_find(const struct record *record, enum cna_slot_state state);

/* A boot, in this order. */

bool record_awaits_factory(const struct record *record);
void record_bind_factory(struct record *record, const struct identity *image);
/* End a trial that is over. True if the operator did not ask for that. */
bool record_settle_trial(struct record *record,
			 enum cna_update_request request);
bool record_may_boot(const struct record *record, uint slot);
/* This slot is intact, and its image runs or is about to. */
void record_boot(struct record *record, uint slot);
void record_reject(struct record *record, uint slot, const struct result *why);
/* It is not tried again. */
void record_fail(struct record *record, uint slot);

/* An installation, in this order. */

uint record_idle_slot(const struct record *record);
void record_empty(struct record *record, uint slot);
void record_install(struct record *record, uint slot,
		    const struct identity *image);

/* Fills in the slots, the minimum version and the last result. */
void record_describe(const struct record *record,
		     struct cna_boot_report *report);

#endif
