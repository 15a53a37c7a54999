/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <assert.h>
#include <string.h>

#include <cna/lasting.h>

#include "contents.h"

/*
 * The note has two sets of parts: those with a change that is not known to be
 * stored, and those of them whose change is in the commit under way. Then come
 * the low bits of that commit's sequence.
 */
#define NOTE_PARTS     9U
#define NOTE_SEQUENCES ((CNA_NOTE_MASK >> (2U * NOTE_PARTS)) + 1U)

_Static_assert(STORE_PARTS == NOTE_PARTS,
	       "the next boot may be another firmware's");

static CNA_LASTING struct image image;
static CNA_LASTING struct ledger {
	digest_t digests[STORE_PARTS];
	digest_t stored[STORE_PARTS];
	uint32_t unsure;  /* the card may come to differ from `stored` */
	uint32_t carried; /* the last commit that began has them as they are */
	uint32_t missed;  /* lost, by the note */
	uint32_t lost_earlier; /* lost, by the card */
	uint32_t provisional;
	uint32_t firm;
	uint32_t facts;
	uint32_t sequence; /* of that commit */
	uint32_t boots;
	uint32_t boot_mark;
	uint32_t is_boot_stored;
	uint32_t condition;
} ledger;
static CNA_LASTING digest_t ledger_digest;

static bool is_loaded;
static bool is_noted;

static digest_t digest_of(enum store_part part)
{
	return seal_digest(&image.bytes[image_offset(part)], image.sizes[part]);
}

void contents_keep_note(void)
{
	uint32_t note;

	/* Until the load has read it, the note is the last boot's. */
	if (!is_loaded || is_noted || (ledger.condition == CONDITION_NO_CARD)) {
		return;
	}
	/* guard: store-change-noted */
	note = contents_unstored() | ledger.missed;
	if ((note & ledger.carried) != 0U) {
		note |= ((note & ledger.carried) << NOTE_PARTS) |
			((ledger.sequence % NOTE_SEQUENCES)
			 << (2U * NOTE_PARTS));
	}
	is_noted = cna_keep_note(note) == CNA_OK;
}

static uint32_t missed_by_note(const struct root *root)
{
	struct cna_device device;
	uint32_t missed;

	if (cna_get_device(&device) != CNA_OK) {
		return ALL_PARTS;
	}
	missed = device.note & ALL_PARTS;
	if ((root->sequence != 0U) &&
	    /* guard: store-commit-arrived */
	    ((root->sequence % NOTE_SEQUENCES) ==
	     (device.note >> (2U * NOTE_PARTS)))) {
		missed &= ~(device.note >> NOTE_PARTS);
	}
	return missed;
}

/* Every change ends here. */
static void settle(void)
{
	ledger_digest = seal_digest(&ledger, sizeof(ledger));
	is_noted = false;
	contents_keep_note();
}

static bool is_whole(void)
{
	if (ledger_digest != seal_digest(&ledger, sizeof(ledger))) {
		return false;
	}
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		if ((image.sizes[part] > image_capacity(part)) ||
		    /* guard: store-memory-checked */
		    (digest_of(part) != ledger.digests[part])) {
			return false;
		}
	}
	return true;
}

bool contents_recover(void)
{
	is_loaded = is_whole();
	if (is_loaded) {
		return true;
	}
	(void)memset(&image, 0, sizeof(image));
	(void)memset(&ledger, 0, sizeof(ledger));
	return false;
}

static void take_as_stored(void)
{
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		ledger.digests[part] = digest_of(part);
		ledger.stored[part] = ledger.digests[part];
	}
	is_loaded = true;
	settle();
}

static void note_root(const struct root *root)
{
	ledger.firm = 0U;
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		if (root->sizes[part] != 0U) {
			ledger.firm |= PART_BIT(part);
		}
	}
	if (root->has_helper != 0U) {
		ledger.facts |= FACT_HELPER;
	} else {
		ledger.firm &= ~(uint32_t)root->provisional;
	}
}

static uint32_t count_boots(const struct root *root, enum condition condition,
			    uint32_t boot_mark)
{
	/* Until its first root, a device's count of boots is the counter. */
	if (root->sequence == 0U) {
		return boot_mark;
	}
	/* No boot stores its count then, but each raises the counter. */
	if (condition != CONDITION_SOUND) {
		return root->boots + (boot_mark - root->boot_mark);
	}
	return root->boots + ((root->boot_mark != boot_mark) ? 1U : 0U);
}

void contents_adopt(const struct image *from, const struct root *root,
		    uint32_t damaged, enum condition condition,
		    uint32_t boot_mark)
{
	image = *from;
	ledger.missed = missed_by_note(root);
	ledger.lost_earlier = (root->lost & ALL_PARTS) | damaged;
	ledger.sequence = root->sequence;
	ledger.boot_mark = boot_mark;
	ledger.condition = condition;
	ledger.boots = count_boots(root, condition, boot_mark);
	ledger.provisional = root->provisional & ALL_PARTS & ~damaged;
	/* A fault has spoiled what this boot knew, so take the strict view. */
	if (root->boot_mark == boot_mark) {
		ledger.facts |= FACT_LOADER_LEFT;
	}
	note_root(root);
	take_as_stored();
}

