/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "address.h"

#define IPV4_SIZE    4U
#define IPV6_GROUPS  8U
#define GROUP_DIGITS 4U
#define NO_GAP	     SIZE_MAX

/* Other programs read a leading 0 as octal, so it is refused. */
static bool parse_decimal(struct span text, uint64_t most, uint64_t *number)
{
	return span_number(text, 10U, number) && (*number <= most) &&
	       ((text.length == 1U) || (text.data[0] != '0'));
}

static bool parse_ipv4(struct span text, uint8_t *address)
{
	for (size_t i = 0U; i < IPV4_SIZE; i++) {
		struct span part;
		uint64_t number;

		if ((span_cut(&text, '.', &part) != (i + 1U < IPV4_SIZE)) ||
		    !parse_decimal(part, UINT8_MAX, &number)) {
			return false;
		}
		address[i] = (uint8_t)number;
	}
	return true;
}

static bool skip_colon(struct span *text)
{
	if ((text->length == 0U) || (text->data[0] != ':')) {
		return false;
	}
	(void)span_take(text, 1U);
	return true;
}

static bool parse_ipv6(struct span text, uint8_t *address)
{
	size_t gap = NO_GAP;
	size_t size = 0U;

	if (skip_colon(&text)) {
		if (!skip_colon(&text)) {
			return false;
		}
		gap = 0U;
	}
	while (text.length > 0U) {
		struct span group;
		uint64_t number;
		bool more = span_cut(&text, ':', &group);

		if (!more && (size + IPV4_SIZE <= CNA_ADDRESS_SIZE) &&
		    (memchr(group.data, '.', group.length) != NULL)) {
			if (!parse_ipv4(group, &address[size])) {
				return false;
			}
			size += IPV4_SIZE;
			break;
		}
		if ((size == CNA_ADDRESS_SIZE) ||
		    (group.length > GROUP_DIGITS) ||
		    !span_number(group, 16U, &number) ||
		    (more && (text.length == 0U))) {
			return false;
		}
		address[size++] = (uint8_t)(number >> 8);
		address[size++] = (uint8_t)number;
		if ((gap == NO_GAP) && skip_colon(&text)) {
			gap = size;
		}
	}
	if (gap == NO_GAP) {
		return size == CNA_ADDRESS_SIZE;
	}
	(void)memmove(&address[gap + CNA_ADDRESS_SIZE - size], &address[gap],
		      size - gap);
	(void)memset(&address[gap], 0, CNA_ADDRESS_SIZE - size);
	return size < CNA_ADDRESS_SIZE;
}

bool prefix_parse(struct span text, struct prefix *prefix)
{
	struct span address;
	bool has_length = span_cut(&text, '/', &address);
	bool is_ipv6 = memchr(address.data, ':', address.length) != NULL;
	uint64_t bits = 8U * (is_ipv6 ? CNA_ADDRESS_SIZE : IPV4_SIZE);
	uint64_t length = bits;

	*prefix = (struct prefix){ .family = is_ipv6 ? CNA_IPV6 : CNA_IPV4 };
	if (has_length && !parse_decimal(text, bits, &length)) {
		return false;
	}
	prefix->length = (unsigned int)length;
	return is_ipv6 ? parse_ipv6(address, prefix->address)
		       : parse_ipv4(address, prefix->address);
}

bool prefix_clear_host_bits(struct prefix *prefix)
{
	unsigned int mask = 0xffU >> (prefix->length % 8U);
	bool any = false;

	for (size_t i = prefix->length / 8U; i < CNA_ADDRESS_SIZE; i++) {
		any = any || ((prefix->address[i] & mask) != 0U);
		prefix->address[i] &= (uint8_t)~mask;
		mask = 0xffU;
	}
	return any;
}

static unsigned int group_of(const uint8_t *address, size_t index)
{
	return ((unsigned int)address[2U * index] << 8) |
	       address[2U * index + 1U];
}

static void write_ipv6(struct text *out, const uint8_t *address)
{
	size_t gap = IPV6_GROUPS;
	size_t gap_length = 1U;
	size_t zeros = 0U;

	for (size_t i = 0U; i < IPV6_GROUPS; i++) {
		zeros = (group_of(address, i) == 0U) ? (zeros + 1U) : 0U;
		if (zeros > gap_length) {
			gap = i + 1U - zeros;
			gap_length = zeros;
		}
	}
	for (size_t i = 0U; i < IPV6_GROUPS; i++) {
		if (i == gap) {
			text_add(out, "::");
		} else if ((i < gap) || (i >= gap + gap_length)) {
			bool first = (i == 0U) || (i == gap + gap_length);

			text_add(out, "%s%x", first ? "" : ":",
				 group_of(address, i));
		}
	}
}

void address_write(struct text *out, enum cna_family family,
		   const uint8_t *address)
{
	if (family == CNA_IPV6) {
		write_ipv6(out, address);
	} else {
		text_add(out, "%u.%u.%u.%u", address[0], address[1], address[2],
			 address[3]);
	}
}
