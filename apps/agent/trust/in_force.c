/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The store holds the CAs as a difference from the manifest's. So new firmware
 * can still bring or drop a CA, and old firmware cannot bring back one that an
 * admin has removed.
 */

#include <assert.h>
#include <string.h>

#include <mbedtls/sha256.h>

#include <cna/manifest.h>

#include "in_force.h"
#include "store/store.h"

#define VERSION	    1U
#define REMOVED_MAX 8U
#define HASH_SIZE   32U

/* The added CAs follow it, and then the revocations. */
struct head {
	uint8_t version;
	uint8_t lost;
	uint16_t added_size;
	uint32_t reserved;
	uint64_t revision;
	/* Of CAs from this manifest or an earlier one, newest first; or zeros.
	 */
	uint8_t removed[REMOVED_MAX][HASH_SIZE];
};

struct part {
	struct head head;
	uint8_t rest[LIST_ADDED_SIZE + LIST_REVOKED_SIZE];
};

static_assert(sizeof(struct part) <= STORE_TRUST_MAX,
	      "the list must fit its part");

static struct head head;
static struct der manifest_cas;
static struct trust_list current;

/* REMOVED_MAX if it is not among them. */
static size_t find_removed(struct der ca, uint8_t hash[HASH_SIZE])
{
	size_t i = 0U;

	(void)mbedtls_sha256(ca.bytes, ca.size, hash, 0);
	while ((i < REMOVED_MAX) &&
	       (memcmp(head.removed[i], hash, HASH_SIZE) != 0)) {
		i++;
	}
	return i;
}

static bool is_removed(struct der ca)
{
	uint8_t hash[HASH_SIZE];

	return find_removed(ca, hash) != REMOVED_MAX;
}

static void set_removed(struct der ca, bool removed)
{
	uint8_t(*table)[HASH_SIZE] = head.removed;
	uint8_t hash[HASH_SIZE];
	size_t i = find_removed(ca, hash);

	if (removed) {
		/* To the front. If it is new, the oldest makes room. */
		i = (i == REMOVED_MAX) ? REMOVED_MAX - 1U : i;
		(void)memmove(&table[1], &table[0], i * HASH_SIZE);
		(void)memcpy(table[0], hash, HASH_SIZE);
	} else if (i != REMOVED_MAX) {
		(void)memset(table[i], 0, HASH_SIZE);
	}
}

/* False if this firmware cannot read it. */
static bool unpack(struct store_bytes stored)
{
	size_t rest_size = stored.size - sizeof(head);
	struct head read;

	if (stored.size < sizeof(head)) {
		return stored.size == 0U;
	}
	(void)memcpy(&read, stored.bytes, sizeof(read));
	if ((read.version != VERSION) || (read.added_size > LIST_ADDED_SIZE) ||
	    (read.added_size > rest_size) ||
	    (rest_size - read.added_size > LIST_REVOKED_SIZE)) {
		return false;
	}
	head = read;
	current.cas_size = head.added_size;
	current.revoked_size = rest_size - head.added_size;
	(void)memcpy(current.cas, &stored.bytes[sizeof(head)],
		     current.cas_size);
	(void)memcpy(current.revoked,
		     &stored.bytes[sizeof(head) + head.added_size],
		     current.revoked_size);
	return true;
}

static void add_manifest_cas(void)
{
	struct der rest = manifest_cas;
	struct der ca;

	while ((ca = der_take(&rest)).size != 0U) {
		/* guard: ca-removed */
		if (!is_removed(ca)) {
			(void)list_add_ca(&current, ca);
		}
	}
}

void in_force_load(void)
{
	bool readable = unpack(store_get(STORE_TRUST));

	manifest_cas.bytes =
		cna_manifest_bytes("agent.operator_ca", &manifest_cas.size);
	current.revision = head.revision;
	current.lost =
		!readable || (head.lost != 0U) || store_lost(STORE_TRUST);
	add_manifest_cas();
}

const struct trust_list *in_force(void)
{
	return &current;
}

bool in_force_manifest_has(struct der ca)
{
	return list_has_ca(manifest_cas, ca);
}

void in_force_replace(const struct trust_list *list)
{
	struct der rest = list_cas(list);
	size_t size = 0U;
	struct part part;
	struct der ca;

	while ((ca = der_take(&rest)).size != 0U) {
		set_removed(ca, false);
		if (!in_force_manifest_has(ca)) {
			assert(ca.size <= LIST_ADDED_SIZE - size);
			(void)memcpy(&part.rest[size], ca.bytes, ca.size);
			size += ca.size;
		}
	}
	rest = manifest_cas;
	while ((ca = der_take(&rest)).size != 0U) {
		if (!list_has_ca(list_cas(list), ca)) {
			set_removed(ca, true);
		}
	}
	head.version = VERSION;
	head.lost = list->lost ? 1U : 0U;
	head.added_size = (uint16_t)size;
	head.revision = list->revision;
	part.head = head;
	(void)memcpy(&part.rest[size], list->revoked, list->revoked_size);
	store_put(STORE_TRUST, &part, sizeof(head) + size + list->revoked_size);

	/* As the next boot will have it. */
	(void)memset(&current, 0, sizeof(current));
	in_force_load();
}