void contents_stand_alone(uint32_t boot_mark)
{
	ledger.boots = boot_mark;
	ledger.condition = CONDITION_NO_CARD;
	take_as_stored();
}

const struct image *contents_image(void)
{
	return &image;
}

enum condition contents_condition(void)
{
	return (enum condition)ledger.condition;
}

uint32_t contents_boots(void)
{
	return ledger.boots;
}

void contents_learn(enum fact fact)
{
	if (contents_know(fact)) {
		return;
	}
	ledger.facts |= fact;
	if (is_loaded) {
		settle();
	}
}

bool contents_know(enum fact fact)
{
	return (ledger.facts & fact) != 0U;
}

void contents_put(enum store_part part, const void *bytes, size_t size,
		  bool is_provisional)
{
	digest_t before = ledger.digests[part];

	assert(size <= image_capacity(part));
	if (size != 0U) {
		(void)memmove(&image.bytes[image_offset(part)], bytes, size);
	}
	image.sizes[part] = size;
	ledger.digests[part] = digest_of(part);
	if ((ledger.digests[part] != before) ||
	    ((contents_lost() & PART_BIT(part)) != 0U)) {
		/* guard: store-later-change-not-carried */
		ledger.carried &= ~PART_BIT(part);
	}
	if (is_provisional != ((ledger.provisional & PART_BIT(part)) != 0U)) {
		ledger.provisional ^= PART_BIT(part);
		ledger.unsure |= PART_BIT(part);
		ledger.carried &= ~PART_BIT(part);
	}
	/* Even with the same bytes, the card must learn that it is not lost. */
	ledger.unsure |= contents_lost() & PART_BIT(part);
	ledger.missed &= ~PART_BIT(part);
	ledger.lost_earlier &= ~PART_BIT(part);
	settle();
}

static uint32_t differing(const digest_t *some, const digest_t *others)
{
	uint32_t parts = 0U;

	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		if (some[part] != others[part]) {
			parts |= PART_BIT(part);
		}
	}
	return parts;
}

uint32_t contents_unstored(void)
{
	return differing(ledger.digests, ledger.stored) | ledger.unsure;
}

uint32_t contents_lost(void)
{
	return ledger.missed | ledger.lost_earlier;
}

uint32_t contents_missed(void)
{
	return ledger.missed;
}

uint32_t contents_lost_earlier(void)
{
	return ledger.lost_earlier;
}

uint32_t contents_provisional(void)
{
	return contents_know(FACT_HELPER) ? 0U : ledger.provisional;
}

uint32_t contents_firm(void)
{
	return ledger.firm;
}

bool contents_need_commit(void)
{
	/* The card learns of a helper at once, while that is still honest. */
	bool is_helper_new =
		/* guard: store-helper-remembered */
		contents_know(FACT_LOADER_LEFT) && !contents_know(FACT_HELPER);

	return (ledger.is_boot_stored == 0U) || (contents_unstored() != 0U) ||
	       is_helper_new;
}

void contents_begin_commit(const struct root *base, struct root *root)
{
	/* Linux may hold an earlier life's root, so no number is used again. */
	if (ledger.sequence < base->sequence) {
		ledger.sequence = base->sequence;
	}
	ledger.sequence++;
	*root = (struct root){ .sequence = ledger.sequence,
			       .boots = ledger.boots,
			       .boot_mark = ledger.boot_mark };
	root->provisional = (uint16_t)ledger.provisional;
	/* Once U-Boot has left, only Linux can take this root to the card. */
	root->has_helper =
		contents_know(FACT_HELPER) || contents_know(FACT_LOADER_LEFT);
	/* Or a power cut would bring an older part back as the newest. */
	/* guard: store-loss-recorded */
	root->lost = contents_lost();
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		root->digests[part] = ledger.digests[part];
		root->sizes[part] = (uint16_t)image.sizes[part];
	}
	/* guard: store-commit-unsure */
	ledger.unsure |= contents_unstored();
	ledger.carried = 0U;
	/* Or the note could take an older root for this one. */
	/* guard: store-old-root-told-apart */
	if (ledger.sequence - base->sequence < NOTE_SEQUENCES) {
		ledger.carried = ALL_PARTS & ~contents_lost();
	}
	settle();
}

void contents_end_commit(const struct root *root)
{
	(void)memcpy(ledger.stored, root->digests, sizeof(ledger.stored));
	/* Those that were put while it was under way. */
	ledger.unsure = (root->lost & ~contents_lost()) |
			(root->provisional ^ ledger.provisional);
	/* The card has these losses now, so the note is free for the next. */
	ledger.lost_earlier |= ledger.missed & root->lost;
	ledger.missed &= ~root->lost;
	note_root(root);
	ledger.carried = 0U;
	ledger.is_boot_stored = 1U;
	ledger.condition = CONDITION_SOUND;
	settle();
}
