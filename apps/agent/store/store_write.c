/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "api/json_write.h"
#include "api/metric.h"
#include "contents.h"
#include "courier.h"
#include "store_write.h"
#include "tally.h"

static const char *const part_names[STORE_PARTS] = {
	[STORE_QUARANTINE] = "quarantine", [STORE_RULES] = "rules",
	[STORE_SETTINGS] = "settings",	   [STORE_IDENTITY] = "identity",
	[STORE_TRUST] = "trust",	   [STORE_IMAGE_KEYS] = "image_keys",
	[STORE_CLOCK] = "clock",	   [STORE_UPDATE] = "update",
	[STORE_EVENTS] = "events",
};

static const char *const state_names[] = {
	[CONDITION_SOUND] = "ready",
	[CONDITION_DAMAGED] = "damaged",
	[CONDITION_NEWER] = "newer",
	[CONDITION_NO_CARD] = "none",
};

static const char *const error_names[TALLY_ERRORS] = {
	[TALLY_MALFORMED] = "malformed", [TALLY_UNASKED] = "unasked",
	[TALLY_UNTRUE] = "untrue",	 [TALLY_UNANSWERED] = "unanswered",
	[TALLY_FAILED] = "failed",	 [TALLY_REFUSED] = "refused",
	[TALLY_MISREAD] = "misread",
};

static bool has(uint32_t parts, enum store_part part)
{
	return (parts & PART_BIT(part)) != 0U;
}

/* A power cut would end a provisional quarantine, as if it were not stored. */
static uint32_t unstored(void)
{
	return contents_unstored() |
	       (contents_provisional() & PART_BIT(STORE_QUARANTINE));
}

static void write_names(struct text *out, const char *key, uint32_t parts)
{
	json_put_open(out, key, '[');
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		if (has(parts, part)) {
			json_put_string(out, NULL, part_names[part]);
		}
	}
	json_put_close(out, ']');
}

void store_write_unstored(struct text *out)
{
	write_names(out, "unstored", unstored());
}

static void write_summary(struct text *out)
{
	json_put_string(out, "state", state_names[contents_condition()]);
	json_put_bool(out, "courier", courier_is_heard(cna_now_us()));
	store_write_unstored(out);
	write_names(out, "lost", contents_lost());
}

static void write_part(struct text *out, enum store_part part)
{
	json_put_open(out, NULL, '{');
	json_put_string(out, "name", part_names[part]);
	json_put_number(out, "size", contents_image()->sizes[part]);
	json_put_number(out, "capacity", image_capacity(part));
	json_put_bool(out, "stored", !has(unstored(), part));
	json_put_bool(out, "lost", has(contents_lost(), part));
	json_put_close(out, '}');
}

enum http_status store_describe(struct exchange *exchange)
{
	struct text *out = &exchange->answer;

	json_put_open(out, NULL, '{');
	write_summary(out);
	json_put_open(out, "parts", '[');
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		write_part(out, part);
	}
	json_put_close(out, ']');
	json_put_number(out, "commits", tally_get(TALLY_COMMITS));
	json_put_number(out, "writes", tally_get(TALLY_WRITES));
	json_put_open(out, "errors", '{');
	for (enum tally error = 0; error < TALLY_ERRORS; error++) {
		json_put_number(out, error_names[error], tally_get(error));
	}
	json_put_close(out, '}');
	json_put_close(out, '}');
	return HTTP_OK;
}

void store_write_status(struct text *out)
{
	json_put_open(out, "store", '{');
	write_summary(out);
	json_put_close(out, '}');
}

static void write_flags(struct text *out, const char *name, const char *help,
			uint32_t parts)
{
	metric_declare(out, name, "gauge", help);
	for (enum store_part part = 0; part < STORE_PARTS; part++) {
		text_add(out, "cna_%s{part=\"%s\"} %u\n", name,
			 part_names[part], has(parts, part) ? 1U : 0U);
	}
}

void store_write_metrics(struct text *out)
{
	if (contents_condition() == CONDITION_NO_CARD) {
		return;
	}
	metric_gauge(out, "store_damaged",
		     "1 if the store is damaged, or of a later format.",
		     contents_condition() != CONDITION_SOUND);
	metric_gauge(out, "store_courier", "1 if a courier is heard.",
		     courier_is_heard(cna_now_us()));
	write_flags(out, "store_unstored",
		    "1 if a change to the part is not stored yet.", unstored());
	write_flags(out, "store_lost",
		    "1 if a change to the part was lost, or it is damaged.",
		    contents_lost());
	metric_counter(out, "store_commits_total", "Commits to the store.",
		       tally_get(TALLY_COMMITS));
	metric_counter(out, "store_writes_total", "Blocks written to the RPMB.",
		       tally_get(TALLY_WRITES));
	metric_declare(
		out, "store_errors_total", "counter",
		"Bad messages from a courier, and failures of the card.");
	for (enum tally error = 0; error < TALLY_ERRORS; error++) {
		text_add(out, "cna_store_errors_total{kind=\"%s\"} %llu\n",
			 error_names[error],
			 (unsigned long long)tally_get(error));
	}
}
