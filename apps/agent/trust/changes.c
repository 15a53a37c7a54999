/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "certificate.h"
#include "changes.h"
#include "list_json.h"

/* So that one request cannot flush the log. */
#define NOTES_MAX 8U

struct tally {
	struct exchange *exchange;
	size_t count;
};

/* True if this difference is to be noted. */
static bool count(struct tally *tally)
{
	tally->count++;
	return (tally->exchange != NULL) && (tally->count <= NOTES_MAX);
}

static void cas_only_in(struct tally *tally, const struct trust_list *list,
			const struct trust_list *other, const char *verb)
{
	struct der rest = list_cas(list);
	struct der der;

	while ((der = der_take(&rest)).size != 0U) {
		char name[CALLER_NAME_SIZE] = "";
		mbedtls_x509_crt ca;

		if (list_has_ca(list_cas(other), der) || !count(tally)) {
			continue;
		}
		if (der_parse(&ca, der, false) == 0) {
			certificate_name(&ca, name);
			mbedtls_x509_crt_free(&ca);
		}
		exchange_note(tally->exchange, "%s the CA %s", verb, name);
	}
}

static void revoked_only_in(struct tally *tally, const struct trust_list *list,
			    const struct trust_list *other, const char *verb)
{
	struct revocation each;

	for (size_t at = 0U; list_next_revocation(list, &at, &each);) {
		char buffer[CALLER_NAME_SIZE] = "";
		struct text value = text_in(buffer, sizeof(buffer));

		if (!list_has_revocation(other, each) && count(tally)) {
			list_write_value(&value, each);
			exchange_note(tally->exchange, "%s the %s %s", verb,
				      (each.kind == REVOKED_NAME) ? "name"
								  : "key",
				      buffer);
		}
	}
}

size_t changes_between(const struct trust_list *old,
		       const struct trust_list *new, struct exchange *exchange)
{
	struct tally tally = { .exchange = exchange };

	if ((old->lost != new->lost) && count(&tally)) {
		exchange_note(exchange, "%s the trust list",
			      new->lost ? "doubted" : "confirmed");
	}
	/* What lets someone in comes first, and so is noted for sure. */
	cas_only_in(&tally, new, old, "added");
	revoked_only_in(&tally, old, new, "reinstated");
	cas_only_in(&tally, old, new, "removed");
	revoked_only_in(&tally, new, old, "revoked");
	if ((exchange != NULL) && (tally.count > NOTES_MAX)) {
		exchange_note(exchange,
			      "made %zu more changes to the trust list",
			      tally.count - NOTES_MAX);
	}
	return tally.count;
}
