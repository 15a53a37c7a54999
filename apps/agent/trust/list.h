/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The trust list: the CAs that count, and the names and keys that do not. */

#ifndef TRUST_LIST_H
#define TRUST_LIST_H

#include "api/caller.h"
#include "der.h"

/* Besides the manifest's, which are as many again and twice the size. */
#define LIST_ADDED_MAX	  4U
#define LIST_ADDED_SIZE	  4096U
#define LIST_CAS_MAX	  (2U * LIST_ADDED_MAX)
#define LIST_CAS_SIZE	  (3U * LIST_ADDED_SIZE)
/* Each revocation takes its own size and two bytes. */
#define LIST_REVOKED_SIZE 5780U

/* These numbers are stored. */
enum revocation_kind {
	REVOKED_NAME,
	REVOKED_KEY, /* the start of its fingerprint, or all of it */
};

struct revocation {
	enum revocation_kind kind;
	struct der value;
};

struct trust_list {
	uint64_t revision;
	bool lost; /* it may lack a change */
	size_t cas_size;
	size_t revoked_size;
	uint8_t cas[LIST_CAS_SIZE];
	uint8_t revoked[LIST_REVOKED_SIZE];
};

struct der list_cas(const struct trust_list *list);
bool list_has_ca(struct der cas, struct der ca);
/* False if there is no room. Adding anything a second time changes nothing. */
bool list_add_ca(struct trust_list *list, struct der ca);
bool list_add_revocation(struct trust_list *list, struct revocation revocation);

/* Start with `*at` 0. False at the end. */
bool list_next_revocation(const struct trust_list *list, size_t *at,
			  struct revocation *revocation);
bool list_has_revocation(const struct trust_list *list,
			 struct revocation revocation);

bool list_revokes_name(const struct trust_list *list, const char *name);
bool list_revokes_key(const struct trust_list *list,
		      const uint8_t key[CALLER_KEY_SIZE]);

#endif /* TRUST_LIST_H */
