/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "list.h"

/* A revocation's kind and size, which its value follows. */
#define HEAD_SIZE 2U

struct der list_cas(const struct trust_list *list)
{
	return (struct der){ list->cas, list->cas_size };
}

bool list_has_ca(struct der cas, struct der ca)
{
	struct der each;

	while ((each = der_take(&cas)).size != 0U) {
		if (der_equals(each, ca)) {
			return true;
		}
	}
	return false;
}

bool list_add_ca(struct trust_list *list, struct der ca)
{
	if (list_has_ca(list_cas(list), ca)) {
		return true;
	}
	if (ca.size > sizeof(list->cas) - list->cas_size) {
		return false;
	}
	(void)memcpy(&list->cas[list->cas_size], ca.bytes, ca.size);
	list->cas_size += ca.size;
	return true;
}

bool list_next_revocation(const struct trust_list *list, size_t *at,
			  struct revocation *revocation)
{
	const uint8_t *head = &list->revoked[*at];
	size_t left = list->revoked_size - *at;

	if ((left < HEAD_SIZE) || (left - HEAD_SIZE < head[1])) {
		return false;
	}
	revocation->kind = (enum revocation_kind)head[0];
	revocation->value = (struct der){ &head[HEAD_SIZE], head[1] };
	*at += HEAD_SIZE + head[1];
	return true;
}

bool list_has_revocation(const struct trust_list *list,
			 struct revocation revocation)
{
	struct revocation each;

	for (size_t at = 0U; list_next_revocation(list, &at, &each);) {
		if ((each.kind == revocation.kind) &&
		    der_equals(each.value, revocation.value)) {
			return true;
		}
	}
	return false;
}

bool list_add_revocation(struct trust_list *list, struct revocation revocation)
{
	uint8_t *head = &list->revoked[list->revoked_size];
	size_t size = HEAD_SIZE + revocation.value.size;

	if (list_has_revocation(list, revocation)) {
		return true;
	}
	if (size > sizeof(list->revoked) - list->revoked_size) {
		return false;
	}
	head[0] = (uint8_t)revocation.kind;
	head[1] = (uint8_t)revocation.value.size;
	(void)memcpy(&head[HEAD_SIZE], revocation.value.bytes,
		     revocation.value.size);
	list->revoked_size += size;
	return true;
}

bool list_revokes_name(const struct trust_list *list, const char *name)
{
	const struct der value = { (const uint8_t *)name, strlen(name) };

	return list_has_revocation(list,
				   (struct revocation){ REVOKED_NAME, value });
}

bool list_revokes_key(const struct trust_list *list,
		      const uint8_t key[CALLER_KEY_SIZE])
{
	struct revocation each;

	for (size_t at = 0U; list_next_revocation(list, &at, &each);) {
		if ((each.kind == REVOKED_KEY) &&
		    (each.value.size <= CALLER_KEY_SIZE) &&
		    (memcmp(each.value.bytes, key, each.value.size) == 0)) {
			return true;
		}
	}
	return false;
}
